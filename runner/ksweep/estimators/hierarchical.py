"""Agglomerative trees."""

from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_scalar

from ksweep.estimators.parameters import check_rows, distance_of, one_of, space_for
from ksweep.predict.conventions import EstimatorError, as_value_errors, points_of, with_options
from ksweep_steps.cluster import hierarchical, tree
from ksweep_steps.message import say
from ksweep_steps.space import Floats

_LINKAGES = ("ward", *get_args(hierarchical.Linkage))


class Hierarchical(ClusterMixin, BaseEstimator):
    """Like `sklearn.cluster.AgglomerativeClustering`. `linkage` also takes R's names, and `ward` is R's `ward.D2`."""

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        linkage: str = "ward",
        distance_threshold: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.linkage = linkage
        self.distance_threshold = distance_threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags

    def _count(self, heights: Floats) -> int:
        if self.distance_threshold is None:
            return int(check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1))
        return int((heights >= check_scalar(self.distance_threshold, "distance_threshold", Real)).sum()) + 1

    def fit(self, X: Any, y: Any = None) -> Self:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise EstimatorError(say("error_count_or_threshold"))
        linkage = "ward.D2" if one_of("linkage", self.linkage, _LINKAGES) == "ward" else self.linkage
        algorithm = with_options(hierarchical.Hierarchical, linkage=linkage, distance=distance_of(self.metric))
        space = space_for(points_of(self, X, fitting=True, fewest=2), self.metric)
        with as_value_errors(), algorithm.running():
            algorithm.check_size(len(space))
            merges = algorithm.share(algorithm.job(space, seed=0))
        self.children_ = merges[:, tree.JOINED].astype(np.intp)
        self.distances_ = merges[:, tree.HEIGHT]
        self.n_leaves_ = len(space)
        self.n_clusters_ = self._count(self.distances_)
        check_rows(len(space), self.n_clusters_)
        self.labels_ = tree.cut(merges, self.n_clusters_)
        return self
