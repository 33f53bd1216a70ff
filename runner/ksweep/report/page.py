"""report.html."""

from ksweep.stored import Stored


def render(stored: Stored) -> str:
    raise NotImplementedError
