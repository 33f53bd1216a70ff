"""Several rankings of the same rows, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
lazy from scipy.stats import rankdata

from ksweep_steps.facts import listed
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.dataset import Dataset

_MOST_LISTED = 40
_LEADERS_OF_MANY = 15
_MOST_MOVERS = 10


@dataclass(frozen=True, kw_only=True)
class RankedRow:
    name: str
    ranks: list[int]
    """In each ranking."""


@dataclass(frozen=True, kw_only=True)
class RankingsRecord:
    pipelines: list[str]
    spearman: list[list[float | None]]
    leaders: list[RankedRow]
    """By their mean rank. A short table has all its rows here."""
    movers: list[RankedRow]
    """Those whose best and worst ranks lie furthest apart."""


def compare_rankings(scores: Mapping[str, Floats], dataset: Dataset) -> RankingsRecord:
    """`scores` are by pipeline, and the highest comes first."""
    falling = -np.column_stack(list(scores.values()))
    ranks = rankdata(falling, method="min", axis=0).astype(np.intp)
    spans = np.ptp(ranks, axis=1)
    movers = np.argsort(-spans, kind="stable")[:_MOST_MOVERS]
    by_mean = np.argsort(ranks.sum(axis=1), kind="stable")

    def named(rows: Ints) -> list[RankedRow]:
        names = dataset.ids_of(dataset.used[rows])
        return [RankedRow(name=name, ranks=listed(ranks[row])) for name, row in zip(names, rows, strict=True)]

    return RankingsRecord(
        pipelines=list(scores),
        spearman=listed(np.corrcoef(rankdata(falling, axis=0), rowvar=False)),
        leaders=named(by_mean if len(by_mean) <= _MOST_LISTED else by_mean[:_LEADERS_OF_MANY]),
        movers=named(movers[spans[movers] > 0]),
    )
