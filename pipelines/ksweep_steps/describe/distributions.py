"""Descriptive statistics of whole columns."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.distance import blocks
from ksweep_steps.scores.reference_space import skewness
from ksweep_steps.space import Floats, Ints, Space, sample_rows

QUANTILE_ROWS = 50_000
"""Above this, quartiles, whiskers and histograms come from a seeded sample. Means and deviations never do."""
_MOST_BINS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Distribution:
    count: int
    mean: float
    sd: float
    skew: float
    min: float
    q1: float
    median: float
    q3: float
    max: float
    edges: Floats
    counts: Ints


def _histograms(shares: Floats, bins: int) -> Ints:
    """For each line of values from 0 to 1, its counts in equal bins."""
    edges = np.linspace(0, 1, bins + 1)
    places = np.minimum(np.searchsorted(edges, shares, side="right") - 1, bins - 1)
    places += bins * np.arange(len(shares))[:, None]
    return np.bincount(places.ravel(), minlength=bins * len(shares)).reshape(-1, bins)


def _distributions(whole: Floats, sample: Floats) -> list[Distribution]:
    """Each line of the two arrays is a column of the table, with no gaps."""
    count = whole.shape[1]
    lows = whole.min(axis=1)
    highs = whole.max(axis=1)
    spans = np.where(highs > lows, highs - lows, 1)
    bins = min(_MOST_BINS, int(np.sqrt(sample.shape[1])) + 2)
    counts = _histograms((sample - lows[:, None]) / spans[:, None], bins)
    edges = lows[:, None] + np.linspace(0, 1, bins + 1) * spans[:, None]
    means = whole.mean(axis=1)
    deviations = whole.std(axis=1, ddof=1) if count > 1 else np.full(len(whole), np.nan)
    skews = skewness(sample)
    q1, median, q3 = np.quantile(sample, [0.25, 0.5, 0.75], axis=1)
    return [
        Distribution(
            count=count,
            mean=means[i],
            sd=deviations[i],
            skew=skews[i],
            min=lows[i],
            q1=q1[i],
            median=median[i],
            q3=q3[i],
            max=highs[i],
            edges=edges[i],
            counts=counts[i],
        )
        for i in range(len(whole))
    ]


def distributions(space: Space, seed: int) -> dict[str, Distribution]:
    """Of each numeric column that has values."""
    rows = sample_rows(len(space), QUANTILE_ROWS, seed)
    has_gaps = np.isnan(space.values).sum(axis=0) > 0
    numeric = space.numeric
    complete = [i for i in numeric if not has_gaps[i]]
    by_position: dict[int, Distribution] = {}
    for block in blocks(len(complete), len(space)):
        columns = np.ascontiguousarray(space.values[:, complete[block]].T)
        by_position.update(zip(complete[block], _distributions(columns, columns.take(rows, axis=1)), strict=True))
    for i in np.flatnonzero(has_gaps).tolist():
        column = space.values[:, i]
        sample = column[rows][~np.isnan(column[rows])]
        if len(sample):
            [by_position[i]] = _distributions(column[None, ~np.isnan(column)], sample[None])
    return {space.columns[i]: by_position[i] for i in numeric if i in by_position}


def ranks(scores: Floats) -> Ints:
    """1 for the highest; equal scores share a rank."""
    return np.searchsorted(np.sort(-scores), -scores) + 1
