"""Spectral clustering of the nearest-neighbour graph (Shi and Malik 2000)."""

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.cluster.laplacian import Laplacian
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
lazy from ksweep_steps.kernels import kmeans


class Spectral(Algorithm):
    """Cuts the graph of neighbours where it is thinnest, so clusters may have any shape."""

    kind = "spectral"
    backend = "scipy.sparse.linalg"
    most_rows = 20_000
    neighbours: int = Field(10, ge=2, le=500, description="How many neighbours each row is linked to.")

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        distinct, distinct_of_row = np.unique(job.geometry.first_duplicates(), return_inverse=True)
        if len(distinct) < max(*ks, 2):
            raise StudyError(say("error_few_rows_differ", count=len(distinct)))
        near = job.geometry.subset(distinct).neighbours(min(self.neighbours, len(distinct) - 1))
        laplacian = Laplacian(near, job.seed)

        def fit(k: int) -> Partition:
            if k == 1:
                return Partition(np.zeros_like(distinct_of_row))
            embedded = laplacian.eigenvectors(k)
            lengths = np.maximum(np.linalg.norm(embedded, axis=1, keepdims=True), 1e-300)
            (best,) = kmeans.sweep(embedded / lengths, [k], starts=10, seed=job.seed)
            return Partition(best.labels[distinct_of_row])

        return [fit(k) for k in ks]
