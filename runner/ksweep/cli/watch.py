"""Waiting for files to be saved."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import watchfiles

from ksweep import api


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    stamps: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(file.absolute() for file in files)
    for file in stamps:
        with contextlib.suppress(OSError, ValueError):
            status = file.stat()
            stamps[file] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return stamps


def saves(files: Callable[[], Iterable[Path]], waiting: Callable[[], None]) -> Iterator[None]:
    """Yields at once, then after each save. Stamps are taken before each yield, so a save during a run counts."""
    while True:
        seen = _stamps(files())
        yield
        api.warm_up()
        waiting()
        # Folders are watched, since editors and Excel save by replacing the file.
        folders = {file.resolve().parent for file in seen if file.resolve().parent.is_dir()} or {Path()}
        changes = watchfiles.watch(*folders, step=50, rust_timeout=300, yield_on_timeout=True, recursive=False)
        with contextlib.closing(changes):
            while _stamps(seen) == seen:
                next(changes)
