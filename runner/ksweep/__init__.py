"""A declarative runner for clustering studies. `run` runs one; `load` opens a finished one."""

from typing import TYPE_CHECKING, Any

from ksweep_steps.errors import StudyError

if TYPE_CHECKING:
    from ksweep.api import Result, load, run

__all__ = ["Result", "StudyError", "load", "run"]


def __getattr__(name: str) -> Any:
    """Deferred, so that `ksweep --help` does not wait for NumPy."""
    if name in __all__:
        from ksweep import api

        return getattr(api, name)
    raise AttributeError(f"module 'ksweep' has no attribute {name!r}")
