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
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats, Ints

W = lanes.BYTES // 8
_STRIPE = 8
_ROWS_FOR_THREADS = 1500
_EUCLIDEAN, _SQUARED, _MANHATTAN = range(3)
_METRICS = {"euclidean": _EUCLIDEAN, "sqeuclidean": _SQUARED, "cityblock": _MANHATTAN}
_MOST_TOTALS = 8_000_000
_MOST_LABELS = 20_000_000
"""Past these, the labelings are taken in two halves, to bound the memory."""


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
    low = fill(tile, np.inf)
    high = fill(tile, 0.0)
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
                p = x - fill(tile, blocks[j, c, r])
                q = x - fill(tile, blocks[j, c, r + 1])
                a = mul_add(p, p, a)
                b = mul_add(q, q, b)
            if metric == _EUCLIDEAN:
                a = root(a)
                b = root(b)
        store(tile, r * W, a)
        store(tile, (r + 1) * W, b)
        low = lesser(low, lesser(a, b))
        high = greater(high, greater(a, b))
    return low, high


@part
def _book(tile: Any, first: int, starts: Any, changes: Any, unit: float, totals: Any, at: int, running: Any) -> Any:
    """Add the tile's rows to the running total. Where a label changes, close the old cluster and open the new."""
    for r in range(W):
        for c in range(starts[first + r], starts[first + r + 1]):
            old = at + changes[c, 0] * W
            new = at + changes[c, 1] * W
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
    low = fill(tile, extremes[m, 0])
    high = fill(tile, extremes[m, 1])
    for r in range(W):
        other = fill(tile, labels[m, j * W + r])
        x = load(tile, r * W)
        low = where_equal(own, other, low, lesser(low, x))
        high = where_equal(own, other, greater(high, x), high)
    extremes[m, 0] = lanes.least(low)
    extremes[m, 1] = lanes.greatest(high)


@kernel
def _stripe(first: int, metric: int, unit: float, shared: Any, own: Any) -> None:
    """All pairs between the blocks of one stripe and every block from there on."""
    blocks, labels, present, slots, starts, changes = shared
    totals, extremes, tile, turned, running = own
    count = len(blocks)
    stride = totals.shape[1] * W
    last = min(first + _STRIPE, count)
    for i in range(_STRIPE):
        store(running, i * W, fill(running, 0))
    for j in range(first, count):
        down = fill(running, 0)
        for i in range(first, last):
            lows, highs = _fill_tile(blocks, i, j, metric, tile)
            low = lanes.least(lows)
            high = lanes.greatest(highs)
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
def _against_all(i: int, metric: int, unit: float, shared: Any, totals: Any, tile: Any) -> None:
    """All pairs between block i, which holds chosen rows, and the table's blocks, which come first."""
    blocks, slots, starts, changes = shared
    running = fill(totals, 0)
    for j in range(len(slots) // W):
        _fill_tile(blocks, i, j, metric, tile)
        running = _book(tile, j * W, starts, changes, unit, totals, 0, running)
    _close(slots, len(slots) - 1, totals, 0, running)


@kernel
def _widths(totals: Any, slots: Any, sizes: Any, bounds: Any, bias: int, widths: Any, within: Any) -> None:
    """Each row's silhouette and its total within its own cluster. A row alone in its cluster scores 0."""
    for row in range(widths.shape[1]):
        for m in range(len(widths)):
            inside = 0.0
            nearest = np.inf
            own = slots[row, m]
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


def _clusters(labels: Ints) -> int:
    return int(labels.max()) + 1


def _diagonal(spans: Floats, metric: str) -> float:
    """The distance across a box with these sides, which no pair within it can pass."""
    if metric == "cityblock":
        return float(spans.sum())
    return math.hypot(*spans) ** 2 if metric == "sqeuclidean" else math.hypot(*spans)


class _Pass:
    """Rows and labels as the kernels read them. Each cluster of each labeling has a slot for its totals."""

    def __init__(self, points: Floats, labelings: list[Ints], metric: str) -> None:
        n = len(points)
        self.points = points
        self.metric = _METRICS[metric]
        self.order = np.lexsort(labelings[::-1])
        # The last row is repeated to fill the last block.
        self.padded_order = np.pad(self.order, (0, -n % W), mode="edge")
        self.place_of_row = np.empty(n, np.intp)
        self.place_of_row[self.order] = np.arange(n)

        spans = np.ptp(points, axis=0)
        self.scale = power_of_two_above(spans.max())
        # Any distance + unit has the exponent of unit, so its bits less those of unit are the distance in fixed point.
        self.unit = power_of_two_above(1.001 * _diagonal(spans / self.scale, metric) * max(1, n / 2048))

        # Labeling m has the slots from bounds[m] up to bounds[m + 1]. Noise and filler rows go to a spare one.
        self.bounds = np.cumsum([0, *map(_clusters, labelings)])
        spare = self.bounds[-1]
        self.slots = np.full((len(self.padded_order), len(labelings)), spare, np.int32)
        self.sizes = np.zeros(spare + 1, np.int64)
        for m, labels in enumerate(labelings):
            ordered = labels[self.order].astype(np.int32)
            self.slots[:n, m] = np.where(ordered < 0, spare, ordered + self.bounds[m])
            self.sizes[self.bounds[m] : self.bounds[m + 1]] = np.bincount(ordered + 1)[1:]

        # The (old slot, new slot) pairs on reaching row r are changes[starts[r] : starts[r + 1]].
        rows, labeling = np.nonzero(self.slots[1:] != self.slots[:-1])
        self.changes = np.stack([self.slots[rows, labeling], self.slots[rows + 1, labeling]], axis=1)
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(rows + 1, minlength=len(self.slots)))])

    def blocked(self, rows: Ints) -> Floats:
        values = self.points[rows].astype(np.float64, copy=False)
        values -= self.points[0]
        values /= self.scale
        return lanes.blocked(values, np.float64)

    def new_totals(self, rows: int) -> Ints:
        """Blocks by slots by lanes."""
        return lanes.aligned((math.ceil(rows / W), len(self.sizes), W), np.int64)

    def widths(self, totals: Ints, slots: Ints) -> tuple[Floats, Floats]:
        """Labelings by rows: the silhouettes, and the fixed-point totals within the rows' own clusters."""
        widths = np.zeros(slots.shape[::-1])
        within = np.zeros_like(widths)
        _widths(totals, slots, self.sizes, self.bounds, int(self.unit.view(np.int64)), widths, within)
        return widths, within

    def all_pairs(self) -> tuple[Ints, Floats, Floats]:
        """The sorted rows' totals, then each labeling's separation and diameter."""
        blocks = self.blocked(self.order)
        labels = np.ascontiguousarray((self.slots[self.place_of_row[self.padded_order]] - self.bounds[:-1]).T)
        # Blocks by labelings: a bit for each label in the block. Two blocks with no bit in common share no cluster.
        label_bits = (1 << labels % 63).reshape(len(labels), -1, W)
        present = np.bitwise_or.reduce(label_bits, axis=2).T.copy()
        shared = (blocks, labels.astype(np.float64), present, self.slots, self.starts, self.changes)
        workers = threads.count() if len(self.points) > _ROWS_FOR_THREADS else 1

        def work(worker: int) -> tuple[Ints, Floats]:
            totals = self.new_totals(len(self.points))
            extremes = np.tile([np.inf, 0.0], (len(labels), 1))
            tile, turned = lanes.aligned((2, W, W), np.float64)
            running = lanes.aligned((_STRIPE, W), np.int64)
            for first in range(worker * _STRIPE, len(blocks), workers * _STRIPE):
                _stripe(first, self.metric, self.unit, shared, (totals, extremes, tile, turned, running))
            return totals, extremes

        totals_by_worker, extremes_by_worker = zip(*threads.spread(work, range(workers)), strict=True)
        totals = totals_by_worker[0]
        for more in totals_by_worker[1:]:
            totals += more
        extremes = np.array(extremes_by_worker)
        return totals, extremes[:, :, 0].min(axis=0), extremes[:, :, 1].max(axis=0)

    def pairs_of(self, rows: Ints) -> Ints:
        """The totals of these rows alone."""
        blocks = self.blocked(np.concatenate([self.padded_order, rows]))
        first = len(self.padded_order) // W
        shared = (blocks, self.slots, self.starts, self.changes)
        totals = self.new_totals(len(rows))

        def work(block: int) -> None:
            tile = lanes.aligned((W, W), np.float64)
            _against_all(first + block, self.metric, self.unit, shared, totals[block], tile)

        threads.spread(work, range(len(totals)))
        return totals


