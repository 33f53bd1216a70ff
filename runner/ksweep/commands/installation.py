"""ksweep itself: its examples, its methods, its cache and its libraries."""

import importlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ksweep.engine.cache import Cache
from ksweep.result import writer
from ksweep.spec import reference
from ksweep.spec.reference import CONFIGS
from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.method import on_offer
from ksweep_steps.names import suggest
lazy from ksweep_steps.kernels import kmeans, moments, pairs


@dataclass(frozen=True, kw_only=True)
class MethodHelp:
    name: str
    role: str
    """`step` or `algorithm`."""
    summary: str
    options: list[reference.OptionHelp]


@dataclass(frozen=True, kw_only=True)
class CacheUse:
    folder: Path
    entries: int
    size: int
    """In bytes, as `limit` is."""
    limit: float


def examples(target: Path) -> list[Path]:
    """Copy the example studies and their data to a folder. Gives the files there that differ, and so were kept.

    A file that cannot be written does not stop the others; the faults are raised at the end.
    """
    originals = [file for pattern in ("*.yaml", "*.json", "data/*.*") for file in CONFIGS.glob(pattern)]
    with writer.explaining(target):
        target.mkdir(parents=True, exist_ok=True)
    kept = []
    with collecting() as attempt:
        for original in sorted(originals):
            copy = target / original.relative_to(CONFIGS)
            content = original.read_bytes()
            with attempt(), writer.explaining(copy):
                if copy.is_file() and copy.read_bytes() != content:
                    kept.append(copy)
                else:
                    writer.write_new(copy, content)
    return kept


def methods() -> list[MethodHelp]:
    """The pipeline steps, then the algorithms."""
    return [
        MethodHelp(name=name, role=role, summary=kind.__doc__ or "", options=list(reference.options(kind)))
        for role, base in reference.KINDS.items()
        for name, kind in on_offer(base).items()
    ]


def method(name: str) -> MethodHelp:
    by_name = {item.name: item for item in methods()}
    if name not in by_name:
        raise StudyError(say("error_no_method", name=name, hint=suggest(name, by_name)))
    return by_name[name]


def cache(clear: bool = False) -> CacheUse:
    """Where the cache is and how large it is, after emptying it if `clear`."""
    store = Cache()
    if clear:
        store.evict(0)
    entries = store.entries()
    size = sum(entry.size for entry in entries)
    return CacheUse(folder=store.root, entries=len(entries), size=size, limit=store.limit)


def warm_up() -> None:
    """Load the libraries and the kernels. A run that came from the cache has not, and the next should not wait."""
    for module in ("pandas", "pyarrow.csv", "scipy.optimize", "scipy.sparse.csgraph", "ksweep.report.render.page"):
        importlib.import_module(module)
    points = np.arange(8.0).reshape(4, 2)
    [fit] = kmeans.sweep(points, [2], starts=1, seed=0)
    pairs.summarise(points, [fit.labels])
    moments.moments(points, fit.labels, 2)
