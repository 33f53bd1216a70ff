"""A node of the DAG: a function and its arguments, keyed by exactly those before anything runs."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from ksweep.engine.versions import fingerprint
from ksweep_steps.errors import Location
from ksweep_steps.method import Method


def digest(*parts: Any) -> str:
    """A key for plain values, options, ranges, and anything that has a `key` of its own."""

    def canonical(value: Any) -> Any:
        if isinstance(value, BaseModel):
            return value.identity() if isinstance(value, Method) else value.model_dump(mode="json")
        return [value.start, value.stop] if isinstance(value, range) else value.key

    # Keys are not sorted: the order of a composite's groups is the order of its columns.
    return hashlib.sha256(json.dumps(parts, default=canonical).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Node:
    label: str
    work: Callable[..., Any]
    inputs: tuple[Any, ...]
    """Nodes, which stand for their values, and constants."""
    item: Any = None
    """Nodes that differ only here are computed in one call, which gets the list of their items and returns a list."""
    where: Location = ()
    """The part of the spec to blame for a fault."""
    is_work: bool = True
    """False for a mere view of another node's value, which is neither cached nor counted."""
    remote: bool = False
    """Whether it is worth sending to a worker."""

    @cached_property
    def batch(self) -> str:
        """The key that it shares with the nodes that differ from it only in `item`."""
        return digest(fingerprint("ksweep_steps"), self.work.__module__, self.work.__qualname__, self.inputs)

    @cached_property
    def key(self) -> str:
        return digest(self.batch, self.item)

    @cached_property
    def parents(self) -> list[Node]:
        return [value for value in (*self.inputs, self.item) if isinstance(value, Node)]

    @cached_property
    def reusable(self) -> bool:
        """Whether its value may be cached. Not so if the user's own code has a part in it, which no key covers."""
        return all(part.reusable if isinstance(part, Node) else part.reusable() for part in self._parts())

    def _parts(self) -> Iterator[Node | Method]:
        for value in (*self.inputs, self.item):
            items = value if isinstance(value, list) else [value]
            yield from (item for item in items if isinstance(item, Node | Method))
