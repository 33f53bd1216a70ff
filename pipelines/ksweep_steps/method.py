"""What pipeline steps and algorithms have in common, and how their files are found."""

import hashlib
import importlib
import importlib.util
import os
import sys
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr
lazy from threadpoolctl import ThreadpoolController

from ksweep_steps.discovery import declared_in
from ksweep_steps.errors import StudyError, TooLargeError
from ksweep_steps.message import Message, say
from ksweep_steps.options import Options
from ksweep_steps.space import Space
lazy from ksweep_steps.code_key import code_key
lazy from ksweep_steps.plugins import plugged_in

State = dict[str, Any]
"""What a fit has learned, as named arrays. It is saved as JSON, so opening it can run no code."""

_DEFAULT_MEMORY_GB = 4.0
_WORKING_COPIES = 5
_UNKEYED = "unkeyed "


class Effort(StrEnum):
    """How hard a fit tries."""

    EXACT = "exact"
    """To convergence and in double precision, however large the table."""
    FULL = "full"
    """For a result. On a large table, a search may stop at the usual tolerance."""
    START = "start"
    """For a fit that only starts another. It stops at the tolerance on a small table too."""
    ROUGH = "rough"
    """For one of hundreds of simulated fits. It may stop at a few digits, and break ties in any way."""


class Method(Options):
    """A subclass in `transform/` or `cluster/` that sets `kind` is on offer in specs, with its fields as options."""

    role: ClassVar[str]
    """step, algorithm or analysis."""
    kind: ClassVar[str]
    shorthand: ClassVar[str | None] = None
    """The field that `kind: value` sets."""
    backend: ClassVar[str | None] = None
    """The module that does the work, where that is not NumPy or one of our kernels."""
    extra: ClassVar[str | None] = None
    """The optional extra that installs the backend."""
    external: ClassVar[bool] = False
    """Whether it wraps a scikit-learn object that a program handed in."""
    sorts_rows: ClassVar[bool] = True
    """Whether it is fitted on the rows in sorted order, so that their order in the file cannot matter."""
    most_rows: ClassVar[int | None] = None
    instead: ClassVar[str | Message] = ""
    """What to use on a table too large for this method."""
    _effort: Effort = PrivateAttr(Effort.FULL)
    _code: str | None = PrivateAttr(None)

    @property
    def effort(self) -> Effort:
        return self._effort

    def rough(self, sample: Space, rows: int) -> Self:
        """A copy for a simulation, which fits it hundreds of times on such a sample from a table of so many rows."""
        copy = self.model_copy(update=self.options_on(sample, rows))
        copy._effort = Effort.ROUGH
        return copy

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        """The options that differ in its `rough` copy, such as fewer starts."""
        return {}

    def bytes_per_pair(self) -> int:
        """Memory that grows with the square of the rows."""
        return 0

    def bytes_for_columns(self, rows: int, columns: int) -> int:
        """Memory that grows with the columns: by default, a few working copies of the space."""
        return _WORKING_COPIES * 8 * rows * columns

    @property
    def is_ours(self) -> bool:
        """False for one from a plug-in, or from a program."""
        return type(self).__module__.startswith("ksweep_steps.") and not self.external

    def _code_key(self) -> str | None:
        return code_key(type(self), enters_own_code=True)

    def freshly_keyed(self) -> Self:
        """A copy that is keyed by its code as it is now. Code that no key can vouch for gets a new one each time."""
        copy = self.model_copy()
        copy._code = None if self.is_ours else self._code_key() or f"{_UNKEYED}{uuid.uuid4()}"
        return copy

    def identity(self) -> dict[str, Any]:
        """All that determines the result, besides the data and our own code."""
        return {"kind": self.kind, "effort": self.effort, "code": self._code, "options": self.model_dump(mode="json")}

    def reusable(self) -> bool:
        """Whether its results may be cached."""
        return self.is_ours or not (self._code or _UNKEYED).startswith(_UNKEYED)

    def params(self) -> dict[str, Any]:
        """The options, as results.json shows them."""
        return self.model_dump(mode="json", exclude_none=True)

    def seed(self, study_seed: int) -> int:
        """A seed that depends on this method alone, not on its place in the spec."""
        return derive_seed(study_seed, self.kind)

    def check_size(self, rows: int) -> None:
        """Raises StudyError if the method is not installed, or cannot take so many rows."""
        if self.extra and not importlib.util.find_spec(str(self.backend)):
            raise StudyError(say("error_optional_method", kind=self.kind, extra=self.extra))
        if self.most_rows and rows > self.most_rows:
            raise StudyError(
                say("error_too_many_rows", kind=self.kind, most_rows=self.most_rows, rows=rows, instead=self.instead)
            )
        self.check_memory(self.bytes_per_pair() * rows * rows / 2, say("error_for_distances", rows=rows))

    def check_shape(self, rows: int, columns: int) -> None:
        """Raises TooLargeError if the rows and the columns together would take too much memory."""
        size = self.bytes_per_pair() * rows * rows / 2 + self.bytes_for_columns(rows, columns)
        purpose = say("error_for_cells", rows=rows, columns=columns)
        check_memory(size, self.kind, purpose, say("error_use_fewer_cells"))

    def check_memory(self, size: float, purpose: Message) -> None:
        check_memory(size, self.kind, purpose, say("error_use_instead", instead=self.instead))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Library threads would make the last digits depend on the machine; library warnings mean little to users."""
        with warnings.catch_warnings(action="ignore"):
            if self.backend:
                importlib.import_module(self.backend)
            with one_thread():
                yield


def memory_limit() -> float:
    """In gigabytes."""
    try:
        return float(os.environ.get("KSWEEP_MEMORY_GB") or _DEFAULT_MEMORY_GB)
    except ValueError:
        raise StudyError(say("error_memory_setting")) from None


def check_memory(size: float, who: str, purpose: Message, remedy: Message) -> None:
    """Raises TooLargeError if `size` bytes pass the limit."""
    limit = memory_limit()
    if size > limit * 1e9:
        raise TooLargeError(say("error_memory", who=who, size=size / 1e9, purpose=purpose, limit=limit, remedy=remedy))


def derive_seed(*parts: object) -> int:
    """A seed of 31 bits, the same for the same parts on every machine."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 1


@lru_cache(maxsize=1)
def _pools(modules_loaded: int) -> Any:
    """Looking for thread pools is slow, so it is done again only after an import."""
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold libraries to one thread, and silence NumPy's floating-point warnings."""
    pools = _pools(len(sys.modules))
    busy = any(pool.num_threads > 1 for pool in pools.lib_controllers)  # mostly not: this nests, once a resample
    with pools.limit(limits=1) if busy else nullcontext(), np.errstate(all="ignore"):
        yield


def _methods_among[M: Method](values: Iterable[Any], base: type[M]) -> dict[str, type[M]]:
    classes = [value for value in values if isinstance(value, type) and issubclass(value, base)]
    return {own.kind: own for own in classes if "kind" in vars(own)}


@cache
def _built_in[M: Method](base: type[M]) -> dict[str, type[M]]:
    return _methods_among(declared_in(base.__module__.rpartition(".")[0]), base)


def on_offer[M: Method](base: type[M]) -> dict[str, type[M]]:
    """By kind: the methods in the package of `base`, then those of plug-ins, which cannot take the name of ours."""
    ours = _built_in(base)
    return ours | _methods_among(plugged_in() if base.role != "analysis" else [], base) | ours


def method_named[M: Method](base: type[M], kind: str) -> type[M] | None:
    """No plug-in is loaded for a name of ours."""
    return _built_in(base).get(kind) or on_offer(base).get(kind)
