"""Reading and writing a result folder so that it is always whole.

New files are first written in full to a hidden folder. Renaming that folder commits them; they are then moved into
place, and whoever opens the folder next finishes a move that was cut short. run.json lists our files with their hashes.
"""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from ksweep.result import writer
from ksweep.result.migrations import OBSOLETE_FILES
from ksweep.result.plain import plain, restore
from ksweep.result.schema.run import RunRecord
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say

log = logging.getLogger("ksweep")
MAP = "map.geojson"
COORDINATES = "coordinates.csv"
REPORT = "report.html"
NAMES = (
    "results.json",
    "details.json",
    "labels.csv",
    "members.csv",
    COORDINATES,
    "discriminant.csv",
    "model.json",
    REPORT,
    MAP,
)
RUN = "run.json"
_DRAFT = ".ksweep-draft"
_READY = ".ksweep-ready"
_LOCK = ".ksweep-lock"
_LONGEST_WAIT = 20
"""In seconds. A folder is locked only while its files are read or written."""


class FolderTakenError(StudyError):
    """The folder holds the results of another study."""


def our_run(path: Path) -> RunRecord | None:
    """The folder's run.json, if it is ours."""
    try:
        run = restore(RunRecord, json.loads((path / RUN).read_bytes()))
    except OSError, ValueError:
        return None
    return run if run.files is not None and "ksweep" in run.versions else None


def our_files(path: Path) -> writer.Hashes:
    """The files that the last run wrote to the folder, but for run.json."""
    run = our_run(path)
    hashes = run.files if run and run.files else {}
    return {name: digest for name, digest in hashes.items() if name in NAMES}


def _finish(path: Path) -> None:
    """Move committed files into place. run.json goes last, so that its absence means that all have gone."""
    ready = path / _READY
    if not ready.is_dir() or ready.is_symlink():
        return
    if (ready / RUN).is_file():
        successors = our_files(ready) if our_run(ready) else NAMES
        for name in our_files(path):
            if name not in successors:
                (path / name).unlink(missing_ok=True)
        for name in (*NAMES, RUN):
            if (ready / name).is_file():
                (ready / name).replace(path / name)
    shutil.rmtree(ready)


@contextmanager
def _held(path: Path) -> Iterator[None]:
    try:
        lock = FileLock(path / _LOCK).acquire(timeout=_LONGEST_WAIT)
    except Timeout:
        raise StudyError(say("error_folder_locked", path=path, longest_wait=_LONGEST_WAIT)) from None
    with lock:
        _finish(path)
        try:
            yield
        finally:
            _finish(path)


def read(path: Path) -> dict[str, bytes]:
    """Our files in a folder, all from the same run."""

    def contents() -> dict[str, bytes]:
        return {name: (path / name).read_bytes() for name in (*NAMES, RUN) if (path / name).is_file()}

    try:
        written_here = (path / _LOCK).is_file() or (path / _READY).is_dir()
        if not written_here or not os.access(path, os.W_OK):
            return contents()
        with _held(path):
            return contents()
    except OSError as error:
        raise StudyError(say("error_cannot_read", path=path, cause=error.strerror)) from None


def _commit(path: Path, files: Mapping[str, bytes], edited: list[str]) -> None:
    draft = path / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        for name, content in files.items():
            writer.create(draft / name, content)
        for name in edited:
            log.warning("You had edited a result file; your version is kept as %s", writer.set_aside(path / name))
        draft.rename(path / _READY)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _check_owner(path: Path, may_replace: Callable[[RunRecord], bool]) -> None:
    earlier = our_run(path)
    if earlier is None or may_replace(earlier):
        return
    if any((path / name).is_file() for name in our_files(path)):
        raise FolderTakenError(say("error_folder_taken", path=path, title=earlier.title, name=earlier.data.name))


def write(path: Path, files: Mapping[str, bytes], run: RunRecord, may_replace: Callable[[RunRecord], bool]) -> None:
    """Write `files` and a run.json that lists them. `may_replace` is asked about any run that the folder holds."""
    with writer.explaining(path):
        path.mkdir(parents=True, exist_ok=True)
        with _held(path):
            _check_owner(path, may_replace)
            ours = our_files(path)
            changes = writer.survey(path, files, ours)
            hashes = dict(changes.hashes)
            if MAP not in ours and MAP not in changes.to_write:  # it is the user's own, and stays theirs
                hashes.pop(MAP, None)
            run_file = {RUN: json.dumps(plain(replace(run, files=hashes)), indent=1).encode()}
            earlier_run = {RUN: writer.sha256((path / RUN).read_bytes())} if our_run(path) else {}
            writer.survey(path, run_file, earlier_run)
            _commit(path, changes.to_write | run_file, changes.edited)
            for name in OBSOLETE_FILES:
                (path / name).unlink(missing_ok=True)
