"""How far two partitions of the same rows agree. Labels count from 0, and noise is a label like any other."""

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from ksweep_steps.space import Ints


def cross_table(a: Ints, b: Ints, labels: int | None = None) -> Ints:
    """How many rows have each label of `a` (down) with each label of `b` (across).

    With `labels`, it has that many rows and columns, even if the last labels do not occur.
    """
    height = labels or int(a.max()) + 1
    width = labels or int(b.max()) + 1
    return np.bincount(a.astype(np.intp) * width + b, minlength=height * width).reshape(height, width)


def adjusted_rand(table: Ints) -> float:
    """Hubert and Arabie 1985, from a cross table. Importing scikit-learn for it would double a small study's time."""

    def pairs(counts: Ints) -> int:
        return int((counts * (counts - 1) // 2).sum())

    together_in_both = pairs(table)
    together_in_a = pairs(table.sum(axis=1))
    together_in_b = pairs(table.sum(axis=0))
    all_pairs = pairs(table.sum(keepdims=True))
    # Both are multiplied by the number of pairs, so that they stay whole.
    by_chance = together_in_a * together_in_b
    room = (together_in_a + together_in_b) * all_pairs - 2 * by_chance
    return 2 * (together_in_both * all_pairs - by_chance) / room if room else 1.0


def paired(table: Ints) -> dict[int, int]:
    """Each label down a cross table with its partner across, such that as many rows as possible stay.

    Row and column 0 are noise, and have no part in it. Clusters that share no row are not partners.
    """
    rows, columns = linear_sum_assignment(table[1:, 1:], maximize=True)
    pairs = zip((rows + 1).tolist(), (columns + 1).tolist(), strict=True)
    return {own: other for own, other in pairs if table[own, other]}


def moved(a: Ints, b: Ints) -> np.ndarray:
    """Which rows change cluster, once clusters are paired off to keep as many rows as possible. Noise is 0."""
    table = cross_table(a, b)
    partner = np.full(len(table), -1)
    partner[0] = 0
    for own, other in paired(table).items():
        partner[own] = other
    return partner[a] != b
