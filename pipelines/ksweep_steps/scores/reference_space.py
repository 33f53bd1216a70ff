"""The rows as the rule sees them: one set of coordinates in which candidates of any pipeline can be compared.

Three things look like clusters to any score without being groups: a long tail, a few far rows, and the steps of a
rating or a category. So tails are pulled in, far rows are capped, and tied values are blurred.
"""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.distance import ANGULAR
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Stage
from ksweep_steps.geometry import Geometry
from ksweep_steps.indicators import Indicators
from ksweep_steps.method import one_thread
from ksweep_steps.space import FEW_VALUES, Floats, Ints, Space, sample_rows
from ksweep_steps.transform.loadings import eigen

MOST_COMPONENTS = 20
SKEWED = 1.0
"""A column with more skewness than this has a long tail."""
_MOST_ROWS = 3000
_TAIL = 0.025
_FENCE = 2
"""A row is far if it lies outside the middle 95% of a column by this many times their range."""
_OFFSETS = 2.0 ** np.arange(2, -6, -1)[:, None]
"""For ln(x - min + offset), in standard deviations: from nearly a straight line to a strong bend."""
_BLUR = 0.45
"""In steps between neighbouring values. With this much, a split by one category is no better than no split."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ReferenceSpace:
    rows: Ints
    """A seeded sample of the table."""
    components: Floats
    """For those rows, the leading principal components."""
    columns: int
    """How many columns they come from."""


@np.errstate(invalid="ignore", divide="ignore")
def skewness(values: Floats) -> Floats:
    """Along the last axis. NaN where the values are all the same."""
    z = values - values[..., :1]  # the mean of a constant can round to another number
    z = z - z.mean(axis=-1, keepdims=True)
    z /= np.sqrt((z * z).mean(axis=-1, keepdims=True))
    return (z * z * z).mean(axis=-1)


def distance_for(algorithm_distance: str) -> str:
    """A distance that re-codes the rows changes what "alike" means, so it gets a reference space of its own."""
    return algorithm_distance if algorithm_distance in (*ANGULAR, "jaccard", "gower") else "euclidean"


def _coded(space: Space) -> Floats:
    """Numbers as z-scores, and a column of 0 and 1 for each category."""
    indicators = Indicators(space, space.levels)
    values = indicators.values()
    deviations = values.std(axis=0)
    return values / np.where(indicators.is_indicator | (deviations == 0), 1, deviations)


def _coordinates(space: Space, distance: str) -> Floats:
    if space.levels:
        return _coded(space)
    try:
        return Geometry.of(space, distance).as_points()
    except StudyError:  # the distance is undefined for some row
        return space.values


def _capped(points: Floats) -> Floats:
    low, high = np.quantile(points, [_TAIL, 1 - _TAIL], axis=0, method="nearest")
    margin = np.where(high > low, _FENCE * (high - low), np.inf)
    return np.clip(points, low - margin, high + margin)


def _as_two_groups(column: Floats) -> float:
    """The log-likelihood a row, but for a constant, of the best cut into two Gaussians of one spread."""
    centred = np.sort(column - column.mean())
    below = np.arange(1, len(column)) / len(column)
    between = (centred.cumsum()[:-1] / len(column)) ** 2 / (below * (1 - below))
    within = np.maximum(centred.var() - between, np.finfo(float).eps)
    return float((below * np.log(below) + (1 - below) * np.log(1 - below) - np.log(within) / 2).max())


def _unskewed(column: Floats) -> Floats:
    """The most symmetric of a few logarithms, at the column's own spread.

    A small group far from the rest makes a column skewed too. It is left alone where that is the likelier cause.
    """
    skew = skewness(column)
    if abs(skew) <= SKEWED or len(np.unique(column)) <= FEW_VALUES:
        return column
    rising = column * np.sign(skew) / column.std()
    logarithms = np.log(rising - rising.min() + _OFFSETS)
    best = logarithms[np.abs(skewness(logarithms)).argmin()]
    as_tail = -np.log(best.std()) - best.mean()  # the second term is the logarithm's Jacobian
    return best / best.std() * column.std() if as_tail > _as_two_groups(rising) else column


def _blurred(column: Floats, random: np.random.Generator) -> Floats:
    values, position, counts = np.unique(column, return_inverse=True, return_counts=True)
    steps = np.where(counts > 1, np.gradient(values), 0)
    return column + _BLUR * steps[position] * random.normal(size=len(column))


def _of_matrix(geometry: Geometry, rows: Ints) -> ReferenceSpace | None:
    """A matrix has no columns whose tails or steps could mislead, so its distances are taken as they are."""
    if geometry.distance in ANGULAR:  # 1 - r is a squared distance between points
        geometry = Geometry.of_matrix(np.sqrt(geometry.square()))
    with one_thread():
        points, _ = geometry.principal_coordinates(MOST_COMPONENTS)
    if not points.size:
        return None
    return ReferenceSpace(rows=rows, components=points / np.ptp(points), columns=points.shape[1])


def make_reference(stage: Stage, distance: str, seed: int) -> ReferenceSpace | None:
    """None where the rows do not differ."""
    # In sorted order, so that neither the sample nor the blur depends on the order of the file.
    rows = stage.space.sorted_order[sample_rows(len(stage.space), _MOST_ROWS, seed)]
    if stage.space.matrix:
        return _of_matrix(Geometry.of(stage.space.rows(rows), distance), rows)
    points = _capped(_coordinates(stage.space.rows(rows).by_name(), distance))
    points = points[:, np.ptp(points, axis=0) > 0]
    if not points.size:
        return None
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()  # keeps the cubes within range
    points = points[:, np.ptp(points, axis=0) > np.finfo(float).eps]
    random = np.random.default_rng(seed)
    with one_thread():
        prepared = np.column_stack([_blurred(_unskewed(column), random) for column in points.T])
        centred = prepared - prepared.mean(axis=0)
        variances, axes = eigen(centred)
        # A direction that holds only the rounding of a total column would count as much as any other.
        kept = min(MOST_COMPONENTS, int((variances > 1e-8 * variances[0]).sum()))
        return ReferenceSpace(rows=rows, components=centred @ axes[:, :kept], columns=points.shape[1])
