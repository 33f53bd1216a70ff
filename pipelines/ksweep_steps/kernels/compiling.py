"""How kernels are compiled: once, then loaded from disk."""

import logging
from collections.abc import Callable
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
    """A function called only by kernels of the same file; numba notices edits to no other."""
    flags: dict[str, Any] = {**_FLAGS, "no_cpython_wrapper": True}
    return njit(**flags)(function)


def ready(array: Any, dtype: Any = np.float64) -> Any:
    """Contiguous, aligned and writable, so that an array from a worker or a file causes no second compilation."""
    return np.require(array, dtype, ("C", "A", "W"))
