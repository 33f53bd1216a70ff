"""The sizes of clusters: how alike they are, and which clusters are more than a few outliers."""

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Need
from ksweep_steps.scores.base import Batch, Direction, Value, score
from ksweep_steps.space import Floats, Ints


def real_clusters(clustering: Clustering) -> np.ndarray:
    """For each cluster, whether it has 1.5% of the rows or 20 rows, and at least 4 (fewer in a tiny table)."""
    rows = len(clustering.labels)
    by_count = max(2, min(4, 1 + rows // 15))
    by_share = min(0.015 * rows, 20)
    return clustering.sizes >= max(by_count, by_share)


def coverage(clustering: Clustering) -> float:
    """The share of the rows that are in real clusters."""
    return float(clustering.sizes[real_clusters(clustering)].sum() / len(clustering.labels))


def entropy(sizes: Floats | Ints) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


@score(Direction.NEITHER, Need.LABELS, decimals=2)
def balance(batch: Batch, clustering: Clustering) -> Value:
    """Pielou's evenness: 1 for equal sizes, near 0 where one cluster has nearly every row. Noise lowers it."""
    placed = 1 - clustering.noise / len(clustering.labels)
    return placed * entropy(clustering.sizes) / np.log(clustering.k)
