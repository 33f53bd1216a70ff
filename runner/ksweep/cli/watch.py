"""Waiting for files to be saved."""

import contextlib
import importlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import watchfiles


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    stamps: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(file.absolute() for file in files)
    for file in stamps:
        with contextlib.suppress(OSError, ValueError):
            found = file.stat()
            stamps[file] = found.st_mtime_ns, found.st_ctime_ns, found.st_size
    return stamps


def _warm() -> None:
    """A first run that came from the cache has loaded nothing, and the next one should not pay for that."""
    from ksweep_steps.kernels import kmeans, moments, pairs

    for module in ("pandas", "pyarrow.csv", "scipy.optimize", "scipy.sparse.csgraph", "ksweep.report.render.page"):
        importlib.import_module(module)
    points = np.arange(8.0).reshape(4, 2)
    labels = kmeans.sweep(points, [2], 1, 0)[0][1]
    pairs.summarise(points, [labels])
    moments.moments(points, labels, 2)


def saves(files: Callable[[], Iterable[Path]], waiting: Callable[[], None]) -> Iterator[None]:
    """Yields at once, then after each save. Stamps are taken before each yield, so a save during a run counts."""
    while True:
        seen = _stamps(files())
        yield
        _warm()
        waiting()
        # Folders are watched, since editors and Excel save by replacing the file.
        folders = {file.resolve().parent for file in seen if file.resolve().parent.is_dir()} or {Path()}
        changes = watchfiles.watch(*folders, step=50, rust_timeout=300, yield_on_timeout=True, recursive=False)
        with contextlib.closing(changes):
            while _stamps(seen) == seen:
                next(changes)
