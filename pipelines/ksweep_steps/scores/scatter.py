"""Scores from sums of squares. They are Euclidean, whatever distance made the partition."""

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.loadings import eigen

NAMES = ("within_ss", "r2", "calinski_harabasz", "davies_bouldin", "ccc")


def undivided(clustering: Clustering) -> Message | None:
    """Why scores that compare clusters have nothing to compare."""
    if clustering.k < 2:
        return say("undefined_one_cluster" if clustering.k else "undefined_all_noise")
    return say("undefined_singletons") if clustering.sizes[0] == 1 else None


def cubic_criterion(r2: float, n: int, k: int, deviations: Floats) -> float:
    """Sarle 1983, from the deviations along the principal axes."""
    for leading in range(min(len(deviations), k - 1), 0, -1):
        u = deviations / np.exp((np.log(deviations[:leading]).sum() - np.log(k)) / leading)
        if u[leading - 1] >= 1:
            break
    unexplained = (1 / (n + u[:leading])).sum() + (u[leading:] ** 2 / (n + u[leading:])).sum()
    expected = 1 - unexplained / (u**2).sum() * (n - k) ** 2 / n * (1 + 4 / n)
    return np.log((1 - expected) / (1 - r2)) * np.sqrt(n * leading / 2) / (0.001 + expected) ** 1.2


def _deviations(points: Floats) -> Floats:
    variances = eigen(points)[0] if np.ptp(points, axis=0).any() else np.zeros(1)
    return np.sqrt(variances[variances > 0])


class Scatter:
    def __init__(self, space: Space) -> None:
        self.space, self.deviations = space, _deviations(space.values)

    def scores(self, clustering: Clustering) -> dict[str, float | Message]:
        from ksweep_steps.kernels.moments import moments

        if self.space.levels or not clustering.k:
            return dict.fromkeys(NAMES, say("undefined_categories" if clustering.k else "undefined_all_noise"))
        points, labels, k, n = self.space.values, clustering.labels, clustering.k, int(clustering.sizes.sum())
        found = moments(points, labels - 1, k)
        within, between, flat = found.squares.sum(), found.between.sum(), say("undefined_no_spread")
        values = {"within_ss": within, "r2": between / (between + within) if between + within else flat}
        if why := undivided(clustering):
            return dict.fromkeys(NAMES, why) | values

        spreads = np.bincount(labels, found.radii)[1:] / clustering.sizes
        apart = np.array([np.linalg.norm(found.means - mean, axis=1) for mean in found.means])
        np.fill_diagonal(apart, np.inf)
        coincide = say("undefined_same_centre")
        values["davies_bouldin"] = (
            ((spreads[:, None] + spreads) / apart).max(axis=1).mean() if apart.all() else coincide
        )
        values["calinski_harabasz"] = between / (k - 1) / (within / (n - k)) if within else flat
        deviations = _deviations(points[labels > 0]) if clustering.noise else self.deviations
        with np.errstate(all="ignore"):
            ccc = cubic_criterion(between / (between + within), n, k, deviations) if within else np.nan
        values["ccc"] = ccc if np.isfinite(ccc) else flat if not within else say("undefined_few_rows")
        return dict.fromkeys(NAMES, flat) | values
