"""The silhouette of a large table, estimated from a sample of its rows.

Each sampled row is measured against all rows, so its silhouette is exact and the sample's mean has no bias. Measuring
a sample only against itself would be cheaper, but the nearest of several sampled means comes out too near.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Geometry
from ksweep_steps.scores.pair_summaries import silhouettes_of
from ksweep_steps.space import Floats, Ints

_PAIRS = 1_000_000_000
"""The sample is as large as this many pairs allow, within the next two limits."""
_LEAST_ROWS = 2000
_MOST_ROWS = 10_000
_LEAST_IN_CLUSTER = 20
_NORMAL_95 = 1.96


@dataclass(frozen=True, eq=False)
class Estimate:
    mean: float
    by_cluster: Floats
    interval: list[float]
    """For the mean, at 95%."""


def _sample(clustering: Clustering, shuffled: Ints, size: int) -> Ints:
    """The first `size` of the shuffled rows less the noise, and further rows of clusters that these leave short.

    Most of it is the same for every candidate, so the distances are computed once, and candidates compare fairly.
    """
    labels = clustering.labels[shuffled]
    parts = [np.flatnonzero(labels[:size] > 0)]
    counts = np.bincount(labels[:size], minlength=clustering.k + 1)
    for cluster in range(1, clustering.k + 1):
        lacking = _LEAST_IN_CLUSTER - counts[cluster]
        if lacking > 0:
            parts.append(size + np.flatnonzero(labels[size:] == cluster)[:lacking])
    return shuffled[np.concatenate(parts)]


def _stratified_mean(silhouettes: Floats, labels: Ints, sizes: Ints) -> Estimate:
    """Each cluster is a stratum, weighted by its size. `labels` count from 0."""
    counts = np.bincount(labels)
    means = np.bincount(labels, silhouettes) / counts
    variances = np.bincount(labels, (silhouettes - means[labels]) ** 2) / np.maximum(counts - 1, 1)
    weights = sizes / sizes.sum()
    unsampled = 1 - counts / sizes
    mean = float((weights * means).sum())
    margin = _NORMAL_95 * float(np.sqrt((weights**2 * unsampled * variances / counts).sum()))
    return Estimate(mean=mean, by_cluster=means, interval=[mean - margin, mean + margin])


def estimate(geometry: Geometry, clusterings: Sequence[Clustering], seed: int) -> list[Estimate]:
    """Each clustering has two or more clusters. No estimate depends on which others are asked for."""
    if not clusterings:
        return []
    size = min(max(_PAIRS // len(geometry), _LEAST_ROWS), _MOST_ROWS)
    shuffled = np.random.default_rng(seed).permutation(len(geometry))
    samples = [_sample(clustering, shuffled, size) for clustering in clusterings]
    labelings = [clustering.labels - 1 for clustering in clusterings]
    silhouettes = silhouettes_of(geometry, labelings, samples)
    return [
        _stratified_mean(own, labels[sample], clustering.sizes)
        for own, labels, sample, clustering in zip(silhouettes, labelings, samples, clusterings, strict=True)
    ]
