"""What mixtures and latent classes share: the guard against collapse, the race between starts, and the BIC."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep_steps import threads
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Ints, sample_rows
lazy from ksweep_steps.kernels.mixture import LEAST_VARIANCE, Fit, Model, Table

_START_ROWS = 2000
_FINALIST_ROWS = 20_000
_CELLS_FOR_THREADS = 3000
_LONG_TABLE_TOLERANCE = 1e-4
"""For the last rounds on a table that was sampled, where each round is dear and the estimate is close already."""

# A dataclass reads its annotations, which would load the kernels at once. An alias is read only on demand.
type _Fit = Fit
type _Table = Table


@dataclass(frozen=True)
class Rounds:
    """Every start gets a few rounds of EM, the finalists get more, and the best of them runs to convergence."""

    first: int
    finalists: int
    for_finalists: int
    last: int
    tolerance: float
    """The gain in a row's log-likelihood at which EM stops."""


@dataclass(frozen=True, eq=False)
class Mixture:
    fit: _Fit
    table: _Table

    def memberships(self) -> Floats:
        """Rows by components."""
        return self.table.memberships(self.fit.estimate)

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"converged": self.fit.converged}
        if self.fit.collapsed:
            facts["collapsed"] = True
        if self.table.rows > _FINALIST_ROWS:
            facts["searched_rows"] = _FINALIST_ROWS
        return facts

    def bic(self, parameters: int, log_unit: float) -> float | Message:
        """`log_unit` is the sum of the logs of what the columns were divided by."""
        if self.fit.collapsed:
            return say("undefined_collapsed")
        rows = self.table.rows
        return float(parameters * np.log(rows) - 2 * (self.fit.log_likelihood - rows * log_unit))


def start_rows(points: Floats, seed: int) -> Ints:
    """The rows on which starts are made and first compared."""
    rows, columns = points.shape
    return sample_rows(rows, max(_START_ROWS, min(50 * columns, _FINALIST_ROWS)), seed)


def rounding_variances(points: Floats) -> Floats:
    """For each column, the variance below which a Gaussian would make one recorded value likelier than certain.

    Without this floor, a component gains without bound by shrinking onto one value of a rating or a count.
    """
    gaps = np.diff(np.sort(points, axis=0), axis=0)
    ordered = np.sort(gaps, axis=0)
    ties = (gaps <= 1e-9 * ordered[-1]).sum(axis=0)
    median = np.minimum((ties + len(gaps) - 1) // 2, len(gaps) - 1)
    steps = ordered[median, np.arange(points.shape[1])]
    return np.where(ties > 0, steps**2 / (2 * np.pi), 0)


def guarded(covariance: int, rounding: Floats, whole: Floats) -> Model:
    """A model whose variances stay above `rounding`, unless those of the `whole` table are below it too."""
    floors = np.maximum(np.minimum(rounding, whole), LEAST_VARIANCE)
    return Model(covariance, floors, may_vanish=(whole < 100 * LEAST_VARIANCE).astype(np.float64))


def indicators(labels: Ints, k: int) -> Floats:
    """Labels as memberships, components by rows."""
    return (labels == np.arange(k)[:, None]).astype(np.float32)


def _best_first(fits: Iterable[Fit]) -> list[Fit]:
    """Starts that have reached the same place count once."""
    distinct = {round(fit.log_likelihood, 6): fit for fit in fits}
    return sorted(distinct.values(), key=lambda fit: (fit.collapsed, -fit.log_likelihood))


def likeliest(
    points: Floats, model: Model, ks: list[int], starts: Callable[[int], Iterable[Floats]], rounds: Rounds, seed: int
) -> list[Mixture]:
    """The best fit for each k. `starts(k)` gives memberships of the `start_rows`, components by rows."""

    def sample(rows: Ints) -> Table:
        return whole if len(rows) == len(points) else Table(points[rows], model)

    whole = Table(points, model)
    small = sample(start_rows(points, seed))
    medium = sample(sample_rows(len(points), _FINALIST_ROWS, seed))
    loose = 10 * rounds.tolerance
    last_tolerance = rounds.tolerance if medium is whole else _LONG_TABLE_TOLERANCE

    def race(k: int) -> Mixture:
        fits = _best_first(small.improve(small.start(start), rounds.first, loose) for start in starts(k))
        finalists = []
        for fit in fits:
            finalists.append(medium.improve(fit.estimate, rounds.for_finalists, loose))
            # A finalist that collapses gives its place to the next start.
            if fit.collapsed or sum(not other.collapsed for other in finalists) == rounds.finalists:
                break
        for finalist in _best_first(finalists):
            best = whole.improve(finalist.estimate, rounds.last, last_tolerance)
            if finalist.collapsed or not best.collapsed:
                break
        return Mixture(best, whole)

    falling = sorted(ks, reverse=True)  # the longest jobs first
    mixtures = dict(zip(falling, threads.spread(race, falling, points.size > _CELLS_FOR_THREADS), strict=True))
    return [mixtures[k] for k in ks]
