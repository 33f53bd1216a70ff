"""K-means."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_array, check_scalar

from ksweep.estimators.parameters import check_rows, one_of
from ksweep.predict.conventions import EstimatorError, points_of, seed_of
from ksweep_steps.kernels import kmeans
from ksweep_steps.message import say
from ksweep_steps.method import Effort, one_thread
from ksweep_steps.space import Floats, Ints

_RANDOM_STARTS = 10


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Like `sklearn.cluster.KMeans`. On a small table it goes on past `tol`, and Hartigan's moves follow."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _starts(self, by_default: int) -> int:
        return by_default if self.n_init == "auto" else int(check_scalar(self.n_init, "n_init", Integral, min_val=1))

    def _optima(self, points: Floats, k: int, limits: kmeans.Limits) -> list[kmeans.Optimum]:
        if not isinstance(self.init, str):
            first_centres = check_array(self.init, dtype=np.float64, input_name="init")
            if first_centres.shape != (k, points.shape[1]):
                raise EstimatorError(say("error_init_shape", clusters=k, columns=points.shape[1]))
            return [kmeans.descend_from(points, first_centres, limits)]
        seed = seed_of(self.random_state)
        if one_of("init", self.init, ("k-means++", "random")) == "k-means++":
            return kmeans.optima(points, [k], self._starts(1), seed, Effort.FULL, limits)
        random = np.random.default_rng(seed)
        starts = [random.choice(len(points), k, replace=False) for _ in range(self._starts(_RANDOM_STARTS))]
        return [kmeans.descend_from(points, points[rows], limits) for rows in starts]

    def fit(self, X: Any, y: Any = None) -> Self:
        points = points_of(self, X, fitting=True)
        k = int(check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1))
        check_rows(len(points), k)
        limits = kmeans.Limits(
            rounds=int(check_scalar(self.max_iter, "max_iter", Integral, min_val=1)),
            tolerance=float(check_scalar(self.tol, "tol", Real, min_val=0)),
        )
        with one_thread():
            best = min(self._optima(points, k, limits), key=lambda optimum: optimum.within_ss)
        self.cluster_centers_, self.labels_, self.inertia_ = kmeans.assign(points, best.centres)
        self.n_iter_ = best.rounds
        self._n_features_out = k
        return self

    def _assigned(self, X: Any) -> kmeans.Fit:
        return kmeans.assign(points_of(self, X, fitting=False), self.cluster_centers_)

    def predict(self, X: Any) -> Ints:
        return self._assigned(X).labels

    def score(self, X: Any, y: Any = None) -> float:
        """The within-cluster sum of squares, negated so that more is better."""
        return -self._assigned(X).within_ss

    def transform(self, X: Any) -> Floats:
        """Each row's distance to each centre."""
        return cdist(points_of(self, X, fitting=False), self.cluster_centers_)
