"""Writing a result folder so that it is always whole, and never at the cost of a file that is not ours.

New files are first written in full to a hidden folder. Renaming that folder commits them; they are then moved into
place, and whoever opens the folder next finishes a move that was cut short. run.json lists our files with their hashes.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ksweep_steps.errors import StudyError

NAMES = ("results.json", "details.json", "labels.csv", "members.csv", "model.json", "report.html", "map.geojson")
_DRAFT, _READY, _LOCK, _OWNER = ".ksweep-draft", ".ksweep-ready", ".ksweep-lock", ".ksweep-spec"
_OUR_PAGE = b'<meta name="generator" content="ksweep">'


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def record(path: Path) -> dict[str, Any]:
    """The folder's run.json if it is ours, else nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        found = json.loads((path / "run.json").read_bytes())
        if isinstance(found["files"], dict) and found["versions"]["ksweep"]:
            return found
    return {}


def _finish(path: Path) -> None:
    if not (ready := path / _READY).is_dir() or ready.is_symlink():
        return
    staged = {name for name in (*NAMES, "run.json") if (ready / name).is_file()}
    if "run.json" in staged:
        stale = (set(NAMES) & set(record(path).get("files", ()))) - set(record(ready).get("files", NAMES))
        for name in stale:
            (path / name).unlink(missing_ok=True)
        for name in [*sorted(staged - {"run.json"}), "run.json"]:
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
        return {name: (path / name).read_bytes() for name in (*NAMES, "run.json") if (path / name).is_file()}

    try:
        if not (((path / _LOCK).is_file() or (path / _READY).is_dir()) and os.access(path, os.W_OK)):
            return contents()
        with _held(path):
            return contents()
    except OSError as error:
        raise StudyError(f"{path} cannot be read: {error.strerror}.") from None


def set_aside(file: Path) -> Path:
    """Rename a file of ours that the user has edited since."""
    names = (file.with_stem(f"{file.stem}.edited-{i}") for i in range(1, 100_000))
    return file.rename(next(name for name in names if not os.path.lexists(name)))


def explain(error: OSError, path: Path) -> StudyError:
    file = Path(error.filename2 or error.filename or path)
    if isinstance(error, PermissionError):
        return StudyError(f"{file} cannot be written. If it is open in Excel or Word, close it and run again.")
    return StudyError(f"{path} cannot be written: {error.strerror}. What was there before is unchanged.")


def write(path: Path, files: dict[str, bytes], run: dict[str, Any]) -> list[Path]:
    """Replace the folder's results. Gives the new names of any files that were set aside."""
    hashes = {name: sha256(content) for name, content in files.items()}
    try:
        path.mkdir(parents=True, exist_ok=True)
        with _held(path):
            ours = record(path).get("files", {})
            present = {
                n: sha256((path / n).read_bytes()) for n in NAMES if n in {*ours, *files} and (path / n).is_file()
            }
            # A file of the user's that happens to be just what is needed, such as their map, stays theirs.
            listed = {name: found for name, found in hashes.items() if name in ours or name not in present}
            files = files | {"run.json": json.dumps(run | {"files": listed}, indent=1).encode()}
            changed = [name for name in files if name == "run.json" or present.get(name) != hashes[name]]
            for name in changed:
                if os.path.lexists(path / name) and not (name in ours or (name == "run.json" and ours)):
                    raise StudyError(
                        f"{path / name} was not written by ksweep, so it stays. Move it, or give another --out."
                    )
                if (path / name).exists():
                    (path / name).open("r+b").close()  # Windows refuses now, before anything has changed
            shutil.rmtree(path / _DRAFT, ignore_errors=True)
            (path / _DRAFT).mkdir()
            try:
                for name in changed:
                    with (path / _DRAFT / name).open("wb") as stream:
                        stream.write(files[name])
                        stream.flush()
                        os.fsync(stream.fileno())
                edited = [n for n, found in present.items() if n in ours and found not in (ours[n], hashes.get(n))]
                kept = [set_aside(path / name) for name in edited]
                (path / _DRAFT).rename(path / _READY)
            finally:
                shutil.rmtree(path / _DRAFT, ignore_errors=True)
            return kept
    except OSError as error:
        raise explain(error, path) from None


def claim(path: Path, spec: str) -> bool:
    """Whether the spec at this relative path may use the folder: it is free, or no other existing spec has it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with _held(path):
            mark = path / _OWNER
            owner = os.fsdecode(mark.read_bytes()) if mark.is_file() else record(path).get("spec_file")
            if owner and owner != spec and (path / owner).exists():
                return False
            if owner != spec:
                mark.write_bytes(os.fsencode(spec))
            return True
    except OSError as error:
        raise explain(error, path) from None


def write_page(file: Path, page: str) -> None:
    """A page that stands alone. It replaces only a page of ours."""
    part = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        if file.name in record(file.parent).get("files", ()):
            raise StudyError(f"{file} is part of a study's results. Give another --out.")
        if os.path.lexists(file) and _OUR_PAGE not in file.read_bytes():
            raise StudyError(f"{file} was not written by ksweep, so it stays. Move it, or give another --out.")
        file.parent.mkdir(parents=True, exist_ok=True)
        part.write_bytes(page.encode(errors="replace"))
        part.replace(file)
    except OSError as error:
        with suppress(OSError):
            part.unlink()
        raise explain(error, file) from None


def write_new(file: Path, content: bytes) -> None:
    """A file that carries no mark of ours, so it may not replace anything."""
    try:
        if file.is_file() and file.read_bytes() == content:
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        stream = file.open("xb")
    except FileExistsError:
        raise StudyError(f"{file} exists already, and stays as it is. Move it, or give another name.") from None
    except OSError as error:
        raise explain(error, file) from None
    try:
        with stream:
            stream.write(content)
    except OSError as error:
        file.unlink()
        raise explain(error, file) from None
