"""How much of the table's shape a pipeline's space keeps, after Venna and Kaski (2001)."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps import threads
from ksweep_steps.fitting import Stage
from ksweep_steps.geometry import Geometry
from ksweep_steps.rounding import power_of_two_above
from ksweep_steps.space import Floats, sample_rows

NEIGHBOURS = 10
_MOST_EXACT_ROWS = 2000
_SAMPLED_ROWS = 1000
_FEWEST_ROWS = 3
_BLOCK_ROWS = 64
_ROWS_FOR_THREADS = 500


@dataclass(frozen=True, kw_only=True)
class Fidelity:
    """Each figure is 1 for a space that keeps all."""

    trustworthiness: float
    """Falls if rows that were far apart become neighbours."""
    continuity: float
    """Falls if rows that were neighbours are torn apart."""
    distance_correlation: float
    """Pearson's r between the distances before and after. NaN if either are all the same."""
    neighbours: int
    """NEIGHBOURS, or fewer in a small table: the formula needs fewer than half of the rows."""
    rows: int


@dataclass(frozen=True, eq=False, kw_only=True)
class _Tally:
    """Of a block of rows, each against all others."""

    intruding: int
    """The penalty for neighbours that were far apart."""
    torn: int
    """The penalty for neighbours that are now far apart."""
    sums: Floats
    """Of the distances before, and of those after. Each is measured from a typical one."""
    products: Floats
    """Of the same two, with themselves and each other."""


def _penalty(near_in: Floats, ranked_in: Floats, count: int) -> int:
    """How far down each row's neighbours in one space rank in the other, summed.

    Rows at the same distance share the best of their ranks, so that ties cost an unchanged space nothing.
    """
    neighbours = np.argpartition(near_in, count, axis=1)[:, :count]
    their_distances = np.take_along_axis(ranked_in, neighbours, axis=1)
    rising = np.sort(ranked_in, axis=1)
    ranks = np.array([line.searchsorted(own) for line, own in zip(rising, their_distances, strict=True)]) + 1
    return int(np.maximum(ranks - count, 0).sum())


def _tallies(before: Geometry, after: Geometry, count: int) -> list[_Tally]:
    rows = len(before)
    from_first = np.array([geometry.from_rows(slice(1))[0, 1:] for geometry in (before, after)])
    # Measured from a typical distance and in units of a long one, the squares neither cancel nor overflow.
    typical = np.median(from_first, axis=1)[:, None, None]
    unit = power_of_two_above(from_first.max(axis=1))[:, None, None]

    def tally(first: int) -> _Tally:
        own = np.arange(first, min(first + _BLOCK_ROWS, rows))
        distances = np.array([before.from_rows(own), after.from_rows(own)])
        deviations = (distances - typical) / unit
        deviations[:, own - first, own] = 0
        distances[:, own - first, own] = np.inf  # no row is its own neighbour
        deviations = deviations.reshape(2, -1)
        old, new = distances
        return _Tally(
            intruding=_penalty(new, old, count),
            torn=_penalty(old, new, count),
            sums=deviations.sum(axis=1),
            products=np.einsum("ai,bi->ab", deviations, deviations),
        )

    return threads.spread(tally, range(0, rows, _BLOCK_ROWS), rows > _ROWS_FOR_THREADS)


def _correlation(tallies: list[_Tally], pairs: int) -> float:
    sums = np.sum([tally.sums for tally in tallies], axis=0)
    scatter = np.sum([tally.products for tally in tallies], axis=0) - np.outer(sums, sums) / pairs
    return float(np.clip(scatter[0, 1] / np.sqrt(scatter[0, 0] * scatter[1, 1]), -1, 1))


@np.errstate(all="ignore")
def fidelity(original: Stage, reduced: Stage, seed: int) -> Fidelity | None:
    """Of `reduced` to `original`; for a long table, on a sample. None if there are too few rows to have neighbours."""
    total = len(original.space)
    if total < _FEWEST_ROWS:
        return None
    # The sample is taken from the sorted rows, so that it does not depend on their order in the file.
    rows = original.space.sorted_order[sample_rows(total, total if total <= _MOST_EXACT_ROWS else _SAMPLED_ROWS, seed)]
    count = min(NEIGHBOURS, (len(rows) - 1) // 2)
    tallies = _tallies(Geometry.of(original.space.rows(rows)), Geometry.of(reduced.space.rows(rows)), count)
    worst = len(rows) * count * (2 * len(rows) - 3 * count - 1) / 2
    return Fidelity(
        trustworthiness=1 - sum(tally.intruding for tally in tallies) / worst,
        continuity=1 - sum(tally.torn for tally in tallies) / worst,
        distance_correlation=_correlation(tallies, pairs=len(rows) * (len(rows) - 1)),
        neighbours=count,
        rows=len(rows),
    )
