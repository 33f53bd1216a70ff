"""Ward's tree in linear memory, by chains of nearest neighbours (Murtagh 1983).

SciPy needs every distance at once. fastcluster does not, but has no wheels for recent Pythons.
"""

from typing import Any

import numpy as np

from ksweep_steps.kernels import lanes, merging
from ksweep_steps.kernels.compiling import kernel, part
from ksweep_steps.kernels.lanes import fill, lesser, load, mul_add, store
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats

W = lanes.BYTES // 8
_INSTALMENT = 1000
"""Merges in one call of the kernel. Ctrl-C is heard between calls."""


@part
def _nearest(centres: Any, inverse: Any, active: int, a: int, partner: int, best: float, squares: Any) -> Any:
    """The slot that merges with slot `a` for less than `best`, else `partner`. `inverse` holds 1 / size."""
    d = centres.shape[1]
    for b in range((active + W - 1) // W):
        amount = fill(centres, 0.0)
        for c in range(d):
            gap = load(centres, (b * d + c) * W) - fill(centres, centres[a // W, c, a % W])
            amount = mul_add(gap, gap, amount)
        bound = mul_add(fill(centres, best), load(inverse, b * W), fill(centres, best * inverse[a]))
        closer = lanes.differing(lesser(amount, bound), bound)
        if closer:
            store(squares, 0, amount)
            while closer:
                lane = lanes.lowest_bit(closer)
                closer &= closer - 1
                slot = b * W + lane
                cost = squares[lane] / (inverse[a] + inverse[slot])
                if cost < best and slot != a and slot < active:
                    partner = slot
                    best = cost
    return partner, best


@kernel
def _grow(
    centres: Any,
    inverse: Any,
    rows: Any,
    formed_at: Any,
    chain: Any,
    costs: Any,
    ends: Any,
    heights: Any,
    steps: Any,
    squares: Any,
) -> None:
    """The merges from steps[0] to steps[1]; steps[2] is the chain's length. Clusters fill the first slots.

    `rows` names one row of each slot's cluster, and `formed_at` holds the height of that row's last merge.
    """
    n = len(rows)
    length = steps[2]
    for step in range(steps[0], steps[1]):
        last = n - step - 1
        if length == 0:
            chain[0] = 0
            costs[0] = np.inf
            length = 1
        while True:
            a = chain[length - 1]
            before = chain[length - 2] if length > 1 else -1
            b, cost = _nearest(centres, inverse, last + 1, a, before, costs[length - 1], squares)
            at = 0
            while at < length and chain[at] != b:
                at += 1
            if at < length:  # normally the one before; rounding can close a longer loop
                length = at
                break
            chain[length] = b
            costs[length] = cost
            length += 1
        a, b = (a, b) if a < b else (b, a)
        size = round(1 / inverse[a] + 1 / inverse[b])
        ends[step, 0] = rows[a]
        ends[step, 1] = rows[b]
        # Rounding must not put a merge below those that made its two clusters.
        formed = formed_at[rows[a]] if formed_at[rows[a]] > formed_at[rows[b]] else formed_at[rows[b]]
        heights[step] = cost if cost > formed else formed
        formed_at[rows[a]] = heights[step]
        for c in range(centres.shape[1]):
            gap = centres[b // W, c, b % W] - centres[a // W, c, a % W]
            centres[a // W, c, a % W] += gap / (inverse[b] * size)
            centres[b // W, c, b % W] = centres[last // W, c, last % W]
        inverse[a] = 1 / size
        inverse[b] = inverse[last]
        rows[b] = rows[last]
        for i in range(length):
            chain[i] = b if chain[i] == last else chain[i]
    steps[2] = length


def tree(points: Floats) -> Floats:
    """The merges in SciPy's layout, with its heights."""
    n = len(points)
    scale = power_of_two_above(np.ptp(points, axis=0).max())
    centres = lanes.blocked((points - points[0]) / scale, np.float64)
    inverse_sizes = np.ones(len(centres) * W)
    rows = np.arange(n, dtype=np.int64)
    formed_at = np.zeros(n)
    chain = np.empty(n, np.int64)
    costs = np.empty(n)
    ends = np.empty((n - 1, 2), np.int64)
    heights = np.empty(n - 1)
    steps = np.zeros(3, np.int64)
    for first in range(0, n - 1, _INSTALMENT):
        steps[:2] = first, min(first + _INSTALMENT, n - 1)
        _grow(centres, inverse_sizes, rows, formed_at, chain, costs, ends, heights, steps, np.empty(W))
    merges = merging.merges(ends, heights)
    merges[:, 2] = np.sqrt(2 * merges[:, 2]) * scale
    return merges
