"""Descriptive statistics of whole columns."""

from dataclasses import dataclass

import numpy as np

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


def _distribution(whole: Floats, sample: Floats) -> Distribution:
    low = whole.min()
    high = whole.max()
    span = high - low or 1
    bins = min(_MOST_BINS, int(np.sqrt(len(sample))) + 2)
    counts, edges = np.histogram((sample - low) / span, bins, (0, 1))
    z = (sample - sample.mean()) / sample.std()
    q1, median, q3 = np.quantile(sample, [0.25, 0.5, 0.75])
    return Distribution(
        count=len(whole),
        mean=whole.mean(),
        sd=whole.std(ddof=1) if len(whole) > 1 else np.nan,
        skew=(z * z * z).mean(),
        min=low,
        q1=q1,
        median=median,
        q3=q3,
        max=high,
        edges=low + edges * span,
        counts=counts,
    )


def distributions(space: Space, seed: int) -> dict[str, Distribution]:
    """Of each numeric column that has values."""
    rows = sample_rows(len(space), QUANTILE_ROWS, seed)
    by_column = {}
    for i in space.numeric:
        column = np.ascontiguousarray(space.values[:, i])
        sample = column[rows]
        sample = sample[~np.isnan(sample)]
        if len(sample):
            by_column[space.columns[i]] = _distribution(column[~np.isnan(column)], sample)
    return by_column


def ranks(scores: Floats) -> Ints:
    """1 for the highest; equal scores share a rank."""
    return np.searchsorted(np.sort(-scores), -scores) + 1
