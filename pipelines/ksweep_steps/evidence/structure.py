"""Is there anything to find? The table against null tables, which have its skew and correlations but no clusters.

Tight k-means clusters alone prove little, since heavy tails and bends give them too. So the table counts as clustered
if, at one k, it is tighter than the null tables and has a valley between two clusters; or if one of its columns has a
deep valley. Its evidence is set against each null table's own most extreme k and pipeline.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.distance import first_duplicates
from ksweep_steps.errors import StudyError
from ksweep_steps.evidence.null_model import NullModel
from ksweep_steps.evidence.repeats import repeat
from ksweep_steps.evidence.sample import sampled
from ksweep_steps.fitting import Stage, fit_step, refit_steps
from ksweep_steps.geometry import Geometry
from ksweep_steps.method import Effort, derive_seed, one_thread
from ksweep_steps.space import FEW_VALUES, Compact, Floats, Space, evenly_spaced
from ksweep_steps.transform.base import Columnwise, Step
lazy from ksweep_steps.kernels import kmeans, valleys

KS = list(range(2, 11))
_FEWEST_ROWS = 6
_STARTS = 3
_MOST_COLUMNS_SEARCHED = 200
_VALLEY_ALLOWANCE = 1.0
"""A valley is measured on few rows, so its z-score may fall this far short of that of tightness."""
_COLUMN_HANDICAP = 1.0
"""Taken from the z-score of a column's valley, which has no second measure to hold it back."""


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
    rising = np.sort(points[:, evenly_spaced(points.shape[1], _MOST_COLUMNS_SEARCHED)], axis=0)
    graded = np.count_nonzero(np.diff(rising, axis=0), axis=0) >= FEW_VALUES
    points = Compact(points).points
    points = points - points.mean(axis=0)
    by_component = np.linalg.eigvalsh(points.T @ points)[::-1].cumsum()
    total = by_component[-1] or 1
    fits = kmeans.optima(points, ks, _STARTS, seed, Effort.ROUGH)
    return Measures(
        r2=np.array([1 - fit.within_ss / total for fit in fits]),
        r2_bound=by_component[np.minimum(np.array(ks) - 1, len(by_component)) - 1] / total,
        valley=np.array([valleys.between_centres(points, fit.centres) for fit in fits]),
        column_valley=np.array([valleys.along_columns(rising[:, graded]) if graded.any() else 0.0]),
    )


def _is_grid(space: Space) -> bool:
    """Whether the rows list most of the possible patterns once each, as a table of counts or a design does.

    Rows that were drawn from a population would repeat some patterns long before that.
    """
    patterns = math.prod(len(np.unique(column)) for column in space.values.T)
    is_full = len(space.columns) > 1 and 2 * len(space) > patterns
    return is_full and len(np.unique(space.values, axis=0)) == len(space)


def null_model(features: Stage, seed: int) -> NullModel | None:
    """None where the rows are too few for one, or are no sample."""
    space = sampled(features, seed)
    with one_thread():
        return None if len(space) < _FEWEST_ROWS or _is_grid(space) else NullModel(space)


class _NullPipeline:
    """A pipeline as null tables take it.

    A null table has the real one's skew, so the opening steps that reshape single columns are not fitted again.
    """

    def __init__(self, table: Space, steps: Sequence[Step], seed: int) -> None:
        opening = list(itertools.takewhile(lambda step: isinstance(step, Columnwise), steps))
        stages = [Stage(table)]
        for step in opening:
            stages.append(fit_step(stages[-1], step, seed))
        self._opening = list(zip(opening, stages[1:], strict=True))
        self._refitted = [step.rough(table, len(table)) for step in steps[len(opening) :]]
        self._seed = seed

    def points(self, table: Space) -> Floats | None:
        """None if a step rejects the table."""
        for step, stage in self._opening:
            with step.running():
                table = step.apply(stage.state, table)
        if self._opening and not np.isfinite(table.values).all():
            return None
        try:
            return Geometry.of(refit_steps(table, self._refitted, self._seed)).as_points()
        except StudyError:
            return None


@dataclass(frozen=True, eq=False, kw_only=True)
class _Trial:
    """The real table at the end of one pipeline."""

    pipeline: _NullPipeline
    rows: int
    ks: list[int]
    observed: Measures

    def measure(self, null_table: Space, seed: int) -> Measures:
        """A null table that the pipeline rejects counts against the real one."""
        points = self.pipeline.points(null_table)
        return self.observed if points is None else _measure(points, self.ks, seed)


def _trial(table: Space, steps: Sequence[Step], seed: int) -> _Trial | None:
    """None where too few rows differ for a test."""
    try:
        pipeline = _NullPipeline(table, steps, seed)
    except StudyError:
        return None
    points = pipeline.points(table)
    if points is None:
        return None
    distinct = len(np.unique(first_duplicates(points)))
    ks = [k for k in KS if 3 * k <= len(points) and k <= distinct]
    if not ks:
        return None
    with one_thread():
        return _Trial(pipeline=pipeline, rows=len(points), ks=ks, observed=_measure(points, ks, seed))


def draw_nulls(
    model: NullModel | None, seed: int, draws: Sequence[int], pipelines: list[list[Step]]
) -> list[NullDraws | None]:
    """For each pipeline, the measures of the real table and of these null tables. None where there is no test."""
    if model is None:
        return [None] * len(pipelines)
    trials = [_trial(model.space, steps, seed) for steps in pipelines]
    possible = [trial for trial in trials if trial]

    def measure(draw: int) -> dict[_Trial, Measures]:
        draw_seed = derive_seed(seed, "null", draw)
        table = model.draw(np.random.default_rng(draw_seed))
        return {trial: trial.measure(table, draw_seed) for trial in possible}

    steps = [step for own in pipelines for step in own]
    measured = repeat(measure, draws, steps, model.space) if possible else []
    return [
        NullDraws(rows=trial.rows, observed=trial.observed, draws=[draw[trial] for draw in measured]) if trial else None
        for trial in trials
    ]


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
