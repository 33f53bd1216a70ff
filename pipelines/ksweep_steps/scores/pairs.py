"""Scores from the distances between all pairs of rows. One pass serves every clustering of a space."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Geometry, Need
from ksweep_steps.message import say
from ksweep_steps.scores import sampled_silhouette
from ksweep_steps.scores.base import Batch, Direction, Value, score
from ksweep_steps.scores.pair_summaries import summarise
from ksweep_steps.space import Floats, Ints

EXACT_ROWS = 50_000
C_INDEX_ROWS = 2000
C_INDEX_ROWS_ON_REQUEST = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class PairScores:
    silhouette: float
    dunn: Value
    c_index: Value
    cluster_silhouettes: Floats
    row_silhouettes: Floats | None = None
    """NaN for noise. None where the silhouette was estimated."""
    interval: list[float] | None = None
    """The 95% confidence interval of an estimated silhouette."""


def _c_index(within_sum: float, sizes: Ints, rising_sums: Floats | None) -> Value:
    """Hubert and Levin 1976. `rising_sums` is the running total of all distances, the shortest first."""
    if rising_sums is None:
        return say("undefined_costly", rows=C_INDEX_ROWS, most=C_INDEX_ROWS_ON_REQUEST)
    pairs_inside = int((sizes * (sizes - 1) // 2).sum())
    least = rising_sums[pairs_inside - 1]
    most = rising_sums[-1] - rising_sums[-1 - pairs_inside]
    if most - least <= 1e-12 * most:
        return say("undefined_no_spread")
    return max(0, (within_sum - least) / (most - least))


def _rising_sums(geometry: Geometry) -> Floats:
    distances = geometry.condensed()
    distances.sort()
    return np.cumsum(distances, out=distances)


def _exact(batch: Batch, clusterings: list[Clustering]) -> dict[Clustering, PairScores]:
    """For clusterings that have the same noise rows."""
    placed = np.flatnonzero(clusterings[0].labels > 0)
    geometry = batch.geometry.subset(placed)
    labelings = [clustering.labels[placed] - 1 for clustering in clusterings]
    affordable = len(placed) <= (C_INDEX_ROWS_ON_REQUEST if batch.costly else C_INDEX_ROWS)
    rising_sums = _rising_sums(geometry) if affordable else None
    summaries = summarise(geometry, labelings)
    measured = {}
    for clustering, labels, summary in zip(clusterings, labelings, summaries, strict=True):
        by_row = np.full(len(clustering.labels), np.nan)
        by_row[placed] = summary.silhouettes
        measured[clustering] = PairScores(
            silhouette=float(summary.silhouettes.mean()),
            dunn=summary.separation / summary.diameter if summary.diameter else say("undefined_no_spread"),
            c_index=_c_index(summary.within_sum, clustering.sizes, rising_sums),
            cluster_silhouettes=np.bincount(labels, summary.silhouettes) / clustering.sizes,
            row_silhouettes=by_row,
        )
    return measured


def _estimated(estimate: sampled_silhouette.Estimate) -> PairScores:
    needs_every_pair = say("undefined_sampled", rows=EXACT_ROWS)
    return PairScores(
        silhouette=estimate.mean,
        dunn=needs_every_pair,
        c_index=needs_every_pair,
        cluster_silhouettes=estimate.by_cluster,
        interval=estimate.interval,
    )


def pair_scores(batch: Batch) -> dict[Clustering, PairScores]:
    """For each clustering whose clusters can be compared. Call it through `Batch.once`."""
    if len(batch.geometry) > EXACT_ROWS:
        estimates = sampled_silhouette.estimate(batch.geometry, batch.divided, batch.seed)
        return dict(zip(batch.divided, map(_estimated, estimates), strict=True))
    by_noise_rows: dict[bytes, list[Clustering]] = {}
    for clustering in batch.divided:
        by_noise_rows.setdefault(np.packbits(clustering.labels > 0).tobytes(), []).append(clustering)
    measured: dict[Clustering, PairScores] = {}
    for clusterings in by_noise_rows.values():
        measured |= _exact(batch, clusterings)
    return measured


@score(Direction.HIGHER, Need.DISTANCES, decimals=3, headline=1)
def silhouette(batch: Batch, clustering: Clustering) -> Value:
    return batch.once(pair_scores)[clustering].silhouette


@score(Direction.HIGHER, Need.DISTANCES)
def dunn(batch: Batch, clustering: Clustering) -> Value:
    return batch.once(pair_scores)[clustering].dunn


@score(Direction.LOWER, Need.DISTANCES)
def c_index(batch: Batch, clustering: Clustering) -> Value:
    return batch.once(pair_scores)[clustering].c_index
