"""A column that is the sum or the mean of others, and would count them twice."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.shapes.base import Shape, Stage, recogniser
from ksweep_steps.space import Floats
from ksweep_steps.table.roles import Guess
from ksweep_steps.table.table import Table

_FEWEST_ROWS = 8
_MOST_COLUMNS = 200


@dataclass(frozen=True)
class Total:
    column: str
    parts: list[str]


def totals_among(columns: dict[str, Floats]) -> list[Total]:
    """The columns that are the sum of the adjoining ones before or after them."""
    names = list(columns)
    if not 2 < len(names) <= _MOST_COLUMNS:
        return []
    values = np.column_stack(list(columns.values()))
    values = values[np.isfinite(values).all(axis=1)][:200]
    if len(values) < _FEWEST_ROWS:
        return []
    totals = []
    for position, name in enumerate(names):
        for others in (list(range(position - 1, -1, -1)), list(range(position + 1, len(names)))):
            fits = np.isclose(values[:, others].cumsum(axis=1), values[:, [position]], rtol=1e-9).all(axis=0)
            if fits[1:].any():
                parts = sorted(others[: int(fits[1:].argmax()) + 2])
                totals.append(Total(name, [names[part] for part in parts]))
    return totals


@recogniser(Stage.COLUMNS)
def total_columns(table: Table) -> Shape | None:
    numbers = {name: column.values for name, column in table.columns.items() if column.values is not None}
    totals = totals_among(numbers)
    if not totals:
        return None
    roles = {total.column: Guess("left out", say("role_total", parts=total.parts)) for total in totals}
    return Shape(seen=say("shape_total_columns", columns=list(roles)), roles=roles)
