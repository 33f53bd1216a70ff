"""Our words. A language's catalogue is the folder of TOML files named after it."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ksweep_steps.message import Message
from ksweep_steps.names import on_one_line


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every text of the language, by its code."""
    texts: dict[str, str] = {}
    for file in sorted((Path(__file__).parent / language).glob("*.toml")):
        texts |= tomllib.loads(file.read_text(encoding="utf-8"))
    return texts


def filled(template: str, args: Mapping[str, Any] | None, language: str) -> str:
    """The template with its blanks filled. The items of a list are joined by the language's comma."""
    comma = catalogue(language)["comma"]
    blanks = dict(args or {})
    for blank, value in blanks.items():
        if isinstance(value, list | tuple):
            blanks[blank] = comma.join(on_one_line(str(item)) for item in value)
        elif isinstance(value, str):
            blanks[blank] = on_one_line(value)
    return template.format_map(blanks)


def tell(code: str, args: Mapping[str, Any] | None = None, language: str = "en") -> str:
    """The text for `code`, with its blanks filled."""
    return filled(catalogue(language)[code], args, language)


def english(message: Message) -> str:
    return tell(message.code, message.args)
