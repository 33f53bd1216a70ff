"""Names and remarks written as YAML."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

import yaml

_WIDEST_LIST = 90
_LONGEST_COMMENT = 220


def as_unicode(name: str) -> str:
    """Text as a spec or a JSON file can hold it. A file's name gets ? for each byte that is not UTF-8."""
    return name.encode(errors="replace").decode()


@lru_cache(1024)
def scalar(text: str) -> str:
    """The text, in quotes where it needs them."""
    # An editor's YAML, unlike ours, would take a bare NO or null for something other than text.
    if re.fullmatch(r"[^\W\d][\w./-]*( [\w./-]+)*", text) and yaml.safe_load(text) == text:
        return text
    return yaml.dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()


def formula(text: str) -> str:
    """An expression, with as few quotes and backslashes as YAML allows."""
    if not text.isprintable():
        return scalar(text)
    return yaml.dump(text, allow_unicode=True, width=math.inf).removesuffix("...\n").strip()


def flow(names: Iterable[str]) -> str:
    """A list in brackets, over several lines if it is long."""
    lines = [""]
    for item in map(scalar, names):
        if lines[-1] and len(lines[-1]) + len(item) > _WIDEST_LIST:
            lines.append("")
        lines[-1] += f"{item}, "
    return "[" + "\n        ".join(line.rstrip() for line in lines).removesuffix(",") + "]"


def comment(text: str) -> str:
    """On one line, and cut if it is long."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return "# " + (text if len(text) <= _LONGEST_COMMENT else text[:_LONGEST_COMMENT] + "...")
