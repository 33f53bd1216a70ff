"""From the raw cells of any format to a Table: named, typed, and without rows of totals."""

import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.table.reading.cells import parse
from ksweep_steps.table.resolved import Precedent, ResolvedReading
from ksweep_steps.table.table import Cells, RawTable, Table, as_text, mask, pick, trim
from ksweep_steps.table.totals import labelled_totals, summed_rows, suspected_totals

_MOST_LISTED = 12
_GLANCE = 50
"""Cells that are enough to show that most columns are not empty."""
_REMARKS_FILL = 0.25
"""A column with no name that fills less of its rows holds remarks beside the table."""


def build(raw: RawTable, reading: ResolvedReading) -> Table:
    cells, table = _named(raw)

    def parsed_without(totals: dict[int, str]) -> Table:
        kept = np.delete(np.arange(len(table)), list(totals))
        notes = [say("read_total", line=int(table.lines[row]), label=label) for row, label in sorted(totals.items())]
        rest = replace(table, lines=table.lines[kept], decisions=[*table.decisions, *notes])
        parsed = parse({name: pick(column, kept) for name, column in cells.items()}, rest, reading)
        return _with_categories(parsed, raw.categories, reading.usual)

    if reading.totals == "keep":
        return parsed_without({})
    labelled = labelled_totals(list(cells.values()))
    parsed = parsed_without(labelled)
    sums = summed_rows(parsed)
    last_is_unnamed = all(column.absent[-1] for column in parsed.columns.values() if column.values is None)
    if not labelled and sums == [len(table) - 1] and last_is_unnamed:
        return parsed_without({sums[0]: ""})
    suspects = sorted({*sums, *suspected_totals(parsed)})
    if suspects:
        parsed.decisions.append(say("read_total_kept", lines=parsed.lines[suspects[:_MOST_LISTED]].tolist()))
    return parsed


def _named(raw: RawTable) -> tuple[dict[str, Cells], Table]:
    """The columns by name, less the empty ones and remarks beside the table; and a table that has no columns yet."""
    written = [unicodedata.normalize("NFC", trim(name)).replace("\r\n", "\n") for name in raw.names]
    names = distinct_names(written)
    cells = {}
    empty = []
    beside = []
    for name, as_written, column in zip(names, written, raw.columns, strict=True):
        if not _count_filled(column[:_GLANCE]) and not _count_filled(column):
            if as_written:
                empty.append(name)
        elif not as_written and any(written) and _count_filled(column) < _REMARKS_FILL * len(column):
            beside.append(name)
        else:
            cells[name] = column
    if not cells:
        raise StudyError("The table has no values.")
    renamed = [name for name, as_written in zip(names, written, strict=True) if as_written and name != as_written]
    concerned = {"read_repeated_names": renamed, "read_empty": empty, "read_beside": beside}
    notes = [say(code, columns=columns) for code, columns in concerned.items() if columns]
    table = Table(
        columns={},
        lines=raw.lines,
        unit=raw.unit,
        decisions=[*raw.decisions, *notes],
        empty=tuple(empty),
        origin=raw.origin,
    )
    return cells, table


def distinct_names(written: list[str]) -> list[str]:
    """A second `Other` becomes `Other (2)`, and a column with no name is called after its position."""
    taken = set(written)
    last_number: dict[str, int] = {}
    names = []
    for position, as_written in enumerate(written, 1):
        stem = as_written or f"col{position}"
        name = stem
        number = last_number.get(stem, 1)
        if stem in last_number or not as_written:
            while name in taken:
                number += 1
                name = f"{stem} ({number})"
        last_number[stem] = number
        taken.add(name)
        names.append(name)
    return names


def _count_filled(cells: Cells) -> int:
    if not pa.types.is_string(cells.type):
        return len(cells) - cells.null_count
    return int(mask(pc.not_equal(as_text(cells), "")).sum())


def _with_categories(table: Table, declared: dict[str, dict[str, str]], usual: Precedent) -> Table:
    """Numbers that the file calls categories become their labels. In new rows, the study decides for its own inputs."""
    value_labels = {fold(name): labels for name, labels in (*declared.items(), *usual.value_labels.items())}
    coded = {}
    for name, column in table.columns.items():
        labels = value_labels.get(fold(name))
        if labels is not None and column.numeric:
            coded[name] = column.as_category(labels)
    if not coded:
        return table
    decisions = [*table.decisions, say("read_categories", columns=list(coded))]
    return replace(table, columns=table.columns | coded, decisions=decisions)
