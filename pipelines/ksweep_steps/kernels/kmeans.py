"""K-means with its restarts inside the kernel.

All starts advance together, so each block of rows is read once for all of them, and centres are updated only by the
rows that moved. Small tables run in float64 to convergence, and Hartigan's moves polish the best starts. Large ones are
searched in float32 to scikit-learn's tolerance. Either way a row's final label is its nearest centre, in float64.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ksweep_steps import threads
from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.compiling import kernel, part, ready, square
from ksweep_steps.kernels.lanes import fill, lesser, load, mul_add, store, where_less
from ksweep_steps.method import Effort
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats, Ints

_CELLS_IN_FLOAT64 = {Effort.EXACT: math.inf, Effort.FULL: 20_000, Effort.START: 20_000, Effort.ROUGH: 2000}
"""A larger table is searched in float32. On the smallest, that would save less time than its kernels take to load."""
_MOST_ROUNDS = 300
_MOST_TRIALS = 6
_FLOAT32_RESOLVES = 1e-3
"""The smallest within-SS, as a share of the total, that the float32 search is trusted with."""
_INSTALMENT = 20
"""Rounds in one call of the kernel. Python's other threads get their turn between calls."""
_MOST_LABELS = 20_000_000
"""Rows times starts in one batch, which bounds its memory."""
_FEW_LABELS = 200_000
"""Up to so many rows times starts times values of k, all k descend in one call."""
_SEARCHED_CELLS_FOR_THREADS = 60_000
"""Cells times starts."""
_CELLS_FOR_THREADS = 100_000


class Limits(NamedTuple):
    """Where Lloyd's algorithm stops. The defaults are scikit-learn's."""

    rounds: int = _MOST_ROUNDS
    tolerance: float = 1e-4
    """The squared shift of the centres, as a share of a column's mean variance."""


_USUAL = Limits()


class Fit(NamedTuple):
    centres: Floats
    labels: Ints
    within_ss: float


class Optimum(NamedTuple):
    centres: Floats
    within_ss: float
    """The total less the between-SS, so it is exact only to about 1e-16 of the total."""
    share_left: float
    """The within-SS as a share of the total."""
    rounds: int


class _Runs(NamedTuple):
    """In the units of the search."""

    centres: Floats
    """Starts by k by columns."""
    costs: Floats
    rounds: Ints


class _Descent(NamedTuple):
    """Lloyd's algorithm under way. Each array has a row for each start."""

    ks: Ints
    centres: Floats
    sums: Floats
    """Of the rows in each cluster."""
    sizes: Ints
    labels: Floats
    """With one more row, for scratch."""
    table: Floats
    """The centres as `_assign` reads them: a number for each column, then one that is added to the distance."""
    shifts: Floats
    """How far the centres moved in the last round, squared; 0 once the start has settled."""
    rounds: Ints


