"""What a finer answer adds to a coarser one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.describe import explained
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Ints, Space, sample_rows

_LEAST_PART = 0.1
"""Less of a cluster than this is a shifted border, not a part."""
_MOST_COLUMNS = 3
_LEAST_ETA2 = 0.1
_MOST_ROWS = 20_000


@dataclass(frozen=True, kw_only=True)
class Split:
    """docs/evidence.md defines each field."""

    coarser: str
    finer: str
    r2_gain: float | None
    nested: float
    cluster: int
    into: list[int]
    sizes: list[int]
    columns: list[str]


def _telling_columns(features: Space, parts: Ints) -> list[str]:
    shares = dict(zip(features.columns, explained.of_columns(features.values, parts).tolist(), strict=True))
    for name, column in zip(features.columns, features.values.T, strict=True):
        if name in features.levels:
            shares[name] = explained.of_categories(column, parts)
    clearest = sorted(shares, key=lambda name: -round(shares[name], 10))[:_MOST_COLUMNS]
    return [name for name in clearest if shares[name] >= _LEAST_ETA2]


def _split(coarser: Candidate, finer: Candidate, features: Space, r2_gain: float | None) -> Split:
    table = cross_table(coarser.clustering.labels, finer.clustering.labels)[1:, 1:]
    divided = int((table.sum(axis=1) - table.max(axis=1)).argmax())
    counts = table[divided]
    into = [int(part) for part in np.argsort(-counts, kind="stable") if counts[part] >= _LEAST_PART * counts.sum()]
    in_parts = np.isin(finer.clustering.labels - 1, into)
    rows = np.flatnonzero(in_parts & (coarser.clustering.labels == divided + 1))
    rows = rows[sample_rows(len(rows), _MOST_ROWS, 0)]
    return Split(
        coarser=coarser.name,
        finer=finer.name,
        r2_gain=r2_gain,
        nested=float(table.max(axis=0).sum() / max(int(table.sum()), 1)),
        cluster=divided + 1,
        into=[part + 1 for part in into],
        sizes=counts[into].tolist(),
        columns=_telling_columns(features.rows(rows), finer.clustering.labels[rows]) if len(rows) else [],
    )


def splits(shortlist: Sequence[Candidate], features: Space, r2: Mapping[Candidate, float | None]) -> list[Split]:
    """From each shortlisted candidate to the one with the next larger k. `r2` is measured in one space."""
    successive = []
    for coarser, finer in pairwise(sorted(shortlist, key=lambda candidate: candidate.k)):
        before = r2[coarser]
        after = r2[finer]
        gain = None if before is None or after is None else after - before
        successive.append(_split(coarser, finer, features, gain))
    return successive
