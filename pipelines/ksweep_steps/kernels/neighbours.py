"""Each row's nearest others by Euclidean distance. The search is exact, and of two rows that tie the earlier wins."""

from typing import Any

import numpy as np

from ksweep_steps import threads
from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.boxes import Boxes, W, gaps, squares
from ksweep_steps.kernels.compiling import kernel, part
from ksweep_steps.kernels.lanes import at_most, fill, load, lowest_bit, store
from ksweep_steps.space import Floats, Ints

_INSTALMENT = 32
"""Blocks in one call of the kernel."""


@part
def _insert(lengths: Any, nearest: Any, row: int, other: int, square: float) -> None:
    """Put `other` into the sorted neighbours of `row`, unless it would come after them all."""
    count = lengths.shape[1]
    place = count
    while place > 0:
        before = lengths[row, place - 1]
        if before < square or (before == square and nearest[row, place - 1] < other):
            break
        if place < count:
            lengths[row, place] = before
            nearest[row, place] = nearest[row, place - 1]
        place -= 1
    if place < count:
        lengths[row, place] = square
        nearest[row, place] = other


@kernel
def _search(
    points: Any, lows: Any, highs: Any, rows: Any, first: int, last: int, lengths: Any, nearest: Any, work: Any
) -> None:
    """The neighbours of the rows in these blocks. `work` holds the square to each row's last, then one scratch lane."""
    groups = len(lows)
    turns = 1
    while turns < groups:
        turns *= 2
    for own in range(first, last):
        for lane in range(W):
            work[lane] = np.inf if own * W + lane < len(rows) else -1.0
        # Counting by exclusive or visits the tree from its own leaf outwards, so the bounds shrink early.
        for turn in range(turns):
            group = (own // W) ^ turn
            if group >= groups:
                continue
            widest = fill(work, lanes.greatest(load(work, 0)))
            close_blocks = at_most(gaps(lows, highs, group, lows, highs, own), widest)
            for step in range(W if close_blocks else 0):
                lane = (own % W) ^ step
                block = group * W + lane
                if block >= len(points) or not (close_blocks >> lane) & 1:
                    continue
                seekers = at_most(gaps(points, points, own, lows, highs, block), load(work, 0))
                while seekers:
                    seeker = lowest_bit(seekers)
                    seekers &= seekers - 1
                    slot = own * W + seeker
                    amounts = squares(points, block, slot)
                    closer = at_most(amounts, fill(work, work[seeker]))
                    if not closer:
                        continue
                    store(work, W, amounts)
                    while closer:
                        other = block * W + lowest_bit(closer)
                        closer &= closer - 1
                        if other != slot and other < len(rows):
                            _insert(lengths, nearest, rows[slot], rows[other], work[W + other % W])
                    work[seeker] = lengths[rows[slot], lengths.shape[1] - 1]


def search(boxes: Boxes, count: int) -> tuple[Floats, Ints]:
    """For each row, the distances to its `count` nearest others and their rows, the nearest first."""
    lengths = np.full((len(boxes.rows), count), np.inf)
    nearest = np.zeros(lengths.shape, np.int64)
    blocks = len(boxes.points)

    def search_from(first: int) -> None:
        last = min(first + _INSTALMENT, blocks)
        _search(boxes.points, boxes.lows, boxes.highs, boxes.rows, first, last, lengths, nearest, np.empty(2 * W))

    threads.spread(search_from, range(0, blocks, _INSTALMENT), worthwhile=blocks > 2 * _INSTALMENT)
    return np.sqrt(lengths) * boxes.scale, nearest
