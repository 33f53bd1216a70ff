"""Distances. Each is a plain metric on re-coded rows, so one kernel and one SciPy call serve them all."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.method import State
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


def effective(space: Space, distance: str = "euclidean") -> str:
    """Category codes are not quantities, so a space that holds any is measured by Gower's distance."""
    return "gower" if space.levels else distance


def _directions(values: Floats, distance: str) -> tuple[Floats, np.ndarray]:
    centred = values - values.mean(axis=1, keepdims=True) if distance == "correlation" else values
    return centred, np.linalg.norm(centred, axis=1) > 1e-14 * np.abs(values).max(axis=1)


def defined(space: Space, distance: str) -> np.ndarray:
    """Which rows this distance can measure."""
    angular = distance in ("cosine", "correlation")
    return _directions(space.values, distance)[1] if angular else np.ones(len(space), bool)


def recode(space: Space, distance: str, spans: Floats | None = None) -> Floats:
    """Points whose `METRIC[distance]` is that distance. Gower divides by `spans`, by default the columns' own."""
    values = space.values
    if distance == "gower":
        spans = np.ptp(values, axis=0) if spans is None else spans
        parts = [
            (values[:, [i]] == np.arange(len(space.levels[name]))) / 2
            if name in space.levels
            else values[:, [i]] / (spans[i] or 1)
            for i, name in enumerate(space.columns)
        ]
        return np.hstack(parts) / len(space.columns)
    if distance in ("cosine", "correlation"):
        centred, directed = _directions(values, distance)
        if flat := int((~directed).sum()):
            same = "0" if distance == "cosine" else "the same value"
            raise StudyError(f"The {distance} distance is undefined for {flat} row(s) with {same} in every column.")
        return centred / np.linalg.norm(centred, axis=1, keepdims=True) / np.sqrt(2)
    return values


def condensed(space: Space, distance: str) -> Floats:
    from scipy.spatial.distance import pdist

    return pdist(recode(space, distance), METRIC[distance])


def square(space: Space, distance: str) -> Floats:
    from scipy.spatial.distance import cdist

    points = recode(space, distance)
    return cdist(points, points, METRIC[distance])


def landmarks(space: Space, distance: str, rows: Ints, labels: Ints) -> State:
    """Labelled rows for `nearest_landmark`."""
    return {"points": recode(space, distance)[rows], "labels": labels, "spans": np.ptp(space.values, axis=0)}


def nearest_landmark(state: State, space: Space, distance: str) -> Ints:
    from scipy.spatial import KDTree

    power = 1 if METRIC[distance] == "cityblock" else 2
    return state["labels"][KDTree(state["points"]).query(recode(space, distance, state["spans"]), p=power)[1]]


def first_twins(points: Floats) -> Ints:
    """For each row, the first row that is identical to it, but for the rounding left by earlier steps."""
    code = np.zeros(len(points), np.uint64)
    for column in points.T:
        usual = np.sort(column[:: len(column) // 1000 + 1])
        spread = usual[-1 - len(usual) // 4] - usual[len(usual) // 4] or np.ptp(column) or 1  # not swayed by a far row
        code ^= (np.rint((column - usual[len(usual) // 2]) / spread * 2.0**42) + 0.0).view(np.uint64)
        code ^= code >> np.uint64(32)
        code *= np.uint64(0x9E3779B97F4A7C15)
        code ^= code >> np.uint64(29)
    if np.diff(np.sort(code)).all():
        return np.arange(len(points))
    _, first, group = np.unique(code, return_index=True, return_inverse=True)
    return first[group]
