"""Our words. A language's catalogue is the folder of TOML files named after it."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ksweep_steps.message import Message


@cache
def catalogue(language: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for file in sorted((Path(__file__).parent / language).glob("*.toml")):
        texts |= tomllib.loads(file.read_text(encoding="utf-8"))
    return texts


def filled(template: str, args: Mapping[str, Any] | None, language: str) -> str:
    """A list becomes an enumeration."""
    texts = catalogue(language)
    blanks = {
        k: texts["comma"].join(map(str, v)) if isinstance(v, list | tuple) else v for k, v in (args or {}).items()
    }
    return template.format_map(blanks)


def tell(code: str, args: Mapping[str, Any] | None = None, language: str = "en") -> str:
    """The text for `code`, with its blanks filled."""
    return filled(catalogue(language)[code], args, language)


def english(message: Message) -> str:
    return tell(message.code, message.args)
