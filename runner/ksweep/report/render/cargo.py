"""Packing what the page's script needs. `script/cargo.js` unpacks it.

The cargo is lines of JSON, so that the script parses only what is on show. The lines stand on shelves, such as one for
every candidate's table of means, since compression finds only the repeats that are near each other.
"""

import base64
import zlib

from pydantic_core import to_json

from ksweep.report.blocks import Pooled

Address = tuple[int, int]
"""A shelf, and a line on it."""


class Cargo:
    def __init__(self) -> None:
        self._shelf_numbers: dict[str, int] = {}
        self._shelves: list[dict[bytes, int]] = []
        self._pool: dict[Pooled, Address] = {}

    def stow(self, shelf: str, value: object) -> Address:
        """The same value is stored once. Each `Pooled` in it becomes a reference."""

        def reference(pooled: Pooled) -> dict[str, Address]:
            return {"$": self.stow_pooled(f"{shelf}, pooled", pooled)}

        line = to_json(value, fallback=reference, inf_nan_mode="null")
        if shelf not in self._shelf_numbers:
            self._shelf_numbers[shelf] = len(self._shelves)
            self._shelves.append({})
        number = self._shelf_numbers[shelf]
        lines = self._shelves[number]
        return number, lines.setdefault(line, len(lines))

    def stow_pooled(self, shelf: str, pooled: Pooled) -> Address:
        if pooled not in self._pool:
            self._pool[pooled] = self.stow(shelf, pooled.values)
        return self._pool[pooled]

    def packed(self, manifest: object) -> str:
        """In base 64. The script starts from `manifest`, which is alone on the last shelf."""
        self.stow("the manifest", manifest)
        text = b"\n\n".join(b"\n".join(lines) for lines in self._shelves)
        return base64.b64encode(zlib.compress(text, level=5)).decode()
