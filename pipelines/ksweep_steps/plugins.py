"""Methods that installed packages add, under the entry-point group `ksweep.methods`."""

import logging
from functools import cache
from importlib import metadata
from types import ModuleType
from typing import Any

GROUP = "ksweep.methods"


@cache
def entry_points() -> list[metadata.EntryPoint]:
    return sorted(metadata.entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value))


@cache
def plugged_in() -> list[Any]:
    """What the entry points name: a class, or all that a module holds. One that fails is told, and passed over."""
    values: list[Any] = []
    for entry in entry_points():
        try:
            loaded = entry.load()
        except Exception as error:
            logging.getLogger("ksweep").warning("The plug-in %s could not be loaded: %r", entry.value, error)
            continue
        values += vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
    return values
