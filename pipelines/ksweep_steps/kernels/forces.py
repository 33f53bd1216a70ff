"""The gradient of t-SNE. A far block of rows repels as one point, after Barnes and Hut (van der Maaten 2014).

scikit-learn's is far slower, and openTSNE has no wheels for Linux on ARM.
"""

from typing import Any

import numpy as np

from ksweep_steps import threads
from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.boxes import Boxes, W, gaps
from ksweep_steps.kernels.compiling import kernel, ready
from ksweep_steps.kernels.lanes import fill, load, mul_add, store
from ksweep_steps.space import Floats

AXES = 3
"""A map with fewer is filled up with zeros."""
_FAR = 0.5
"""A block is far if its squared diagonal is less than this share of the squared gap to it."""
_SPECK = 0.001
"""A block with a smaller squared diagonal is one point to every row, since forces change little over such a length."""
_INSTALMENT = 64
"""Blocks in one call of the kernels."""


@kernel
def _repel(
    points: Any, lows: Any, highs: Any, centres: Any, reaches: Any, rows: int, own_blocks: Any, sums: Any, apart: Any
) -> None:
    """For each row of these blocks, the push along each axis, and then the sum of its similarities to all rows."""
    one = fill(points, 1.0)
    for own in own_blocks:
        for group in range(len(lows)):
            store(apart, group * W, gaps(lows, highs, group, lows, highs, own))
        x = load(points, own * AXES * W)
        y = load(points, (own * AXES + 1) * W)
        z = load(points, (own * AXES + 2) * W)
        push_x = push_y = push_z = total = fill(points, 0.0)
        for block in range(len(points)):
            is_far = apart[block] > reaches[block]
            sources = centres if is_far else points
            weight = fill(points, float(W) if is_far else 1.0)
            count = 1 if is_far else W
            for lane in range(count if count < rows - block * W else rows - block * W):
                gap_x = x - fill(points, sources[block, 0, lane])
                gap_y = y - fill(points, sources[block, 1, lane])
                gap_z = z - fill(points, sources[block, 2, lane])
                similarity = one / mul_add(gap_x, gap_x, mul_add(gap_y, gap_y, mul_add(gap_z, gap_z, one)))
                weighted = weight * similarity
                total = total + weighted
                force = weighted * similarity
                push_x = mul_add(force, gap_x, push_x)
                push_y = mul_add(force, gap_y, push_y)
                push_z = mul_add(force, gap_z, push_z)
        at = own * (AXES + 1) * W
        store(sums, at, push_x)
        store(sums, at + W, push_y)
        store(sums, at + 2 * W, push_z)
        store(sums, at + 3 * W, total)


@kernel
def _attract(places: Any, starts: Any, others: Any, affinities: Any, first: int, last: int, pulls: Any) -> None:
    for row in range(first, last):
        pull_x = pull_y = pull_z = 0.0
        for link in range(starts[row], starts[row + 1]):
            other = others[link]
            gap_x = places[row, 0] - places[other, 0]
            gap_y = places[row, 1] - places[other, 1]
            gap_z = places[row, 2] - places[other, 2]
            force = affinities[link] / (1 + gap_x * gap_x + gap_y * gap_y + gap_z * gap_z)
            pull_x += force * gap_x
            pull_y += force * gap_y
            pull_z += force * gap_z
        pulls[row, 0] = pull_x
        pulls[row, 1] = pull_y
        pulls[row, 2] = pull_z


class Gradient:
    """Of the Kullback-Leibler divergence, over 4, for affinities in a sparse symmetric matrix that sums to 1."""

    def __init__(self, affinities: Any) -> None:
        self._links = (ready(affinities.indptr, np.uint64), ready(affinities.indices, np.uint32), affinities.data)

    def at(self, places: Floats, exaggeration: float) -> Floats:
        rows = len(places)
        boxes = Boxes.of(places, scale=1.0)
        blocks = len(boxes.points)
        centres = boxes.points.mean(axis=2, keepdims=True)
        diagonals = ((boxes.highs - boxes.lows) ** 2).sum(axis=1).ravel()
        reaches = (diagonals - _SPECK) / _FAR
        reaches[rows // W :] = np.inf  # a block that is not full weighs less
        sums = lanes.aligned((blocks, AXES + 1, W), np.float64)
        pulls = np.empty_like(places)

        def work(first: int) -> None:
            last = min(first + _INSTALMENT, blocks)
            own_blocks = np.arange(first, last, dtype=np.int64)
            apart = np.empty(len(reaches))
            _repel(boxes.points, boxes.lows, boxes.highs, centres, reaches, rows, own_blocks, sums, apart)
            _attract(places, *self._links, first * W, min(last * W, rows), pulls)

        threads.spread(work, range(0, blocks, _INSTALMENT))
        by_row = np.empty((rows, AXES + 1))
        by_row[boxes.rows] = sums.transpose(0, 2, 1).reshape(-1, AXES + 1)[:rows]
        between_others = (by_row[:, AXES] - 1).sum()  # each row has met itself
        return exaggeration * pulls - by_row[:, :AXES] / between_others
