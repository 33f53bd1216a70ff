"""From long form, with one value a row, to one column for each indicator."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import listing, natural_order
from ksweep_steps.space import Ints
from ksweep_steps.table.groups import first_rows, groups_of, is_constant_within, joined_text
from ksweep_steps.table.ledger import Entry
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.reading.cells import not_a_number
from ksweep_steps.table.table import Column, Table


def pivoted(table: Table, keys: list[str], names: list[str], values: str) -> tuple[Table, list[str]]:
    """A row for each key, and the names of the new columns. Other columns stay if they have one value for each key."""
    cells = table.columns[values]
    if len(cells.unreadable):
        fault = say("error_mend_value", fault=not_a_number(table, values))
        raise StudyError(Problem(fault, ("pivot", "values")))
    groups = groups_of(table, keys)
    firsts = first_rows(groups)
    indicators = groups_of(table, names)
    headings = joined_text(table, names).take(first_rows(indicators)).to_pylist()
    check_shape(len(firsts), len(headings))
    _check_headings(headings, keys)

    filled = np.flatnonzero(~cells.absent)
    row_of = np.full((len(headings), len(firsts)), -1)
    row_of[indicators[filled], groups[filled]] = filled
    _check_one_value(table, filled, row_of[indicators[filled], groups[filled]], [*keys, *names], values)

    others = [name for name in table.columns if name not in (*keys, *names, values, *headings)]
    carried = [name for name in others if is_constant_within(table.columns[name], groups)]
    columns = {name: table.columns[name].take(firsts) for name in [*keys, *carried]}
    rows_by_heading = dict(zip(headings, row_of, strict=True))
    made = sorted(headings, key=natural_order)
    columns |= {heading: _gathered(cells, rows_by_heading[heading]) for heading in made}
    reason = say("prep_pivoted", rows=len(table), groups=len(firsts), keys=keys, count=len(made), names=names)
    ledger = table.ledger.plus(rows=[Entry(fate="pivoted", count=len(table), reason=reason, key="pivot")])
    return replace(table, columns=columns, lines=table.lines[firsts], ledger=ledger), made


def _check_headings(headings: list[str], keys: list[str]) -> None:
    taken = set(keys)
    for heading in headings:
        if heading in taken:
            text = say("error_pivot_name_taken", heading=heading)
            raise StudyError(Problem(text, ("pivot", "names")))
        taken.add(heading)


def _check_one_value(table: Table, rows: Ints, winners: Ints, address: list[str], values: str) -> None:
    """`winners` has, for each of `rows`, the row whose value went into its cell of the new table. They must agree."""
    if (rows == winners).all():
        return
    by_value = groups_of(table, [values])
    disagree = by_value[rows] != by_value[winners]
    if not disagree.any():
        return
    clash = int(disagree.argmax())
    first = int(rows[clash])
    second = int(winners[clash])
    differing = [
        name for name, column in table.columns.items() if name != values and column.text[first] != column.text[second]
    ]
    cure = say("error_remove_or_sum")
    if differing:
        cure = say("error_pivot_differs", names=listing(differing))
    where = ", ".join(table.columns[name].text[first].as_py() for name in address)
    text = say("error_two_values", where=where, place=table.place(first), other_place=table.place(second), cure=cure)
    raise StudyError(Problem(text, ("pivot",)))


def _gathered(column: Column, rows: Ints) -> Column:
    """These rows of a column, where -1 stands for an empty cell."""
    empty = rows < 0
    return replace(
        column,
        cells=column.cells.take(pa.array(rows, mask=empty)),
        absent=empty,
        values=None if column.values is None else np.where(empty, np.nan, column.values[rows]),
        codes=None if column.codes is None else np.where(empty, np.nan, column.codes[rows]),
    )
