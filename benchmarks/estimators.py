"""Each estimator against scikit-learn's, with the same parameters, warm and in one process."""

import time
import warnings

import tables
from measuring import header, versus
from sklearn import cluster, metrics, mixture

from ksweep import estimators

PEERS = {
    "KMeans": cluster.KMeans,
    "Hierarchical": cluster.AgglomerativeClustering,
    "GaussianMixture": mixture.GaussianMixture,
    "HDBSCAN": cluster.HDBSCAN,
}
FITS = [
    ("KMeans", {"n_clusters": 5, "n_init": 10, "random_state": 0}, (300, 200_000)),
    ("KMeans", {"n_clusters": 5, "random_state": 0}, (300, 200_000)),
    ("Hierarchical", {"n_clusters": 5}, (300, 15_000)),
    ("GaussianMixture", {"n_components": 5, "random_state": 0}, (300, 100_000)),
    ("HDBSCAN", {"min_cluster_size": 15}, (300, 20_000)),
]
COLUMNS = 8


def median_time(work, *arguments, runs=3):
    work(*arguments)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return sorted(times)[runs // 2]


def main():
    warnings.simplefilter("ignore")
    header("Work", "ksweep", "Peer", "Its time", "Ratio", "")
    for name, options, sizes in FITS:
        for rows in sizes:
            points = tables.make(rows, COLUMNS)
            ours, theirs = (
                median_time(kind(**options).fit, points) for kind in (getattr(estimators, name), PEERS[name])
            )
            versus(f"{name}, {rows:,} x {COLUMNS}", ours, "scikit-learn", theirs, options)
    for rows in (300, 20_000):
        points = tables.make(rows, COLUMNS)
        labels = estimators.KMeans(5, random_state=0).fit_predict(points)
        ours, theirs = (median_time(module.silhouette_score, points, labels) for module in (estimators, metrics))
        versus(f"silhouette_score, {rows:,} x {COLUMNS}", ours, "scikit-learn", theirs)


if __name__ == "__main__":
    main()
