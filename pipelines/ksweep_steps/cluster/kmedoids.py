"""Partitioning around medoids (Kaufman and Rousseeuw 1990)."""

from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps import threads
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import Distance, landmarks
from ksweep_steps.geometry import Need
from ksweep_steps.space import Floats, Ints, Space
lazy from ksweep_steps.kernels.medoids import improve

_BLOCK_ROWS = 64
"""Rows of the matrix are taken so many at a time, to spare a second matrix."""
_FEW_ROWS = 300


def _build(matrix: Floats, k: int) -> Ints:
    """PAM's greedy start. Its first k medoids do not depend on how many follow."""
    blocks = [matrix[start : start + _BLOCK_ROWS] for start in range(0, len(matrix), _BLOCK_ROWS)]
    medoids = []
    nearest = np.full(len(matrix), np.inf)
    for _ in range(k):
        costs = np.concatenate([np.minimum(block, nearest).sum(axis=1) for block in blocks])
        medoids.append(int(costs.argmin()))
        nearest = np.minimum(nearest, matrix[medoids[-1]])
    return np.array(medoids)


class Kmedoids(Algorithm):
    """Clusters around actual rows, with the least total distance. Outliers sway it less than k-means."""

    kind = "kmedoids"
    backend = "scipy.spatial"
    needs = Need.DISTANCES
    distance: Distance = "euclidean"
    starts: int | None = Field(
        None, ge=1, le=1000, description="PAM's own start, then random ones. Default: 30 up to 1,000 rows, and 3 above."
    )

    def bytes_per_pair(self) -> int:
        return 16

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        return {"starts": min(self.starts or 3, 3 if len(sample) <= _FEW_ROWS else 1)}

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        matrix = job.geometry.square()
        rows = len(matrix)
        starts = self.starts or (30 if rows <= 1000 else 3)
        greedy = _build(matrix, max(ks))

        def fit(k: int) -> Partition:
            random = np.random.default_rng([job.seed, k])
            drawn = [random.choice(rows, k, replace=False) for _ in range(starts - 1)]
            best = min((improve(matrix, start) for start in [greedy[:k], *drawn]), key=lambda medoids: medoids.cost)
            state = {} if job.space.matrix else landmarks(job.space, self.distance, best.rows, np.arange(k))
            return Partition(
                self.predict(state, job.space) if state else matrix[best.rows].argmin(axis=0),
                state,
                scores={"medoid_distance": best.cost / rows},
                facts={"starts": starts},
                exemplars=best.rows,
            )

        return threads.spread(fit, ks, worthwhile=rows > _FEW_ROWS)
