"""t-SNE (van der Maaten and Hinton 2008), with the start and the learning rate of Kobak and Berens 2019."""

import math
from typing import Any

import numpy as np
from pydantic import Field
lazy from scipy import sparse

from ksweep_steps.geometry import Geometry, Neighbours
from ksweep_steps.message import say
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Embedding
from ksweep_steps.transform.loadings import eigen
lazy from ksweep_steps.kernels.forces import AXES, Gradient

_HALVINGS = 30
_LOG_PRECISIONS = (-30.0, 30.0)
"""The range searched for each row's Gaussian, in units of its own neighbours' distances."""
_PHASES = ((12.0, 250), (1.0, 500))
"""The exaggeration of the affinities, and for how many rounds."""
_FIRST_SPREAD = 1e-4
_MOMENTUM = 0.8
_LEAST_GAIN = 0.01
_LONGEST_STEP = 5.0


def affinities(near: Neighbours, perplexity: float) -> Any:
    """The joint probabilities of neighbours, as a sparse matrix."""
    rows, count = near.rows.shape
    squares = near.distances**2 - near.distances[:, :1] ** 2
    squares /= np.maximum(squares[:, -1:], np.finfo(float).tiny)
    low, high = (np.full((rows, 1), bound) for bound in _LOG_PRECISIONS)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        exponents = np.exp(middle) * squares
        weights = np.exp(-exponents)
        totals = weights.sum(axis=1, keepdims=True)
        entropies = np.log(totals) + (weights * exponents).sum(axis=1, keepdims=True) / totals
        too_wide = entropies > math.log(perplexity)
        low = np.where(too_wide, middle, low)
        high = np.where(too_wide, high, middle)
    starts = np.arange(rows + 1) * count
    conditional = sparse.csr_array(((weights / totals).ravel(), near.rows.ravel(), starts), shape=(rows, rows))
    return ((conditional + conditional.T) / (2 * rows)).tocsr()


def _descend(joint: Any, start: Floats) -> Floats:
    """With momentum, and a gain for each coordinate that grows while it keeps its direction (Jacobs 1988)."""
    gradient = Gradient(joint)
    rows, axes = start.shape
    places = np.zeros((rows, AXES))
    places[:, :axes] = start
    gains = np.ones_like(places)
    for exaggeration, rounds in _PHASES:
        step = np.zeros_like(places)
        for _ in range(rounds):
            slope = gradient.at(places, exaggeration)
            gains = np.where(slope * step < 0, gains + 0.2, np.maximum(gains * 0.8, _LEAST_GAIN))
            step = _MOMENTUM * step - rows / exaggeration * gains * slope
            lengths = np.sqrt(np.einsum("ij,ij->i", step, step))
            step /= np.maximum(lengths / _LONGEST_STEP, 1)[:, None]
            places += step
    return places[:, :axes] - places[:, :axes].mean(axis=0)


class Tsne(Embedding):
    """A map that keeps neighbours together. Its gaps and cluster sizes mean little."""

    kind = "tsne"
    prefix = "tSNE"
    backend = "scipy.sparse"
    most_rows = 50_000
    components: int = Field(2, ge=1, le=3, description="How many dimensions.")
    perplexity: float = Field(30, gt=0, description="Roughly how many neighbours count; at most a third of the rows.")

    def _start(self, points: Floats, seed: int) -> Floats:
        """The principal components, very small. A little noise parts rows that they put in one place."""
        centred = points - points.mean(axis=0)
        _, vectors = eigen(centred)
        scores = centred @ vectors[:, : self.components]
        start = np.random.default_rng(seed).normal(scale=0.01, size=(len(points), self.components))
        start[:, : scores.shape[1]] += scores / scores[:, 0].std()
        return start * _FIRST_SPREAD

    def embed(self, space: Space, seed: int) -> Floats:
        rows = len(space)
        perplexity = min(self.perplexity, (rows - 1) / 3)
        count = min(int(3 * perplexity) + 1, rows - 1)
        self.check_memory(64 * rows * count, say("error_for_neighbours", count=count))
        start = self._start(space.compact.points, seed)
        return _descend(affinities(Geometry.of(space).neighbours(count), perplexity), start)
