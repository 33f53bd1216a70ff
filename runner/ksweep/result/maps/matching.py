"""From names to shapes. Names match exactly, but for case, accents, spaces and punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from ksweep.result.maps.shapes import Shape

_DIVISION = re.compile("(?<=..)(特别行政区|(壮族|回族|维吾尔)?自治区|自治州|地区|省|市|盟|县|区)$")
"""The ending that tells what kind of division a Chinese place is."""


def normalised(name: str) -> str:
    """The form in which two spellings of a name are equal."""
    letters = unicodedata.normalize("NFKD", name.replace("&", "and")).casefold()
    letters = re.sub(r"\bsaint\b", "st", letters)
    return "".join(letter for letter in letters if letter.isalnum())


def _stem(name: str) -> str:
    return _DIVISION.sub("", name)


def match(shapes: list[Shape], places: Sequence[str]) -> list[list[int]]:
    """The shapes that each name may mean. Either side may omit a suffix such as 省, but 吉林市 is not 吉林省."""
    by_name: dict[str, set[int]] = defaultdict(set)
    by_stem: dict[str, set[int]] = defaultdict(set)
    for position, shape in enumerate(shapes):
        for name in map(normalised, shape.names):
            if name:
                by_name[name].add(position)
                by_stem[_stem(name)].add(position)

    matches = []
    for place in map(normalised, places):
        positions = by_name.get(place) or by_stem.get(place) or by_name.get(_stem(place)) or set()
        matches.append(sorted(positions))
    return matches
