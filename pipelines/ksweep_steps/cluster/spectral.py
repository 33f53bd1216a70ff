"""Spectral clustering of the nearest-neighbour graph (Shi and Malik 2000)."""

from functools import cache
from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import first_twins
from ksweep_steps.space import Floats


class Spectral(Algorithm):
    """Cuts the graph of neighbours where it is thinnest, so clusters may have any shape."""

    kind = "spectral"
    backend = "scipy.sparse.linalg"
    most_rows = 20_000
    neighbours: int = Field(10, ge=2, le=500, description="How many neighbours each row is linked to.")

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        from scipy import sparse
        from scipy.spatial import KDTree

        from ksweep_steps.kernels import kmeans

        distinct, back = np.unique(first_twins(job.space.values), return_inverse=True)
        points, n = job.space.values[distinct], len(distinct)
        count = min(self.neighbours, n - 1)
        gaps, near = KDTree(points).query(points, range(2, count + 2))
        # Zelnik-Manor and Perona's local scaling: a link across a gap weighs little, though it is among the nearest.
        reach = gaps[:, min(count, 7) - 1]
        weights = np.exp(-(gaps**2) / (reach[:, None] * reach[near])) + 1e-8
        graph = sparse.csr_array((weights.ravel(), (np.repeat(np.arange(n), count), near.ravel())), shape=(n, n))
        graph = graph + graph.T
        scaling = sparse.diags_array(graph.sum(axis=1) ** -0.5)
        laplacian = sparse.eye_array(n) - scaling @ graph @ scaling

        @cache
        def inverse() -> Any:
            shifted = (laplacian + 1e-6 * sparse.eye_array(n)).tocsc()
            return sparse.linalg.splu(shifted, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})

        @cache
        def vectors(wanted: int) -> Floats:
            if n <= max(200, 2 * wanted):
                return np.linalg.eigh(laplacian.toarray())[1]
            # Subspace iteration, since Lanczos can miss copies of the repeated eigenvalue that separate clusters give.
            basis = np.random.default_rng(job.seed).normal(size=(n, 2 * wanted))
            for _ in range(12):
                basis = np.linalg.qr(inverse().solve(basis))[0]
            return basis @ np.linalg.eigh(basis.T @ (laplacian @ basis))[1]

        def fit(k: int) -> Partition:
            embedded = vectors(5 if k <= 5 else 12 * -(-k // 12))[
                :, :k
            ]  # in tiers, so that one k does not depend on the others
            embedded = embedded / np.maximum(np.linalg.norm(embedded, axis=1, keepdims=True), 1e-300)
            return Partition(kmeans.sweep(embedded, [k], 10, job.seed)[0][1][back] if k > 1 else np.zeros_like(back))

        return [fit(k) for k in ks]
