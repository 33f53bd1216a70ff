"""One value a row, as the OECD, Eurostat and the World Bank give their data."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ksweep_steps.message import Message, say
from ksweep_steps.names import fold
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import ROWS_AS_THEY_ARE, Keys, Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_named, is_period, measurements, most_readable
from ksweep_steps.table.groups import count_groups, determines, groups_of, telling_apart
from ksweep_steps.table.preparing.panel import periods_in_order
from ksweep_steps.table.table import Table, is_whole, mask

_VALUE = re.compile(r"(.* )?value( .*)?|observation|valor|valeur|wert|(指标|观测)?(数值|值)|数据")
_INDICATOR = re.compile(
    r"(indicator|indic( \w+)?|series|variable|measure|metric|item|na item|element|parameter|attribute"
    r"|indicador|indicateur|indikator|指标|变量|项目|科目)( ?(name|code|label|id|名称|代码))?"
)
_PLACE = re.compile(r"(.* )?(country|geo|entity|location|area|region|province|state|city)( .*)?|.*(国家|地区|省|市).*")
_YEAR_HEADING = re.compile(r"(x|y|yr)? ?(19|20)\d\d( yr\d{4}|年| 0)?")
_ALL_TOGETHER = ("total", "tot", "t", "_t", "all", "both sexes", "all persons", "合计", "总计", "全部", "总体")
_MOST_COLUMNS = 150
_MOST_DIMENSIONS = 40
_FEWEST_UNITS = 4
_FILLED = 0.5
"""The least share of the wide table's cells that have a row."""
_SPARSELY_FILLED = 0.1
_NEARLY_ALL = 0.9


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


def _dimensions(table: Table, names: list[str]) -> dict[str, list[str]]:
    """Each by the column to show, with those that say the same, as a code and its label do."""
    alike: dict[bytes, list[str]] = {}
    for name in names:
        alike.setdefault(groups_of(table, [name]).tobytes(), []).append(name)
    dimensions = {most_readable(table, synonyms): synonyms for synonyms in alike.values()}

    def only_joins_others(name: str) -> bool:
        """As the number of a series stands for a place, a sex and an indicator together."""
        parts = [other for other in dimensions if other != name and determines(table, name, other)]
        count = table.columns[name].distinct
        return count > _MOST_DIMENSIONS and len(parts) > 1 and count_groups(table, parts) == count

    return {name: synonyms for name, synonyms in dimensions.items() if not only_joins_others(name)}


def _without_breakdown(layout: _Layout, name: str, value: str) -> _Layout:
    """Of a breakdown such as by sex, the rows for all together: if every indicator has them, and no part is less."""
    table = layout.rows
    text = table.columns[name].text
    others = [other for other in layout.names if other != name]
    for word in pc.unique(text).to_pylist():
        if fold(word) not in _ALL_TOGETHER:
            continue
        is_whole = mask(pc.equal(text, word))
        rows = table.take(np.flatnonzero(is_whole))
        cells = groups_of(table, [other for other in layout.address if other != name])
        least_part = pd.Series(table.numbers[value]).mask(is_whole).groupby(cells).transform("min")
        is_below_all = (table.numbers[value] < least_part)[is_whole]
        if count_groups(rows, others) == count_groups(table, others) and is_below_all.mean() < 1 - _NEARLY_ALL:
            condition = {f"{wording.column(name)} == {wording.text(word)}": say("note_breakdown")}
            return replace(layout, names=others, rows=rows, conditions=layout.conditions | condition)
    return layout


