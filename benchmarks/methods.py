"""One method by one library, warm, in a process of its own. Prints JSON: `methods.py METHOD LIBRARY ROWS COLUMNS KIND`.

Each function gives the work to time, as a function of the points, and a measure of the quality of its result.
"""

import json
import sys
import time
import warnings

import numpy as np
import tables
from contestants import KS

_WARM_ROWS = 2100
"""Enough for every library to take the path that it takes on a large table."""
_SECONDS = 2
_MIN_SAMPLES = 10


def _space(points):
    from ksweep_steps.space import Space

    return Space(tuple(f"x{i}" for i in range(points.shape[1])), points)


def _swept(algorithm, points, ks):
    from ksweep_steps.cluster.base import Job

    with algorithm.running():
        return algorithm.sweep(Job(_space(points), 0), ks)


def hdbscan(library):
    """The share of the rows that is noise."""

    def ours(points):
        from ksweep_steps.cluster.hdbscan import Hdbscan

        return _swept(Hdbscan(min_cluster_size=len(points) // 50, min_samples=_MIN_SAMPLES), points, [0])[0].labels

    def theirs(points):
        from fast_hdbscan import HDBSCAN

        # It does not count a row among its own neighbours.
        return HDBSCAN(min_cluster_size=len(points) // 50, min_samples=_MIN_SAMPLES - 1).fit_predict(points)

    return ours if library == "ksweep" else theirs, lambda points, labels: (labels < 0).mean()


def _tree(linkage, library):
    """The sum of the heights."""

    def ksweep(points):
        from ksweep_steps.cluster.base import Job
        from ksweep_steps.cluster.hierarchical import Hierarchical

        return Hierarchical(linkage=linkage).share(Job(_space(points), 0))[:, 2]

    def fastcluster(points):
        import fastcluster

        return fastcluster.linkage(points, linkage)[:, 2]

    def genieclust(points):
        from genieclust import Genie

        # With a threshold of 1 it is single linkage. It remembers the tree of an array that it has seen.
        return Genie(2, gini_threshold=1.0).fit(points.copy()).distances_

    grow = {"ksweep": ksweep, "fastcluster": fastcluster, "genieclust": genieclust}[library]
    return grow, lambda points, heights: heights.sum()


def spectral(library):
    """The size of the smallest cluster at the largest k."""

    def ours(points):
        from ksweep_steps.cluster.spectral import Spectral

        return _swept(Spectral(), points, KS)[-1].labels

    def theirs(points):
        from sklearn.cluster import KMeans
        from sklearn.manifold import SpectralEmbedding

        # Its default solver factors the graph, and takes minutes.
        embedded = SpectralEmbedding(max(KS), n_neighbors=10, eigen_solver="lobpcg", random_state=0).fit_transform(
            points
        )
        return [KMeans(k, n_init=10, random_state=0).fit_predict(embedded[:, :k]) for k in KS][-1]

    return ours if library == "ksweep" else theirs, lambda points, labels: np.bincount(labels).min()


def mixtures(library):
    """The mean BIC over k, for each row. Both count the same parameters, so the lower has the higher likelihood."""

    def ours(points):
        from ksweep_steps.cluster.gmm import Gmm

        return [partition.scores["bic"] for partition in _swept(Gmm(), points, KS)]

    def theirs(points):
        from sklearn.mixture import GaussianMixture
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # with more threads it is slower
            return [GaussianMixture(k, n_init=3, random_state=0).fit(points).bic(points) for k in KS]

    return ours if library == "ksweep" else theirs, lambda points, bics: np.mean(bics) / len(points)


def tsne(library):
    """The share of each row's ten nearest that the map keeps among its ten nearest."""

    def ours(points):
        from ksweep_steps.transform.tsne import Tsne

        with Tsne().running():
            return Tsne().embed(_space(points), 0)

    def theirs(points):
        from openTSNE import TSNE

        return np.asarray(TSNE(n_jobs=-1, random_state=0).fit(points))

    def kept(points, places):
        from scipy.spatial import KDTree

        before, after = (KDTree(rows).query(rows, range(2, 12))[1] for rows in (points, places))
        return (before[:, :, None] == after[:, None, :]).any(axis=2).mean()

    return ours if library == "ksweep" else theirs, kept


def measure(method, library, rows, columns, kind):
    """The fastest of the runs that fit in two seconds."""
    if method in ("single", "average", "complete"):
        work, quality = _tree(method, library)
    else:
        work, quality = {"hdbscan": hdbscan, "spectral": spectral, "mixtures": mixtures, "tsne": tsne}[method](library)
    points = tables.make(int(rows), int(columns), kind)
    work(points[: 300 if method == "tsne" else _WARM_ROWS].copy())
    runs = []
    while sum(wall for wall, _ in runs) < _SECONDS:
        wall = time.perf_counter()
        cpu = time.process_time()
        result = work(points)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    seconds, cpu = min(runs)
    return {"seconds": seconds, "cpu": cpu, "quality": float(quality(points, result))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(measure(*sys.argv[1:])))
