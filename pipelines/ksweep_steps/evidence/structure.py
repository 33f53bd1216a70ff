"""Is there anything to find? The table against clouds that have its skew and correlations but no clusters.

Tight k-means clusters alone prove little, since heavy tails and bends give them too. So the table counts as clustered
if it is both tighter and has a deeper valley between two clusters than the clouds, or if one of its columns has a
deeper valley. Each is set against every cloud's own most extreme k and pipeline.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps import threads
from ksweep_steps.distance import effective, first_twins, recode
from ksweep_steps.errors import StudyError
from ksweep_steps.evidence.null_model import Cloud
from ksweep_steps.fitting import Stage, refit_steps
from ksweep_steps.method import derive_seed, one_thread
from ksweep_steps.space import Floats, Space, sample_rows
from ksweep_steps.transform.base import Step

KS = list(range(2, 11))
LEVEL = 0.05
MOST_ROWS = 1000
STARTS = 5


@dataclass(frozen=True, eq=False)
class NullDraws:
    """A row of measures: the log of 1 / (1 - R²) for each k, the valley for each k, and the valley in a column."""

    rows: int
    observed: Floats
    draws: Floats


@dataclass(frozen=True, eq=False)
class NullTest:
    rows: int
    k: list[int]
    observed_r2: Floats
    null_r2_mean: Floats
    null_r2_low: Floats
    null_r2_high: Floats
    observed_valley: Floats
    null_valley_mean: Floats
    null_valley_low: Floats
    null_valley_high: Floats
    p_tight: float
    p_valley: float
    p_column: float
    p: float


def sampled(stage: Stage, seed: int) -> Space:
    return stage.space.rows(sample_rows(len(stage.space), MOST_ROWS, seed))


def points_of(space: Space) -> Floats:
    return recode(space, effective(space))


def compact(points: Floats) -> Floats:
    """The same distances in no more columns than there are rows."""
    if points.shape[1] <= len(points):
        return points
    centred = points - points.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T)
    return vectors * np.sqrt(np.maximum(values, 0))


def _measures(points: Floats, ks: list[int], seed: int) -> Floats:
    from ksweep_steps.kernels import kmeans, valleys

    ordered, points = np.sort(points, axis=0), compact(points)
    fits, total = kmeans.sweep(points, ks, STARTS, seed, rough=True), points.var(axis=0).sum() * len(points) or 1
    tightness = [-np.log(max(within / total, 1e-12)) for *_, within in fits]
    depths = [max(valleys.between_centres(points, centres, labels), -10) for centres, labels, _ in fits]
    graded = np.count_nonzero(np.diff(ordered, axis=0), axis=0) >= 10
    return np.array([*tightness, *depths, valleys.along_columns(ordered[:, graded]) if graded.any() else 0])


def null_model(features: Stage, seed: int) -> Cloud | None:
    space = sampled(features, seed)
    # Categories part the rows by their nature, in a cloud too, and would hide the gaps that the numbers show.
    space = replace(space, values=space.values * [name not in space.levels for name in space.columns])
    with one_thread():
        return Cloud(space) if len(space) >= 6 else None


def draw_nulls(cloud: Cloud | None, steps: Sequence[Step], seed: int, draws: Sequence[int]) -> NullDraws | None:
    """Each cloud goes through the pipeline as the table did. None where too few rows differ for a test."""

    def through(space: Space) -> Floats | None:
        try:
            return points_of(refit_steps(space, steps, seed))
        except StudyError:
            return None

    if cloud is None or (points := through(cloud.space)) is None:
        return None
    distinct = len(np.unique(first_twins(points)))
    if not (ks := [k for k in KS if 3 * k <= len(points) and k <= distinct]):
        return None
    with one_thread():
        observed = _measures(points, ks, seed)

        def measure(drawn: tuple[Floats | None, int]) -> Floats:
            """A cloud that the pipeline rejects counts against the table."""
            return observed if drawn[0] is None else _measures(drawn[0], ks, drawn[1])

        found = []
        for first in range(0, len(draws), 13):
            seeds = [derive_seed(seed, "null", draw) for draw in draws[first : first + 13]]
            clouds = [(through(cloud.draw(np.random.default_rng(own))), own) for own in seeds]
            found += threads.spread(measure, clouds, points.size > 2000)
        return NullDraws(len(points), observed, np.array(found))


def _band(table: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    low, high = np.quantile(table[1:], [0.025, 0.975], axis=0)
    return table[0], table[1:].mean(axis=0), low, high


def test(spaces: dict[str, list[NullDraws]]) -> dict[str, NullTest]:
    tables = {name: np.vstack([parts[0].observed, *(part.draws for part in parts)]) for name, parts in spaces.items()}
    extremes = {}
    for name, table in tables.items():
        z, count = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9), table.shape[1] // 2
        extremes[name] = np.array([z[:, :count].max(axis=1), z[:, count:-1].max(axis=1), z[:, -1]])
    found = {}
    for name, table in tables.items():
        tight, *deep = np.max(list(extremes.values()), axis=0)[:, 1:]
        rivals, count = np.array([tight, np.max(deep, axis=0), np.max(deep, axis=0)]), table.shape[1] // 2
        p_tight, p_valley, p_column = (1 + (rivals >= extremes[name][:, :1] - 1e-9).sum(axis=1)) / len(table)
        bands = *_band(1 - np.exp(-table[:, :count])), *_band(table[:, count:-1])
        p = min(max(p_tight, p_valley), p_column)
        found[name] = NullTest(spaces[name][0].rows, KS[:count], *bands, p_tight, p_valley, p_column, float(p))
    return found
