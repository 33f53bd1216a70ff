"""Average, complete and McQuitty's linkage of Euclidean distances, by chains of nearest neighbours (Murtagh 1983).

Updating a column of a distance matrix after each merge is what makes the usual algorithm slow. Here a cluster gets its
line of distances only when the chain reaches it, and a line catches up on the merges only when it is next read.
"""

from typing import Any

import numpy as np

from ksweep_steps.kernels import lanes, merging
from ksweep_steps.kernels.boxes import W, squares
from ksweep_steps.kernels.compiling import kernel, part
from ksweep_steps.kernels.lanes import at_most, fill, least, lesser, load, lowest_bit, store
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats

LINKAGES = ("complete", "average", "mcquitty")
_COMPLETE, _AVERAGE, _MCQUITTY = range(3)
_INSTALMENT = 1000
"""Merges in one call of the kernel. Ctrl-C is heard between calls."""

# What is known of each cluster, which goes by the name of its first row.
_LINE = 0
"""Where its distances are, or -1."""
_SEEN = 1
"""The merges that its line knows of."""
_SIZE = 2
# Two stacks. The first cell of each holds its height.
_CHAIN = 3
_FREE_LINES = 4


@part
def _merged(first: float, second: float, share: float) -> float:
    """The distance to two clusters together. `share` is the weight of the first, or 0 for the farther of the two."""
    nearer = first if first < second else second
    farther = second if first < second else first
    mean = share * first + (1 - share) * second
    # Rounding must not bring a mean below both, or the chain could run in a circle.
    return (mean if mean > nearer else nearer) if share else farther


@part
def _read(points: Any, lines: Any, state: Any, ends: Any, shares: Any, cluster: int, step: int) -> int:
    """The line with this cluster's distances after `step` merges."""
    line = state[_LINE, cluster]
    width = lines.shape[1]
    if line < 0:
        line = state[_FREE_LINES, state[_FREE_LINES, 0]]
        state[_FREE_LINES, 0] -= 1
        state[_LINE, cluster] = line
        for block in range(len(points)):
            store(lines, line * width + block * W, lanes.root(squares(points, block, cluster)))
        for padding in range(len(ends) + 1, width):
            lines[line, padding] = np.inf
        lines[line, cluster] = np.inf
    for missed in range(state[_SEEN, cluster], step):
        kept = np.uint64(ends[missed, 0])  # unsigned, to spare the test for a negative index
        gone = np.uint64(ends[missed, 1])
        lines[line, kept] = _merged(lines[line, kept], lines[line, gone], shares[missed])
        lines[line, gone] = np.inf
    state[_SEEN, cluster] = step
    return line


@part
def _nearest(lines: Any, line: int) -> int:
    start = line * lines.shape[1]
    lowest = fill(lines, np.inf)
    for at in range(0, lines.shape[1], W):
        lowest = lesser(lowest, load(lines, start + at))
    lowest = fill(lines, least(lowest))
    at = 0
    while not at_most(load(lines, start + at), lowest):
        at += W
    return at + lowest_bit(at_most(load(lines, start + at), lowest))


@kernel
def _grow(
    points: Any, lines: Any, state: Any, ends: Any, shares: Any, heights: Any, linkage: int, first: int, last: int
) -> None:
    for step in range(first, last):
        while True:
            length = state[_CHAIN, 0]
            tip = state[_CHAIN, length]
            tip_line = _read(points, lines, state, ends, shares, tip, step)
            before = state[_CHAIN, length - 1]
            nearest = _nearest(lines, tip_line)
            if length > 1 and lines[tip_line, before] <= lines[tip_line, nearest]:
                break
            state[_CHAIN, length + 1] = nearest
            state[_CHAIN, 0] += 1
        _read(points, lines, state, ends, shares, before, step)
        # Row 0 stays at the foot of the chain: whatever it joins keeps its name.
        state[_CHAIN, 0] = length - 2 if length > 2 else 1

        kept = tip if tip < before else before
        gone = tip + before - kept
        size = state[_SIZE, kept] + state[_SIZE, gone]
        share = 0.0 if linkage == _COMPLETE else 0.5
        if linkage == _AVERAGE:
            share = state[_SIZE, kept] / size
        ends[step, 0] = kept
        ends[step, 1] = gone
        shares[step] = share
        heights[step] = lines[tip_line, before]

        kept_line = state[_LINE, kept]
        gone_line = state[_LINE, gone]
        for other in range(lines.shape[1]):
            lines[kept_line, other] = _merged(lines[kept_line, other], lines[gone_line, other], share)
        state[_SIZE, kept] = size
        state[_SEEN, kept] = step + 1
        state[_FREE_LINES, 0] += 1
        state[_FREE_LINES, state[_FREE_LINES, 0]] = gone_line


def tree(points: Floats, linkage: str) -> Floats:
    """The merges in SciPy's layout, with its heights."""
    count = len(points)
    scale = power_of_two_above(np.ptp(points, axis=0).max())
    blocks = lanes.blocked(points / scale, np.float64)
    # Lines are used again, so most of these are never touched and take no memory.
    lines = lanes.aligned((count, len(blocks) * W), np.float64)
    state = np.zeros((5, count + 1), np.int64)
    state[_LINE] = -1
    state[_SIZE] = 1
    state[_CHAIN, 0] = 1
    state[_FREE_LINES] = np.arange(count, -1, -1)

    ends = np.empty((count - 1, 2), np.int64)
    shares = np.empty(count - 1)
    heights = np.empty(count - 1)
    for first in range(0, count - 1, _INSTALMENT):
        last = min(first + _INSTALMENT, count - 1)
        _grow(blocks, lines, state, ends, shares, heights, LINKAGES.index(linkage), first, last)
    return merging.merges(ends, heights * scale)
