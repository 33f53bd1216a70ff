"""Keeping the paths of this machine out of a result, since results are sent on and a home folder bears a name."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

_HOLDERS_OF_HOMES = ("home", "users")
_SLASH = r"[\\/]+"
_ANY_HOME = rf"(?:[a-z]:)?{_SLASH}(?:home|users){_SLASH}(?:[^\\/\n]+(?=[\\/])|[^\\/\s]+)"


def _own_home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111  # pathlib raises if there is none


def _names_a_home(parts: Sequence[str], start: int = 0) -> bool:
    """Whether any of the folders from `start` on is someone's home."""
    folders = [part.casefold() for part in parts[:-1]]
    own = _own_home().name.casefold()
    return any(folders[i] == own or (i > 0 and folders[i - 1] in _HOLDERS_OF_HOMES) for i in range(start, len(folders)))


def route(file: Path, folder: Path) -> str | None:
    """The relative path from a folder to a file, which holds when a project is moved whole.

    None if it would enter a home folder or go by the top of a drive, since it would then spell the absolute path.
    """
    file = file.resolve()
    folder = folder.resolve()
    shared = max((len(parent.parts) for parent in file.parents if folder.is_relative_to(parent)), default=0)
    if shared <= 1 or _names_a_home(file.parts, shared):
        return None
    return Path(os.path.relpath(file, folder)).as_posix()


def shareable(written: str) -> str:
    """A path as a spec has it; or only the file's name, if the path is absolute or enters a home folder."""
    path = PureWindowsPath(written)  # which knows both kinds of slash, and drives
    if path.anchor or written.startswith("~") or _names_a_home(path.parts):
        return path.name
    return written


def without_homes(text: str) -> str:
    """Free text, with ~ for each home folder."""
    home = _own_home()
    patterns = [_ANY_HOME]
    if home.name:
        own = _SLASH + _SLASH.join(map(re.escape, home.parts[1:]))
        patterns.insert(0, rf"(?:[a-z]:)?{own}(?!\w)")
    return re.sub("|".join(patterns), "~", text, flags=re.IGNORECASE)


def _with_file_names(text: str, paths: set[str]) -> str:
    """YAML may quote, escape or fold a path, so its own scanner finds where each stands."""
    scalars: list[Any] = []
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text.replace("\t", " ")):  # unlike libyaml, this scanner stops at a tab
            if isinstance(token, yaml.ScalarToken) and token.value in paths:
                scalars.append(token)
    for token in reversed(scalars):
        start = token.start_mark.index
        end = start + len(text[start : token.end_mark.index].rstrip())
        text = text[:start] + json.dumps(shareable(token.value), ensure_ascii=False) + text[end:]
    return text


def shareable_spec(text: str, paths: Iterable[str]) -> str:
    """A spec's text with its `paths` made shareable, and with no home folder in a comment."""
    private = {written for written in paths if shareable(written) != written}
    if private:
        text = _with_file_names(text, private)
    text = re.sub(r"(?m)^# yaml-language-server.*\n?", "", text)
    return re.sub(r"(?<!\S)#.*", lambda comment: without_homes(comment[0]), text)
