"""Scores from sums of squares. They are Euclidean, whatever distance made the partition."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps import threads
from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Need
from ksweep_steps.message import say
from ksweep_steps.scores.base import Batch, Direction, Value, score
from ksweep_steps.space import Floats
from ksweep_steps.transform.loadings import eigen
lazy from ksweep_steps.kernels.moments import moments

_NO_SPREAD = say("undefined_no_spread")
_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class _Scatter:
    within: float
    between: float
    means: Floats
    radii: Floats
    """For each cluster, the mean distance of its rows to its mean."""


def _coordinates(batch: Batch) -> Floats:
    assert batch.geometry.coordinates is not None
    return batch.geometry.coordinates


def _scatters(batch: Batch) -> dict[Clustering, _Scatter]:
    points = _coordinates(batch)

    def measure(clustering: Clustering) -> _Scatter:
        sums = moments(points, clustering.labels - 1, clustering.k)
        radii = np.bincount(clustering.labels, sums.radii)[1:] / clustering.sizes
        within = float(sums.squares.sum())
        return _Scatter(within=within, between=float(sums.between.sum()), means=sums.means, radii=radii)

    clusterings = [clustering for clustering in batch.clusterings if clustering.k]
    return dict(zip(clusterings, threads.spread(measure, clusterings, len(points) > _ROWS_FOR_THREADS), strict=True))


@score(Direction.NEITHER, Need.COORDINATES, compares_clusters=False, headline=3)
def within_ss(batch: Batch, clustering: Clustering) -> Value:
    return batch.once(_scatters)[clustering].within


@score(Direction.NEITHER, Need.COORDINATES, decimals=4, compares_clusters=False, headline=2)
def r2(batch: Batch, clustering: Clustering) -> Value:
    scatter = batch.once(_scatters)[clustering]
    total = scatter.between + scatter.within
    return scatter.between / total if total else _NO_SPREAD


@score(Direction.HIGHER, Need.COORDINATES, headline=4)
def calinski_harabasz(batch: Batch, clustering: Clustering) -> Value:
    scatter = batch.once(_scatters)[clustering]
    if not scatter.within:
        return _NO_SPREAD
    rows = int(clustering.sizes.sum())
    return scatter.between / (clustering.k - 1) / (scatter.within / (rows - clustering.k))


@score(Direction.LOWER, Need.COORDINATES, headline=5)
def davies_bouldin(batch: Batch, clustering: Clustering) -> Value:
    scatter = batch.once(_scatters)[clustering]
    apart = np.array([np.linalg.norm(scatter.means - mean, axis=1) for mean in scatter.means])
    np.fill_diagonal(apart, np.inf)
    if not apart.all():
        return say("undefined_same_centre")
    overlaps = (scatter.radii[:, None] + scatter.radii) / apart
    return overlaps.max(axis=1).mean()


def _axis_deviations(points: Floats) -> Floats:
    variances = eigen(points)[0] if np.ptp(points, axis=0).any() else np.zeros(1)
    return np.sqrt(variances[variances > 0])


def _deviations_of_all_rows(batch: Batch) -> Floats:
    return _axis_deviations(_coordinates(batch))


def cubic_criterion(r2: float, n: int, k: int, deviations: Floats) -> float:
    """Sarle 1983, in his notation, from the deviations along the principal axes."""
    for leading in range(min(len(deviations), k - 1), 0, -1):
        edge = np.exp((np.log(deviations[:leading]).sum() - np.log(k)) / leading)
        u = deviations / edge
        if u[leading - 1] >= 1:
            break
    unexplained = (1 / (n + u[:leading])).sum() + (u[leading:] ** 2 / (n + u[leading:])).sum()
    expected = 1 - unexplained / (u**2).sum() * (n - k) ** 2 / n * (1 + 4 / n)
    return np.log((1 - expected) / (1 - r2)) * np.sqrt(n * leading / 2) / (0.001 + expected) ** 1.2


@score(Direction.HIGHER, Need.COORDINATES, decimals=2)
def ccc(batch: Batch, clustering: Clustering) -> Value:
    scatter = batch.once(_scatters)[clustering]
    if not scatter.within:
        return _NO_SPREAD
    if clustering.noise:
        deviations = _axis_deviations(_coordinates(batch)[clustering.labels > 0])
    else:
        deviations = batch.once(_deviations_of_all_rows)
    explained = scatter.between / (scatter.between + scatter.within)
    criterion = cubic_criterion(explained, int(clustering.sizes.sum()), clustering.k, deviations)
    return criterion if np.isfinite(criterion) else say("undefined_few_rows")
