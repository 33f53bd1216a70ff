"""How kernels are compiled: once, then loaded from disk."""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from numba.core import event

# Kernels allocate nothing, so they can do without reference counts, which cost more than their inner loops.
_FLAGS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


_kernels: list[Any] = []


class _Notice(event.Listener):
    """Compiling takes seconds, and a silent wait looks like a hang."""

    def on_start(self, started: event.Event) -> None:
        # This hears every compilation in the process, so it assumes nothing about functions that are not ours.
        compiled = (started.data or {}).get("dispatcher")
        if any(compiled is ours for ours in _kernels):
            logging.getLogger("ksweep").info("compile the fast kernels (only on first use)")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any]) -> Any:
    """A function called from Python, and never from another kernel.

    The caller would hold a second copy, optimised another way under the same symbol. Whichever copy a process loaded
    first would then serve both, and the last digits would depend on what had run before.
    """
    # numba's cache watches only the kernel's own file. Its entries are named after the function, so this adds the rest.
    function.__qualname__ += f"_{_SOURCES}"
    try:
        dispatcher = njit(cache=True, **_FLAGS)(function)
    except RuntimeError:  # numba found no writable folder: compile on every run instead
        dispatcher = njit(**_FLAGS)(function)
    _kernels.append(dispatcher)
    return dispatcher


def part(function: Callable[..., Any], **more: Any) -> Any:
    """A function called only by kernels."""
    flags: dict[str, Any] = {**_FLAGS, **more, "no_cpython_wrapper": True}
    return njit(**flags)(function)


def _square(a: Any, i: int, b: Any, j: int) -> float:
    amount = 0.0
    for c in range(a.shape[1]):
        gap = a[i, c] - b[j, c]
        amount += gap * gap
    return amount


square = part(_square, fastmath={"reassoc", "contract"}, forceinline=True)
"""The squared distance between row i of `a` and row j of `b`."""


def ready(array: Any, dtype: Any = np.float64) -> Any:
    """Contiguous, aligned and writable, so that an array from a worker or a file causes no second compilation."""
    return array if array.flags.carray and array.dtype == dtype else np.array(array, dtype, order="C")
