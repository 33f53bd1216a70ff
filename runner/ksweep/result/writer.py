"""Writing files, never at the cost of one that is not ours.

`survey` decides what may be replaced, for every command. The commands differ only in how they know their own files:
a result folder and an export list theirs with their hashes, a page carries a mark, and a new file has none.
"""

import hashlib
import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say

log = logging.getLogger("ksweep")
_OUR_PAGE = b'<meta name="generator" content="ksweep">'
_EXPORT_LIST = ".ksweep-export.json"
_STUDY = "of the study"
"""The one key of that list which names no file."""

Hashes = dict[str, str]
"""The SHA-256 of each file, by its name within a folder."""


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _on_disk(folder: Path, names: list[str]) -> Hashes:
    return {name: sha256((folder / name).read_bytes()) for name in names if (folder / name).is_file()}


@dataclass(frozen=True, kw_only=True)
class Changes:
    """What it takes to bring a folder up to date."""

    hashes: Hashes
    """Of all the new files."""
    to_write: dict[str, bytes]
    """The new files that are not there yet, or differ."""
    edited: list[str]
    """Our earlier files that the user has changed since."""
    stale: list[str]
    """Our earlier files that have no successor."""


def survey(folder: Path, files: Mapping[str, bytes], ours: Hashes, refusal: str = "error_not_ours") -> Changes:
    """Compare `files` with what the folder holds, given the hashes of what we wrote there before.

    Raises if a file in the way is not ours, or is held open by another program. It changes nothing.
    """
    hashes = {name: sha256(content) for name, content in files.items()}
    present = _on_disk(folder, list(hashes | ours))
    to_write = {name: content for name, content in files.items() if present.get(name) != hashes[name]}
    for name in to_write:
        file = folder / name
        if os.path.lexists(file) and name not in ours:
            raise StudyError(say(refusal, file=file))
        if file.exists():
            file.open("r+b").close()  # Windows refuses now, before anything has changed
    still_there = [name for name in ours if name in present]
    return Changes(
        hashes=hashes,
        to_write=to_write,
        edited=[name for name in still_there if present[name] not in (ours[name], hashes.get(name))],
        stale=[name for name in still_there if name not in files],
    )


def set_aside(file: Path) -> Path:
    """Rename a file of ours that the user has edited since. Gives its new name."""
    names = (file.with_stem(f"{file.stem}.edited-{i}") for i in range(1, 100_000))
    return file.rename(next(name for name in names if not os.path.lexists(name)))


def create(file: Path, content: bytes) -> None:
    """Write a file that does not exist yet, through to the disk."""
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _put(file: Path, content: bytes) -> None:
    """Whole or not at all, and never through a link."""
    file.parent.mkdir(parents=True, exist_ok=True)
    part = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        create(part, content)
        part.replace(file)
    finally:
        part.unlink(missing_ok=True)


def _apply(folder: Path, changes: Changes) -> None:
    for name, content in changes.to_write.items():
        if name in changes.edited:
            log.warning("You had edited %s; your version is kept as %s", name, set_aside(folder / name))
        _put(folder / name, content)
    for name in changes.stale:
        if name not in changes.edited:
            (folder / name).unlink()


@contextmanager
def explaining(target: Path) -> Iterator[None]:
    """Turns the system's refusal to write `target` into a message."""
    try:
        yield
    except PermissionError as error:
        file = error.filename2 or error.filename or target
        raise StudyError(say("error_file_in_use", file=file)) from None
    except OSError as error:
        raise StudyError(say("error_cannot_write", target=target, cause=error.strerror)) from None


def write_new(file: Path, content: bytes) -> None:
    """A file that carries no mark of ours, so it may not replace anything."""
    with explaining(file):
        _apply(file.parent, survey(file.parent, {file.name: content}, {}, "error_exists"))


def write_for_editing(file: Path, content: bytes, untouched: str) -> None:
    """A file that the user is meant to change. `untouched` is the hash of what we wrote there before.

    One that has been changed is the user's, and stays as it is.
    """
    with explaining(file):
        if not os.path.lexists(file) or (file.is_file() and sha256(file.read_bytes()) == untouched):
            _put(file, content)


def write_hidden(file: Path, content: bytes) -> None:
    """A file whose name, .ksweep-SOMETHING, shows that it is ours."""
    with explaining(file):
        _put(file, content)


def is_our_page(file: Path) -> bool:
    with suppress(OSError):
        return _OUR_PAGE in file.read_bytes()
    return False


def write_page(file: Path, page: str) -> None:
    """A page that stands alone. It replaces only a page of ours."""
    with explaining(file):
        ours = {file.name: sha256(file.read_bytes())} if is_our_page(file) else {}
        _apply(file.parent, survey(file.parent, {file.name: page.encode(errors="replace")}, ours))


def _export_list(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _EXPORT_LIST).read_bytes()))
    return {}


def write_export(folder: Path, files: Mapping[str, bytes], study: str = "", check_study: bool = False) -> None:
    """Replace an earlier export, and remove those of its figures that are no longer drawn.

    With `check_study`, the earlier export must have been written for the same `study`.
    """
    with explaining(folder):
        listed = _export_list(folder)
        # Names come from the folder, not from the list, so a list cannot point elsewhere.
        figures = [f"figures/{file.name}" for file in (folder / "figures").glob("*")]
        ours = {name: listed[name] for name in [*files, *figures] if name in listed}
        if check_study and listed.get(_STUDY, study) != study and _on_disk(folder, list(ours)):
            raise StudyError(say("error_export_taken", folder=folder))
        changes = survey(folder, files, ours)
        try:
            _apply(folder, changes)
        finally:  # if the work was cut short, the list must still say which files are ours
            present = _on_disk(folder, list(files))
            written = {name: digest for name, digest in present.items() if digest == changes.hashes[name]}
            earlier = {name: digest for name, digest in ours.items() if name in files}
            _put(folder / _EXPORT_LIST, json.dumps(earlier | written | {_STUDY: study}, indent=1).encode())
