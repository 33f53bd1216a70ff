"""How much of the table's shape a pipeline's space keeps, after Venna and Kaski (2001)."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Stage
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats, sample_rows

NEIGHBOURS = 10
_MOST_EXACT_ROWS = 2000
_SAMPLED_ROWS = 1000
_FEWEST_ROWS = 3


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


def _to_others(condensed: Floats) -> Floats:
    """The square matrix, in which no row is its own neighbour."""
    from scipy.spatial.distance import squareform

    square = squareform(condensed)
    np.fill_diagonal(square, np.inf)
    return square


def _kept(near_in: Floats, ranked_in: Floats, count: int) -> float:
    """1, less a penalty for how far down each row's neighbours in one space rank in the other.

    Rows at the same distance share the best of their ranks, so that ties cost an unchanged space nothing.
    """
    rows = len(near_in)
    neighbours = np.argpartition(near_in, count, axis=1)[:, :count]
    penalty = 0
    for distances in np.take_along_axis(ranked_in, neighbours, axis=1).T:
        ranks = np.count_nonzero(ranked_in < distances[:, None], axis=1) + 1
        penalty += int(np.maximum(ranks - count, 0).sum())
    return 1 - 2 * penalty / (rows * count * (2 * rows - 3 * count - 1))


def _correlation(before: Floats, after: Floats) -> float:
    if not np.ptp(before) or not np.ptp(after):
        return np.nan
    return float(np.corrcoef(before / before.max(), after / after.max())[0, 1])


@np.errstate(all="ignore")
def fidelity(original: Stage, reduced: Stage, seed: int) -> Fidelity | None:
    """Of `reduced` to `original`; for a long table, on a sample. None if there are too few rows to have neighbours."""
    total = len(original.space)
    if total < _FEWEST_ROWS:
        return None
    # The sample is taken from the sorted rows, so that it does not depend on their order in the file.
    rows = original.space.sorted_order[sample_rows(total, total if total <= _MOST_EXACT_ROWS else _SAMPLED_ROWS, seed)]
    before = Geometry.of(original.space.rows(rows)).condensed()
    after = Geometry.of(reduced.space.rows(rows)).condensed()
    count = min(NEIGHBOURS, (len(rows) - 1) // 2)
    square_before = _to_others(before)
    square_after = _to_others(after)
    return Fidelity(
        trustworthiness=_kept(square_after, square_before, count),
        continuity=_kept(square_before, square_after, count),
        distance_correlation=_correlation(before, after),
        neighbours=count,
        rows=len(rows),
    )
