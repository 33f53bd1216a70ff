"""The mean silhouette."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_X_y

from ksweep.estimators.parameters import distance_of, space_for
from ksweep.predict.conventions import EstimatorError, as_value_errors
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import say
from ksweep_steps.method import one_thread
from ksweep_steps.scores.pair_summaries import summarise


def silhouette_score(
    X: Any, labels: Any, *, metric: str = "euclidean", sample_size: int | None = None, random_state: Any = None
) -> float:
    """Like `sklearn.metrics.silhouette_score`, and from the same sample. As there, the label -1 is a cluster too."""
    distance = distance_of(metric)
    points, labels = check_X_y(X, labels, dtype=np.float64, order="C")
    space = space_for(points, metric)
    if sample_size is not None:
        rows = check_random_state(random_state).permutation(len(space))[:sample_size]
        space = space.rows(rows)
        labels = labels[rows]
    names, numbers = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(space):
        raise EstimatorError(say("error_label_count", count=len(names)))
    with as_value_errors(), one_thread():
        [summary] = summarise(Geometry.of(space, distance), [numbers])
    return float(summary.silhouettes.mean())
