"""Agglomerative trees with R's eight linkages. Tree scores follow SAS's CLUSTER."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.cluster import tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import Distance, condensed
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats

_SCIPY = {"ward.D": "ward", "ward.D2": "ward", "mcquitty": "weighted"}
_MATRIX_ROWS = 2000
"""Up to here the tree is grown from the distance matrix, as R grows it, so that near-ties round alike."""
_COPHENETIC_ROWS = 5000


def _squares(points: Floats) -> float:
    return float(points.var(axis=0).sum() * len(points))


class Hierarchical(Algorithm):
    """One tree, cut at every k. The linkages carry R's names."""

    kind = "hierarchical"
    shorthand = "linkage"
    backend = "scipy.cluster.hierarchy"
    shares = True
    most_rows = 200_000
    instead = "kmeans or birch, or up to 200,000 rows `linkage: ward.D2` with euclidean distance"
    linkage: Literal["ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "centroid", "median"] = Field(
        "ward.D2",
        description="ward.D2 is Ward's method, as in SciPy and SPSS. centroid and median work on squared distances, "
        "and their heights are squared.",
    )
    distance: Distance = "euclidean"

    def bytes_per_pair(self) -> int:
        return 0 if self.distance == "euclidean" and self.linkage == "ward.D2" else 16

    def share(self, job: Job) -> Floats:
        from scipy.cluster.hierarchy import linkage

        from ksweep_steps.kernels import ward

        method, points = _SCIPY.get(self.linkage, self.linkage), job.space.values
        if len(points) > _MATRIX_ROWS and not self.bytes_per_pair():
            merges = ward.tree(points)
        else:
            distances = condensed(job.space, self.distance)
            if self.linkage == "ward.D":  # it is ward.D2 on the roots of the distances, with the heights squared
                np.sqrt(distances, out=distances)
            merges = linkage(distances, method)
        merges[:, 2] **= 2 if self.linkage in ("ward.D", "centroid", "median") else 1
        return merges

    def shared_facts(self, job: Job) -> dict[str, Any]:
        from scipy.cluster.hierarchy import cophenet

        correlation = None
        if 2 < len(job.space) <= _COPHENETIC_ROWS:
            heights = job.shared.copy()
            heights[:, 2] **= 0.5 if self.linkage in ("centroid", "median") else 1
            correlation = cophenet(heights, condensed(job.space, self.distance))[0]
        return {"cophenetic_correlation": correlation, **tree.outline(job.shared)}

    def fit(self, job: Job, k: int) -> Partition:
        return Partition(tree.cut(job.shared, k), scores=self._last_merge(job, k))

    def _last_merge(self, job: Job, k: int) -> dict[str, float | Message]:
        """The cost of the merge that took k + 1 clusters to k."""
        points, n = job.space.values, len(job.space)
        if job.space.levels or k == n:
            why = say("undefined_categories" if job.space.levels else "undefined_singletons")
            return {"semipartial_r2": why, "pseudo_t2": why}
        finer = tree.groups(job.shared, k + 1)
        a, b = (points[finer == node] for node in job.shared[n - k - 1, :2])
        between = len(a) * len(b) / (len(a) + len(b)) * float(((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum())
        within = _squares(a - a[0]) + _squares(b - b[0])
        return {
            "semipartial_r2": between / _squares(points),
            "pseudo_t2": between / within * (len(a) + len(b) - 2) if within else say("undefined_no_spread"),
        }
