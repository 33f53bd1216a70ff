"""How much of one column's variation lies between groups of rows."""

import numpy as np

from ksweep_steps.space import Floats, Ints


def _sums_of_squares(values: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """For each column: between the groups, and in all. A constant column has exactly 0."""
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    sizes = np.bincount(groups)
    if len(values) < values.shape[1]:
        sums = (groups == np.arange(len(sizes))[:, None]) @ centred
    else:
        sums = np.reshape([np.bincount(groups, column) for column in centred.T], (-1, len(sizes))).T
    return (sums**2 / np.maximum(sizes, 1)[:, None]).sum(axis=0), np.einsum("ij,ij->j", centred, centred)


def of_columns(values: Floats, groups: Ints) -> Floats:
    """Eta squared of each column. 0 if it does not vary."""
    spans = np.ptp(values, axis=0)
    rescaled = values / np.where(spans > 0, spans, 1)  # keeps the squares of tiny values from vanishing
    between, total = _sums_of_squares(rescaled, groups)
    return between / np.where(total > 0, total, 1)


def of_numbers(column: Floats, groups: Ints) -> float:
    """Eta squared."""
    return float(of_columns(column[:, None], groups)[0])


def of_categories(codes: Floats, groups: Ints) -> float:
    """Goodman and Kruskal's tau: eta squared of the categories' 0/1 columns together."""
    indicators = codes[:, None] == np.unique(codes)
    between, total = _sums_of_squares(indicators.astype(float), groups)
    return float(between.sum() / (total.sum() or 1))
