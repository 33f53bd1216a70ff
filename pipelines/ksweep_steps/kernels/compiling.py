"""How kernels are compiled: once, then loaded from disk."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numba.core import event

# Kernels allocate nothing, so they can do without reference counts, which cost more than their inner loops.
_FLAGS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Notice(event.Listener):
    """Compiling takes seconds, and a silent wait looks like a hang."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__package__):
            logging.getLogger("ksweep").info("compile the fast kernels (only on first use)")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any]) -> Any:
    """A function called from Python."""
    try:
        return njit(cache=True, **_FLAGS)(function)
    except RuntimeError:  # numba found no writable folder: compile on every run instead
        return njit(**_FLAGS)(function)


def part(function: Callable[..., Any]) -> Any:
    """A function called only by kernels. numba's cache notices edits to the kernel's own file alone."""
    flags: dict[str, Any] = {**_FLAGS, "no_cpython_wrapper": True}
    return njit(**flags)(function)


@partial(njit, fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, **_FLAGS)
def square(a: Any, i: int, b: Any, j: int) -> float:
    """The squared distance between row i of `a` and row j of `b`."""
    amount = 0.0
    for c in range(a.shape[1]):
        gap = a[i, c] - b[j, c]
        amount += gap * gap
    return amount


def ready(array: Any, dtype: Any = np.float64) -> Any:
    """Contiguous, aligned and writable, so that an array from a worker or a file causes no second compilation."""
    return array if array.flags.carray and array.dtype == dtype else np.array(array, dtype, order="C")
