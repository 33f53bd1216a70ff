"""Records and arrays as JSON. A number that is not finite becomes null."""

import dataclasses
import json
import math
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f" and not (finite := np.isfinite(value)).all():
            return np.where(finite, value, np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return plain(vars(value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def encode(value: Any, indent: int | None = None) -> bytes:
    """`value` must be plain already."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, separators=separators)
    return (text + "\n").encode(errors="replace")
