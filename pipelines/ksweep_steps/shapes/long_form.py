"""One value a row, as the OECD, Eurostat and the World Bank give their data."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.message import Message, say
from ksweep_steps.names import fold
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Keys, Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import UNIT, is_measurement, is_named, is_period, most_readable
from ksweep_steps.table.groups import count_groups, groups_of, is_constant_within
from ksweep_steps.table.preparing.panel import periods_in_order
from ksweep_steps.table.roles import mostly_empty
from ksweep_steps.table.table import Table, mask

_VALUE = re.compile(r"(obs |observation |data )?value|observation|valor|valeur|wert|(指标|观测)?(数值|值)|数据")
_INDICATOR = re.compile(
    r"(indicator|indic( \w+)?|series|variable|measure|metric|subject|item|na item|element|parameter|attribute"
    r"|indicador|indicateur|indikator|指标|变量|项目|科目)( ?(name|code|label|id|名称|代码))?"
)
_REMARK = re.compile(r"(.* )?(flags?|status|footnotes?|notes?|comments?|decimals|last update|source)( .*)?|备注|注释")
_YEAR_HEADING = re.compile(r"(x|y|yr)? ?(19|20)\d\d( yr\d{4}|年| 0)?")
_ALL_TOGETHER = ("total", "tot", "t", "_t", "all", "both sexes", "all persons", "合计", "总计", "全部", "总体")
_MOST_COLUMNS = 150
_MOST_DIMENSIONS = 40
_FEWEST_UNITS = 4
_FILLED = 0.5
"""The least share of the wide table's cells that have a row."""
_WELL_COVERED = 0.9
"""The latest year is taken that has this share of the values of the fullest year."""


@dataclass(frozen=True, kw_only=True)
class _Layout:
    """The columns that say what a row's value is of."""

    unit: str
    names: list[str]
    """The columns that name the indicator."""
    time: str | None
    """Only where a unit has an indicator more than once."""
    conditions: dict[str, Message]
    rows: Table
    """Those that meet the conditions."""

    @property
    def address(self) -> list[str]:
        """The columns that should tell all rows apart."""
        return [self.unit, *self.names, *([self.time] if self.time else [])]

    def filled(self, across: list[str]) -> float:
        """The share of cells that have a row, in a table of the other columns of the address by these."""
        down = [name for name in self.address if name not in across]
        return len(self.rows) / (count_groups(self.rows, down) * count_groups(self.rows, across))

    def keys(self, names: list[str], values: str, *more_conditions: str) -> Keys:
        conditions = [*self.conditions, *more_conditions]
        pivot = {"names": names if len(names) > 1 else names[0], "values": values}
        return ({"filter": conditions} if conditions else {}) | {"pivot": pivot, "id": [self.unit]}


def _value_columns(table: Table) -> list[str]:
    """The one column of values, or one for each year. Empty if the table has other measurements."""
    numeric = [name for name, column in table.columns.items() if column.values is not None]
    named = [name for name in numeric if is_named(_VALUE, name)]
    if named and any(is_named(_INDICATOR, name) for name in table.columns):
        return named[:1]
    years = [name for name in numeric if is_named(_YEAR_HEADING, name)]
    measured = [name for name in numeric if name not in years and is_measurement(name, table.columns[name])]
    if years:
        return [] if measured else years
    return measured if len(measured) == 1 else []


def _dimensions(table: Table, values: list[str]) -> list[list[str]]:
    """The columns that may say what a value is of. Those that say the same, as a code and its label, go together."""
    alike: dict[bytes, list[str]] = {}
    for name, column in table.columns.items():
        if name in values or is_named(_REMARK, name) or is_measurement(name, column) or mostly_empty(column):
            continue
        if 1 < column.spellings < len(table):
            alike.setdefault(groups_of(table, [name]).tobytes(), []).append(name)
    return list(alike.values())


def _only_totals(table: Table, name: str, kept_whole: list[str]) -> tuple[str, Table] | None:
    """Of a breakdown such as by sex, the word for all together and its rows, if every indicator has them."""
    text = table.columns[name].text
    for word in pc.unique(text).to_pylist():
        if fold(word) in _ALL_TOGETHER:
            rows = table.take(np.flatnonzero(mask(pc.equal(text, word))))
            if count_groups(rows, kept_whole) == count_groups(table, kept_whole):
                return word, rows
    return None


def _layout(table: Table, values: list[str]) -> _Layout | None:
    dimensions = {most_readable(table, names): names for names in _dimensions(table, values)}
    if not 2 <= len(dimensions) <= _MOST_DIMENSIONS:
        return None

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [shown for shown, names in dimensions.items() if any(is_named(pattern, name) for name in names)]

    def most_varied_first(names: list[str]) -> list[str]:
        return sorted(names, key=lambda name: -table.columns[name].spellings)

    times = most_varied_first([name for name in dimensions if is_period(name, table.columns[name])])
    others = most_varied_first([name for name in dimensions if name not in times])
    indicators = [name for name in others if name in named(_INDICATOR)]
    units = [name for name in others if name in named(UNIT)]
    if not units and len(others) <= 2:
        units = [name for name in others if name not in indicators] or others
    if not units or table.columns[units[0]].spellings < _FEWEST_UNITS:
        return None

    unit = units[0]
    time = times[:1]
    rows = table
    names: list[str] = []
    conditions = {}
    for name in dict.fromkeys([*indicators, *others]):
        # Where each indicator has its own years, the year tells them apart too, but the indicator is what is meant.
        address = [unit, *names] if name in indicators else [unit, *time, *names]
        if name == unit or is_constant_within(rows.columns[name], groups_of(rows, address)):
            continue
        totals = _only_totals(rows, name, names) if names or name not in indicators else None
        if totals and (names or time or len(values) > 1):
            word, rows = totals
            conditions[f"{wording.column(name)} == {wording.text(word)}"] = say("note_breakdown")
        else:
            names.append(name)
    needs_time = time and count_groups(rows, [unit, *names]) < len(rows)
    return _Layout(unit=unit, names=names, time=time[0] if needs_time else None, conditions=conditions, rows=rows)


