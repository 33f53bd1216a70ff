"""Which clusters are more than a few outliers."""

import numpy as np

from ksweep_steps.fitting import Clustering


def real_clusters(clustering: Clustering) -> np.ndarray:
    """For each cluster, whether it has 1.5% of the rows or 50 rows, and at least 4 (fewer in a tiny table)."""
    rows = len(clustering.labels)
    by_count = max(2, min(4, 1 + rows // 15))
    by_share = min(0.015 * rows, 50)
    return clustering.sizes >= max(by_count, by_share)


def coverage(clustering: Clustering) -> float:
    """The share of the rows that are in real clusters."""
    return float(clustering.sizes[real_clusters(clustering)].sum() / len(clustering.labels))
