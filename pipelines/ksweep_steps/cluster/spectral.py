"""Spectral clustering of the nearest-neighbour graph (Shi and Malik 2000)."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.geometry import Neighbours
from ksweep_steps.space import Floats

_SCALING_NEIGHBOUR = 7
_MOST_DENSE_ROWS = 200
_ROUNDS = 12


def _laplacian(near: Neighbours) -> Any:
    """The normalised Laplacian of the graph that links each row to its neighbours, as a sparse matrix."""
    from scipy import sparse

    rows, count = near.rows.shape
    # Zelnik-Manor and Perona's local scaling: a link across a gap weighs little, though it is among the nearest.
    reach = near.distances[:, min(count, _SCALING_NEIGHBOUR) - 1]
    weights = np.exp(-(near.distances**2) / (reach[:, None] * reach[near.rows])) + 1e-8
    sources = np.repeat(np.arange(rows), count)
    graph = sparse.csr_array((weights.ravel(), (sources, near.rows.ravel())), shape=(rows, rows))
    graph = graph + graph.T
    scaling = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    return sparse.eye_array(rows) - scaling @ graph @ scaling


class _Eigenvectors:
    """Of a Laplacian, those with the smallest eigenvalues."""

    def __init__(self, laplacian: Any, seed: int) -> None:
        self.laplacian = laplacian
        self.rows = laplacian.shape[0]
        self.seed = seed
        self.by_tier: dict[int, Floats] = {}

    def first(self, k: int) -> Floats:
        """They are computed in fixed tiers, so that one k does not depend on which others are asked for."""
        tier = 5 if k <= 5 else 12 * math.ceil(k / 12)
        if tier not in self.by_tier:
            self.by_tier[tier] = self._at_least(tier)
        return self.by_tier[tier][:, :k]

    @cached_property
    def _inverse(self) -> Any:
        from scipy import sparse

        shifted = (self.laplacian + 1e-6 * sparse.eye_array(self.rows)).tocsc()
        return sparse.linalg.splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def _at_least(self, count: int) -> Floats:
        if self.rows <= max(_MOST_DENSE_ROWS, 2 * count):
            return np.linalg.eigh(self.laplacian.toarray()).eigenvectors
        # Subspace iteration, since Lanczos can miss copies of the repeated eigenvalue that separate clusters give.
        basis = np.random.default_rng(self.seed).normal(size=(self.rows, 2 * count))
        for _ in range(_ROUNDS):
            basis = np.linalg.qr(self._inverse.solve(basis)).Q
        return basis @ np.linalg.eigh(basis.T @ (self.laplacian @ basis)).eigenvectors


class Spectral(Algorithm):
    """Cuts the graph of neighbours where it is thinnest, so clusters may have any shape."""

    kind = "spectral"
    backend = "scipy.sparse.linalg"
    most_rows = 20_000
    neighbours: int = Field(10, ge=2, le=500, description="How many neighbours each row is linked to.")

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        from scipy.spatial import KDTree

        from ksweep_steps.kernels import kmeans

        distinct, twin_of_row = np.unique(job.geometry.first_twins(), return_inverse=True)
        points = job.space.values[distinct]
        count = min(self.neighbours, len(distinct) - 1)
        # Not `Geometry.neighbours`: in many columns it breaks ties between equal distances another way.
        distances, rows = KDTree(points).query(points, range(2, count + 2))  # a row is its own first neighbour
        near = Neighbours(distances, rows)
        eigenvectors = _Eigenvectors(_laplacian(near), job.seed)

        def fit(k: int) -> Partition:
            if k == 1:
                return Partition(np.zeros_like(twin_of_row))
            embedded = eigenvectors.first(k)
            lengths = np.maximum(np.linalg.norm(embedded, axis=1, keepdims=True), 1e-300)
            (best,) = kmeans.sweep(embedded / lengths, [k], starts=10, seed=job.seed)
            return Partition(best.labels[twin_of_row])

        return [fit(k) for k in ks]
