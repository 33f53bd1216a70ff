"""Is there anything to find? The table against null tables, which have its skew and correlations but no clusters.

Tight k-means clusters alone prove little, since heavy tails and bends give them too. So the table counts as clustered
if it is both tighter and has a deeper valley between two clusters than the null tables, or if one of its columns has
a deeper valley. Each is set against every null table's own most extreme k and pipeline.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps import threads
from ksweep_steps.distance import first_twins
from ksweep_steps.errors import StudyError
from ksweep_steps.evidence.null_model import FEW_VALUES, NullModel
from ksweep_steps.evidence.sample import STARTS, compact, sampled
from ksweep_steps.fitting import Stage, refit_steps
from ksweep_steps.geometry import Geometry
from ksweep_steps.method import derive_seed, one_thread
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Step

KS = list(range(2, 11))
_FEWEST_ROWS = 6
_TABLES_AT_ONCE = 13
"""Held in memory while the threads measure them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Measures:
    """Of one table; or, stacked, with a row for each table."""

    tightness: Floats
    """The log of 1 / (1 - R²), for each k."""
    valley: Floats
    """The deepest between two neighbouring centres, for each k."""
    column_valley: Floats
    """The deepest along any column. It has one entry."""


@dataclass(frozen=True, eq=False, kw_only=True)
class NullDraws:
    rows: int
    observed: Measures
    draws: list[Measures]


@dataclass(frozen=True, eq=False, kw_only=True)
class Band:
    """The table beside the mean and the middle 95% of the null tables, for each k."""

    observed: Floats
    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class NullTest:
    rows: int
    ks: list[int]
    r2: Band
    valley: Band
    p_tight: float
    p_valley: float
    p_column: float

    @property
    def p(self) -> float:
        return min(max(self.p_tight, self.p_valley), self.p_column)


def _measure(points: Floats, ks: list[int], seed: int) -> Measures:
    from ksweep_steps.kernels import kmeans, valleys

    rising = np.sort(points, axis=0)
    graded = np.count_nonzero(np.diff(rising, axis=0), axis=0) >= FEW_VALUES
    points = compact(points)
    total = points.var(axis=0).sum() * len(points) or 1
    fits = kmeans.sweep(points, ks, STARTS, seed, rough=True)
    return Measures(
        tightness=np.array([-np.log(max(within / total, 1e-12)) for _, _, within in fits]),
        valley=np.array([max(valleys.between_centres(points, centres, labels), -10.0) for centres, labels, _ in fits]),
        column_valley=np.array([valleys.along_columns(rising[:, graded]) if graded.any() else 0.0]),
    )


def null_model(features: Stage, seed: int) -> NullModel | None:
    """None where there are too few rows for one."""
    space = sampled(features, seed)
    # Categories part the rows by their nature, in a null table too, and would hide the gaps that the numbers show.
    is_number = [name not in space.levels for name in space.columns]
    with one_thread():
        return NullModel(replace(space, values=space.values * is_number)) if len(space) >= _FEWEST_ROWS else None


def draw_nulls(model: NullModel | None, steps: Sequence[Step], seed: int, draws: Sequence[int]) -> NullDraws | None:
    """Each null table goes through the pipeline as the table did. None where too few rows differ for a test."""

    def through_pipeline(space: Space) -> Floats | None:
        try:
            return Geometry.of(refit_steps(space, steps, seed)).as_points()
        except StudyError:
            return None

    points = through_pipeline(model.space) if model else None
    if model is None or points is None:
        return None
    distinct = len(np.unique(first_twins(points)))
    ks = [k for k in KS if 3 * k <= len(points) and k <= distinct]
    if not ks:
        return None
    with one_thread():
        observed = _measure(points, ks, seed)

        def measure_null(drawn: tuple[Floats | None, int]) -> Measures:
            null_points, draw_seed = drawn
            # A null table that the pipeline rejects counts against the real one.
            return observed if null_points is None else _measure(null_points, ks, draw_seed)

        measured = []
        for first in range(0, len(draws), _TABLES_AT_ONCE):
            seeds = [derive_seed(seed, "null", draw) for draw in draws[first : first + _TABLES_AT_ONCE]]
            tables = [through_pipeline(model.draw(np.random.default_rng(draw_seed))) for draw_seed in seeds]
            measured += threads.spread(measure_null, list(zip(tables, seeds, strict=True)), points.size > 2000)
        return NullDraws(rows=len(points), observed=observed, draws=measured)


def _stack(parts: list[NullDraws]) -> Measures:
    """The real table in the first row, and a null table in each of the others."""
    tables = [parts[0].observed, *(draw for part in parts for draw in part.draws)]
    return Measures(
        tightness=np.array([table.tightness for table in tables]),
        valley=np.array([table.valley for table in tables]),
        column_valley=np.array([table.column_valley for table in tables]),
    )


def _most_extreme(stacked: Floats) -> Floats:
    """For each table, its highest z-score over all k."""
    z = (stacked - stacked.mean(axis=0)) / np.maximum(stacked.std(axis=0), 1e-9)
    return z.max(axis=1)


def _p(stacked: Floats, rivals: Floats) -> float:
    """The share of tables, the real one included, that are at least as extreme as the real one."""
    observed = _most_extreme(stacked)[0]
    return float((1 + (rivals >= observed - 1e-9).sum()) / len(stacked))


def _band(stacked: Floats) -> Band:
    nulls = stacked[1:]
    low, high = np.quantile(nulls, [0.025, 0.975], axis=0)
    return Band(observed=stacked[0], mean=nulls.mean(axis=0), low=low, high=high)


def test(draws_by_pipeline: dict[str, list[NullDraws]]) -> dict[str, NullTest]:
    """Each pipeline's test. The p-values allow for picking the best of all these pipelines."""
    stacks = {name: _stack(parts) for name, parts in draws_by_pipeline.items()}
    if not stacks:
        return {}
    tightness = [_most_extreme(stack.tightness) for stack in stacks.values()]
    depths = [_most_extreme(depth) for stack in stacks.values() for depth in (stack.valley, stack.column_valley)]
    tightest_nulls = np.max(tightness, axis=0)[1:]
    deepest_nulls = np.max(depths, axis=0)[1:]
    return {
        name: NullTest(
            rows=draws_by_pipeline[name][0].rows,
            ks=KS[: stack.tightness.shape[1]],
            r2=_band(1 - np.exp(-stack.tightness)),
            valley=_band(stack.valley),
            p_tight=_p(stack.tightness, tightest_nulls),
            p_valley=_p(stack.valley, deepest_nulls),
            p_column=_p(stack.column_valley, deepest_nulls),
        )
        for name, stack in stacks.items()
    }