def _latest_well_covered(counts: dict[str, int]) -> str:
    """`counts` has the number of values in each period, the earliest first."""
    return [period for period, count in counts.items() if count >= _WELL_COVERED * max(counts.values())][-1]


def _years_across(layout: _Layout, years: list[str]) -> Shape | None:
    if not layout.names:
        keys = {"filter": list(layout.conditions), "id": [layout.unit]}
        return Shape(seen=say("shape_breakdown"), keys=keys, notes=layout.conditions) if layout.conditions else None
    year = _latest_well_covered({name: int((~layout.rows.columns[name].absent).sum()) for name in sorted(years)})
    return Shape(
        seen=say("shape_long_years", unit=layout.unit, names=layout.names, year=year),
        keys=layout.keys(layout.names, year),
        notes=layout.conditions | {"values": say("note_year")},
    )


def _with_time(layout: _Layout, time: str, value: str) -> Shape | Question:
    panel = layout.keys(layout.names, value) | {"period": time}
    if layout.filled(layout.names) >= _FILLED:
        seen = say("shape_long_panel", unit=layout.unit, names=layout.names, period=time)
        return Shape(seen=seen, keys=panel, notes=layout.conditions)
    column = layout.rows.columns[time]
    periods = periods_in_order(column, np.arange(len(layout.rows)))
    best = _latest_well_covered({period: int(mask(pc.equal(column.text, period)).sum()) for period in periods})
    one_period = layout.keys(layout.names, value, f"{wording.column(time)} == {wording.text(best)}")
    return Question(asked=say("ask_long_gaps", names=layout.names, period=time), choices=[one_period, panel])


def _ask_about_repeats(layout: _Layout, value: str) -> Question:
    """Several rows would go into one cell, so their mean is offered."""
    means = {"by": layout.address, "columns": {value: f"mean({wording.column(value)})"}}
    keys = {"aggregate": means} | layout.keys(layout.names, value)
    if layout.time:
        keys["period"] = layout.time
    return Question(asked=say("ask_long_repeats", columns=layout.address), choices=[keys])


def _is_plainly_long(layout: _Layout, across: list[str], value: str) -> bool:
    """With no names to go by, the rows must fill a grid, and the value must vary along it."""
    least = _FILLED if len(across) == 1 or is_named(_VALUE, value) else _WELL_COVERED
    of_the_unit = is_constant_within(layout.rows.columns[value], groups_of(layout.rows, [layout.unit]))
    return layout.filled(across) >= least and not of_the_unit


def _lists_pairs(layout: _Layout, other: str, value: str) -> bool:
    """Whether the rows are the cells of a symmetric matrix, as in `from, to, km`."""
    columns = layout.rows.columns
    if abs(columns[layout.unit].spellings - columns[other].spellings) > 1:
        return False
    firsts, seconds, numbers = (columns[name].text.to_pylist() for name in (layout.unit, other, value))
    cells = dict(zip(zip(firsts, seconds, strict=True), numbers, strict=True))
    # Where each pair is listed once, the first thing is never second, and the last never first.
    if len(set(firsts) ^ set(seconds)) > 2:
        return False
    return all(cells.get((second, first), number) == number for (first, second), number in cells.items())


@recogniser(Stage.LONG_FORM)
def long_form(table: Table) -> Shape | Question | None:
    values = _value_columns(table) if len(table.columns) <= _MOST_COLUMNS else []
    layout = _layout(table, values) if values else None
    if layout is None:
        return None
    value = values[0]
    by_year = is_named(_YEAR_HEADING, value)
    across = layout.names or ([layout.time] if layout.time else [])
    says_so = (by_year or is_named(_VALUE, value)) and any(is_named(_INDICATOR, name) for name in table.columns)
    if count_groups(layout.rows, layout.address) < len(layout.rows):
        if not says_so or not layout.names:
            return None
        return _ask_about_repeats(layout, value)
    if not says_so and across and not _is_plainly_long(layout, across, value):
        return None
    if by_year:
        return None if layout.time else _years_across(layout, values)
    if layout.names and layout.time:
        return _with_time(layout, layout.time, value)
    if not across:
        return None
    if len(across) == 1 and _lists_pairs(layout, across[0], value):
        asked = say("ask_long_pairs", unit=layout.unit, other=across[0])
        return Question(asked=asked, choices=[layout.keys(across, value)])
    seen = say("shape_long", unit=layout.unit, names=across)
    return Shape(seen=seen, keys=layout.keys(across, value), notes=layout.conditions)
