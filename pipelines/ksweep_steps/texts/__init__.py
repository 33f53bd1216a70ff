"""Our words. A language's catalogue is the folder of TOML files named after it."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

_SPACE_IN_CHINESE = re.compile(
    "(?<=[\u3001-\u9fff，：；）”]) (?=[\u3001-\u9fff，：；（])|(?<=[\u3001-\u9fff，：；）]) (?=“)"
)
"""Chinese texts set a blank off by spaces, which are wanted only if Latin letters or digits fill it."""
_KEPT_SPACE = "\ufdd0"
"""Unicode keeps this one out of all text, for uses such as this."""


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every text of the language, by its code."""
    texts: dict[str, str] = {}
    for file in sorted((Path(__file__).parent / language).glob("*.toml")):
        texts |= tomllib.loads(file.read_text(encoding="utf-8"))
    return texts


def on_one_line(name: str) -> str:
    """A spreadsheet's heading may hold line breaks, which would tear a sentence or a list apart."""
    return " ".join(name.splitlines())


def joined_by_commas(items: Sequence[str], language: str) -> str:
    """By semicolons if an item has a comma of its own, as "Congo, Rep." does."""
    comma = catalogue(language)["comma"]
    return (catalogue(language)["semicolon"] if any(comma in item for item in items) else comma).join(items)


def _filling(value: Any, language: str) -> Any:
    if hasattr(value, "told"):
        return value.told(language)
    if isinstance(value, dict):  # a message, as a result stores it
        return tell(value["code"], value["args"], language)
    if isinstance(value, list | tuple):
        return joined_by_commas([str(_filling(item, language)) for item in value], language)
    return on_one_line(value) if isinstance(value, str) else value


def filled(template: str, args: Mapping[str, Any] | None, language: str) -> str:
    """The template with its blanks filled. The items of a list are joined by the language's comma."""
    blanks = {blank: _filling(value, language) for blank, value in (args or {}).items()}
    # The spaces within a blank are the user's own, and stay.
    guarded = {blank: own.replace(" ", _KEPT_SPACE) if isinstance(own, str) else own for blank, own in blanks.items()}
    return _SPACE_IN_CHINESE.sub("", template.format_map(guarded)).replace(_KEPT_SPACE, " ")


def tell(code: str, args: Mapping[str, Any] | None = None, language: str = "en") -> str:
    """The text for `code`, with its blanks filled."""
    return filled(catalogue(language)[code], args, language)
