"""Rows in blocks of near neighbours, each with its bounding box, so that a search can pass over whole blocks.

In few columns nearly every block is passed over, as in a k-d tree. In many columns none is, and the same search
compares all pairs, a block at a time. Squares are summed in the order of the columns and never fused, so a distance has
the same digits as in SciPy and scikit-learn, and the same pairs tie.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.compiling import part
from ksweep_steps.kernels.lanes import fill, greater, load
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats, Ints

W = lanes.BYTES // 8
"""The rows in a block, and the boxes in a group."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Boxes:
    """A row's *slot* is its position in the blocks."""

    rows: Ints
    """The row in each slot."""
    points: Floats
    """As (block, column, lane), divided by `scale`."""
    lows: Floats
    """The lower corner of each block, as (group, column, lane)."""
    highs: Floats
    scale: float

    @classmethod
    def of(cls, points: Floats, scale: float | None = None) -> Boxes:
        """The default `scale` keeps squares from overflowing or vanishing."""
        scale = scale or float(power_of_two_above(np.ptp(points, axis=0).max()))
        scaled = points / scale
        rows = _near_together(np.ascontiguousarray(scaled.T))
        blocks = lanes.blocked(scaled[rows], np.float64)
        lows = lanes.blocked(blocks.min(axis=2), np.float64)
        highs = lanes.blocked(blocks.max(axis=2), np.float64)
        return cls(rows=rows, points=blocks, lows=lows, highs=highs, scale=scale)


def _halved(columns: Floats, runs: Ints, first_half: int) -> Ints:
    """Each run of rows, split along the column in which it varies most."""
    sample = runs[:, :: max(runs.shape[1] // W, 1)]
    widest = columns[:, sample].var(axis=2).argmax(axis=0)
    order = np.argpartition(columns[widest[:, None], runs], first_half, axis=1)
    return np.take_along_axis(runs, order, axis=1).ravel()


def _near_together(columns: Floats) -> Ints:
    """The rows in the order of the leaves of a k-d tree."""
    count = columns.shape[1]
    rows = np.arange(count, dtype=np.int64)
    half = W * int(power_of_two_above((count - 1) // W)) // 2
    while half >= W:
        whole = count - count % (2 * half)
        if whole:
            rows[:whole] = _halved(columns, rows[:whole].reshape(-1, 2 * half), half)
        if count - whole > half:
            rows[whole:] = _halved(columns, rows[None, whole:], half)
        half //= 2
    return rows


@part
def squares(points: Any, block: int, slot: int) -> Any:
    """The squared distances from one slot to each row of a block."""
    columns = points.shape[1]
    amount = fill(points, 0.0)
    for c in range(columns):
        gap = load(points, (block * columns + c) * W) - fill(points, points[slot // W, c, slot % W])
        amount = amount + gap * gap
    return amount


@part
def gaps(lows: Any, highs: Any, group: int, other_lows: Any, other_highs: Any, other: int) -> Any:
    """The squared distances from one box to each box of a group. A point is a box whose two corners are the same."""
    columns = lows.shape[1]
    zero = fill(lows, 0.0)
    amount = zero
    for c in range(columns):
        at = (group * columns + c) * W
        above = load(lows, at) - fill(lows, other_highs[other // W, c, other % W])
        below = fill(lows, other_lows[other // W, c, other % W]) - load(highs, at)
        gap = greater(greater(above, below), zero)
        amount = amount + gap * gap
    return amount
