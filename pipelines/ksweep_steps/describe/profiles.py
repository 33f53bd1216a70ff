"""Descriptive statistics of columns, overall and by cluster."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.space import Floats, Ints, Space, sample_rows
from ksweep_steps.transform.loadings import correlations

QUANTILE_ROWS = 50_000
"""Above this, quartiles, whiskers and histograms come from a seeded sample. Means and deviations never do."""
_MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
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


@dataclass(frozen=True, eq=False)
class NumericProfile:
    """Arrays have an entry for each cluster. F and eta2 describe; a p-value would be meaningless after clustering."""

    mean: Floats
    sd: Floats
    whisker_low: Floats
    q1: Floats
    median: Floats
    q3: Floats
    whisker_high: Floats
    f: float
    eta2: float


@dataclass(frozen=True, eq=False)
class CategoryProfile:
    levels: list[str]
    """The commonest ones."""
    counts: Ints
    """Clusters by levels."""
    overall: Ints


def distributions(space: Space, seed: int) -> dict[str, Distribution]:
    rows, found = sample_rows(len(space), QUANTILE_ROWS, seed), {}
    for i in space.numeric:
        column = np.ascontiguousarray(space.values[:, i])
        whole, sample = (values[~np.isnan(values)] for values in (column, column[rows]))
        if len(sample):
            low, high = whole.min(), whole.max()
            span = high - low or 1
            counts, edges = np.histogram((sample - low) / span, min(30, int(np.sqrt(len(sample))) + 2), (0, 1))
            z = (sample - sample.mean()) / sample.std()
            q1, median, q3 = np.quantile(sample, [0.25, 0.5, 0.75])
            moments = len(whole), whole.mean(), whole.std(ddof=1) if len(whole) > 1 else np.nan, (z * z * z).mean()
            found[space.columns[i]] = Distribution(*moments, low, q1, median, q3, high, low + edges * span, counts)
    return found


def contrast(profile: NumericProfile, overall: Distribution) -> Floats:
    """Each cluster's mean, in standard deviations from the mean of all rows."""
    return (profile.mean - overall.mean) / (overall.sd if overall.max > overall.min else np.inf)


def correlation(space: Space) -> Floats:
    return correlations(space.values) if space.columns else np.empty((0, 0))


def ranks(scores: Floats) -> Ints:
    """1 for the highest; equal scores share a rank."""
    return np.searchsorted(np.sort(-scores), -scores) + 1


def _boxes(values: Floats) -> Floats:
    """Tukey's five numbers, by column."""
    if not len(values):
        return np.full((5, values.shape[1]), np.nan)
    ordered = np.sort(values, axis=0)
    place = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    below, above = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)]
    q1, median, q3 = below + (above - below) * (place % 1)[:, None]
    inside = (ordered >= q1 - 1.5 * (q3 - q1)) & (ordered <= q3 + 1.5 * (q3 - q1))
    ends = np.where(inside, ordered, np.inf).min(axis=0), np.where(inside, ordered, -np.inf).max(axis=0)
    return np.array([ends[0], q1, median, q3, ends[1]])


def _numeric(values: Floats, labels: Ints, k: int, rows: Ints) -> list[NumericProfile]:
    """Complete columns. A cluster with no row here gets NaN."""
    from ksweep_steps.kernels.moments import moments

    found = moments(values, labels - 1, k)
    within, between, groups = found.squares.sum(axis=0), found.between, np.count_nonzero(found.sizes)
    f = between / np.float64(groups - 1) / (within / (found.sizes.sum() - groups))
    deviations = np.sqrt(found.squares / np.where(found.sizes > 1, found.sizes - 1, np.nan)[:, None])
    sample, sampled = values[rows], labels[rows]
    small, eta2 = found.sizes <= 1000, between / (between + within)
    boxes = np.array([_boxes(values[labels == j + 1] if small[j] else sample[sampled == j + 1]) for j in range(k)])
    return [
        NumericProfile(found.means[:, c], deviations[:, c], low, q1, median, q3, high, f[c], eta2[c])
        for c, (low, q1, median, q3, high) in enumerate(boxes.T)
    ]


class Profiler:
    """Profiles of the same columns for one candidate after another."""

    def __init__(self, spaces: list[Space], seed: int) -> None:
        self.spaces, self.rows = spaces, sample_rows(len(spaces[0]), QUANTILE_ROWS, seed)
        self.blocks: list[tuple[Space, np.ndarray | bool]] = []
        for space in spaces:
            gapped = np.atleast_1d(np.isnan(space.values).any(axis=0))
            self.blocks.append((space.take([i for i in space.numeric if not gapped[i]]), True))
            self.blocks += [(space.take([i]), ~np.isnan(space.values[:, i])) for i in space.numeric if gapped[i]]

    def numbers(self, clustering: Clustering) -> dict[str, NumericProfile]:
        found: dict[str, NumericProfile] = {}
        for block, known in self.blocks:
            if block.columns and clustering.k:
                labels = clustering.labels * known
                rows = self.rows if known is True else self.rows[labels[self.rows] > 0]
                found |= zip(block.columns, _numeric(block.values, labels, clustering.k, rows), strict=True)
        return found

    def categories(self, clustering: Clustering) -> dict[str, CategoryProfile]:
        found = {}
        for space in self.spaces:
            for name, levels in space.levels.items():
                column = space.values[:, space.columns.index(name)]
                overall = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=len(levels))
                common = np.argsort(-overall, kind="stable")[:_MOST_LEVELS]
                counts = [np.bincount(clustering.labels[column == i], minlength=clustering.k + 1)[1:] for i in common]
                found[name] = CategoryProfile([levels[i] for i in common], np.transpose(counts), overall[common])
        return found
