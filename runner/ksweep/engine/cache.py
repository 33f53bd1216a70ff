"""Computed values by key. The cache is disposable: a damaged or unwritable entry is simply a miss."""

import hashlib
import io
import os
import re
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
lazy import joblib

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say

MISS: Any = sentinel("MISS")
_DEFAULT_LIMIT_GB = 2.0
_ABANDONED_AFTER_SECONDS = 3600
_CHECKSUM_BYTES = 32
_OURS = re.compile(r"[0-9a-f]{64}\.(joblib|[0-9a-f]{32}\.part)")


class CacheEntry(NamedTuple):
    last_used: float
    size: int
    path: str


class Cache:
    def __init__(self) -> None:
        self.root = Path(os.environ.get("KSWEEP_CACHE") or platformdirs.user_cache_dir("ksweep", appauthor=False))
        self.downloads = self.root / "downloads"
        self._nodes = self.root / "steps"
        try:
            self.limit = float(os.environ.get("KSWEEP_CACHE_GB") or _DEFAULT_LIMIT_GB) * 1e9
        except ValueError:
            raise StudyError(say("error_cache_setting")) from None
        self._grown = False

    def _file(self, key: str) -> Path:
        return self._nodes / f"{key}.joblib"

    def __contains__(self, key: str) -> bool:
        return os.access(self._file(key), os.R_OK)

    def load(self, key: str) -> Any:
        """The value, or MISS. An entry is a checksum of key and content, then what joblib wrote."""
        try:
            entry = memoryview(self._file(key).read_bytes())
        except OSError:
            return MISS
        content = entry[_CHECKSUM_BYTES:]
        if entry[:_CHECKSUM_BYTES] != _checksum(key, content):
            return MISS
        with suppress(OSError):
            os.utime(self._file(key))
        return joblib.load(io.BytesIO(content))

    def save(self, key: str, value: Any) -> None:
        buffer = io.BytesIO()
        joblib.dump(value, buffer)
        content = buffer.getbuffer()
        if len(content) > self.limit:
            return
        part = self._nodes / f"{key}.{uuid.uuid4().hex}.part"
        try:
            self._nodes.mkdir(mode=0o700, parents=True, exist_ok=True)
            with part.open("wb") as stream:
                stream.writelines([_checksum(key, content), content])
            part.replace(self._file(key))
            self._grown = True
        except OSError:
            with suppress(OSError):
                part.unlink()

    def entries(self) -> list[CacheEntry]:
        """Our files, oldest first. Other files there are left alone."""
        entries = []
        with suppress(OSError):
            for item in os.scandir(self._nodes):
                with suppress(OSError):
                    if _OURS.fullmatch(item.name):
                        entries.append(CacheEntry(item.stat().st_mtime, item.stat().st_size, item.path))
        return sorted(entries)

    def evict(self, limit: float | None = None) -> None:
        """Remove the entries longest unused until the rest fit, and what killed runs left half-written."""
        if limit is None and not self._grown:
            return
        entries = self.entries()
        excess = sum(entry.size for entry in entries) - (self.limit if limit is None else limit)
        for entry in entries:
            abandoned = entry.path.endswith(".part") and entry.last_used < time.time() - _ABANDONED_AFTER_SECONDS
            if excess > 0 or abandoned:
                with suppress(OSError):
                    Path(entry.path).unlink()
                    excess -= entry.size


def _checksum(key: str, content: memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()
