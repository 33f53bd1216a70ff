"""How far two partitions of the same rows agree. Labels count from 0, and noise is a label like any other."""

import numpy as np

from ksweep_steps.space import Ints


def cross_table(a: Ints, b: Ints) -> Ints:
    height, width = int(a.max()) + 1, int(b.max()) + 1
    return np.bincount(a.astype(np.intp) * width + b, minlength=height * width).reshape(height, width)


def adjusted_rand(table: Ints) -> float:
    """Hubert and Arabie 1985, from a cross table. Importing scikit-learn for it would double a small study's time."""

    def pairs(counts: Ints) -> int:
        return int((counts * (counts - 1) // 2).sum())

    both, rows, columns, everything = (pairs(table.sum(axis=axis)) for axis in ((), 1, 0, None))
    room = (rows + columns) * everything - 2 * rows * columns
    return 2 * (both * everything - rows * columns) / room if room else 1.0


def moved(a: Ints, b: Ints) -> np.ndarray:
    """Which rows change cluster, once clusters are paired off to keep as many rows as possible. Noise is 0."""
    from scipy.optimize import linear_sum_assignment

    table = cross_table(a, b)
    rows, columns = linear_sum_assignment(table[1:, 1:], maximize=True)
    partner = np.full(len(table), -1)
    partner[0], partner[rows + 1] = 0, columns + 1
    return partner[a] != b
