"""The same units in several periods, such as provinces by year."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_period, measurements, most_readable
from ksweep_steps.space import FEW_VALUES
from ksweep_steps.table.groups import count_groups, determines, groups_of
from ksweep_steps.table.roles.alone import Guess
from ksweep_steps.table.table import Table, is_whole

_FEWEST_UNITS = 5
_ROWS_A_UNIT = 1.5
_NEARLY_ALL = 0.97
_REPEATS_BY_CHANCE = 7
"""Where so many repeats are expected, unrelated columns have none in one table of a thousand."""
_MOST_TRIED = 4


@dataclass(frozen=True, kw_only=True)
class Crossing:
    unit: list[str]
    """Its name; and a kind, such as the sex or the type of report, if it has a row for each."""
    period: str
    synonyms: list[str]
    """Other columns that name the unit, such as its code."""
    repeats: int
    """How many rows have the unit and the period of an earlier one."""


def _recurs(table: Table, name: str, fewest: int) -> bool:
    """Whether a column has at least so many values, and they come up again and again."""
    return fewest <= table.columns[name].distinct <= len(table) / _ROWS_A_UNIT


def _count_repeats(table: Table, unit: list[str], period: str) -> int | None:
    """How many rows repeat a pair. None unless the columns cross more neatly than they would by chance."""
    repeats = len(table) - count_groups(table, [*unit, period])
    periods = table.columns[period].spellings
    sizes = np.bincount(groups_of(table, unit))
    is_full = len(table) - repeats >= _NEARLY_ALL * len(sizes) * periods
    by_chance = (sizes * (sizes - 1) / 2).sum() / periods
    # Enough columns together tell any rows apart, so a unit of two must fill its grid.
    beyond_chance = is_full or (len(unit) == 1 and by_chance >= _REPEATS_BY_CHANCE * (repeats + 1))
    return repeats if beyond_chance and repeats <= (1 - _NEARLY_ALL) * len(table) else None


def crossing(table: Table) -> Crossing | None:
    """The unit and the period that between them tell the rows apart, or nearly."""
    periods = [name for name, column in table.columns.items() if is_period(name, column) and _recurs(table, name, 2)]
    if not periods:
        return None
    measured = measurements(table)
    labels = [name for name, own in table.columns.items() if name not in (*periods, *measured) and not own.mostly_empty]
    # Whole numbers that may as well be measurements must stand among the first columns.
    leading = [name for name in list(table.columns)[:_MOST_TRIED] if name in measured and is_whole(measured[name])]
    units = [name for name in [*labels, *leading] if name not in periods and _recurs(table, name, _FEWEST_UNITS)]
    units.sort(key=lambda name: (name in measured, -table.columns[name].distinct))
    kinds = [[name] for name in labels if 1 < table.columns[name].distinct < FEW_VALUES][:_MOST_TRIED]

    crossings: list[Crossing] = []
    for kind, unit, period in product([[], *kinds], units[:_MOST_TRIED], periods[:_MOST_TRIED]):
        if kind and (crossings or unit in measured):
            continue
        repeats = _count_repeats(table, [unit, *kind], period)
        if repeats is not None:
            alike = [name for name in labels if determines(table, unit, name) and determines(table, name, unit)]
            shown = most_readable(table, alike or [unit])
            synonyms = [name for name in alike if name != shown]
            crossings.append(Crossing(unit=[shown, *kind], period=period, synonyms=synonyms, repeats=repeats))
    return min(crossings, key=lambda crossing: crossing.repeats, default=None)


@recogniser(Stage.PANEL)
def panel(table: Table) -> Shape | Question | None:
    pair = crossing(table)
    if pair is None:
        return None
    keys = {"id": pair.unit, "period": pair.period}
    address = [*pair.unit, pair.period]
    if pair.repeats:
        asked = say("ask_panel_repeats", unit=pair.unit, period=pair.period, count=pair.repeats)
        means = {name: f"mean({wording.column(name)})" for name in measurements(table) if name not in address}
        averaged = [{"aggregate": {"by": address, "columns": means}} | keys] if means else []
        return Question(asked=asked, choices=[*averaged, {"id": address}])
    conditions = [f'{wording.column(name)} != ""' for name in address if table.columns[name].blank.any()]
    return Shape(
        seen=say("shape_panel", unit=pair.unit, period=pair.period),
        keys=({"filter": conditions} if conditions else {}) | keys,
        roles={name: Guess("left out", say("role_twin", source=pair.unit[0])) for name in pair.synonyms},
    )
