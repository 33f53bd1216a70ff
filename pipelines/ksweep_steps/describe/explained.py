"""How much of one column's variation lies between groups of rows."""

import numpy as np

from ksweep_steps.space import Floats, Ints


def _between_share(values: Floats, groups: Ints) -> float:
    """Pooled over the columns of `values`. 0 if none of them varies."""
    if not np.ptp(values, axis=0).any():
        return 0.0
    centred = values - values.mean(axis=0)
    sizes = np.bincount(groups)
    sums = np.array([np.bincount(groups, column) for column in centred.T])
    between = (sums**2 / np.maximum(sizes, 1)).sum()
    return float(between / (centred**2).sum())


def of_numbers(column: Floats, groups: Ints) -> float:
    """Eta squared."""
    rescaled = column / (np.ptp(column) or 1)  # keeps the squares of tiny values from vanishing
    return _between_share(rescaled[:, None], groups)


def of_categories(codes: Floats, groups: Ints) -> float:
    """Goodman and Kruskal's tau: eta squared of the categories' 0/1 columns together."""
    indicators = codes[:, None] == np.unique(codes)
    return _between_share(indicators.astype(float), groups)
