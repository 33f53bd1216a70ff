"""How thin the borders between clusters are, whatever their shape.

Each row is linked to its nearest neighbours. A border's ratio is the weight of the links across it, over the weight
across the narrowest parallel cut through the middle of either cluster. It is near 0 at a gap, and 1 or more where a
partition slices one cloud.
"""

import numpy as np

from ksweep_steps.distance import first_twins
from ksweep_steps.fitting import Clustering
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Ints, sample_rows

THIN = 2 / 3
_NEIGHBOURS = 10
_PRIOR_LINKS = 3
"""Added to both sides of a ratio, so that a handful of links proves nothing."""
_WORST = 1.5
_FEWEST_ROWS, _MOST_ROWS = 40, 3000


def real_clusters(clustering: Clustering) -> np.ndarray:
    """Which clusters are more than a few outliers."""
    n = len(clustering.labels)
    return clustering.sizes >= max(2, min(4, 1 + n // 15), min(0.015 * n, 50))


def coverage(clustering: Clustering) -> float:
    return float(clustering.sizes[real_clusters(clustering)].sum() / len(clustering.labels))


def _neighbours(points: Floats, count: int, power: int) -> tuple[Floats, Ints]:
    """The distances to each row's nearest others, rising, and which they are."""
    from scipy.spatial import KDTree

    if points.shape[1] <= 20 or power == 1:
        return KDTree(points).query(points, range(2, count + 2), p=power)
    centred = points - np.median(points, axis=0)  # in many columns a tree prunes nothing, and one product is faster
    squares = (centred**2).sum(axis=1) - 2 * centred @ centred.T
    np.fill_diagonal(squares, np.inf)
    near = np.argpartition(squares, count, axis=1)[:, :count]
    gaps = np.column_stack([np.linalg.norm(points - points[rows], axis=1) for rows in near.T])
    return np.sort(gaps, axis=1), np.take_along_axis(near, gaps.argsort(axis=1), axis=1)


class Graph:
    def __init__(self, points: Floats, metric: str, seed: int) -> None:
        rows = sample_rows(len(points), _MOST_ROWS, seed)
        self.rows = rows[np.unique(first_twins(points[rows]))]  # copies of a row would be each other's only neighbours
        self.points, self.power, n = points[self.rows], 1 if metric == "cityblock" else 2, len(self.rows)
        if n >= _FEWEST_ROWS:
            count = min(_NEIGHBOURS, n // 8)
            gaps, near = _neighbours(self.points, count, self.power)
            self.start, self.end, self.length = np.repeat(np.arange(n), count), near.ravel(), gaps.ravel()
            weight = np.exp(-2 * (self.length / gaps[self.start, -1]) * (self.length / gaps[self.end, -1]))
            self.weight = weight / weight.mean()

    def separation(self, clustering: Clustering) -> tuple[float | Message, list[float | None]]:
        """The sum over real clusters of THIN less the cluster's worst ratio, and those ratios.

        Small clusters and discarded rows make thin borders too easily, so both discount a gain.
        """
        from scipy.spatial import KDTree

        labels = clustering.labels[self.rows] - 1
        placed = (labels >= 0) & real_clusters(clustering)[labels]
        present = np.unique(labels[placed])
        if len(self.rows) < _FEWEST_ROWS or len(present) < 2:
            return say("undefined_few_rows" if len(self.rows) < _FEWEST_ROWS else "undefined_outliers"), []
        if not placed.all():  # left out, these rows would open gaps that the data does not have
            labels[~placed] = labels[placed][KDTree(self.points[placed]).query(self.points[~placed], p=self.power)[1]]
        worst = self._worst_ratios(labels.astype(np.intp), clustering.k)
        gains, sizes = THIN - worst[present], clustering.sizes[present]
        total = np.where(gains > 0, gains * np.sqrt(np.minimum(1, sizes / sizes.mean())), gains).sum()
        ratios = [float(ratio) if j in present else None for j, ratio in enumerate(worst)]
        return total * coverage(clustering) ** 4 if total > 0 else total, ratios

    def _worst_ratios(self, labels: Ints, k: int) -> Floats:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        a, b, n = labels[self.start], labels[self.end], len(labels)
        inner, crossing = np.flatnonzero(a == b), np.flatnonzero(a != b)
        ends = np.stack([self.start[inner], self.end[inner]])
        paths = csr_array((self.length[inner], (ends[0], ends[1])), shape=(n, n))
        paths = paths.maximum(paths.T)
        pairs, worst = (np.minimum(a, b) * k + np.maximum(a, b))[crossing], np.zeros(k)
        inside = {j: (ends[:, own], self.weight[inner[own]]) for j in np.unique(labels) for own in [a[inner] == j]}
        for pair in np.unique(pairs):
            links, sides = crossing[pairs == pair], list(divmod(pair, k))
            if worst[sides].min() == _WORST:
                continue
            depth = dijkstra(paths, indices=np.union1d(self.start[links], self.end[links]), min_only=True)
            narrowest = min(_narrowest(depth, labels == side, *inside[side]) for side in sides)
            ratio = (self.weight[links].sum() + _PRIOR_LINKS) / (narrowest + _PRIOR_LINKS)
            worst[sides] = np.maximum(worst[sides], min(ratio, _WORST))
        return worst


def _narrowest(depth: Floats, members: np.ndarray, ends: Ints, weights: Floats) -> float:
    """The lightest of 11 cuts through the middle half of a cluster, each at one distance from the border."""
    rows = np.flatnonzero(members & np.isfinite(depth))
    place = np.zeros(len(depth))
    place[rows[np.argsort(depth[rows], kind="stable")]] = (np.arange(len(rows)) + 0.5) / len(rows)
    cuts = np.linspace(0.25, 0.75, 11)[:, None]
    return float((((place[ends[0]] < cuts) != (place[ends[1]] < cuts)) @ weights).min())
