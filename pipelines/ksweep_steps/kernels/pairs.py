"""One pass over the pairs of rows that serves every labeling of a space: silhouettes and Dunn's extremes.

Rows are sorted by their tuple of labels, so labels seldom change from one row to the next. Each row keeps a running
total of its distances, which is booked to a cluster only where a label changes. Each pair is computed once, in a square
tile that is read both ways. Totals are fixed-point integers with about 15 digits of the largest distance, so they
depend neither on the threads nor on which labelings share the pass.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep_steps import threads
from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.compiling import kernel, part
from ksweep_steps.kernels.lanes import bits, fill, greater, lesser, load, magnitude, mul_add, root, store, where_equal
from ksweep_steps.kernels.scaling import power_of_two_above
from ksweep_steps.space import Floats, Ints

W = lanes.BYTES // 8
_STRIPE = 8
_EUCLIDEAN, _SQUARED, _MANHATTAN = range(3)
_METRICS = {"euclidean": _EUCLIDEAN, "sqeuclidean": _SQUARED, "cityblock": _MANHATTAN}
_MOST_TOTALS = 8_000_000


@dataclass(frozen=True, eq=False)
class PairSummary:
    silhouettes: Floats
    within_sum: float
    """Of the distances within clusters, each pair once."""
    separation: float
    """The smallest distance between clusters."""
    diameter: float
    """The largest distance within one."""


@part
def _fill_tile(blocks: Any, i: int, j: int, metric: int, tile: Any) -> tuple[Any, Any]:
    """tile[r, lane] is the distance from row r of block j to that lane of block i. Gives each lane's extremes."""
    d = blocks.shape[1]
    low, high = fill(tile, np.inf), fill(tile, 0.0)
    for r in range(0, W, 2):
        a = b = fill(tile, 0.0)
        if metric == _MANHATTAN:
            for c in range(d):
                x = load(blocks, (i * d + c) * W)
                a = a + magnitude(x - fill(tile, blocks[j, c, r]))
                b = b + magnitude(x - fill(tile, blocks[j, c, r + 1]))
        else:
            for c in range(d):
                x = load(blocks, (i * d + c) * W)
                p, q = x - fill(tile, blocks[j, c, r]), x - fill(tile, blocks[j, c, r + 1])
                a, b = mul_add(p, p, a), mul_add(q, q, b)
            if metric == _EUCLIDEAN:
                a, b = root(a), root(b)
        store(tile, r * W, a)
        store(tile, (r + 1) * W, b)
        low, high = lesser(low, lesser(a, b)), greater(high, greater(a, b))
    return low, high


@part
def _book(tile: Any, first: int, starts: Any, changes: Any, unit: float, totals: Any, at: int, running: Any) -> Any:
    """Add the tile's rows to the running total. Where a label changes, close the old cluster and open the new."""
    for r in range(W):
        for c in range(starts[first + r], starts[first + r + 1]):
            old, new = at + changes[c, 0] * W, at + changes[c, 1] * W
            store(totals, old, load(totals, old) + running)
            store(totals, new, load(totals, new) - running)
        running = running + bits(load(tile, r * W) + fill(tile, unit))
    return running


@part
def _close(slots: Any, row: int, totals: Any, at: int, running: Any) -> None:
    for s in slots[row]:
        store(totals, at + s * W, load(totals, at + s * W) + running)


@part
def _scan(tile: Any, labels: Any, m: int, i: int, j: int, extremes: Any) -> None:
    """Update labeling m's smallest distance between clusters and largest within one."""
    own = load(labels, m * labels.shape[1] + i * W)
    low, high = fill(tile, extremes[m, 0]), fill(tile, extremes[m, 1])
    for r in range(W):
        other, x = fill(tile, labels[m, j * W + r]), load(tile, r * W)
        low, high = where_equal(own, other, low, lesser(low, x)), where_equal(own, other, greater(high, x), high)
    extremes[m, 0], extremes[m, 1] = lanes.least(low), lanes.greatest(high)


@kernel
def _stripe(first: int, metric: int, unit: float, shared: Any, own: Any) -> None:
    """All pairs between the blocks of one stripe and every block from there on."""
    blocks, labels, present, slots, starts, changes = shared
    totals, extremes, tile, turned, running = own
    count, stride = len(blocks), totals.shape[1] * W
    last = min(first + _STRIPE, count)
    for i in range(_STRIPE):
        store(running, i * W, fill(running, 0))
    for j in range(first, count):
        down = fill(running, 0)
        for i in range(first, last):
            lows, highs = _fill_tile(blocks, i, j, metric, tile)
            low, high = lanes.least(lows), lanes.greatest(highs)
            for m in range(len(labels)):
                if (high > extremes[m, 1] and present[i, m] & present[j, m]) or low < extremes[m, 0]:
                    _scan(tile, labels, m, i, j, extremes)
            at = (i - first) * W
            store(running, at, _book(tile, j * W, starts, changes, unit, totals, i * stride, load(running, at)))
            if j >= last:
                for a in range(0, W, 8):
                    for b in range(0, W, 8):
                        lanes.transpose8(tile, a * W + b, turned, b * W + a)
                down = _book(turned, i * W, starts, changes, unit, totals, j * stride, down)
        _close(slots, last * W - 1, totals, j * stride, down)
    for i in range(first, last):
        _close(slots, count * W - 1, totals, i * stride, load(running, (i - first) * W))


