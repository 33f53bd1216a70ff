"""Bootstrap stability of each cluster (Hennig 2007) and of each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import StudyError
from ksweep_steps.evidence.repeats import repeat
from ksweep_steps.fitting import Clustering, Stage, refit_steps, relabel
from ksweep_steps.method import derive_seed
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Floats, Ints, sample_rows
from ksweep_steps.transform.base import Step

MOST_ROWS = 2000
_DISSOLVED = 0.5
_KEPT_OF_SHAPES = 0.9
"""A draw with replacement loses over a third of the rows, which would tear any thin ring or spiral apart."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Resamples:
    jaccard: Floats
    """Resamples by clusters; NaN where a cluster was not drawn."""
    rows: Ints
    drawn: Ints
    """For each of `rows`, in how many resamples it was."""
    stayed: Ints
    """In how many of those it stayed with its cluster."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Stability:
    jaccard: Floats
    dissolved: Floats
    """For each cluster, the share of resamples in which its Jaccard is 0.5 or less."""
    resamples: int
    rows: Ints
    row_stability: Floats

    @property
    def least(self) -> float:
        """That of the weakest cluster; 0 if no resample could be fitted."""
        return float(min(self.jaccard[np.isfinite(self.jaccard)], default=0))

    def of_rows(self, count: int) -> Floats:
        """How often each row stays with its cluster; NaN outside the sample."""
        shares = np.full(count, np.nan)
        shares[self.rows] = self.row_stability
        return shares


def _overlaps(old: Ints, new: Ints, k: int) -> Floats:
    """The Jaccard index of each old label with each new one; NaN for an old label that is absent. 0 is noise."""
    table = np.zeros((k + 1, int(new.max()) + 1))
    table[: old.max() + 1] = cross_table(old, new)
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    overlaps = table / np.maximum(unions, 1)
    # Noise is no match for a cluster.
    overlaps[1:, 0] = 0
    overlaps[0, 1:] = 0
    overlaps[~table.any(axis=1)] = np.nan
    return overlaps


def _draw(rows: int, units: Ints | None, seed: int, *, of_shapes: bool) -> Ints:
    """The distinct rows of one draw with replacement. In a panel, it is the units that are drawn."""
    random = np.random.default_rng(seed)
    if of_shapes:
        return np.flatnonzero(random.random(rows) < _KEPT_OF_SHAPES)
    count = rows if units is None else int(units.max()) + 1
    drawn = np.flatnonzero(np.bincount(random.integers(count, size=count)))
    return drawn if units is None else np.flatnonzero(np.isin(units, drawn))


def _compared(clustering: Clustering, rows: Ints, refits: list[tuple[Ints, Ints]]) -> Resamples:
    """Each refit is the positions among `rows` that were drawn, and their new labels."""
    labels = clustering.labels[rows]
    jaccards = []
    drawn = np.zeros(len(rows), np.int64)
    stayed = np.zeros(len(rows), np.int64)
    for picked, new in refits:
        old = labels[picked]
        overlaps = _overlaps(old, new, clustering.k)
        jaccards.append(overlaps.max(axis=1)[1:])
        drawn[picked] += 1
        stayed[picked] += (overlaps.argmax(axis=1)[old] == new) & ((old > 0) == (new > 0))
    jaccard = np.reshape(jaccards, (len(jaccards), clustering.k))
    return Resamples(jaccard=jaccard, rows=rows, drawn=drawn, stayed=stayed)


def resample(
    start: Stage,
    steps: Sequence[Step],
    algorithm: Algorithm,
    seed: int,
    draws: Sequence[int],
    units: Ints | None,
    of_shapes: bool,
    clusterings: list[Clustering],
) -> list[Resamples]:
    """Refit the steps and the algorithm on the distinct rows of each draw, as `fpc::clusterboot` takes them.

    `units` numbers the unit of each row of a panel. The `clusterings` differ only in k.
    """
    rows = start.space.sorted_order[sample_rows(len(start.space), MOST_ROWS, seed)]
    space = start.space.rows(rows)
    steps = [step.rough(space, len(start.space)) for step in steps]
    ks = [clustering.k if algorithm.takes_k else 0 for clustering in clusterings]
    sampled_units = None if units is None else np.unique(units[rows], return_inverse=True)[1]

    def refit(draw: int) -> tuple[Ints, dict[int, Ints]]:
        """The rows drawn, and their new labels by k."""
        draw_seed = derive_seed(seed, "resample", draw)
        picked = _draw(len(rows), sampled_units, draw_seed, of_shapes=of_shapes)
        try:
            refitted = refit_steps(space.rows(picked), steps, draw_seed, algorithm.metric)
        except StudyError:
            return picked, {}
        return picked, relabel(refitted, algorithm.rough(refitted, len(start.space)), ks, draw_seed)

    refits = repeat(refit, draws, [*steps, algorithm], space)
    # A draw that cannot be fitted is passed over; the count of resamples shows it.
    return [
        _compared(clustering, rows, [(picked, by_k[k]) for picked, by_k in refits if k in by_k])
        for k, clustering in zip(ks, clusterings, strict=True)
    ]


def combine(parts: list[Resamples]) -> Stability:
    jaccard = np.vstack([part.jaccard for part in parts])
    times_drawn = np.isfinite(jaccard).sum(axis=0)
    stayed = np.sum([part.stayed for part in parts], axis=0)
    drawn = np.sum([part.drawn for part in parts], axis=0)
    return Stability(
        jaccard=np.nansum(jaccard, axis=0) / times_drawn,
        dissolved=(jaccard <= _DISSOLVED).sum(axis=0) / times_drawn,
        resamples=len(jaccard),
        rows=parts[0].rows,
        row_stability=stayed / drawn,
    )
