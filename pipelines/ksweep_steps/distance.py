"""Distances. Each is one of a few plain metrics on re-coded rows, so the same code serves them all."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist, pdist

from ksweep_steps.errors import StudyError
from ksweep_steps.indicators import Indicators
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.rounding import firsts_of_runs, noise
from ksweep_steps.space import Floats, Ints, Matrix, Space

Distance = Annotated[
    Literal[
        "euclidean",
        "sqeuclidean",
        "manhattan",
        "chebyshev",
        "mahalanobis",
        "cosine",
        "correlation",
        "abs_correlation",
        "jaccard",
        "gower",
    ],
    Field(
        description="The distance between rows. correlation is 1 - r, and abs_correlation is 1 - abs(r). jaccard takes "
        "0 for absent and more for present. Only gower takes categorical columns."
    ),
]
GIVEN = "given"
"""The name of the distance that a matrix of distances or similarities holds."""
_FOLDED = "folded"
"""The squared distance to a point or to its opposite, whichever is less. SciPy has all the other metrics."""
METRIC = {
    "euclidean": "euclidean",
    "sqeuclidean": "sqeuclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "mahalanobis": "euclidean",
    "cosine": "sqeuclidean",
    "correlation": "sqeuclidean",
    "abs_correlation": _FOLDED,
    "jaccard": "jaccard",
    "gower": "cityblock",
}
POWER = {"euclidean": 2, "sqeuclidean": 2, "cityblock": 1, "chebyshev": np.inf}
"""The metrics that a search tree can serve, each with its Minkowski power."""
BY_CORRELATION = ("correlation", "abs_correlation")
ANGULAR = ("cosine", *BY_CORRELATION)
"""These see only a row's direction, so rows that differ can be at no distance."""
_WIDEST_SAME_ANGLE = 1e-6
_BLOCK_CELLS = 2_000_000
_ODD = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by it mixes the bits of a hash."""


def distance_in(matrix: Matrix, distance: str) -> str:
    """What a distance of the spec means for a matrix. The default stands for the matrix's own."""
    allowed = BY_CORRELATION if matrix.of_variables else (GIVEN,)
    if distance == "euclidean":
        return allowed[0]
    if distance not in allowed:
        cure = say("error_use_correlation") if matrix.of_variables else say("error_leave_distance_out")
        raise StudyError(say("error_distance_needs_columns", distance=distance, kind=matrix.kind, cure=cure))
    return distance


def distances_of(matrix: Matrix, distance: str) -> Floats:
    """A similarity is taken from the largest one, so that of a matrix with 1 on its diagonal gives 1 - s."""
    values = matrix.as_correlations().values if matrix.of_variables else matrix.values
    if distance == "abs_correlation":
        values = np.abs(values)
    if matrix.kind != "distances":
        values = np.diag(values).max(initial=-np.inf) - values
    distances = np.maximum(values, 0)
    np.fill_diagonal(distances, 0)
    return distances


def effective(space: Space, distance: str = "euclidean") -> str:
    """Category codes are not quantities, so a space that holds any is measured by Gower's distance."""
    if space.matrix:
        return distance_in(space.matrix, distance)
    return "gower" if space.levels else distance