@kernel
def _widths(totals: Any, slots: Any, sizes: Any, bounds: Any, bias: int, widths: Any, within: Any) -> None:
    """Each row's silhouette and its total within its own cluster. A row alone in its cluster scores 0."""
    for row in range(widths.shape[1]):
        for m in range(len(widths)):
            inside, nearest, own = 0.0, np.inf, slots[row, m]
            for s in range(bounds[m], bounds[m + 1]):
                amount = float(totals[row // W, s, row % W] - bias * sizes[s])
                if s == own:
                    inside = amount
                elif amount < nearest * sizes[s]:
                    nearest = amount / sizes[s]
            within[m, row] = inside
            if sizes[own] > 1:
                inside /= sizes[own] - 1
                larger = inside if inside > nearest else nearest
                widths[m, row] = (nearest - inside) / larger if larger > 0 else 0.0


class _Ledger:
    """The sorted rows' labels as the kernels read them. Each cluster of each labeling has a slot for its totals."""

    def __init__(self, labelings: list[Ints], order: Ints) -> None:
        n = len(order)
        padded = np.pad(order, (0, -n % W), mode="edge")
        self.labels = np.stack(labelings)[:, padded].astype(np.int64, order="C")
        # Labeling m has the slots from bounds[m] up to bounds[m + 1].
        self.bounds = np.cumsum([0, *map(_clusters, labelings)])
        self.slots = np.ascontiguousarray(self.labels.T + self.bounds[:-1])
        self.slots[n:] = self.bounds[-1]  # the filler rows are booked to a spare slot
        # The (old slot, new slot) pairs on reaching row r are changes[starts[r] : starts[r + 1]].
        rows, labeling = np.nonzero(self.slots[1:] != self.slots[:-1])
        self.changes = np.stack([self.slots[rows, labeling], self.slots[rows + 1, labeling]], axis=1)
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(rows + 1, minlength=len(self.slots)))])
        # Blocks by labelings: a bit for each label in the block. Two blocks with no bit in common share no cluster.
        label_bits = (1 << self.labels % 63).reshape(len(labelings), -1, W)
        self.present = np.bitwise_or.reduce(label_bits, axis=2).T.copy()


def _clusters(labels: Ints) -> int:
    return int(labels.max()) + 1


def _diagonal(spans: Floats, metric: str) -> float:
    """The distance across a box with these sides, which no pair within it can pass."""
    if metric == "cityblock":
        return spans.sum()
    return math.hypot(*spans) ** 2 if metric == "sqeuclidean" else math.hypot(*spans)


def _visit_pairs(
    blocks: Floats, ledger: _Ledger, metric: str, unit: float, workers: int
) -> tuple[Ints, Floats, Floats]:
    """Each row's total for each slot, then each labeling's separation and diameter."""
    shared = (blocks, ledger.labels.astype(np.float64), ledger.present, ledger.slots, ledger.starts, ledger.changes)

    def work(worker: int) -> tuple[Ints, Floats]:
        totals = lanes.aligned((len(blocks), ledger.bounds[-1] + 1, W), np.int64)
        extremes = np.tile([np.inf, 0.0], (len(ledger.labels), 1))
        tile, turned = lanes.aligned((2, W, W), np.float64)
        running = lanes.aligned((_STRIPE, W), np.int64)
        for first in range(worker * _STRIPE, len(blocks), workers * _STRIPE):
            _stripe(first, _METRICS[metric], unit, shared, (totals, extremes, tile, turned, running))
        return totals, extremes

    totals_by_worker, extremes_by_worker = zip(*threads.spread(work, range(workers)), strict=True)
    totals = totals_by_worker[0]
    for more in totals_by_worker[1:]:
        totals += more
    extremes = np.array(extremes_by_worker)
    return totals, extremes[:, :, 0].min(axis=0), extremes[:, :, 1].max(axis=0)


def summarise(points: Floats, labelings: list[Ints], metric: str = "euclidean") -> list[PairSummary]:
    """Each labeling numbers two or more clusters from 0, none of them empty. `metric` is named as in SciPy."""
    n = len(points)
    if len(labelings) > 1 and n * sum(map(_clusters, labelings)) > _MOST_TOTALS:
        half = len(labelings) // 2
        return summarise(points, labelings[:half], metric) + summarise(points, labelings[half:], metric)

    order = np.lexsort(labelings[::-1])
    ledger = _Ledger(labelings, order)
    spans = np.ptp(points, axis=0)
    scale = power_of_two_above(spans.max())
    blocks = lanes.blocked((points[order] - points[0]) / scale, np.float64)
    # Any distance + unit has the exponent of unit, so its bits less those of unit are the distance in fixed point.
    unit = power_of_two_above(1.001 * _diagonal(spans / scale, metric) * max(1, n / 2048))
    unit_bits = int(unit.view(np.int64))
    workers = threads.count() if n > 1500 else 1
    totals, separations, diameters = _visit_pairs(blocks, ledger, metric, unit, workers)

    widths = np.zeros((len(labelings), n))
    within = np.zeros_like(widths)
    sizes = np.bincount(ledger.slots.ravel())
    _widths(totals, ledger.slots, sizes, ledger.bounds, unit_bits, widths, within)

    unsorted = np.empty(n, np.intp)
    unsorted[order] = np.arange(n)
    distance_scale = scale**2 if metric == "sqeuclidean" else scale
    last_bit = unit * 2.0**-52 * distance_scale
    return [
        PairSummary(
            silhouettes=widths[m, unsorted],
            within_sum=float(within[m, unsorted].sum() * last_bit / 2),
            separation=float(separations[m] * distance_scale),
            diameter=float(diameters[m] * distance_scale),
        )
        for m in range(len(labelings))
    ]
