"""The silhouette of a table with too many pairs of rows to visit."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats

_REPLICATES = 5
_REPLICATE_ROWS = 8000
_STUDENT_T = 2.776
_BIAS = 0.001
"""Taking the nearest of several sampled means lowers the estimate, by less than this in trials."""


@dataclass(frozen=True, eq=False)
class Estimate:
    mean: float
    by_cluster: Floats
    interval: list[float]
    """For the mean, at 95%."""


def estimate(geometry: Geometry, clustering: Clustering, seed: int) -> Estimate:
    """The mean of independent samples, each stratified by cluster. Their spread gives the interval."""
    from ksweep_steps.kernels.pairs import summarise

    sizes = clustering.sizes
    random = np.random.default_rng(seed)
    by_label = np.argsort(clustering.labels, kind="stable")[clustering.noise :]
    members = np.split(by_label, sizes.cumsum()[:-1])
    proportional = sizes * _REPLICATE_ROWS // sizes.sum()
    quotas = np.minimum(sizes, np.maximum(proportional, _REPLICATE_ROWS // (4 * len(sizes))))
    labels = np.repeat(np.arange(len(sizes)), quotas)
    cluster_means = []
    for _ in range(_REPLICATES):
        drawn = [random.choice(rows, quota, replace=False) for rows, quota in zip(members, quotas, strict=True)]
        (summary,) = summarise(geometry.as_points()[np.concatenate(drawn)], [labels], geometry.metric)
        cluster_means.append(np.bincount(labels, summary.silhouettes) / quotas)
    estimates = np.array(cluster_means) @ sizes / sizes.sum()
    mean = estimates.mean()
    margin = _STUDENT_T * estimates.std(ddof=1) / np.sqrt(_REPLICATES)
    return Estimate(mean, np.mean(cluster_means, axis=0), [mean - margin, mean + margin + _BIAS])
