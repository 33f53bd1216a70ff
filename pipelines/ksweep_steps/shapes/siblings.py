"""Columns that measure one kind of thing, such as a figure for each year, and so should be transformed alike."""

import re
from collections import defaultdict

import numpy as np

from ksweep_steps.names import words_of
from ksweep_steps.space import Floats
from ksweep_steps.table.preparing.panel import MONTHS

_MEANINGLESS = re.compile(r"[a-z]|var|col|column|feature|feat|attr|attribute|dim|指标|变量")
"""x1 and x2 need have nothing in common."""
_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})(uary|ruary|ch|il|e|y|ust|t?ember|ober)?\b")
_FEWEST_BY_WORD = 3
_SAME_SIZE = 30


def _similar_in_size(columns: list[Floats]) -> bool:
    sizes = [np.nanmean(np.abs(values)) for values in columns]
    return bool(max(sizes) <= _SAME_SIZE * min(sizes))


def _shared_word(words: str, *, last: bool) -> str:
    """The first or last word of a name. In Chinese, two characters stand for a word."""
    parts = words.split()
    if len(parts) > 1:
        return parts[-1] if last else parts[0]
    if words.isascii() or len(words) < 3:
        return ""
    return words[-2:] if last else words[:2]


def sibling_groups(columns: dict[str, Floats]) -> list[list[str]]:
    """Every column, in a group with its siblings or alone.

    Siblings differ only in a number or a month; or they share their first or last word and are of a similar size.
    """
    words = {name: words_of(name) for name in columns}
    numbered = defaultdict(list)
    for name in columns:
        template = re.sub(r"\d+", "#", _MONTH.sub("0", words[name]))
        if "#" in template and not _MEANINGLESS.fullmatch(template.strip("# ")):
            numbered[template].append(name)
    groups = [names for names in numbered.values() if len(names) > 1]

    def alone() -> list[str]:
        grouped = {name for names in groups for name in names}
        return [name for name in columns if name not in grouped]

    for last in (False, True):
        by_word = defaultdict(list)
        for name in alone():
            by_word[_shared_word(words[name], last=last)].append(name)
        for word, names in by_word.items():
            telling = word and not word.isdigit() and not _MEANINGLESS.fullmatch(word)
            if telling and len(names) >= _FEWEST_BY_WORD and _similar_in_size([columns[name] for name in names]):
                groups.append(names)
    return [*groups, *([name] for name in alone())]