@part
def _squares(blocks: Any, b: int, row: int) -> Any:
    """Squared distances from a row to the rows of block b."""
    _, d, width = blocks.shape
    amount = fill(blocks, 0.0)
    for c in range(d):
        gap = load(blocks, (b * d + c) * width) - fill(blocks, blocks[row // width, c, row % width])
        amount = mul_add(gap, gap, amount)
    return amount


@kernel
def _plus_plus(blocks: Any, n: int, draws: Any, seeds: Any, closest: Any, mass: Any, trials: Any, costs: Any) -> None:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007). The first k seeds serve k clusters, whatever follows."""
    count, _, width = blocks.shape
    seeds[0] = int(draws[0, 0] * n)
    for row in range(len(closest)):
        closest[row] = np.inf if row < n else 0.0
    for s in range(1, len(seeds)):
        whole = 0.0
        for b in range(count):
            near = lesser(load(closest, b * width), _squares(blocks, b, seeds[s - 1]))
            store(closest, b * width, near)
            mass[b] = lanes.total(near)
            whole += mass[b]
        tried = min(2 + int(math.log(s + 1.0)), len(trials))
        for t in range(tried):
            left = draws[s, t] * whole
            b = 0
            while b < count - 1 and left >= mass[b]:
                left -= mass[b]
                b += 1
            row = b * width
            while row < n - 1 and left >= closest[row]:
                left -= closest[row]
                row += 1
            trials[t] = row
            costs[t] = 0.0
        for b in range(count):
            for t in range(tried):
                costs[t] += lanes.total(lesser(load(closest, b * width), _squares(blocks, b, trials[t])))
        best = 0
        for t in range(tried):
            best = t if costs[t] < costs[best] else best
        seeds[s] = trials[best]


@part
def _assign(blocks: Any, b: int, table: Any, s: int, k: int, exact: bool) -> Any:
    """The nearest of the k centres of start s for each row of block b, two centres at a time."""
    _, d, width = blocks.shape
    best = fill(blocks, np.inf)
    label = fill(blocks, 0.0)
    for j in range(0, k, 2):
        p = fill(blocks, table[s, j, d])
        q = fill(blocks, table[s, j + 1, d])
        if exact:
            for c in range(d):
                x = load(blocks, (b * d + c) * width)
                u = x - fill(blocks, table[s, j, c])
                v = x - fill(blocks, table[s, j + 1, c])
                p = mul_add(u, u, p)
                q = mul_add(v, v, q)
        else:
            for c in range(d):
                x = load(blocks, (b * d + c) * width)
                p = mul_add(x, fill(blocks, table[s, j, c]), p)
                q = mul_add(x, fill(blocks, table[s, j + 1, c]), q)
        label = where_less(p, best, fill(blocks, j), label)
        best = lesser(p, best)
        label = where_less(q, best, fill(blocks, j + 1), label)
        best = lesser(q, best)
    return label


@part
def _farthest(points: Any, labels: Any, centres: Any, s: int) -> int:
    n, d = points.shape
    farthest = 0
    most = -1.0
    for row in range(n):
        amount = 0.0
        for c in range(d):
            gap = points[row, c] - centres[s, int(labels[s, row]), c]
            amount += gap * gap
        if amount > most:
            farthest = row
            most = amount
    return farthest


@part
def _book(sums: Any, s: int, j: int, points: Any, row: int, sign: float) -> None:
    """Add a row to the sums of cluster j of start s, or take it away. LLVM would leave so short a loop scalar."""
    _, k, d = sums.shape
    fours = d - d % 4
    for c in range(0, fours, 4):
        lanes.add4(sums, (s * k + j) * d + c, points, row * d + c, sign)
    for c in range(fours, d):
        sums[s, j, c] += sign * points[row, c]


@part
def _round(blocks: Any, points: Any, descent: Any) -> None:
    """One round of Lloyd's algorithm for each start whose shift is positive."""
    ks, centres, sums, sizes, labels, table, shifts, rounds = descent
    n = len(points)
    count, d, width = blocks.shape
    starts = len(ks)
    exact = blocks.itemsize == 8
    for s in range(starts):
        for j in range(ks[s] if shifts[s] > 0 else 0):
            norm = 0.0
            for c in range(d):
                table[s, j, c] = centres[s, j, c] if exact else -2 * centres[s, j, c]
                norm += centres[s, j, c] * centres[s, j, c]
            table[s, j, d] = 0.0 if exact else norm
    for b in range(count):
        for s in range(starts):
            if shifts[s] <= 0:
                continue
            label = _assign(blocks, b, table, s, ks[s], exact)
            moved = lanes.differing(label, load(labels, (s * count + b) * width))
            if moved:
                store(labels, starts * count * width, label)
            while moved:
                lane = lanes.lowest_bit(moved)
                moved &= moved - 1
                row = b * width + lane
                old = int(labels[s, row])
                new = int(labels[starts, lane])
                labels[s, row] = new
                if row < n:
                    sizes[s, new] += 1
                    _book(sums, s, new, points, row, 1.0)
                    if old >= 0:
                        sizes[s, old] -= 1
                        _book(sums, s, old, points, row, -1.0)
    for s in range(starts):
        if shifts[s] > 0:
            shifts[s] = 0.0
            rounds[s] += 1
            for j in range(ks[s]):
                row = 0 if sizes[s, j] else _farthest(points, labels, centres, s)
                for c in range(d):
                    new = sums[s, j, c] / sizes[s, j] if sizes[s, j] else points[row, c]
                    shifts[s] += (new - centres[s, j, c]) * (new - centres[s, j, c])
                    centres[s, j, c] = new


@kernel
def _lloyd(blocks: Any, points: Any, descent: Any, tolerance: float, rounds: int) -> bool:
    """Whether every start has settled within so many rounds."""
    shifts = descent.shifts
    for _ in range(rounds):
        _round(blocks, points, descent)
        moving = False
        for s in range(len(shifts)):
            shifts[s] = shifts[s] if shifts[s] > tolerance else 0.0
            moving |= shifts[s] > 0
        if not moving:
            return True
    return False


@kernel
def _nearest(points: Any, centres: Any, labels: Any) -> float:
    cost = 0.0
    for row in range(len(points)):
        best = np.inf
        label = 0
        for j in range(len(centres)):
            amount = square(points, row, centres, j)
            label = j if amount < best else label
            best = amount if amount < best else best
        labels[row] = label
        cost += best
    return cost


@kernel
def _hartigan(points: Any, centres: Any, labels: Any, sizes: Any) -> None:
    """Move single rows while that lowers the within-SS, which it can where Lloyd's algorithm has stopped."""
    for label in labels:
        sizes[label] += 1
    for _ in range(_MOST_ROUNDS):
        moved = False
        for row in range(len(points)):
            old = new = int(labels[row])
            if sizes[old] < 2:
                continue
            best = square(points, row, centres, old) * sizes[old] / (sizes[old] - 1) * (1 - 1e-12)
            for j in range(len(centres)):
                amount = square(points, row, centres, j) * sizes[j] / (sizes[j] + 1)
                if amount < best and j != old:
                    new = j
                    best = amount
            if new != old:
                moved = True
                labels[row] = new
                sizes[old] -= 1
                sizes[new] += 1
                for c in range(points.shape[1]):
                    centres[old, c] -= (points[row, c] - centres[old, c]) / sizes[old]
                    centres[new, c] += (points[row, c] - centres[new, c]) / sizes[new]
        if not moved:
            break


def nearest(points: Floats, centres: Floats) -> tuple[Ints, float]:
    """Each row's nearest centre, and the sum of the squared distances to them."""
    if centres.shape[1:] != points.shape[1:]:
        raise ValueError("The centres belong to another space.")
    labels = np.empty(len(points), np.int32)
    cost = _nearest(ready(points), ready(centres), labels)
    return labels, cost


def assign(points: Floats, centres: Floats) -> Fit:
    """The fit in which each row joins the nearest of these centres."""
    labels, within_ss = nearest(points, centres)
    return Fit(centres, labels, within_ss)


class _Search:
    """A table laid out for the kernels: centred, and scaled by a power of two so that float32 can hold it."""

    def __init__(self, points: Floats, effort: Effort, limits: Limits = _USUAL) -> None:
        self.most_rounds = limits.rounds
        in_float64 = points.size <= _CELLS_IN_FLOAT64[effort]
        self.converges = in_float64 and effort in (Effort.EXACT, Effort.FULL)
        self.origin = points.mean(axis=0)
        self.points = np.ascontiguousarray(points - self.origin, np.float64)
        self.scale = power_of_two_above(max(self.points.max(), -self.points.min()))
        self.points /= self.scale
        self.blocks = lanes.blocked(self.points, np.float64 if in_float64 else np.float32)
        self.padded = len(self.blocks) * self.blocks.shape[2]
        self.total = float(np.einsum("ij,ij->", self.points, self.points))
        self.tolerance = 0.0 if self.converges else limits.tolerance * self.total / points.size

    def seeds(self, draws: Floats) -> Ints:
        """Seed rows for each start, from its own (k, trial) uniform draws."""
        seeds = np.empty(draws.shape[:2], np.int64)
        closest = lanes.aligned((self.padded,), self.blocks.dtype)
        mass = np.empty(len(self.blocks))
        trials = np.empty(_MOST_TRIALS, np.int64)
        costs = np.empty(_MOST_TRIALS)
        for own_draws, own_seeds in zip(draws, seeds, strict=True):
            _plus_plus(self.blocks, len(self.points), own_draws, own_seeds, closest, mass, trials, costs)
        return seeds

    def descend(self, seeds: Ints, ks: list[int]) -> dict[int, _Runs]:
        """For each k, Lloyd's algorithm from the first k of each row of seeds."""
        starts = len(seeds)
        first_centres = self.points[np.tile(seeds[:, : max(ks)], (len(ks), 1))]
        centres, costs, rounds = self.descend_from(first_centres, np.repeat(ks, starts))
        places = {k: slice(i * starts, (i + 1) * starts) for i, k in enumerate(ks)}
        return {k: _Runs(centres[own, :k], costs[own], rounds[own]) for k, own in places.items()}

    def descend_from(self, first_centres: Floats, ks: Ints) -> _Runs:
        """The same from given centres, which may be overwritten. Each start uses as many of them as its k."""
        dtype = self.blocks.dtype
        centres = np.ascontiguousarray(first_centres)
        starts, most, d = centres.shape
        # Centres are read two at a time, so an odd k gets one more, infinitely far away.
        table = np.zeros((starts, most + 1, d + 1), dtype)
        table[:, :, d] = np.inf
        descent = _Descent(
            ks=ready(ks, np.int64),
            centres=centres,
            sums=np.zeros_like(centres),
            sizes=np.zeros((starts, most), np.int64),
            labels=lanes.aligned((starts + 1, self.padded), dtype, -1),
            table=table,
            shifts=np.ones(starts),
            rounds=np.zeros(starts, np.int64),
        )
        for done in range(0, self.most_rounds, _INSTALMENT):
            if _lloyd(self.blocks, self.points, descent, self.tolerance, min(_INSTALMENT, self.most_rounds - done)):
                break
        between = np.einsum("sk,skd,skd->s", descent.sizes, centres, centres)
        return _Runs(centres, self.total - between, descent.rounds)

    def settle(self, first_centres: Floats) -> Optimum:
        """Where one run ends that starts from these centres, which are in the table's own units."""
        start = (first_centres - self.origin) / self.scale
        (centres,), (cost,), (rounds,) = self.descend_from(start[None], np.array([len(start)]))
        return self.restore(centres, cost, rounds)

    def polish(self, centres: Floats) -> float:
        """Improves the centres in place, and gives their within-SS."""
        labels = np.empty(len(self.points), np.int32)
        _nearest(self.points, centres, labels)
        _hartigan(self.points, centres, labels, np.zeros(len(centres), np.int64))
        return _nearest(self.points, centres, labels)

    def batches(self, ks: list[int], starts: int, seed: int, threaded: bool) -> list[Ints]:
        """The seed rows of all starts, in enough batches to keep the threads busy and the memory bounded."""
        # Drawn centre by centre, so that the first k seeds are the same whatever the largest k is.
        draws = np.random.default_rng(seed).random((max(ks), starts, _MOST_TRIALS)).transpose(1, 0, 2).copy()
        if not threaded:
            return [self.seeds(draws)]
        seeds = np.concatenate(threads.spread(self.seeds, np.array_split(draws, threads.count())))
        for_threads = math.ceil(2 * threads.count() / len(ks))
        for_memory = math.ceil(starts * self.padded / _MOST_LABELS)
        return np.array_split(seeds, min(starts, max(for_threads, for_memory)))

    def best(self, ks: list[int], starts: int, seed: int) -> dict[int, Optimum]:
        """For each k, the best of so many starts."""
        threaded = self.points.size * starts > _SEARCHED_CELLS_FOR_THREADS
        batches = self.batches(ks, starts, seed, threaded)
        slowest_first = sorted(ks, reverse=True)
        # On a small table, a call for each k would cost as much as the work.
        together = (not threaded or threads.count() == 1) and len(ks) * starts * self.padded <= _FEW_LABELS
        groups = [slowest_first] if together else [[k] for k in slowest_first]
        jobs = [(batch, group) for group in groups for batch in batches]
        done = threads.spread(lambda job: self.descend(*job), jobs, threaded)

        def choose(k: int) -> Optimum:
            own = [by_k[k] for by_k in done if k in by_k]
            centres, costs, rounds = map(np.concatenate, zip(*own, strict=True))
            if self.converges:
                best_fifth = np.argsort(costs, kind="stable")[: math.ceil(starts / 5)]
                centres = centres[best_fifth]
                rounds = rounds[best_fifth]
                costs = np.array([self.polish(start) for start in centres])
            cheapest = costs.argmin()
            return self.restore(centres[cheapest], costs[cheapest], rounds[cheapest])

        chosen = threads.spread(choose, slowest_first, threaded and self.converges)
        return dict(zip(slowest_first, chosen, strict=True))

    def restore(self, centres: Floats, cost: float, rounds: int) -> Optimum:
        """In the table's own units."""
        return Optimum(
            centres=centres * self.scale + self.origin,
            within_ss=float(cost * self.scale * self.scale),
            share_left=float(cost / self.total) if self.total else 1.0,
            rounds=int(rounds),
        )


def optima(
    points: Floats, ks: list[int], starts: int, seed: int, effort: Effort, limits: Limits = _USUAL
) -> list[Optimum]:
    """The best centres for each k. One k's result does not depend on the others."""
    search = _Search(points, effort, limits)
    best = search.best(ks, starts, seed)
    blurred = [k for k in ks if best[k].share_left < _FLOAT32_RESOLVES]
    if blurred and not search.converges:
        best |= _Search(points, Effort.EXACT, limits).best(blurred, starts, seed)
    return [best[k] for k in ks]


def sweep(points: Floats, ks: list[int], starts: int, seed: int, effort: Effort = Effort.FULL) -> list[Fit]:
    """The `optima`, each with the labels of the rows."""
    best = optima(points, ks, starts, seed, effort)
    return threads.spread(lambda optimum: assign(points, optimum.centres), best, points.size > _CELLS_FOR_THREADS)


def sweep_from_sample(points: Floats, sample: Ints, ks: list[int], starts: int, seed: int) -> list[Fit]:
    """As `sweep`, but the starts compete on the rows of `sample`, and only the best goes on to settle on all rows."""
    search = _Search(points, Effort.ROUGH)

    def settle(on_sample: Fit) -> Fit:
        optimum = search.settle(on_sample.centres)
        blurred = optimum.share_left < _FLOAT32_RESOLVES
        return assign(points, descend_from(points, on_sample.centres).centres if blurred else optimum.centres)

    return threads.spread(settle, sweep(points[sample], ks, starts, seed))


def descend_from(points: Floats, first_centres: Floats, limits: Limits = _USUAL) -> Optimum:
    """Where one plain run of Lloyd's algorithm ends that starts from these centres."""
    return _Search(points, Effort.EXACT, limits).settle(first_centres)
