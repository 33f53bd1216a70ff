"""Names and texts as an expression must write them."""

import json
import keyword
import unicodedata


def column(name: str) -> str:
    plain = name.isidentifier() and not keyword.iskeyword(name) and unicodedata.normalize("NFKC", name) == name
    return name if plain else "`" + name.replace("`", "``") + "`"


def text(cell: str) -> str:
    return json.dumps(cell, ensure_ascii=False).replace('\\"', "\\x22")
