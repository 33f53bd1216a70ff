"""Packing what the page's script needs. `script/data.js` unpacks it.

Each value is a line of JSON, so that the script parses only what is on show. Like values, such as every candidate's
table of means, form a group, since compression finds only the repeats that are near each other.
"""

import base64
import zlib

from pydantic_core import to_json

from ksweep.report.blocks import Pooled

Address = tuple[int, int]
"""A group, and a line in it."""


class PageData:
    def __init__(self) -> None:
        self._group_numbers: dict[str, int] = {}
        self._groups: list[dict[bytes, int]] = []
        self._pool: dict[Pooled, Address] = {}

    def add(self, group: str, value: object) -> Address:
        """The same value is stored once. Each `Pooled` in it becomes a reference."""

        def reference(pooled: Pooled) -> dict[str, Address]:
            return {"$": self.add_pooled(f"{group}, pooled", pooled)}

        line = to_json(value, fallback=reference, inf_nan_mode="null")
        if group not in self._group_numbers:
            self._group_numbers[group] = len(self._groups)
            self._groups.append({})
        number = self._group_numbers[group]
        lines = self._groups[number]
        return number, lines.setdefault(line, len(lines))

    def add_pooled(self, group: str, pooled: Pooled) -> Address:
        if pooled not in self._pool:
            self._pool[pooled] = self.add(group, pooled.values)
        return self._pool[pooled]

    def packed(self, manifest: object) -> str:
        """In base 64. The script starts from `manifest`, which is alone in the last group."""
        self.add("the manifest", manifest)
        text = b"\n\n".join(b"\n".join(lines) for lines in self._groups)
        return base64.b64encode(zlib.compress(text, level=5)).decode()
