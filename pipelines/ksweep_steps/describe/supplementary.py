"""Columns that had no part in a PCA or a factor analysis, placed on its axes afterwards."""

import numpy as np

from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.loadings import correlations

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
