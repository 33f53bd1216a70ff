"""How the table's columns relate to what a pipeline made of them: its named indices, and its axes."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.facts import CompositeFacts
from ksweep_steps.fitting import Stage
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.loadings import correlations


@dataclass(frozen=True, eq=False)
class Indices:
    space: Space
    """As they are clustered, or as they enter a reduction."""
    directions: dict[str, dict[str, float]]
    """Each index's correlation with each of its indicators, in the table's own units."""


def indices_of(stages: list[Stage]) -> Indices | None:
    """Of the last stage. `stages` start with the features, and end before any reduction."""
    features = stages[0].space
    last = stages[-1].space
    made = [index for stage in stages if isinstance(stage.facts, CompositeFacts) for index in stage.facts.indices]
    indicators = {index.name: index.columns for index in made if index.name in last.columns}
    if not indicators:
        return None
    space = last.take([last.columns.index(name) for name in indicators])
    directions = {}
    for name, values in zip(space.columns, space.values.T, strict=True):
        columns = [column for column in indicators[name] if column in features.columns]
        in_table = features.values[:, [features.columns.index(column) for column in columns]]
        directions[name] = dict(zip(columns, correlations(np.column_stack([values, in_table]))[0, 1:], strict=True))
    return Indices(space, directions)


_MOST_LEVELS = 12


def axis_correlations(columns: Space, scores: Floats) -> dict[str, Floats]:
    """Each numeric column's correlation with each axis, over the rows that have a value. Constant ones are left out."""
    by_column = {}
    for position in columns.numeric:
        values = columns.values[:, position]
        known = ~np.isnan(values)
        if known.sum() > 2 and np.ptp(values[known]):
            by_column[columns.columns[position]] = correlations(np.column_stack([values, scores])[known])[0, 1:]
    return by_column


def category_means(columns: Space, scores: Floats) -> dict[str, dict[str, Floats]]:
    """The mean scores of each category, for the columns that have few enough to draw."""
    by_column = {}
    for name, levels in columns.levels.items():
        codes = columns.values[:, columns.columns.index(name)]
        present = np.unique(codes[codes >= 0]).astype(int)
        if len(present) <= _MOST_LEVELS:
            by_column[name] = {levels[code]: scores[codes == code].mean(axis=0) for code in present}
    return by_column