def _layout(table: Table, dimensions: dict[str, list[str]], values: list[str]) -> _Layout | None:
    """The unit is the dimension with the most values. A name may say that another is."""

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [shown for shown, synonyms in dimensions.items() if any(is_named(pattern, name) for name in synonyms)]

    indicators = named(_INDICATOR)
    # Where each indicator has its own years, the year tells them apart too, but the indicator is what is meant.
    finest = sorted(indicators, key=lambda name: table.columns[name].distinct)[-1:]
    address = telling_apart(table, list(dimensions), keeping=finest)
    times = [name for name in address if is_period(name, table.columns[name])]
    others = [name for name in address if name not in times[:1]]
    units = [name for name in others if name in named(_PLACE)]
    if not units and (len(others) <= 2 or indicators):
        units = [name for name in others if name not in indicators] or others
    if len(address) < 2 or not units or table.columns[units[0]].spellings < _FEWEST_UNITS:
        return None
    names = sorted((name for name in others if name != units[0]), key=lambda name: name not in indicators)
    layout = _Layout(unit=units[0], names=names, time=next(iter(times), None), conditions={}, rows=table)
    for name in reversed(names):
        if len(layout.names) > 1 or (name not in indicators and (layout.time or len(values) > 1)):
            layout = _without_breakdown(layout, name, values[0])
    return layout


def _latest_well_covered(counts: dict[str, int]) -> str:
    """`counts` has the number of values in each period, the earliest first."""
    return [period for period, count in counts.items() if count >= _NEARLY_ALL * max(counts.values())][-1]


def _years_across(layout: _Layout, years: list[str]) -> Shape:
    if not layout.names:
        keys = {"filter": list(layout.conditions), "id": [layout.unit]}
        return Shape(seen=say("shape_breakdown"), keys=keys, notes=layout.conditions)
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


def _ask_how(layout: _Layout, value: str, others: list[str]) -> Question:
    """Where other measurements would be lost, or several rows would go into one cell."""
    keys = layout.keys(layout.names, value) | ({"period": layout.time} if layout.time else {})
    if count_groups(layout.rows, layout.address) == len(layout.rows):
        return Question(asked=say("ask_long_others", value=value, others=others), choices=[keys, ROWS_AS_THEY_ARE])
    means = {"by": layout.address, "columns": {value: f"mean({wording.column(value)})"}}
    return Question(asked=say("ask_long_repeats", columns=layout.address), choices=[{"aggregate": means} | keys])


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
    if len(table.columns) > _MOST_COLUMNS:
        return None
    years = [name for name in table.numbers if is_named(_YEAR_HEADING, name)]
    measured = [name for name in measurements(table) if not is_period(name, table.columns[name])]
    labels = [
        name for name, column in table.columns.items() if name not in (*measured, *years) and not column.mostly_empty
    ]
    labels = [name for name in labels if 1 < table.columns[name].distinct < len(table)][:_MOST_DIMENSIONS]
    # A number that is fixed for each country or each indicator is no value of both.
    varying = [name for name in measured if not any(determines(table, label, name) for label in labels)]
    by_year = bool(years) and set(varying) <= set(years)
    named = sorted((name for name in varying if is_named(_VALUE, name)), key=len)
    says_so = bool(by_year or named) and any(is_named(_INDICATOR, name) for name in labels)
    values = years if by_year else named[:1] or varying
    if len(labels) < 2 or not values or not (by_year or says_so or len(varying) == 1):
        return None
    layout = _layout(table, _dimensions(table, labels), values)
    if layout is None:
        return None

    value = values[0]
    others = [name for name in varying if name not in values]
    if others or count_groups(layout.rows, layout.address) < len(layout.rows):
        return _ask_how(layout, value, others) if says_so and layout.names else None
    across = layout.names or ([layout.time] if layout.time else [])
    least = _FILLED if len(across) == 1 or named else _NEARLY_ALL
    # Counts are listed only where there is something to count.
    if len(layout.address) == 2 and not layout.time and is_whole(table.numbers[value]):
        least = _SPARSELY_FILLED
    if not says_so and across and layout.filled(across) < least:
        return None
    if by_year:
        return None if layout.time else _years_across(layout, values)
    if layout.names and layout.time:
        return _with_time(layout, layout.time, value)
    if len(across) == 1 and _lists_pairs(layout, across[0], value):
        asked = say("ask_long_pairs", unit=layout.unit, other=across[0])
        return Question(asked=asked, choices=[layout.keys(across, value)])
    seen = say("shape_long", unit=layout.unit, names=across)
    return Shape(seen=seen, keys=layout.keys(across, value), notes=layout.conditions)
