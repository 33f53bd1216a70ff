"""The normalised Laplacian of a graph of neighbours, and its eigenvectors of least eigenvalue.

They are found by subspace iteration, since Lanczos can miss copies of the repeated eigenvalue that separate clusters
give. A thin graph, as of rows in few dimensions, has small eigenvalues and a sparse inverse, which speeds the
iteration. A thick graph has neither, and a Chebyshev polynomial takes the place of the inverse (Zhou and Saad 2007).
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.linalg import eigh, qr
lazy from scipy.sparse.csgraph import reverse_cuthill_mckee
lazy from scipy.sparse.linalg import splu

from ksweep_steps.geometry import Neighbours
from ksweep_steps.space import Floats

_SCALING_NEIGHBOUR = 7
_MOST_DENSE_ROWS = 200
_MOST_ROUNDS = 12
_TOLERANCE = 0.002
"""For an eigenvector's residual, as a share of the greatest eigenvalue in the subspace."""
_THIN = 3
"""A graph is thin if its band is narrower than this many times the root of its rows, as for rows in a plane."""
_NEARLY_0 = 1e-6
_GAIN = 1e4
"""By how much one polynomial favours the least eigenvalue."""
_MOST_DEGREE = 150


def _matrix(near: Neighbours) -> Any:
    rows, count = near.rows.shape
    # Zelnik-Manor and Perona's local scaling: a link across a gap weighs little, though it is among the nearest.
    reach = near.distances[:, min(count, _SCALING_NEIGHBOUR) - 1]
    weights = (np.exp(-(near.distances**2) / (reach[:, None] * reach[near.rows])) + 1e-8).ravel()
    own = np.arange(rows)
    starts = np.repeat(own, count)
    ends = near.rows.ravel()
    degrees = np.bincount(starts, weights) + np.bincount(ends, weights, minlength=rows)
    links = -weights / np.sqrt(degrees[starts] * degrees[ends])
    cells = (np.concatenate([starts, ends, own]), np.concatenate([ends, starts, own]))
    return sparse.csr_array((np.concatenate([links, links, np.ones(rows)]), cells), shape=(rows, rows))


class Laplacian:
    def __init__(self, near: Neighbours, seed: int) -> None:
        self.matrix = _matrix(near)
        self.rows = len(near.rows)
        self.seed = seed
        self.by_tier: dict[int, Floats] = {}

    def eigenvectors(self, k: int) -> Floats:
        """They are computed in fixed tiers, so that one k does not depend on which others are asked for."""
        tier = 5 if k <= 5 else 12 * math.ceil(k / 12)
        if tier not in self.by_tier:
            self.by_tier[tier] = self._at_least(tier)
        return self.by_tier[tier][:, :k]

    @cached_property
    def _is_thin(self) -> bool:
        """Judged by the band of the reordered matrix, which bounds the work of factoring it."""
        places = np.argsort(reverse_cuthill_mckee(self.matrix, symmetric_mode=True))
        widths = places - np.minimum.reduceat(places[self.matrix.indices], self.matrix.indptr[:-1])
        return bool(np.sqrt(np.mean(widths**2.0)) < _THIN * math.sqrt(self.rows))

    def _plus(self, amount: float) -> Any:
        shifted = self.matrix.copy()
        shifted.setdiag(1 + amount)
        return shifted

    @cached_property
    def _inverse(self) -> Any:
        return splu(
            self._plus(_NEARLY_0).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )

    def _sharpened(self, basis: Floats, unwanted: float) -> Floats:
        """The basis, with less of the eigenvalues from `unwanted` to 2, which is the greatest that there can be."""
        if self._is_thin:
            return self._inverse.solve(self._inverse.solve(basis))
        unwanted = min(unwanted, 1)
        centre = (2 + unwanted) / 2
        radius = (2 - unwanted) / 2
        degree = min(math.ceil(math.acosh(_GAIN) / math.acosh(centre / radius)), _MOST_DEGREE)
        doubled = self._plus(-centre) * (2 / radius)
        before = basis
        current = doubled @ basis / 2
        for _ in range(degree - 1):
            following = doubled @ current
            following -= before
            before = current
            current = following
        return current

    def _at_least(self, count: int) -> Floats:
        if self.rows <= max(_MOST_DENSE_ROWS, 2 * count):
            last = min(count, self.rows) - 1
            _, vectors = eigh(self.matrix.toarray(), subset_by_index=(0, last), check_finite=False)
            return vectors
        basis: Floats = np.random.default_rng(self.seed).normal(size=(self.rows, 2 * count))
        greatest = 0.3  # a guess, for the first round
        for _ in range(_MOST_ROUNDS):
            basis, _ = qr(self._sharpened(basis, greatest), mode="economic", check_finite=False)
            image = self.matrix @ basis
            values, turn = np.linalg.eigh(basis.T @ image)
            basis = basis @ turn
            greatest = max(values[-1], _NEARLY_0)
            residuals = image @ turn[:, :count] - basis[:, :count] * values[:count]
            if np.linalg.norm(residuals, axis=0).max() < _TOLERANCE * greatest:
                break
        return basis
