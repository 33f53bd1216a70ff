"""Is there anything to find? K-means on the table against k-means on clouds with its margins and correlations.

The null is a Gaussian copula whose margins have one mode (after Hennig and Lin 2015; Helgeson and Bair 2016).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps import threads
from ksweep_steps.distance import first_twins, recode
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Stage, refit_steps
from ksweep_steps.method import derive_seed, one_thread
from ksweep_steps.space import Floats, Space, sample_rows
from ksweep_steps.transform.base import Step

KS = list(range(2, 11))
LEVEL = 0.05
MOST_ROWS = 1000
_STARTS = 5
_FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class NullDraws:
    rows: int
    observed: Floats
    """For each k, the share of the sum of squares left within clusters."""
    draws: Floats


@dataclass(frozen=True, eq=False)
class NullTest:
    rows: int
    k: list[int]
    observed_r2: Floats
    null_r2_mean: Floats
    null_r2_low: Floats
    null_r2_high: Floats
    p: float
    """Allows for the choice of k and of pipeline."""


def sampled(stage: Stage, seed: int) -> Space:
    return stage.space.rows(sample_rows(len(stage.space), MOST_ROWS, seed))


def points_of(space: Space) -> Floats:
    return recode(space, "gower" if space.levels else "euclidean")


def unexplained(points: Floats, ks: Sequence[int], seed: int) -> Floats:
    from ksweep_steps.kernels.kmeans import sweep

    within = np.array([cost for *_, cost in sweep(points, list(ks), _STARTS, seed)])
    return np.maximum(within / (points.var(axis=0).sum() * len(points) or 1), 1e-12)


def _one_mode(column: Floats) -> Floats:
    """The sorted values with the valleys of their density filled in: gaps must shrink to one mode, then grow."""
    from scipy.optimize import isotonic_regression

    values = np.sort(column)
    gaps = np.diff(values)
    if np.count_nonzero(gaps) < _FEW_VALUES:  # a rating or a flag: its steps are not clusters, so the null keeps them
        return values
    fits = [
        np.append(isotonic_regression(gaps[:mode], increasing=False).x, isotonic_regression(gaps[mode:]).x)
        for mode in np.linspace(1, len(gaps) - 1, 21).astype(int)
    ]
    likeliest = min(fits, key=lambda fit: np.log(fit + 1e-3 * gaps.mean()).sum())
    return values[0] + np.append(0, likeliest.cumsum())


class Cloud:
    def __init__(self, space: Space) -> None:
        from scipy.special import ndtri

        columns = dict(zip(space.columns, space.values.T, strict=True))
        self.space = space
        self.margins = np.column_stack(
            [np.sort(x) if name in space.levels else _one_mode(x) for name, x in columns.items()]
        )
        ranks = [
            (np.searchsorted(s, x) + np.searchsorted(s, x, "right")) / 2 for x in columns.values() for s in [np.sort(x)]
        ]
        scores = ndtri(np.column_stack(ranks) / len(space))
        self.root = np.linalg.qr(scores - scores.mean(axis=0), mode="r")

    def draw(self, random: np.random.Generator) -> Space:
        normal = random.normal(size=(len(self.margins), len(self.root))) @ self.root
        values = np.empty_like(self.margins)
        np.put_along_axis(values, normal.argsort(axis=0), self.margins, axis=0)
        return replace(self.space, values=values)


def draw_nulls(features: Stage, steps: Sequence[Step], seed: int, draws: Sequence[int]) -> NullDraws | None:
    """Each cloud goes through the pipeline as the table did. None where too few rows differ for a test."""
    space = sampled(features, seed)

    def through(space: Space) -> Floats | None:
        try:
            return points_of(refit_steps(space, steps, seed))
        except StudyError:
            return None

    if (points := through(space)) is None:
        return None
    distinct = len(np.unique(first_twins(points)))
    if not (ks := [k for k in KS if 3 * k <= len(points) and k <= distinct]):
        return None
    with one_thread():
        cloud, observed = Cloud(space), unexplained(points, ks, seed)

        def measure(drawn: tuple[Floats | None, int]) -> Floats:
            """A cloud that the pipeline rejects counts against the table."""
            return observed if drawn[0] is None else unexplained(drawn[0], ks, drawn[1])

        found = []
        for first in range(0, len(draws), 10):
            seeds = [derive_seed(seed, "null", draw) for draw in draws[first : first + 10]]
            clouds = [(through(cloud.draw(np.random.default_rng(own))), own) for own in seeds]
            found += threads.spread(measure, clouds, points.size > 2000)
        return NullDraws(len(points), observed, np.array(found))


def test(spaces: dict[str, list[NullDraws]]) -> dict[str, NullTest]:
    """The table's most extreme k and pipeline is set against each draw's own most extreme."""
    shares = {name: np.vstack([parts[0].observed, *(part.draws for part in parts)]) for name, parts in spaces.items()}
    extremes = {}
    for name, table in shares.items():
        logs = np.log(table)
        extremes[name] = ((logs.mean(axis=0) - logs) / np.maximum(logs.std(axis=0), 1e-9)).max(axis=1)
    overall = np.max(list(extremes.values()), axis=0) if extremes else np.empty(0)
    return {
        name: NullTest(
            spaces[name][0].rows,
            KS[: table.shape[1]],
            1 - table[0],
            1 - table[1:].mean(axis=0),
            np.quantile(1 - table[1:], 0.025, axis=0),
            np.quantile(1 - table[1:], 0.975, axis=0),
            float((1 + (overall[1:] >= extremes[name][0] - 1e-9).sum()) / len(overall)),
        )
        for name, table in shares.items()
    }
