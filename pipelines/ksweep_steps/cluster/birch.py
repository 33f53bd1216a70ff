"""BIRCH (Zhang, Ramakrishnan and Livny 1996)."""

import math
from dataclasses import dataclass

from pydantic import Field
lazy from sklearn.cluster import Birch as Model

from ksweep_steps.cluster import tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Ints, Space
lazy from ksweep_steps.kernels import kmeans, ward


@dataclass(frozen=True, eq=False)
class _SmallGroups:
    threshold: float
    centres: Floats
    merges: Floats
    """Ward's tree of the centres."""
    of_rows: Ints


def _default_threshold(centred: Floats, seed: int) -> float:
    """The root mean square radius of up to 100 k-means clusters, on a sample of the rows."""
    sample = centred[:: max(1, len(centred) // 2000)]
    k = min(100, math.ceil(len(sample) / 2))
    (fit,) = kmeans.sweep(sample, [k], starts=1, seed=seed)
    radius = math.sqrt(fit.within_ss / len(sample))
    return max(radius, 1e-6 * float(centred.std())) or 1.0  # identical rows make one group under any threshold


class Birch(Algorithm):
    """Gathers rows into small groups in one pass, then joins those by Ward's method. For large tables."""

    kind = "birch"
    backend = "sklearn.cluster"
    shares = True
    threshold: float | None = Field(
        None, gt=0, description="The largest radius of a small group. Default: the typical radius of up to 100 groups."
    )

    def share(self, job: Job) -> _SmallGroups:
        compact = job.space.compact
        origin = compact.points.mean(axis=0)
        centred = compact.points - origin
        threshold = self.threshold or _default_threshold(centred, job.seed)
        model = Model(threshold=threshold, n_clusters=None, compute_labels=False).fit(centred)
        centres = compact.in_columns(model.subcluster_centers_ + origin)
        of_rows, _ = kmeans.nearest(job.space.values, centres)
        merges = ward.tree(model.subcluster_centers_)
        return _SmallGroups(threshold=threshold, centres=centres, merges=merges, of_rows=of_rows)

    def fit(self, job: Job, k: int) -> Partition:
        groups: _SmallGroups = job.shared
        count = len(groups.centres)
        if k > count:
            raise StudyError(say("error_birch_too_few", count=count, threshold=groups.threshold))
        labels = tree.cut(groups.merges, k)
        state = {"centres": groups.centres, "labels": labels}
        return Partition(labels[groups.of_rows], state, facts={"threshold": groups.threshold})

    def predict(self, state: State, space: Space) -> Ints:
        return state["labels"][super().predict(state, space)]
