"""Agglomerative trees with R's eight linkages. Tree scores follow SAS's CLUSTER."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator
lazy from scipy.cluster import hierarchy

from ksweep_steps.cluster import cophenetic, tied_tree, tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import Distance
from ksweep_steps.geometry import Need
from ksweep_steps.message import Message, say
from ksweep_steps.method import Effort
from ksweep_steps.space import Floats, Ints
lazy from ksweep_steps.kernels import linkage, merging, ward

Linkage = Literal["ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "centroid", "median"]

_SCIPY = {"ward.D": "ward", "ward.D2": "ward", "mcquitty": "weighted"}
_BY_CENTRES = ("centroid", "median")
"""SciPy squares the distances for these, as for ward, and gives the roots of the heights. R does neither."""
_MATRIX_ROWS = 2000
"""Up to here the tree is grown from the distance matrix, as R grows it, and in the table's order, so that ties
fall as they do in R. A larger tree is grown on the sorted rows."""
_WITH_KERNEL = ("ward.D2", "single", "complete", "average", "mcquitty")
_OFTEN_TIED = ("jaccard", "chebyshev")
_CUTS_COMPARED = 50
_ALWAYS_REGROWN_ROWS = 200
"""Above this, a tree is grown in other orders only if two of its heights tie."""
_COPHENETIC_ROWS = 5000


def _sum_of_squares(points: Floats) -> float:
    return float(points.var(axis=0).sum() * len(points))


class Hierarchical(Algorithm):
    """One tree, cut at every k. The linkages carry R's names."""

    kind = "hierarchical"
    shorthand = "linkage"
    backend = "scipy.spatial"
    needs = Need.DISTANCES
    shares = True
    sorts_rows = False
    most_rows = 200_000
    instead = say("error_instead_of_tree")
    linkage: Linkage = Field("ward.D2", description="ward.D2 is Ward's method, as in SciPy and SPSS.")
    distance: Distance = "euclidean"
    squared: bool | None = Field(
        None,
        description="centroid and median work on squared distances, and their heights are squared. `false` gives them "
        "the distances as they are, as in R's `hclust(dist(x))`.",
    )

    @model_validator(mode="after")
    def _squared_is_for_centres(self) -> Self:
        if self.squared and self.linkage not in _BY_CENTRES:
            raise ValueError(say("error_squared_linkage", linkage=self.linkage))
        return self

    @property
    def _squares(self) -> bool:
        """Whether the tree is grown on the squares of the distances. sqeuclidean is not squared twice."""
        return self.linkage in _BY_CENTRES and self.squared is not False and self.distance != "sqeuclidean"

    def bytes_per_pair(self) -> int:
        holds_no_distances = self.distance == "euclidean" and self.linkage in ("ward.D2", "single")
        return 0 if holds_no_distances else 16

    def share(self, job: Job) -> Floats:
        return self._grow(job) if len(job.space) <= _MATRIX_ROWS else self._grow_in_order(job, job.space.sorted_order)

    def _grow_in_order(self, job: Job, order: Ints) -> Floats:
        return tree.renumbered(self._grow(replace(job, space=job.space.rows(order))), order)

    def _order_dependent_k(self, job: Job) -> list[int]:
        """The k at which tied distances give other clusters when the rows come sorted, reversed or shuffled."""
        rows = len(job.space)
        heights = np.sort(job.shared[:, tree.HEIGHT])
        tied = (np.diff(heights) < 1e-12 * heights[1:]).any()
        if rows > _MATRIX_ROWS or (rows > _ALWAYS_REGROWN_ROWS and not tied):
            return []
        order = job.space.sorted_order
        ks: set[int] = set()
        for other in (order, order[::-1], np.random.default_rng(job.seed).permutation(order)):
            ks.update(tree.differing_cuts(job.shared, self._grow_in_order(job, other), _CUTS_COMPARED))
        distinct = len(np.unique(job.geometry.first_duplicates()))
        return sorted(k for k in ks if k <= distinct)

    def _grow_by_kernel(self, job: Job) -> Floats:
        if self.linkage == "ward.D2":
            return ward.tree(job.geometry.as_points())
        if self.linkage == "single":
            return merging.merges(*job.geometry.spanning_tree())
        return linkage.tree(job.geometry.as_points(), self.linkage)

    def _grow(self, job: Job) -> Floats:
        ties_as_in_r = len(job.space) <= _MATRIX_ROWS and self.effort is not Effort.ROUGH
        if not ties_as_in_r and job.geometry.metric == "euclidean" and self.linkage in _WITH_KERNEL:
            return self._grow_by_kernel(job)
        often_tied = self.distance in _OFTEN_TIED or job.geometry.matrix is not None
        if often_tied and ties_as_in_r:
            square = job.geometry.square()
            return tied_tree.grow(square**2 if self._squares else square, self.linkage)
        distances = job.geometry.condensed()
        undoes_scipys_roots = self.linkage in ("ward.D", *_BY_CENTRES)
        if undoes_scipys_roots and not self._squares:
            np.sqrt(distances, out=distances)
        merges = hierarchy.linkage(distances, _SCIPY.get(self.linkage, self.linkage))
        if undoes_scipys_roots:
            merges[:, tree.HEIGHT] **= 2
        return merges

    def shared_facts(self, job: Job) -> dict[str, Any]:
        correlation = None
        if 2 < len(job.space) <= _COPHENETIC_ROWS:
            merges = job.shared.copy()
            if self._squares:
                merges[:, tree.HEIGHT] **= 0.5
            correlation = cophenetic.correlation(merges, job.geometry)
        return {
            "cophenetic_correlation": correlation,
            "order_dependent_k": self._order_dependent_k(job),
            **tree.outline(job.shared),
        }

    def fit(self, job: Job, k: int) -> Partition:
        return Partition(
            tree.cut(job.shared, k), scores={} if self.effort is Effort.ROUGH else self._last_merge(job, k)
        )

    def _last_merge(self, job: Job, k: int) -> dict[str, float | Message]:
        """The cost of the merge that took k + 1 clusters to k."""
        points = job.space.values
        rows = len(points)
        why = job.geometry.lacks_coordinates or (say("undefined_singletons") if k == rows else None)
        if why:
            return {"semipartial_r2": why, "pseudo_t2": why}
        nodes = tree.groups(job.shared, k + 1)
        left, right = (points[nodes == node] for node in job.shared[rows - k - 1, tree.JOINED])
        size = len(left) + len(right)
        squared_gap = float(((left.mean(axis=0) - right.mean(axis=0)) ** 2).sum())
        between = len(left) * len(right) / size * squared_gap
        # Measured from one of their own rows, identical rows give exactly 0.
        within = _sum_of_squares(left - left[0]) + _sum_of_squares(right - right[0])
        return {
            "semipartial_r2": between / _sum_of_squares(points),
            "pseudo_t2": between / within * (size - 2) if within else say("undefined_no_spread"),
        }
