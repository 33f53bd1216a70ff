"""A declarative runner for clustering studies. `run` runs one; `load` opens a finished one."""

TYPE_CHECKING = False  # not from `typing`: until this file has loaded, Ctrl-C would print a traceback
if TYPE_CHECKING:
    from ksweep.api import Result, load, run
    from ksweep_steps.errors import StudyError

__all__ = ["Result", "StudyError", "load", "run"]


def __getattr__(name: str) -> object:
    """Deferred, so that `ksweep --help` does not wait for NumPy."""
    if name == "StudyError":
        from ksweep_steps import errors

        return errors.StudyError
    if name in __all__:
        from ksweep import api

        return getattr(api, name)
    raise AttributeError(f"module 'ksweep' has no attribute {name!r}")
