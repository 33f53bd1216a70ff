"""Checks of scikit-learn's parameters, and its names for our distances."""

from collections.abc import Collection
from typing import Any, get_args

import numpy as np

from ksweep.predict.conventions import EstimatorError, numbered_space
from ksweep_steps.distance import Distance
from ksweep_steps.message import say
from ksweep_steps.names import suggest
from ksweep_steps.space import Floats, Matrix, Space

_OWN_NAMES = get_args(get_args(Distance)[0])
_DISTANCES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"} | {name: name for name in _OWN_NAMES}


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise EstimatorError(say("error_not_a_choice", key=name, given=str(value), hint=suggest(str(value), choices)))
    return value


def distance_of(metric: Any) -> str:
    """Our name for it. A matrix is taken as it is, which is our default."""
    return _DISTANCES.get(one_of("metric", metric, [*_DISTANCES, "precomputed"]), "euclidean")


def check_rows(rows: int, clusters: int) -> None:
    if rows < clusters:
        raise EstimatorError(say("error_fewer_samples", rows=rows, clusters=clusters))


def space_for(points: Floats, metric: str) -> Space:
    """With `precomputed`, the points are a matrix of distances."""
    if metric != "precomputed":
        return numbered_space(points)
    if points.shape != (len(points), len(points)) or points.min() < 0 or not np.allclose(np.diag(points), 0):
        raise EstimatorError(say("error_not_distances"))
    width = len(str(len(points)))
    return Space.of_matrix(Matrix("distances", tuple(f"{row:0{width}}" for row in range(len(points))), points))
