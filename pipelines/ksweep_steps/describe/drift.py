"""Whether later values of a column are spread as the earlier ones were: the population stability index.

By chance the index is about (1/n + 1/m) times a χ² with one degree of freedom less than there are bins (Yurdakul and
Naranjo 2020).
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import chdtrc

from ksweep_steps.space import Floats, Ints

LARGE = 0.25
"""The index from which a shift is commonly called large."""
_BINS = 10
_ADDED_TO_A_BIN = 0.5
"""So that a bin which is empty on one side has a logarithm."""


class Shift(NamedTuple):
    stability_index: float
    p: float


def bin_edges(values: Floats) -> Floats:
    """At the deciles, halfway between two values, so that tied values stay together."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return np.empty(0)
    deciles = np.quantile(values, np.arange(1, _BINS) / _BINS, method="inverted_cdf")
    below = np.unique(np.minimum(np.searchsorted(distinct, deciles), len(distinct) - 2))
    return (distinct[below] + distinct[below + 1]) / 2


def shift(earlier: Ints, weights: Floats, later: Ints) -> Shift:
    """`earlier` and `later` are each value's bin. `weights` are those of the earlier values."""
    bins = max(earlier.max(), later.max()) + 1
    effective_rows = weights.sum() ** 2 / np.square(weights).sum()
    before = np.bincount(earlier, weights, bins) * effective_rows / weights.sum()
    after = np.bincount(later, minlength=bins)
    counts = np.array([before, after])[:, before + after > 0] + _ADDED_TO_A_BIN
    old, new = counts / counts.sum(axis=1, keepdims=True)
    index = float(np.sum((new - old) * np.log(new / old)))
    if len(old) < 2:
        return Shift(index, 1.0)
    return Shift(index, float(chdtrc(len(old) - 1, index / (1 / effective_rows + 1 / len(later)))))
