"""Rows that sum up the others, and would be a cluster of their own."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.space import Floats
from ksweep_steps.table.spelling import is_number, marked
from ksweep_steps.table.table import Cells, Table, as_text, trim

_LABELS = [
    *("total", "totals", "grand total", "subtotal", "sub-total", "totale", "sum", "summe", "gesamt", "insgesamt"),
    *("average", "mean", "overall"),
    *("合计", "总计", "小计", "共计", "合計", "總計", "总和", "汇总", "全国", "平均", "平均值", "均值"),
]
_BARE_LABELS = {re.sub(r"\W", "", label) for label in _LABELS}
_LAST_ROWS = 3
_FEWEST_ROWS = 3
_GLANCE = 1000
_ROUNDING = 1e-3
"""A total may differ from the sum of its rows by this share."""


def labelled_totals(columns: list[Cells]) -> dict[int, str]:
    """The first or last rows that are called a total, with what they are called."""
    count = len(columns[0])
    if count < _FEWEST_ROWS:
        return {}
    first_row = range(1)
    last_rows = range(count - 1, max(1, count - 1 - _LAST_ROWS), -1)
    totals = {}
    for rows in (first_row, last_rows):
        for row in rows:
            label = _label(columns, row)
            if not label:
                break
            totals[row] = label
    return totals


def _label(columns: list[Cells], row: int) -> str | None:
    for column in columns:
        cell = trim(str(column[row].as_py() or "")) if pa.types.is_string(column.type) else ""
        if cell and not is_number(cell):
            called = re.sub(r"\W", "", cell.lower()) in _BARE_LABELS
            # "Average" that comes again in its column is a grade.
            once = called and pc.sum(pc.equal(as_text(column), cell)).as_py() == 1
            return cell if once else None
    return None


def summed_rows(table: Table) -> list[int]:
    """The rows that equal the sum of all the others, in at least two columns and half of the numeric ones."""
    numeric = [column.values for column in table.columns.values() if column.values is not None]
    hits = Counter(_row_of_sum(values) for values in numeric)
    needed = max(2, len(numeric) / 2)
    return sorted(row for row, count in hits.items() if row is not None and count >= needed)


def _row_of_sum(values: Floats) -> int | None:
    """The position of the largest value, if it is the sum of the others. All then add up to twice that value."""
    largest = float(np.fmax.reduce(values))
    with np.errstate(all="ignore"):
        # The first rows alone rule out nearly every column.
        if np.nansum(np.abs(values[:_GLANCE])) > (2 + _ROUNDING) * largest or np.fmin.reduce(values) < 0:
            return None
        adds_up = abs(np.nansum(values) - 2 * largest) < _ROUNDING * largest
    has_enough_parts = adds_up and (values > 0).sum() > _FEWEST_ROWS + 1
    return int(np.nanargmax(values)) if has_enough_parts else None


def suspected_totals(table: Table) -> list[int]:
    """Rows amid the others with a name like Subtotal. They stay, since Total is also a company."""
    names = next((column for column in table.columns.values() if column.values is None), None)
    if names is None:
        return []
    rows = np.flatnonzero(marked(names.text, *_LABELS))
    return rows.tolist() if len(rows) and 2 * names.distinct > len(table) else []
