"""Weka's ARFF: a list of attributes, then rows separated by commas."""

import re

import numpy as np

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.table.formats import decoding
from ksweep_steps.table.formats.content import refusal
from ksweep_steps.table.formats.delimited import split
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.table import RawTable, pick

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_QUOTED_CELL_OR_COMMENT = re.compile(rf"(?<![^,\s])(?:{_QUOTED}|%.*)")


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text


def _as_csv(match: re.Match[str]) -> str:
    if match[0].startswith("%"):
        return ""
    return '"' + _unquoted(match[0]).replace('"', '""') + '"'


def read_arff(raw: bytes, reading: ResolvedReading) -> RawTable:
    encoding = decoding.encoding_of(raw, reading)
    lines = [line.decode().strip() for line in decoding.as_utf8(raw, encoding).splitlines()]
    start = next((number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), len(lines))
    attributes = [match for match in map(_ATTRIBUTE.match, lines[:start]) if match]
    names = [_unquoted(match[1]) for match in attributes]
    kinds = [match[2].lower() for match in attributes]
    rows = [_QUOTED_CELL_OR_COMMENT.sub(_as_csv, line) for line in lines[start:]]
    filled = np.flatnonzero([bool(row) for row in rows])
    if not names or not len(filled):
        raise StudyError(say("error_arff_empty"))
    if rows[filled[0]].startswith("{") or any(kind.startswith("relational") for kind in kinds):
        raise refusal(say("error_format_sparse_arff"))

    delimiter = "\t" if "\t" in rows[filled[0]] and "," not in rows[filled[0]] else ","
    # The lines of the head stay as blank ones, so that messages count from the top of the file.
    grid = split(("\n" * start + "\n".join(rows)).encode(), Origin(delimiter=delimiter), [])
    grid.check_quotes()
    body = start + filled
    wrong = body[grid.widths[body] != len(names)]
    if len(wrong):
        row = wrong[0]
        raise StudyError(say("error_arff_width", line=grid.lines[row], width=grid.widths[row], count=len(names)))
    return RawTable(
        names=names,
        columns=[pick(column, body) for column in grid.columns[: len(names)]],
        lines=grid.lines[body],
        unit="line",
        decisions=[say("read_arff", encoding=encoding)],
        origin=Origin(encoding=encoding),
        categories={name: {} for name, kind in zip(names, kinds, strict=True) if kind.startswith("{")},
    )
