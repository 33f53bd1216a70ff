"""Fuzzy c-means (Bezdek 1981), started from the k-means centres."""

import numpy as np
from pydantic import Field
lazy from scipy.spatial.distance import cdist, pdist

from ksweep_steps import threads
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.method import Effort
lazy from ksweep_steps.kernels import kmeans

_MOST_ROUNDS = 1000
_TOLERANCE = 1e-12
"""For the squared moves of the centres in one round, as a share of the total variance."""
_ROUGH_TOLERANCE = 1e-8
_SAME_CENTRE = 1e-4
"""Two centres are one if their squared distance is this share of the total variance."""
_ROWS_FOR_THREADS = 2000


class Fuzzy(Algorithm):
    """Fuzzy c-means: each row belongs to every cluster by some degree, and is labelled with the largest."""

    kind = "fuzzy"
    backend = "scipy.spatial"
    soft = True
    m: float = Field(2, gt=1, le=10, description="Fuzziness. Near 1 it is k-means.")

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        return threads.spread(lambda k: self.fit(job, k), ks, len(job.space) > _ROWS_FOR_THREADS)

    def fit(self, job: Job, k: int) -> Partition:
        compact = job.space.compact
        origin = compact.points.mean(axis=0)
        points = compact.points - origin
        variance = points.var(axis=0).sum()
        (start,) = kmeans.sweep(points, [k], starts=10, seed=job.seed)
        centres = start.centres
        tolerance = _ROUGH_TOLERANCE if self.effort is Effort.ROUGH else _TOLERANCE
        for _ in range(_MOST_ROUNDS):
            # Clusters by rows. The floor spares a row that lies on a centre a division by 0.
            squares = np.maximum(cdist(centres, points, "sqeuclidean"), 1e-30 * variance)
            degrees = (squares.min(axis=0) / squares) ** (1 / (self.m - 1))
            degrees /= degrees.sum(axis=0)
            weights = degrees**self.m
            before = centres
            centres = weights @ points / weights.sum(axis=1, keepdims=True)
            if ((centres - before) ** 2).sum() < tolerance * variance:
                break
        state = {"centres": compact.in_columns(centres + origin)}
        scores = {
            "fuzzy_objective": (weights * squares).sum(),
            "partition_coefficient": (degrees**2).sum() / len(points),
        }
        has_collapsed = (pdist(centres, "sqeuclidean") < _SAME_CENTRE * variance).any()
        facts = {"collapsed": True} if has_collapsed else {}
        return Partition(self.predict(state, job.space), state, scores, facts, memberships=degrees.T)
