"""Distances. Each is a plain metric on re-coded rows, so one kernel and one SciPy call serve them all."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.method import State
from ksweep_steps.rounding import join_runs, noise
from ksweep_steps.space import Floats, Ints, Space

Distance = Annotated[
    Literal["euclidean", "manhattan", "cosine", "correlation", "gower"],
    Field(description="The distance between rows. Only gower takes categorical columns."),
]
METRIC = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "cosine": "sqeuclidean",
    "correlation": "sqeuclidean",
    "gower": "cityblock",
}
ANGULAR = ("cosine", "correlation")
"""These see only a row's direction, so rows that differ can be at no distance."""
_WIDEST_SAME_ANGLE = 1e-6


def effective(space: Space, distance: str = "euclidean") -> str:
    """Category codes are not quantities, so a space that holds any is measured by Gower's distance."""
    return "gower" if space.levels else distance


def _directions(values: Floats, distance: str) -> tuple[Floats, Floats]:
    """Unit vectors, and the angle by which rounding may have turned each. At 1 or more, or NaN, it has no direction."""
    sizes = np.abs(values).max(axis=1)
    # A row near 0 after centring carries the rounding of the larger numbers that it came from.
    sizes = np.maximum(sizes, np.median(sizes))
    vectors = values
    if distance == "correlation":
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
    joined[order] = join_runs(ordered, same)
    return joined


def defined(space: Space, distance: str) -> np.ndarray:
    """Which rows this distance can measure."""
    if distance not in ANGULAR or not len(space):
        return np.ones(len(space), bool)
    _, blur = _directions(space.values, distance)
    return blur < 1


def _gower_points(space: Space, spans: Floats) -> Floats:
    """A number is divided by its range. Two categories differ by a half in each of two columns, so by 1 in all."""
    parts = []
    for i, name in enumerate(space.columns):
        column = space.values[:, [i]]
        if name in space.levels:
            parts.append((column == np.arange(len(space.levels[name]))) / 2)
        else:
            parts.append(column / (spans[i] or 1))
    return np.hstack(parts) / len(space.columns)


def _angular_points(values: Floats, distance: str) -> Floats:
    """On a sphere of radius 1 / sqrt(2), the squared distance is 1 less the cosine."""
    if not len(values):
        return values
    directions, blur = _directions(values, distance)
    undirected = len(values) - int((blur < 1).sum())
    if undirected:
        same = "0" if distance == "cosine" else "the same value"
        raise StudyError(f"The {distance} distance is undefined for {undirected} row(s) with {same} in every column.")
    return _join_same_directions(directions, blur) / np.sqrt(2)


def recode(space: Space, distance: str, spans: Floats | None = None) -> Floats:
    """Points whose `METRIC[distance]` is that distance. Gower divides by `spans`, by default the columns' own."""
    if distance == "gower":
        return _gower_points(space, np.ptp(space.values, axis=0) if spans is None else spans)
    if distance in ANGULAR:
        return _angular_points(space.values, distance)
    return space.values


def landmarks(space: Space, distance: str, rows: Ints, labels: Ints) -> State:
    """Labelled rows for `nearest_landmark`."""
    return {"points": recode(space, distance)[rows], "labels": labels, "spans": np.ptp(space.values, axis=0)}


def nearest_landmark(state: State, space: Space, distance: str) -> Ints:
    """For each row, the label of the landmark nearest to it."""
    from scipy.spatial import KDTree

    power = 1 if METRIC[distance] == "cityblock" else 2
    _, nearest = KDTree(state["points"]).query(recode(space, distance, state["spans"]), p=power)
    return state["labels"][nearest]


def _on_grid(column: Floats) -> Floats:
    """Whole numbers of steps from the median. A step is 2^-42 of the interquartile range, which no far row sways."""
    sample = np.sort(column[:: len(column) // 1000 + 1])
    quarter = len(sample) // 4
    median = sample[len(sample) // 2]
    spread = sample[-1 - quarter] - sample[quarter]
    if spread <= noise(abs(median)):
        spread = np.ptp(column)
    if spread <= noise(abs(median)):
        return np.zeros(len(column))
    steps = np.rint((column - median) / spread * 2.0**42)
    return steps + 0.0  # turns -0.0 into 0.0, whose bits differ


def first_twins(points: Floats) -> Ints:
    """For each row, the first row that is identical to it, but for the rounding left by earlier steps."""
    hashes = np.zeros(len(points), np.uint64)
    for column in points.T:
        hashes ^= _on_grid(column).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    all_distinct = np.diff(np.sort(hashes)).all()
    if all_distinct:
        return np.arange(len(points))
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    return first[group]
