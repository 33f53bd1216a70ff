"""A step or an algorithm as a spec writes it: a name, a name with options, and lists that sweep an option."""

import itertools
import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.message import say
from ksweep_steps.method import Method, method_named, on_offer
from ksweep_steps.names import listing, suggest
lazy from ksweep_steps.external import ExternalAlgorithm, ExternalStep

MOST_CANDIDATES = 1000
_MOST_NAMES_SHOWN = 3


@dataclass(frozen=True)
class Entry[M: Method]:
    variants: list[M]
    swept: tuple[str, ...] = ()

    def identity(self) -> dict[str, Any]:
        """All that the entry says, as plain values."""
        return {"variants": [variant.identity() for variant in self.variants], "swept": self.swept}


def takes_list(method: type[Method], option: str) -> bool:
    """Whether a list is this option's value, rather than a sweep of it."""
    return option not in method.model_fields or "list[" in str(method.model_fields[option].annotation)


def shown(value: Any) -> str:
    """An option's value as it stands in a candidate's name."""
    if isinstance(value, list | dict):
        return "+".join(value) if len(value) <= _MOST_NAMES_SHOWN else f"{len(value)} names"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


@cache
def _validator(method: type[Method]) -> TypeAdapter[Any]:
    """Validates `{kind: options}`, so that the location of a fault is the path through the spec."""
    return TypeAdapter(dict[str, method])  # type: ignore[valid-type]


def _options(method: type[Method], value: Any) -> dict[str, Any]:
    short = method.shorthand
    if isinstance(value, dict):
        is_mapping = short and "dict[" in str(method.model_fields[short].annotation)
        if not is_mapping or isinstance(value.get(short), dict):
            return {key: item for key, item in value.items() if item is not None}
    if value is None:
        return {}
    if short is None:
        raise ValueError(say("error_name_the_option", kind=method.kind, names=listing(method.model_fields)))
    return {short: value}


def parse[M: Method](base: type[M], written: Any) -> Entry[M]:
    """One item of a pipeline or of `cluster`, with a variant for each combination of its swept options."""
    what = say(f"error_what_{base.role}")
    if isinstance(written, type) and issubclass(written, base):
        written = written()
    if isinstance(written, base):
        if not hasattr(written, "kind"):
            raise ValueError(say("error_no_kind", name=type(written).__name__))
        return Entry([written.freshly_keyed()])
    if base.role != "analysis" and hasattr(written, "get_params") and not isinstance(written, type):
        wrapper: Any = ExternalAlgorithm if base is Algorithm else ExternalStep
        return Entry([wrapper(estimator=written).freshly_keyed()])
    if isinstance(written, str):
        written = {written: None}
    if not isinstance(written, dict) or len(written) != 1:
        raise ValueError(say("error_one_name", what=what))
    ((kind, value),) = written.items()
    method = method_named(base, kind)
    if method is None:
        ward = base is Algorithm and str(kind).lower().startswith("ward")
        hint = say("error_did_you_mean_ward") if ward else suggest(str(kind), on_offer(base))
        raise ValueError(say("error_no_such", what=what, name=kind, hint=hint))
    options = _options(method, value)
    swept = {key: items for key, items in options.items() if isinstance(items, list) and not takes_list(method, key)}
    count = math.prod(map(len, swept.values()))
    if not 0 < count <= MOST_CANDIDATES:
        raise ValueError(say("error_sweep_size", most_candidates=MOST_CANDIDATES, count=count))
    variants = [
        _validator(method).validate_python({kind: options | dict(zip(swept, values, strict=True))})[kind]
        for values in itertools.product(*swept.values())
    ]
    return Entry([variant.freshly_keyed() for variant in variants], tuple(swept))
