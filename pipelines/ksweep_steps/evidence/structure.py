"""Is there anything to find? The table against null tables, which have its skew and correlations but no clusters.

Tight k-means clusters alone prove little, since heavy tails and bends give them too. So the table counts as clustered
if, at one k, it is tighter than the null tables and has a valley between two clusters; or if one of its columns has a
deep valley. Its evidence is set against each null table's own most extreme k and pipeline.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps import threads
from ksweep_steps.distance import first_twins
from ksweep_steps.errors import StudyError
from ksweep_steps.evidence.null_model import NullModel
from ksweep_steps.evidence.sample import sampled
from ksweep_steps.fitting import Stage, fit_step, refit_steps
from ksweep_steps.geometry import Geometry
from ksweep_steps.method import derive_seed, one_thread
from ksweep_steps.space import FEW_VALUES, Compact, Floats, Space, evenly_spaced
from ksweep_steps.transform.base import Columnwise, Step

KS = list(range(2, 11))
_FEWEST_ROWS = 6
_STARTS = 3
_MOST_COLUMNS_SEARCHED = 200
_VALLEY_ALLOWANCE = 1.0
"""A valley is measured on few rows, so its z-score may fall this far short of that of tightness."""
_COLUMN_HANDICAP = 1.0
"""Taken from the z-score of a column's valley, which has no second measure to hold it back."""
_TABLES_AT_ONCE = 13
"""Held in memory while the threads measure them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Measures:
    """Of one table; or, stacked, with a row for each table."""

    r2: Floats
    """Of k-means, for each k."""
    r2_bound: Floats
    """The share of the first k - 1 principal components, which no k clusters can pass (Ding and He 2004)."""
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
    p: float
    """Of the three together. It decides."""


def _measure(points: Floats, ks: list[int], seed: int) -> Measures:
    from ksweep_steps.kernels import kmeans, valleys

    rising = np.sort(points[:, evenly_spaced(points.shape[1], _MOST_COLUMNS_SEARCHED)], axis=0)
    graded = np.count_nonzero(np.diff(rising, axis=0), axis=0) >= FEW_VALUES
    points = Compact(points).points
    points = points - points.mean(axis=0)
    by_component = np.linalg.eigvalsh(points.T @ points)[::-1].cumsum()
    total = by_component[-1] or 1
    fits = kmeans.quick_sweep(points, ks, _STARTS, seed)
    return Measures(
        r2=np.array([1 - within / total for _, _, within in fits]),
        r2_bound=by_component[np.minimum(np.array(ks) - 1, len(by_component)) - 1] / total,
        valley=np.array([valleys.between_centres(points, centres) for centres, _, _ in fits]),
        column_valley=np.array([valleys.along_columns(rising[:, graded]) if graded.any() else 0.0]),
    )


def null_model(features: Stage, seed: int) -> NullModel | None:
    """None where there are too few rows for one."""
    space = sampled(features, seed)
    with one_thread():
        return NullModel(space) if len(space) >= _FEWEST_ROWS else None


def _pipeline(table: Space, steps: Sequence[Step], seed: int) -> Callable[[Space], Floats | None]:
    """From a table to its points, or to None if a step rejects it.

    A null table has the real one's skew, so the opening steps that reshape single columns are not fitted again.
    """
    opening = list(itertools.takewhile(lambda step: isinstance(step, Columnwise), steps))
    stages = [Stage(table)]
    for step in opening:
        stages.append(fit_step(stages[-1], step, seed))

    def points(space: Space) -> Floats | None:
        for step, stage in zip(opening, stages[1:], strict=True):
            with step.running():
                space = step.apply(stage.state, space)
        if not np.isfinite(space.values).all():
            return None
        try:
            return Geometry.of(refit_steps(space, steps[len(opening) :], seed)).as_points()
        except StudyError:
            return None

    return points


def draw_nulls(model: NullModel | None, steps: Sequence[Step], seed: int, draws: Sequence[int]) -> NullDraws | None:
    """Each null table goes through the pipeline as the table did. None where too few rows differ for a test."""
    if model is None:
        return None
    try:
        through_pipeline = _pipeline(model.space, steps, seed)
    except StudyError:
        return None
    points = through_pipeline(model.space)
    if points is None:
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
        r2=np.array([table.r2 for table in tables]),
        r2_bound=np.array([table.r2_bound for table in tables]),
        valley=np.array([table.valley for table in tables]),
        column_valley=np.array([table.column_valley for table in tables]),
    )


def _z(stacked: Floats) -> Floats:
    return (stacked - stacked.mean(axis=0)) / np.maximum(stacked.std(axis=0), 1e-9)


def _tightness(stack: Measures) -> Floats:
    """Z-scores of R², or of R² as a share of its bound if that is higher.

    The share does not vary with the strength of the correlations, so it shows what they alone do not explain.
    """
    plain, of_bound = (
        -np.log(np.maximum(1 - r2, 1e-9)) for r2 in (stack.r2, stack.r2 / np.maximum(stack.r2_bound, 1e-9))
    )
    return np.maximum(_z(plain), _z(of_bound))


def _thinning(stack: Measures) -> Floats:
    """Z-scores of the valley, less the part that the strength of the correlations explains in the null tables."""
    valley = stack.valley - stack.valley.mean(axis=0)
    bound = stack.r2_bound - stack.r2_bound.mean(axis=0)
    slope = (bound * valley)[1:].sum(axis=0) / np.maximum((bound**2)[1:].sum(axis=0), 1e-12)
    return _z(valley - slope * bound)


def _least_valley(rows: int, ks: list[int]) -> Floats:
    """For each k, about the deepest valley that chance leaves in an even cloud, which is tighter than any null table.

    More rows and more pairs of clusters give chance more tries. The constants come from simulations.
    """
    return 0.8 + 0.2 * np.log(rows * np.square(ks))


def _evidence(stack: Measures, rows: int) -> Floats:
    """For each table: at each k the weaker of tightness and valley, and then the valley in a column."""
    both = np.minimum(_tightness(stack), _thinning(stack) + _VALLEY_ALLOWANCE)
    both[0, stack.valley[0] < _least_valley(rows, KS[: both.shape[1]])] = -np.inf
    return np.hstack([both, _z(stack.column_valley) - _COLUMN_HANDICAP])


def _p_values(z_by_pipeline: dict[str, Floats]) -> dict[str, float]:
    """The share of tables, the real one included, that somewhere score as high as the real one in this pipeline."""
    rivals = np.hstack(list(z_by_pipeline.values()))[1:].max(axis=1)
    return {name: float((1 + (rivals >= z[0].max() - 1e-9).sum()) / len(z)) for name, z in z_by_pipeline.items()}


def _band(stacked: Floats) -> Band:
    nulls = stacked[1:]
    low, high = np.quantile(nulls, [0.025, 0.975], axis=0)
    return Band(observed=stacked[0], mean=nulls.mean(axis=0), low=low, high=high)


def test(draws_by_pipeline: dict[str, list[NullDraws]]) -> dict[str, NullTest]:
    """Each pipeline's test. The p-values allow for picking the best of all these pipelines."""
    stacks = {name: _stack(parts) for name, parts in draws_by_pipeline.items()}
    if not stacks:
        return {}
    rows = {name: parts[0].rows for name, parts in draws_by_pipeline.items()}
    p_tight = _p_values({name: _tightness(stack) for name, stack in stacks.items()})
    p_valley = _p_values({name: _thinning(stack) for name, stack in stacks.items()})
    p_column = _p_values({name: _z(stack.column_valley) for name, stack in stacks.items()})
    p = _p_values({name: _evidence(stack, rows[name]) for name, stack in stacks.items()})
    return {
        name: NullTest(
            rows=rows[name],
            ks=KS[: stack.r2.shape[1]],
            r2=_band(stack.r2),
            valley=_band(stack.valley),
            p_tight=p_tight[name],
            p_valley=p_valley[name],
            p_column=p_column[name],
            p=p[name],
        )
        for name, stack in stacks.items()
    }
