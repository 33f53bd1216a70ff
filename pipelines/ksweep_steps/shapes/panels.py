"""The same units in several periods, such as provinces by year."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import UNIT, is_measurement, is_named, is_period, most_readable
from ksweep_steps.table.groups import count_groups, groups_of, is_constant_within
from ksweep_steps.table.roles import Guess
from ksweep_steps.table.table import Table, is_whole

_FEWEST_UNITS = 5
_ROWS_A_UNIT = 1.5
_FILLED = 0.4
"""The least share of all pairs of a unit and a period that have a row."""
_NEARLY_ALL = 0.97
_REPEATS_BY_CHANCE = 5
_MOST_TRIED = 4


@dataclass(frozen=True, kw_only=True)
class Crossing:
    unit: str
    period: str
    twins: list[str]
    """Other columns that name the unit, such as its code."""
    repeats: int
    """How many rows have the unit and the period of an earlier one."""


def _recurs(table: Table, name: str, fewest: int) -> bool:
    """Whether a column has at least so many values, and they come up again and again."""
    return fewest <= table.columns[name].spellings <= len(table) / _ROWS_A_UNIT


def _possible_units(table: Table, periods: list[str]) -> list[str]:
    """The likeliest first. Whole numbers with no telling name must stand among the first columns."""
    units = []
    for position, (name, column) in enumerate(table.columns.items()):
        leading_numbers = position < _MOST_TRIED and column.values is not None and is_whole(column.values)
        if name not in periods and (leading_numbers or not is_measurement(name, column)):
            units.append(name)
    units = [name for name in units if _recurs(table, name, _FEWEST_UNITS)]

    def unlikeliness(name: str) -> tuple[bool, bool, int]:
        column = table.columns[name]
        return not is_named(UNIT, name), is_measurement(name, column), -column.spellings

    return sorted(units, key=unlikeliness)


def _count_repeats(table: Table, unit: str, period: str) -> int | None:
    """How many rows repeat a pair. None unless the two columns cross more neatly than they would by chance."""
    pairs = count_groups(table, [unit, period])
    periods = table.columns[period].spellings
    sizes = np.bincount(groups_of(table, [unit]))
    filled = pairs / (len(sizes) * periods)
    repeats_by_chance = (sizes * (sizes - 1) / 2).sum() / periods
    beyond_chance = filled >= _NEARLY_ALL or (filled >= _FILLED and repeats_by_chance >= _REPEATS_BY_CHANCE)
    return len(table) - pairs if beyond_chance and pairs >= _NEARLY_ALL * len(table) else None


def crossing(table: Table) -> Crossing | None:
    """The unit and the period that between them tell the rows apart, or nearly."""
    periods = [name for name, column in table.columns.items() if is_period(name, column) and _recurs(table, name, 2)]
    units = _possible_units(table, periods) if periods else []
    crossings = []
    for unit, period in product(units[:_MOST_TRIED], periods[:_MOST_TRIED]):
        repeats = _count_repeats(table, unit, period)
        if repeats is None:
            continue
        groups = groups_of(table, [unit])
        keys = [name for name in units if name == unit or not is_measurement(name, table.columns[name])]
        as_many = [name for name in keys if table.columns[name].spellings == table.columns[unit].spellings]
        alike = [name for name in as_many if is_constant_within(table.columns[name], groups)]
        shown = most_readable(table, alike)
        twins = [name for name in alike if name != shown]
        crossings.append(Crossing(unit=shown, period=period, twins=twins, repeats=repeats))
    return min(crossings, key=lambda crossing: crossing.repeats, default=None)


@recogniser(Stage.PANEL)
def panel(table: Table) -> Shape | Question | None:
    pair = crossing(table)
    if pair is None:
        return None
    keys = {"id": [pair.unit], "period": pair.period}
    if pair.repeats:
        asked = say("ask_panel_repeats", unit=pair.unit, period=pair.period, count=pair.repeats)
        measured = [
            name for name, column in table.columns.items() if name != pair.unit and is_measurement(name, column)
        ]
        means = {name: f"mean({wording.column(name)})" for name in measured}
        averaged = {"aggregate": {"by": [pair.unit, pair.period], "columns": means}} | keys
        as_they_are = {"id": [pair.unit, pair.period]}
        return Question(asked=asked, choices=[averaged, as_they_are] if measured else [as_they_are])
    blank = [name for name in (pair.unit, pair.period) if table.columns[name].blank.any()]
    conditions = [f'{wording.column(name)} != ""' for name in blank]
    return Shape(
        seen=say("shape_panel", unit=pair.unit, period=pair.period),
        keys=({"filter": conditions} if conditions else {}) | keys,
        roles={name: Guess("left out", say("role_twin", source=pair.unit)) for name in pair.twins},
    )
