"""A column that is the sum or the mean of others, and would count them twice."""

import re

import numpy as np

from ksweep_steps.message import Message, say
from ksweep_steps.shapes.base import Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_measurement, is_named
from ksweep_steps.shapes.sums import column_sums
from ksweep_steps.space import Floats, evenly_spaced
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.roles import Guess
from ksweep_steps.table.table import Table

_MEAN = re.compile(r"(mean|average|avg|overall|annual)( (score|mark|grade|rating|mean|average))?|.*(平均|均分|均值).*")
_FEWEST_ROWS = 8
_MOST_ROWS = 300
_MOST_COLUMNS = 80
_MOST_GAPS = 0.2


def totals_among(columns: dict[str, Floats]) -> dict[str, Message]:
    """The columns that only sum up others, each with what it is."""
    if not 2 < len(columns) <= _MOST_COLUMNS:
        return {}
    sample = evenly_spaced(len(next(iter(columns.values()))), _MOST_ROWS)
    names = [name for name, column in columns.items() if np.isnan(column[sample]).mean() <= _MOST_GAPS]
    values = np.array([columns[name][sample] for name in names]).reshape(len(names), len(sample)).T
    values = values[(np.abs(values) < LARGEST_VALUE).all(axis=1)]
    if len(values) < _FEWEST_ROWS:
        return {}
    totals = {}
    for total in column_sums(values, [is_named(_MEAN, name) for name in names]):
        parts = [names[part] for part in total.parts]
        totals[names[total.position]] = say("role_mean" if total.is_mean else "role_total", parts=parts)
    return totals


@recogniser(Stage.COLUMNS)
def total_columns(table: Table) -> Shape | None:
    if len(table.columns) > 2 * _MOST_COLUMNS:
        return None
    measured = {name: column.values for name, column in table.columns.items() if is_measurement(name, column)}
    totals = totals_among({name: values for name, values in measured.items() if values is not None})
    if not totals:
        return None
    roles = {name: Guess("left out", reason) for name, reason in totals.items()}
    return Shape(seen=say("shape_total_columns", columns=list(roles)), roles=roles)