def _directions(values: Floats, distance: str) -> tuple[Floats, Floats]:
    """Unit vectors, and the angle by which rounding may have turned each. At 1 or more, or NaN, it has no direction."""
    sizes = np.abs(values).max(axis=1)
    # A row near 0 after centring carries the rounding of the larger numbers that it came from.
    sizes = np.maximum(sizes, np.median(sizes))
    vectors = values
    if distance in BY_CORRELATION:
        vectors = vectors - vectors.mean(axis=1, keepdims=True)
        vectors -= vectors.mean(axis=1, keepdims=True)  # a large offset leaves a residue after the first centring
    lengths = np.linalg.norm(vectors, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return vectors / lengths[:, None], noise(sizes) / lengths


def _join_same_directions(directions: Floats, blur: Floats) -> Floats:
    """Directions that differ only by rounding become identical, so that their distance is exactly 0."""
    # Along any one oblique axis, they come next to each other.
    axis = np.random.default_rng(0).normal(size=directions.shape[1])
    order = np.argsort(np.einsum("ij,j->i", directions, axis), kind="stable")
    ordered = directions[order]
    blur = np.minimum(blur[order], _WIDEST_SAME_ANGLE)
    same = np.linalg.norm(np.diff(ordered, axis=0), axis=1) <= np.maximum(blur[:-1], blur[1:])
    joined = np.empty_like(directions)
    joined[order] = ordered[firsts_of_runs(same)]
    return joined


def defined(space: Space, distance: str) -> np.ndarray:
    """Which rows this distance can measure."""
    if distance == "jaccard":
        return space.values.min(axis=1) >= 0
    if distance not in ANGULAR or not len(space):
        return np.ones(len(space), bool)
    _, blur = _directions(space.values, distance)
    return blur < 1


def _gower_points(space: Space, spans: Floats) -> Floats:
    """A number is divided by its range. Two categories differ by a half in each of two columns, so by 1 in all."""
    indicators = Indicators(space, space.levels)
    units = np.where(indicators.is_indicator, 2, np.where(spans > 0, spans, 1)[indicators.sources])
    return indicators.values() / units / len(space.columns)


def _angular_points(values: Floats, distance: str) -> Floats:
    """On a sphere of radius 1 / sqrt(2), the squared distance is 1 less the cosine."""
    if not len(values):
        return values
    directions, blur = _directions(values, distance)
    undirected = len(values) - int((blur < 1).sum())
    if undirected:
        same = "0" if distance == "cosine" else say("error_same_value")
        raise StudyError(say("error_distance_undefined", distance=distance, undirected=undirected, same=same))
    if distance == "abs_correlation":
        # A row and its opposite are at no distance, so they become one point.
        leading = (np.abs(directions) > _WIDEST_SAME_ANGLE).argmax(axis=1)
        directions *= np.sign(directions[np.arange(len(directions)), leading])[:, None]
    return _join_same_directions(directions, blur) / np.sqrt(2)


def _whitening(values: Floats) -> Floats:
    """The weights that make Mahalanobis's distance Euclidean. A column that follows from the others adds nothing."""
    spans = np.ptp(values, axis=0)
    spans[spans <= noise(np.abs(values).max(axis=0))] = np.inf
    _, lengths, axes = np.linalg.svd((values - values.mean(axis=0)) / spans, full_matrices=False)
    rank = int((lengths > 1e-10 * lengths[0]).sum())
    if rank >= len(values) - 1:
        raise StudyError(say("error_mahalanobis_rows"))
    return axes[:rank].T / lengths[:rank] / spans[:, None] * np.sqrt(len(values) - 1)


def _learn(space: Space, distance: str) -> State:
    """What the distance takes from the table as a whole, so that new rows are measured as the old ones were."""
    if distance == "gower":
        return {"spans": np.ptp(space.values, axis=0)}
    if distance == "mahalanobis":
        return {"centre": space.values.mean(axis=0), "whitening": _whitening(space.values)}
    if distance == "jaccard" and space.values.min() != 0:
        raise StudyError(say("error_jaccard_values"))
    return {}


def recode(space: Space, distance: str, learned: State | None = None) -> Floats:
    """Points whose `METRIC[distance]` is that distance. `learned` is from other rows, by default from these."""
    learned = _learn(space, distance) if learned is None else learned
    if distance == "gower":
        return _gower_points(space, learned["spans"])
    if distance == "mahalanobis":
        return np.einsum("ij,jk->ik", space.values - learned["centre"], learned["whitening"])
    if distance == "jaccard":
        return (space.values > 0).astype(float)
    if distance in ANGULAR:
        return _angular_points(space.values, distance)
    return space.values


def _fold(squared: Floats) -> Floats:
    """From 1 - r to 1 - |r|, in place."""
    np.subtract(2, squared, out=squared, where=squared > 1)
    return np.maximum(squared, 0, out=squared)


def between(points: Floats, others: Floats, metric: str) -> Floats:
    """Points by others."""
    return _fold(cdist(points, others, "sqeuclidean")) if metric == _FOLDED else cdist(points, others, metric)


def within(points: Floats, metric: str) -> Floats:
    """Each pair's distance once, in SciPy's order."""
    return _fold(pdist(points, "sqeuclidean")) if metric == _FOLDED else pdist(points, metric)


def blocks(rows: int, others: int) -> Iterator[slice]:
    """The rows in runs so short that their distances to the others take little memory."""
    step = max(1, _BLOCK_CELLS // max(others, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def nearest_among(points: Floats, others: Floats, metric: str) -> Ints:
    """For each point, the position of the nearest of the others."""
    if metric in POWER:
        return KDTree(others).query(points, p=POWER[metric])[1]
    by_block = [between(points[block], others, metric).argmin(axis=1) for block in blocks(len(points), len(others))]
    return np.concatenate(by_block)


def landmarks(space: Space, distance: str, rows: Ints, labels: Ints) -> State:
    """Labelled rows for `nearest_landmark`."""
    learned = _learn(space, distance)
    return {"points": recode(space, distance, learned)[rows], "labels": labels, **learned}


def nearest_landmark(state: State, space: Space, distance: str) -> Ints:
    """For each row, the label of the landmark nearest to it."""
    return state["labels"][nearest_among(recode(space, distance, state), state["points"], METRIC[distance])]


def _on_grid(columns: Floats) -> Floats:
    """Whole numbers of steps from the median. A step is 2^-42 of the interquartile range, which no far row sways."""
    sample = np.sort(columns[:, :: columns.shape[1] // 1000 + 1])
    quarter = sample.shape[1] // 4
    median = sample[:, sample.shape[1] // 2]
    spread = sample[:, -1 - quarter] - sample[:, quarter]
    rounding = noise(abs(median))
    narrow = spread <= rounding
    spread[narrow] = np.ptp(columns[narrow], axis=1)
    spread[spread <= rounding] = np.inf
    steps = np.rint((columns - median[:, None]) / spread[:, None] * 2.0**42)
    return steps + 0.0  # turns -0.0 into 0.0, whose bits differ


def first_duplicates(points: Floats) -> Ints:
    """For each row, the first row that is identical to it, but for the rounding left by earlier steps."""
    hashes = np.zeros(len(points), np.uint64)
    for block in blocks(points.shape[1], len(points)):
        cells = _on_grid(np.ascontiguousarray(points[:, block].T, np.float64)).view(np.uint64)
        cells += np.arange(points.shape[1], dtype=np.uint64)[block, None] * _ODD  # so that it matters where a value is
        for _ in range(2):
            cells ^= cells >> np.uint64(32)
            cells *= _ODD
        cells ^= cells >> np.uint64(29)
        hashes += cells.sum(axis=0)
    all_distinct = np.diff(np.sort(hashes)).all()
    if all_distinct:
        return np.arange(len(points))
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    return first[group]
