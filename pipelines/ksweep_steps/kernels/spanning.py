"""The minimum spanning tree of Euclidean distances, by Prim's algorithm in linear memory.

Borůvka's would share out among threads, but it breaks ties another way. Prim's, from the first row and always to the
earliest of the nearest rows, finds the very links that scikit-learn and SciPy find, in their order.
"""

import math
from typing import Any

import numpy as np

from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.boxes import Boxes, W, gaps, squares
from ksweep_steps.kernels.compiling import kernel, part
from ksweep_steps.kernels.lanes import below, fill, greater, least, lesser, load, lowest_bit, store, where_equal
from ksweep_steps.space import Floats, Ints

_INSTALMENT = 2000
"""Links in one call of the kernel. Ctrl-C is heard between calls."""

# What is known of each slot, and of the slots of each block together.
_LENGTH = 0
"""Of the shortest link to the tree, and infinite once inside it. For a block, the least."""
_BOUND = 1
"""The square of that length, and 0 once inside the tree. For a block, the greatest."""
_ROW = 2
"""For a block, the earliest row with its least length."""
_FLOOR = 3
"""The square below which no link of this row can fall."""


@part
def _summarise(slots: Any, blocks: Any, block: int) -> None:
    width = slots.shape[1]
    lengths = load(slots, _LENGTH * width + block * W)
    rows = load(slots, _ROW * width + block * W)
    shortest = least(lengths)
    blocks[_LENGTH, block] = shortest
    blocks[_BOUND, block] = lanes.greatest(load(slots, _BOUND * width + block * W))
    blocks[_ROW, block] = least(where_equal(lengths, fill(slots, shortest), rows, fill(slots, np.inf)))


@part
def _next_row(blocks: Any) -> int:
    """The earliest of the rows that are nearest to the tree."""
    width = blocks.shape[1]
    infinite = fill(blocks, np.inf)
    lengths = infinite
    for at in range(0, width, W):
        lengths = lesser(lengths, load(blocks, _LENGTH * width + at))
    shortest = fill(blocks, least(lengths))
    rows = infinite
    for at in range(0, width, W):
        tied = where_equal(load(blocks, _LENGTH * width + at), shortest, load(blocks, _ROW * width + at), infinite)
        rows = lesser(rows, tied)
    return int(least(rows))


@kernel
def _grow(
    points: Any,
    lows: Any,
    highs: Any,
    slot_of: Any,
    slots: Any,
    blocks: Any,
    sources: Any,
    joined: Any,
    lengths: Any,
    scratch: Any,
) -> None:
    """Take as many rows into the tree as `joined` holds. `sources` has the tree's end of each slot's shortest link."""
    width = slots.shape[1]
    for step in range(len(joined)):
        row = _next_row(blocks)
        new = slot_of[row]
        joined[step] = row
        lengths[step] = slots[_LENGTH, new]
        slots[_LENGTH, new] = np.inf
        slots[_BOUND, new] = 0.0
        _summarise(slots, blocks, new // W)
        floor = fill(slots, slots[_FLOOR, new])
        for group in range(len(lows)):
            least_squares = greater(gaps(lows, highs, group, points, points, new), floor)
            close_blocks = below(least_squares, load(blocks, _BOUND * blocks.shape[1] + group * W))
            while close_blocks:
                block = group * W + lowest_bit(close_blocks)
                close_blocks &= close_blocks - 1
                floors = greater(floor, load(slots, _FLOOR * width + block * W))
                amounts = greater(squares(points, block, new), floors)
                closer = below(amounts, load(slots, _BOUND * width + block * W))
                if not closer:
                    continue
                store(scratch, 0, amounts)
                while closer:
                    lane = lowest_bit(closer)
                    closer &= closer - 1
                    slot = block * W + lane
                    length = math.sqrt(scratch[lane])
                    if length < slots[_LENGTH, slot]:  # two squares can have the same root
                        slots[_LENGTH, slot] = length
                        slots[_BOUND, slot] = scratch[lane]
                        sources[slot] = row
                _summarise(slots, blocks, block)


def links(boxes: Boxes, floors: Floats) -> tuple[Ints, Floats]:
    """The two rows of each link and its length, in the order found. No link is shorter than the floor of either row."""
    count = len(boxes.rows)
    slot_of = np.empty(count, np.int64)
    slot_of[boxes.rows] = np.arange(count)

    slots = lanes.aligned((4, len(boxes.points) * W), np.float64)
    slots[_LENGTH] = np.inf
    slots[_BOUND, :count] = np.inf
    slots[_ROW, :count] = boxes.rows
    slots[_FLOOR, :count] = (floors[boxes.rows] / boxes.scale) ** 2
    # Every row starts infinitely far from the tree, and every block names row 0, which therefore comes first.
    blocks = lanes.aligned((3, len(boxes.lows) * W), np.float64)
    blocks[_LENGTH] = np.inf
    blocks[_BOUND, : len(boxes.points)] = np.inf

    sources = np.zeros(count, np.int64)
    joined = np.empty(count, np.int64)
    lengths = np.empty(count)
    for first in range(0, count, _INSTALMENT):
        steps = slice(first, first + _INSTALMENT)
        state = (slot_of, slots, blocks, sources)
        _grow(boxes.points, boxes.lows, boxes.highs, *state, joined[steps], lengths[steps], np.empty(W))
    ends = np.column_stack([sources[slot_of[joined]], joined])
    return ends[1:], lengths[1:] * boxes.scale
