"""Finding what a package declares, so that a new method, score or finding needs no entry in a list."""

import importlib
import pkgutil
from collections.abc import Sequence
from typing import Any


def declared_in(package: str, first: Sequence[str] = ()) -> list[Any]:
    """Every top-level value of the package's modules, as written. The modules in `first` lead; the rest go by name."""
    names = [file.name for file in pkgutil.iter_modules(importlib.import_module(package).__path__)]
    ordered = [*first, *(name for name in names if name not in first)]
    modules = [importlib.import_module(f"{package}.{name}") for name in ordered]
    return [value for module in modules for value in vars(module).values()]
