"""BIRCH (Zhang, Ramakrishnan and Livny 1996)."""

from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps.cluster import tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.errors import StudyError
from ksweep_steps.method import State
from ksweep_steps.space import Ints, Space


class Birch(Algorithm):
    """Gathers rows into small groups in one pass, then joins those by Ward's method. For large tables."""

    kind = "birch"
    backend = "sklearn.cluster"
    shares = True
    threshold: float | None = Field(
        None, gt=0, description="The largest radius of a small group. Default: the typical radius of up to 100 groups."
    )

    def share(self, job: Job) -> Any:
        from sklearn.cluster import Birch as Model

        from ksweep_steps.kernels import kmeans, ward

        origin = job.space.values.mean(axis=0)
        points = job.space.values - origin
        sample = points[:: max(1, len(points) // 2000)]
        typical = np.sqrt(kmeans.sweep(sample, [min(100, -(-len(sample) // 2))], 1, job.seed)[0][2] / len(sample))
        threshold = self.threshold or max(typical, 1e-6 * points.std())
        centres = Model(threshold=threshold, n_clusters=None, compute_labels=False).fit(points).subcluster_centers_
        merges = ward.tree(centres)
        centres = centres + origin
        return threshold, centres, merges, kmeans.nearest(job.space.values, centres)[0]

    def fit(self, job: Job, k: int) -> Partition:
        threshold, centres, merges, groups = job.shared
        if k > len(centres):
            raise StudyError(
                f"birch made only {len(centres)} small groups. Lower its `threshold` from {threshold:.3g}."
            )
        labels = tree.cut(merges, k)
        return Partition(labels[groups], {"centres": centres, "labels": labels}, facts={"threshold": threshold})

    def predict(self, state: State, space: Space) -> Ints:
        return state["labels"][super().predict(state, space)]
