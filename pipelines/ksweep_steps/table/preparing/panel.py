"""Which unit and which period each row of a panel belongs to, and where the rows of a series stand in time."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import fold, natural_order
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Panel
from ksweep_steps.table.dates import could_be_years, holds_dates, read_dates
from ksweep_steps.table.groups import first_rows, groups_of, joined_text
from ksweep_steps.table.table import Cells, Column, Table, is_whole

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SHORT_YEAR = re.compile(rf"(?:(?:{'|'.join(MONTHS)})[a-z]*[-'’]|q[1-4][-/'’ ]+)(\d\d)")
"""Jan-20, as Excel writes a month, or Q1 20. With a space, Jan 20 may be a day."""
_FIRST_OF_LAST_CENTURY = 69
"""As for dates, 69 is 1969 and 68 is 2068."""


def periods_in_order(column: Column, rows: Ints) -> list[str]:
    """The periods of these rows, earliest first. Words such as `before` and `after` keep the file's order."""
    text = column.text.take(rows)
    periods = pc.unique(text)
    written = periods.to_pylist()
    numbers = column.values if column.numeric else column.codes
    if numbers is not None:
        firsts = rows[pc.index_in(periods, text).to_numpy()]
        return [written[i] for i in np.argsort(numbers[firsts], kind="stable")]
    if holds_dates(column):
        with suppress(StudyError):
            days, _ = read_dates(periods, say("error_in_periods"))
            return [written[i] for i in np.argsort(days.to_numpy(), kind="stable")]
    if all(re.search(r"\d", period) or _month(period) for period in written):
        return sorted(written, key=_year_first)
    return written


def _month(period: str) -> int:
    """From 1 for a period that names a month in English, and otherwise 0."""
    # No letter may stand before the name, but a digit or an underscore may, as in 2020Jan.
    named = [number for number, month in enumerate(MONTHS, 1) if re.search(rf"(?<![^\W\d_]){month}", fold(period))]
    return named[0] if named else 0


def _year(period: str) -> int:
    """0 for a period that names none."""
    in_full = re.search(r"\d{4}", period)
    if in_full:
        return int(in_full[0])
    short = _SHORT_YEAR.fullmatch(fold(period))
    if short is None:
        return 0
    year = int(short[1])
    return year + (1900 if year >= _FIRST_OF_LAST_CENTURY else 2000)


def _year_first(period: str) -> tuple[int, int, list[str | int]]:
    """Q4 2019 comes before Q1 2020."""
    return _year(period), _month(period), natural_order(period)


def _positions(text: Cells, names: list[str]) -> Ints:
    return pc.index_in(text, pa.array(names, pa.string())).to_numpy()


def panel_of(table: Table, unit_names: list[str], period: str, rows: Ints) -> Panel:
    """Of these rows. Raises StudyError unless each has a unit and a period, and no two share both."""
    for name in [*unit_names, period]:
        blank = table.columns[name].blank[rows]
        if blank.any():
            place = table.place(int(rows[blank.argmax()]))
            text = say("error_empty_key", name=name, place=place)
            raise StudyError(Problem(text, ("period",)))
    pairs = groups_of(table, [*unit_names, period])[rows]
    repeats = np.delete(rows, first_rows(pairs))
    if len(repeats):
        row = int(repeats[0])
        pair = joined_text(table, [*unit_names, period])[row].as_py()
        text = say("error_repeated_in_period", pair=pair, place=table.place(row))
        raise StudyError(Problem(text, ("period",)))

    unit_text = joined_text(table, unit_names).take(rows)
    units = sorted(pc.unique(unit_text).to_pylist())
    periods = periods_in_order(table.columns[period], rows)
    return Panel(
        unit_name=" ".join(unit_names),
        period_name=period,
        units=units,
        periods=periods,
        unit_of=_positions(unit_text, units),
        period_of=_positions(table.columns[period].text.take(rows), periods),
    )


def times_of(column: Column, rows: Ints) -> Ints | None:
    """Each row's place in time, from 0, if the column holds dates or years."""
    values = column.values
    holds_years = values is not None and is_whole(values) and could_be_years(values)
    if column.blank[rows].any() or not (holds_years or holds_dates(column)):
        return None
    return _positions(column.text.take(rows), periods_in_order(column, rows))
