"""Reading and writing a result folder so that it is always whole.

New files are first written in full to a hidden folder. Renaming that folder commits them; they are then moved into
place, and whoever opens the folder next finishes a move that was cut short. run.json lists our files with their hashes.
"""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from ksweep.result import writer
from ksweep.result.plain import plain, restore
from ksweep.result.schema.run import RunRecord
from ksweep_steps.errors import StudyError

log = logging.getLogger("ksweep")
NAMES = ("results.json", "details.json", "labels.csv", "members.csv", "model.json", "report.html", "map.geojson")
RUN = "run.json"
_DRAFT = ".ksweep-draft"
_READY = ".ksweep-ready"
_LOCK = ".ksweep-lock"
_OWNER = ".ksweep-spec"


def record(path: Path) -> RunRecord | None:
    """The folder's run.json, if it is ours."""
    try:
        run = restore(RunRecord, json.loads((path / RUN).read_bytes()))
    except (OSError, ValueError):
        return None
    return run if run.files is not None and "ksweep" in run.versions else None


def listed(path: Path) -> writer.Hashes:
    """The files that the last run wrote to the folder, but for run.json."""
    run = record(path)
    hashes = run.files if run and run.files else {}
    return {name: digest for name, digest in hashes.items() if name in NAMES}


def _finish(path: Path) -> None:
    """Move committed files into place. run.json goes last, so that its absence means that all have gone."""
    ready = path / _READY
    if not ready.is_dir() or ready.is_symlink():
        return
    if (ready / RUN).is_file():
        successors = listed(ready) if record(ready) else NAMES
        for name in listed(path):
            if name not in successors:
                (path / name).unlink(missing_ok=True)
        for name in (*NAMES, RUN):
            if (ready / name).is_file():
                (ready / name).replace(path / name)
    shutil.rmtree(ready)


@contextmanager
def _held(path: Path) -> Iterator[None]:
    with FileLock(path / _LOCK):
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
        raise StudyError(f"{path} cannot be read: {error.strerror}.") from None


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


def write(path: Path, files: Mapping[str, bytes], run: RunRecord) -> None:
    """Replace the folder's results with `files` and a run.json that lists them."""
    with writer.explaining(path):
        path.mkdir(parents=True, exist_ok=True)
        with _held(path):
            ours = listed(path)
            changes = writer.survey(path, files, ours)
            # A file of the user's that happens to be just what is needed, such as their map, stays theirs.
            claimed = {*ours, *changes.to_write}
            hashes = {name: digest for name, digest in changes.hashes.items() if name in claimed}
            run_file = {RUN: json.dumps(plain(replace(run, files=hashes)), indent=1).encode()}
            earlier_run = {RUN: writer.sha256((path / RUN).read_bytes())} if record(path) else {}
            writer.survey(path, run_file, earlier_run)
            _commit(path, changes.to_write | run_file, changes.edited)


def claim(path: Path, spec: str) -> bool:
    """Whether the spec at this relative path may use the folder: it is free, or no other existing spec has it."""
    with writer.explaining(path):
        path.mkdir(parents=True, exist_ok=True)
        with _held(path):
            mark = path / _OWNER
            run = record(path)
            owner = run.spec_file if run else None
            if mark.is_file():
                owner = os.fsdecode(mark.read_bytes())
            if owner and owner != spec and (path / owner).exists():
                return False
            if owner != spec:
                mark.write_bytes(os.fsencode(spec))
            return True
