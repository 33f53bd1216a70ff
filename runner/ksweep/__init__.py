"""A declarative runner for clustering studies. `run` runs one; `load` opens a finished one."""

lazy from ksweep.api import Result, load, run
lazy from ksweep_steps.errors import StudyError

__all__ = ["Result", "StudyError", "load", "run"]