def summarise(points: Floats, labelings: list[Ints], metric: str = "euclidean") -> list[PairSummary]:
    """Each labeling numbers two or more clusters from 0, none of them empty. `metric` is named as in SciPy."""
    n = len(points)
    if len(labelings) > 1 and n * sum(map(_clusters, labelings)) > _MOST_TOTALS:
        half = len(labelings) // 2
        return summarise(points, labelings[:half], metric) + summarise(points, labelings[half:], metric)

    visit = _Pass(points, labelings, metric)
    totals, separations, diameters = visit.all_pairs()
    widths, within = visit.widths(totals, visit.slots[:n])
    distance_scale = visit.scale**2 if metric == "sqeuclidean" else visit.scale
    last_bit = visit.unit * 2.0**-52 * distance_scale
    return [
        PairSummary(
            silhouettes=widths[m, visit.place_of_row],
            within_sum=float(within[m, visit.place_of_row].sum() * last_bit / 2),
            separation=float(separations[m] * distance_scale),
            diameter=float(diameters[m] * distance_scale),
        )
        for m in range(len(labelings))
    ]


def silhouettes_of(points: Floats, labelings: list[Ints], chosen: list[Ints], metric: str) -> list[Floats]:
    """For each labeling, the exact silhouettes of its chosen rows, measured against all rows.

    Labels are as for `summarise`, but noise, labelled -1, is passed over. A row costs the same however many choose it.
    """
    rows = np.unique(np.concatenate(chosen))
    too_many = len(points) * len(labelings) > _MOST_LABELS or len(rows) * sum(map(_clusters, labelings)) > _MOST_TOTALS
    if len(labelings) > 1 and too_many:
        half = len(labelings) // 2
        first_half = silhouettes_of(points, labelings[:half], chosen[:half], metric)
        return first_half + silhouettes_of(points, labelings[half:], chosen[half:], metric)

    visit = _Pass(points, labelings, metric)
    widths, _ = visit.widths(visit.pairs_of(rows), visit.slots[visit.place_of_row[rows]])
    return [widths[m, np.searchsorted(rows, own)] for m, own in enumerate(chosen)]
