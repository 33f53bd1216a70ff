"""Bootstrap stability of each cluster (Hennig 2007) and of each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Clustering, Stage, refit_steps, relabel
from ksweep_steps.method import derive_seed
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Floats, Ints, Space, sample_rows
from ksweep_steps.transform.base import Step

MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Resamples:
    jaccard: Floats
    """Resamples by clusters; NaN where a cluster was not drawn."""
    rows: Ints
    drawn: Ints
    stayed: Ints


@dataclass(frozen=True, eq=False)
class Stability:
    jaccard: Floats
    dissolved: Floats
    """For each cluster, the share of resamples in which its Jaccard is 0.5 or less."""
    resamples: int
    rows: Ints
    row_stability: Floats

    def of_rows(self, count: int) -> Floats:
        """How often each row stays with its cluster; NaN outside the sample."""
        shares = np.full(count, np.nan)
        shares[self.rows] = self.row_stability
        return shares


def _relabel(space: Space, steps: Sequence[Step], algorithm: Algorithm, k: int, seed: int, rows: int) -> Ints | None:
    try:
        space = refit_steps(space, steps, seed)
    except StudyError:
        return None
    return relabel(space, algorithm.for_resamples(space, rows), k, seed)


def resample(
    start: Stage, steps: Sequence[Step], algorithm: Algorithm, clustering: Clustering, seed: int, draws: Sequence[int]
) -> Resamples:
    """Refit the steps and the algorithm on the distinct rows of each draw, as `fpc::clusterboot` takes them."""
    rows = sample_rows(len(start.space), MOST_ROWS, seed)
    space, labels, k = start.space.rows(rows), clustering.labels[rows], clustering.k
    jaccards, (drawn, stayed) = [], np.zeros((2, len(rows)), np.int64)
    for draw in draws:
        own_seed = derive_seed(seed, "resample", draw)
        picked = np.unique(np.random.default_rng(own_seed).integers(len(rows), size=len(rows)))
        new = _relabel(space.rows(picked), steps, algorithm, k if algorithm.takes_k else 0, own_seed, len(start.space))
        if new is None:
            continue
        old, table = labels[picked], np.zeros((k + 1, int(new.max()) + 1))
        table[: old.max() + 1] = cross_table(old, new)
        overlap = table / np.maximum(table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table, 1)
        overlap[1:, 0], overlap[0, 1:] = 0, 0  # noise is no match for a cluster
        jaccards.append(np.where(table.any(axis=1), overlap.max(axis=1), np.nan)[1:])
        drawn[picked] += 1
        stayed[picked] += (overlap.argmax(axis=1)[old] == new) & ((old > 0) == (new > 0))
    return Resamples(np.reshape(jaccards, (len(jaccards), k)), rows, drawn, stayed)


def combine(parts: list[Resamples]) -> Stability:
    jaccard = np.vstack([part.jaccard for part in parts])
    seen = np.isfinite(jaccard).sum(axis=0)
    by_row = np.sum([part.stayed for part in parts], axis=0) / np.sum([part.drawn for part in parts], axis=0)
    return Stability(
        np.nansum(jaccard, 0) / seen, (jaccard <= 0.5).sum(axis=0) / seen, len(jaccard), parts[0].rows, by_row
    )
