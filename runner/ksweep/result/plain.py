"""Records to JSON and back. A number that is not finite becomes null."""

import dataclasses
import json
import math
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from ksweep_steps.facts import listed

Record = TypeVar("Record")

_MOST_INDENTED = 2_000_000
"""Characters. Indenting is several times slower than writing."""


def _keys(record: Any) -> dict[str, Any]:
    """A record's own fields as a file has them."""
    keys: dict[str, Any] = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if field.metadata.get("inline"):
            keys |= value if isinstance(value, dict) else _keys(value)
        elif value is not None or not field.metadata.get("omitted_if_none"):
            keys[field.name] = value
    return keys


def plain(value: Any) -> Any:
    """Any mix of records, arrays and containers as dictionaries, lists and Python's own scalars."""
    if isinstance(value, np.ndarray | np.generic):
        return listed(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return plain(_keys(value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def encode(value: Any, indent: int | None = None) -> bytes:
    """Records and plain values as the bytes of a JSON file. One too long for anyone to read is never indented."""
    text = json.dumps(value, default=_keys, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    if indent and len(text) <= _MOST_INDENTED:
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=indent)
    return (text + "\n").encode(errors="replace")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def restore(kind: type[Record], value: Any) -> Record:
    """A record from plain values. Raises pydantic's ValidationError if they do not fit it."""
    return _adapter(kind).validate_python(value)  # type: ignore[arg-type]


def recast(kind: type[Record], computed: Any) -> Record:
    """The stored record for a computed one that has the same fields, but arrays for its lists."""
    return restore(kind, plain(computed))
