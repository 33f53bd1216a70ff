"""From the raw cells of any format to a Table: named, typed, and without a first or last row of totals."""

import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import distinct_names, fold
from ksweep_steps.table.ledger import ColumnRole, Entry
from ksweep_steps.table.reading.cells import parse
from ksweep_steps.table.resolved import Precedent, ResolvedReading
from ksweep_steps.table.spelling import is_number
from ksweep_steps.table.table import Cells, RawTable, Table, as_text, mask, pick, trim
from ksweep_steps.table.totals import borne_out, is_called_total

_GLANCE = 50
"""Cells that are enough to show that most columns are not empty."""
_REMARKS_FILL = 0.25
"""A column with no name that fills less of its rows holds remarks beside the table."""
_LAST_ROWS = 3
_FEWEST_ROWS = 3
_FEWEST_FOR_UNNAMED = 5


def build(raw: RawTable, reading: ResolvedReading) -> Table:
    cells, empty_table = _named(raw)
    cells = _with_eurostat_keys(cells)
    if reading.totals == "keep" or len(empty_table) < _FEWEST_ROWS:
        table = parse(cells, empty_table, reading)
    else:
        table = _without_totals(cells, empty_table, reading)
    return _with_categories(_without_non_answers(table, reading.usual), raw.categories, reading.usual)


def _without_totals(cells: dict[str, Cells], empty_table: Table, reading: ResolvedReading) -> Table:
    def parsed_without(rows: list[int]) -> Table:
        kept = np.delete(np.arange(len(empty_table)), rows)
        rest = replace(empty_table, lines=empty_table.lines[kept])
        return parse({name: pick(column, kept) for name, column in cells.items()}, rest, reading)

    labels = _called_totals(list(cells.values()))
    table = parsed_without(list(labels))
    whole = table
    if labels:
        # Only a total may be large enough for a thousands mark, and its 1,234 must not raise a question.
        mark = table.decimal or ("," if table.origin.delimiter == ";" else ".")
        whole = parse(cells, empty_table, reading.model_copy(update={"decimal": mark}))
    elif _may_end_in_its_sum(table):
        labels = {len(table) - 1: ""}
    if not labels:
        return table

    numbers = [whole.columns[name].values for name in table.numbers if name in whole.numbers]
    totals = borne_out(labels, np.array(numbers).reshape(len(numbers), len(whole)).T)
    if len(table) != len(whole) - len(totals):
        table = parsed_without(totals)
    entries = []
    decisions = list(table.decisions)
    for row, label in sorted(labels.items()):
        line = int(whole.lines[row])
        if row in totals:
            reason = say("read_total", line=line, label=label)
            entries.append(
                Entry(fate="left out", count=1, reason=reason, key="totals: keep", names=[label or str(line)])
            )
        elif label:
            decisions.append(say("read_total_kept", lines=[line]))
    return replace(table, decisions=decisions, ledger=table.ledger.plus(rows=entries))


def _called_totals(columns: list[Cells]) -> dict[int, str]:
    """The first or last rows that are called a total, with what they are called."""
    count = len(columns[0])
    first_row = range(1)
    last_rows = range(count - 1, max(1, count - 1 - _LAST_ROWS), -1)
    labels = {}
    for rows in (first_row, last_rows):
        for row in rows:
            label = _name_of_total(columns, row)
            if not label:
                break
            labels[row] = label
    return labels


def _name_of_total(columns: list[Cells], row: int) -> str | None:
    for column in columns:
        cell = trim(str(column[row].as_py() or "")) if pa.types.is_string(column.type) else ""
        if cell and not is_number(cell):
            # "Average" that comes again in its column is a grade.
            once = is_called_total(cell) and pc.sum(pc.equal(as_text(column), cell)).as_py() == 1
            return cell if once else None
    return None


@np.errstate(all="ignore")
def _may_end_in_its_sum(table: Table) -> bool:
    """Whether the last row has no name, and outweighs the first rows. That spares most tables a closer look."""
    is_unnamed = all(column.absent[-1] for column in table.columns.values() if column.values is None)
    larger = sum(values[-1] > np.nansum(values[:-1][:_GLANCE]) / 2 for values in table.numbers.values())
    return is_unnamed and larger > 1 and len(table) >= _FEWEST_FOR_UNNAMED


def _named(raw: RawTable) -> tuple[dict[str, Cells], Table]:
    """The columns by name, less the empty ones and remarks beside the table; and a table that has no columns yet."""
    written = [unicodedata.normalize("NFC", trim(name)).replace("\r\n", "\n") for name in raw.names]
    names = distinct_names(written)
    uncomputed = [names[position] for position in raw.uncomputed]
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
        cause = say("error_no_stored_values") if uncomputed else ""
        raise StudyError(say("error_no_values", cause=cause))

    def dropped(name: str) -> ColumnRole:
        reason = "role_uncomputed" if name in uncomputed else "role_empty" if name in empty else "role_beside"
        missing = len(raw.lines) - _count_filled(raw.columns[names.index(name)])
        return ColumnRole(name, "left out", say(reason), numeric=name in uncomputed, missing=missing)

    concerned = {
        "read_repeated_names": [name for name, own in zip(names, written, strict=True) if own and name != own],
        "read_uncomputed": uncomputed,
        "read_empty": [name for name in empty if name not in uncomputed],
        "read_beside": beside,
    }
    notes = [say(code, columns=columns) for code, columns in concerned.items() if columns]
    table = Table(
        columns={},
        lines=raw.lines,
        unit=raw.unit,
        decisions=[*raw.decisions, *notes],
        empty=tuple(empty),
        origin=raw.origin,
        weights=raw.weights,
        labels={name: raw.labels[own] for name, own in zip(names, raw.names, strict=True) if own in raw.labels},
        ledger=raw.ledger.plus(columns=map(dropped, [*empty, *beside])),
    )
    return cells, table


def _with_eurostat_keys(cells: dict[str, Cells]) -> dict[str, Cells]:
    """Eurostat packs several columns into its first, which is headed like `sex,age,geo\\TIME_PERIOD`."""
    first, packed = next(iter(cells.items()))
    names = first.partition("\\")[0].split(",")
    if "\\" not in first or len(names) < 2 or not cells.keys().isdisjoint(names):
        return cells
    parts = pc.split_pattern(as_text(packed), ",")
    if not pc.all(pc.equal(pc.list_value_length(parts), len(names))).as_py():
        return cells
    return cells | {name: pc.list_element(parts, position) for position, name in enumerate(names)}


def _count_filled(cells: Cells) -> int:
    if not pa.types.is_string(cells.type):
        return len(cells) - cells.null_count
    return int(mask(pc.not_equal(as_text(cells), "")).sum())


def _without_non_answers(table: Table, usual: Precedent) -> Table:
    """New rows may come with no labels, so the codes that the study's file labelled Refused are missing in them too."""
    codes = {fold(name): own for name, own in usual.non_answers.items()}
    known = {name: column.without(codes[fold(name)]) for name, column in table.columns.items() if fold(name) in codes}
    return replace(table, columns=table.columns | known)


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
