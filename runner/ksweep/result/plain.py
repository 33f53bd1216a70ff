"""Records to JSON and back. A number that is not finite becomes null."""

import dataclasses
import math
from functools import cache
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json

from ksweep.spec.writing import as_unicode
from ksweep_steps.facts import listed

_MOST_INDENTED = 2_000_000
"""Bytes. Indenting would nearly double them."""


def _is_omitted(field: dataclasses.Field[Any], value: Any) -> bool:
    if field.metadata.get("omitted_if_empty"):
        return not value
    return value is None and "omitted_if_none" in field.metadata


def _keys(record: Any) -> dict[str, Any]:
    """A record's own fields as a file has them."""
    keys: dict[str, Any] = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if field.metadata.get("inline"):
            keys |= value if isinstance(value, dict) else _keys(value)
        elif not _is_omitted(field, value):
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


def _writable(value: Any) -> Any:
    """Records as dictionaries, and text as UTF-8 can hold it: the name of a file may have other bytes."""
    if isinstance(value, str):
        return as_unicode(value)
    if isinstance(value, list | tuple):
        holds_numbers = not value or isinstance(value[0], int | float)
        return value if holds_numbers else [_writable(item) for item in value]
    if isinstance(value, dict):
        return {_writable(key): _writable(item) for key, item in value.items()}
    return _writable(_keys(value)) if dataclasses.is_dataclass(value) else value


def encode(value: Any, indent: int | None = None) -> bytes:
    """Records and plain values as the bytes of a JSON file. One too long for anyone to read is never indented."""
    values = _writable(value)
    content = to_json(values, inf_nan_mode="null")
    if indent and len(content) <= _MOST_INDENTED:
        content = to_json(values, indent=indent, inf_nan_mode="null")
    return content + b"\n"


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def restore[Record](kind: type[Record], value: Any) -> Record:
    """A record from plain values. Raises pydantic's ValidationError if they do not fit it."""
    return _adapter(kind).validate_python(value)  # type: ignore[arg-type]


def recast[Record](kind: type[Record], computed: Any) -> Record:
    """The stored record for a computed one that has the same fields, but arrays for its lists."""
    return restore(kind, plain(computed))
