"""Names and texts as an expression must write them."""

import keyword
import re
import unicodedata

_ESCAPES = {"\\": r"\\", '"': r"\x22", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def column(name: str) -> str:
    """The name, in backticks unless it is a plain word."""
    plain = name.isidentifier() and not keyword.iskeyword(name) and unicodedata.normalize("NFKC", name) == name
    return name if plain else "`" + name.replace("`", "``") + "`"


def text(cell: str) -> str:
    """The cell in quotes, on one line. An expression ends a text at the next quote, even after a backslash."""
    return '"' + re.sub(r'[\\"\x00-\x1f\x85\u2028\u2029]', _escaped, cell) + '"'


def _escaped(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0], rf"\u{ord(match[0]):04x}")
