"""Partitioning around medoids (Kaufman and Rousseeuw 1990)."""

from typing import Self

import numpy as np
from pydantic import Field

from ksweep_steps import distance as distances
from ksweep_steps import threads
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.space import Floats, Ints, Space


def _build(matrix: Floats, k: int) -> Ints:
    """PAM's greedy start. Its first k medoids do not depend on how many follow."""
    medoids, nearest = [], np.full(len(matrix), np.inf)
    for _ in range(k):
        costs = np.concatenate([np.minimum(matrix[i : i + 64], nearest).sum(axis=1) for i in range(0, len(matrix), 64)])
        medoids.append(int(costs.argmin()))
        nearest = np.minimum(nearest, matrix[medoids[-1]])
    return np.array(medoids)


class Kmedoids(Algorithm):
    """Clusters around actual rows, with the least total distance. Outliers sway it less than k-means."""

    kind = "kmedoids"
    backend = "scipy.spatial"
    distance: distances.Distance = "euclidean"
    starts: int | None = Field(
        None, ge=1, le=1000, description="PAM's own start, then random ones. Default: 30 up to 1,000 rows, and 3 above."
    )

    def bytes_per_pair(self) -> int:
        return 16

    def for_resamples(self, sample: Space, rows: int) -> Self:
        return self.model_copy(update={"starts": min(self.starts or 3, 3)})

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        from ksweep_steps.kernels.medoids import improve

        matrix, n = distances.square(job.space, self.distance), len(job.space)
        built, starts = _build(matrix, max(ks)), self.starts or (30 if n <= 1000 else 3)

        def fit(k: int) -> Partition:
            random = np.random.default_rng([job.seed, k])
            tries = [built[:k], *(random.choice(n, k, replace=False) for _ in range(starts - 1))]
            cost, medoids = min((improve(matrix, start) for start in tries), key=lambda found: found[0])
            state = distances.landmarks(job.space, self.distance, medoids, np.arange(k))
            labels = self.predict(state, job.space)
            return Partition(labels, state, {"medoid_distance": cost / n}, {"starts": starts}, exemplars=medoids)

        return threads.spread(fit, ks, n > 300)
