"""HDBSCAN."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin

from ksweep.predict.conventions import as_value_errors, numbered_space, points_of, with_options
from ksweep_steps.cluster.hdbscan import Hdbscan


class HDBSCAN(ClusterMixin, BaseEstimator):
    """Like `sklearn.cluster.HDBSCAN`, with the Euclidean distance and clusters chosen by their excess of mass."""

    def __init__(self, min_cluster_size: int = 5, min_samples: int | None = None) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples

    def fit(self, X: Any, y: Any = None) -> Self:
        min_samples = self.min_cluster_size if self.min_samples is None else self.min_samples
        algorithm = with_options(Hdbscan, min_cluster_size=self.min_cluster_size, min_samples=min_samples)
        space = numbered_space(points_of(self, X, fitting=True, fewest=2))
        with as_value_errors(), algorithm.running():
            self.labels_ = algorithm.fit(algorithm.job(space, seed=0), k=0).labels
        return self
