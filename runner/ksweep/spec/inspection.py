"""A first look at a file: what `inspect` shows. A field's name is its key in the output of `--json`."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ksweep_steps.shapes.base import Question
from ksweep_steps.shapes.matrix import table_unless_matrix
from ksweep_steps.shapes.registry import recognise
from ksweep_steps.table.formats.decoding import spelling_notice
from ksweep_steps.table.reading.read import read_cells, read_table
from ksweep_steps.table.roles.alone import Guess
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Column, Table


@dataclass(frozen=True, kw_only=True)
class InspectedColumn:
    name: str
    role: str
    numeric: bool
    missing: int
    sum: float | None
    reason: str
    """For its role, in English."""


@dataclass(frozen=True, kw_only=True)
class Inspection:
    rows: int
    id: str | list[str] | None
    columns: list[InspectedColumn]
    decisions: list[str]
    """What the reader decided, in English."""


def _sum(column: Column) -> float | None:
    if column.values is None or not column.numeric:
        return None
    with np.errstate(all="ignore"):
        total = float(np.nansum(column.values))
    return total if math.isfinite(total) else None


def inspect_file(path: Path, reading: Reading) -> Inspection:
    table = table_unless_matrix(lambda: read_table(path, reading), lambda: read_cells(path, reading), reading)
    if not isinstance(table, Table):
        seen = table.asked if isinstance(table, Question) else table.seen
        return Inspection(rows=seen.args["count"], id=None, columns=[], decisions=[str(seen)])
    recognition = recognise(table)
    ids = recognition.ids
    guesses = recognition.roles | {column.name: Guess(column.role, column.reason) for column in recognition.gone}
    told = [*table.told, *spelling_notice(table, table.columns), *recognition.sentences]
    columns = [
        InspectedColumn(
            name=name,
            role=guesses[name].role,
            numeric=column.numeric and name not in ids,
            missing=int(column.absent.sum()),
            sum=None if name in ids else _sum(column),
            reason=str(guesses[name].reason),
        )
        for name, column in table.columns.items()
    ]
    return Inspection(
        rows=len(table),
        id=ids[0] if len(ids) == 1 else ids or None,
        columns=columns,
        decisions=[str(message) for message in told],
    )
