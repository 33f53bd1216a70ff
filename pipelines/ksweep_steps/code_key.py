"""A key for code that is not ours, so that the cache never serves what an earlier version of it computed."""

import hashlib
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module, metadata
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
lazy import joblib

from ksweep_steps import plugins

_PLAIN = str | bytes | int | float | np.generic | np.ndarray | None
_OURS = ("ksweep", "ksweep_steps")
_BOOKKEEPING = ("_abc_impl", "__annotate_func__", "__hash__")


class _UnknowableError(Exception):
    """Of a value that may hold anything, such as an open file or a random generator."""


def source_hash(package: str) -> str:
    """Of every file of a package, or of a module that stands alone."""
    module = import_module(package)
    roots = list(map(Path, getattr(module, "__path__", [])))
    files = {file.relative_to(root).as_posix(): file for root in roots for file in root.rglob("*.*")}
    digest = hashlib.sha256()
    for name, file in sorted((files or {package: Path(str(module.__file__))}).items()):
        if "__pycache__" not in file.parts and file.is_file():
            digest.update(name.encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()


@cache
def _release(top: str) -> str | None:
    """What stands for all the code of a top-level package. None for code that can be edited unseen."""
    if top in _OURS or (top in sys.stdlib_module_names and top != "__main__"):
        return top  # every key holds our own source and Python's version
    for entry in plugins.entry_points():
        if entry.module.partition(".")[0] == top and entry.dist:
            required = {re.split(r"[^\w.-]", line)[0] for line in entry.dist.requires or []}
            versions = [own.version for name in sorted(required) for own in metadata.distributions(name=name)]
            return repr((source_hash(top), versions))
    file = Path(getattr(sys.modules.get(top), "__file__", None) or "")
    if not {"site-packages", "dist-packages"} & set(file.parts):
        return None
    names = metadata.packages_distributions().get(top)
    return metadata.version(names[0]) if names else None


def _of_code(code: CodeType) -> Iterator[Any]:
    """With the functions that are defined within it. Where it stands in its file does not count."""
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _of_code(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)


def _names_in(code: CodeType) -> list[str]:
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names_in(constant)]
    return [*code.co_names, *inner]


class _Walk:
    """Through all that a value would run or read. A released package counts by its version, and is not entered."""

    def __init__(self, enters_own_code: bool) -> None:
        self.enters_own_code = enters_own_code
        self._entered: list[Any] = []

    def parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, _PLAIN):
            yield value
        elif isinstance(value, dict):
            yield from self.parts(list(value.items()))
        elif isinstance(value, list | tuple):
            yield [list(self.parts(item)) for item in value]
        elif isinstance(value, ModuleType):
            yield from self._of_named(value, value.__name__, "")
        elif isinstance(value, property | cached_property):
            yield from self.parts(value.fget if isinstance(value, property) else value.func)
        elif isinstance(value, staticmethod | classmethod):
            yield from self.parts(value.__func__)
        elif isinstance(value, FunctionType):
            # A wrapper takes the module and the name of what it wraps, so its code is asked.
            module = value.__globals__.get("__name__", "")
            if module.startswith("pydantic.") and hasattr(value, "__wrapped__"):
                yield from self.parts(value.__wrapped__)
            else:
                yield from self._of_named(value, module, value.__code__.co_qualname)
        elif hasattr(value, "get_params") and not isinstance(value, type):
            yield from self.parts([type(value), value.get_params(deep=False)])
        elif hasattr(value, "__qualname__") and isinstance(getattr(value, "__self__", sys), ModuleType):
            yield from self._of_named(value, getattr(value, "__module__", None) or "", value.__qualname__)
        else:
            raise _UnknowableError

    def _of_named(self, value: Any, module: str, name: str) -> Iterator[Any]:
        release = _release(module.partition(".")[0])
        yield module, name, release
        is_closure = "<" in name and not isinstance(value, type)
        if (release and not is_closure) or any(value is other for other in self._entered):
            return
        if not self.enters_own_code:
            raise _UnknowableError
        self._entered.append(value)
        if isinstance(value, FunctionType):
            code = value.__code__
            used = {name: value.__globals__[name] for name in _names_in(code) if name in value.__globals__}
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            yield from _of_code(code)
            yield from self.parts([used, closure, value.__defaults__, value.__kwdefaults__])
        elif isinstance(value, type | ModuleType):
            members = {name: member for name, member in vars(value).items() if name not in _BOOKKEEPING}
            own = {
                name: member
                for name, member in members.items()
                if not name.startswith("__") or isinstance(member, FunctionType)
            }
            yield from self.parts([own, getattr(value, "__bases__", ())])
        else:
            raise _UnknowableError


def code_key(value: Any, *, enters_own_code: bool) -> str | None:
    """None where no key could vouch for it.

    Code outside a released package is followed through its functions and the values that they name, if at all.
    """
    try:
        return joblib.hash(list(_Walk(enters_own_code).parts(value)), "sha1")
    except _UnknowableError, RecursionError:
        return None
