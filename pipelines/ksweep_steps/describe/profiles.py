"""Descriptive statistics of columns by cluster."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.describe.distributions import QUANTILE_ROWS, Distribution
from ksweep_steps.fitting import Clustering
from ksweep_steps.space import Floats, Ints, Space, sample_rows
lazy from ksweep_steps.kernels.moments import moments

MOST_LEVELS = 12
WIDE = 200
"""With more columns than this, a table is not listed whole for each candidate."""
_SMALL_CLUSTER = 1000
"""Up to this many rows, a cluster's quartiles are never taken from the sample."""


@dataclass(frozen=True, eq=False, kw_only=True)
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

    def contrast(self, overall: Distribution) -> Floats:
        """Each cluster's mean, in standard deviations from the mean of all rows."""
        return (self.mean - overall.mean) / (overall.sd if overall.max > overall.min else np.inf)


@dataclass(frozen=True, eq=False, kw_only=True)
class CategoryProfile:
    levels: list[str]
    """The commonest ones."""
    counts: Ints
    """Clusters by levels."""
    overall: Ints


def _five_numbers(values: Floats) -> Floats:
    """Tukey's whiskers, quartiles and median, from the lowest up, for each column."""
    if not len(values):
        return np.full((5, values.shape[1]), np.nan)
    rising = np.sort(values, axis=0)
    places = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    below = rising[np.floor(places).astype(int)]
    above = rising[np.ceil(places).astype(int)]
    q1, median, q3 = below + (above - below) * (places % 1)[:, None]
    inside = (rising >= q1 - 1.5 * (q3 - q1)) & (rising <= q3 + 1.5 * (q3 - q1))
    whisker_low = np.where(inside, rising, np.inf).min(axis=0)
    whisker_high = np.where(inside, rising, -np.inf).max(axis=0)
    return np.array([whisker_low, q1, median, q3, whisker_high])


def _numeric(values: Floats, labels: Ints, k: int, sample: Ints) -> list[NumericProfile]:
    """A profile for each column, from the rows that have a cluster. A cluster with no such row gets NaN."""
    sums = moments(values, labels - 1, k)
    within = sums.squares.sum(axis=0)
    groups = np.count_nonzero(sums.sizes)
    f = sums.between / np.float64(groups - 1) / (within / (sums.sizes.sum() - groups))
    eta2 = sums.between / (sums.between + within)
    deviations = np.sqrt(sums.squares / np.where(sums.sizes > 1, sums.sizes - 1, np.nan)[:, None])

    sampled_values = values[sample]
    sampled_labels = labels[sample]
    boxes = [
        _five_numbers(values[labels == label] if size <= _SMALL_CLUSTER else sampled_values[sampled_labels == label])
        for label, size in enumerate(sums.sizes, 1)
    ]
    return [
        NumericProfile(
            mean=sums.means[:, column],
            sd=deviations[:, column],
            whisker_low=low,
            q1=q1,
            median=median,
            q3=q3,
            whisker_high=high,
            f=f[column],
            eta2=eta2[column],
        )
        for column, (low, q1, median, q3, high) in enumerate(np.transpose(boxes))
    ]


@dataclass(frozen=True, eq=False)
class _Block:
    """Numeric columns that have values in the same rows."""

    space: Space
    known: np.ndarray | None
    """None where that is every row."""


def _numeric_eta2(space: Space, clustering: Clustering) -> Floats:
    sums = moments(space.values, clustering.labels - 1, clustering.k)
    between = sums.between
    return between / (between + sums.squares.sum(axis=0))


def _categorical_eta2(space: Space, clustering: Clustering) -> Floats:
    """Goodman and Kruskal's tau: eta2 of a column's indicators together."""
    placed = clustering.labels > 0
    level_counts = np.array([len(space.levels[name]) for name in space.columns])
    first_levels = level_counts.cumsum() - level_counts
    cells = (space.values[placed].astype(np.intp) + first_levels) * clustering.k + clustering.labels[placed, None] - 1
    table = np.bincount(cells.ravel(), minlength=level_counts.sum() * clustering.k).reshape(-1, clustering.k)
    in_clusters = np.add.reduceat((table**2 / clustering.sizes).sum(axis=1), first_levels)
    overall = np.add.reduceat(table.sum(axis=1) ** 2, first_levels) / placed.sum()
    return (in_clusters - overall) / (placed.sum() - overall)


class Sieve:
    """Finds the features that differ most between the clusters, for one candidate after another."""

    def __init__(self, features: Space) -> None:
        self._numbers = features.take(features.numeric)
        self._categories = features.take([i for i, name in enumerate(features.columns) if name in features.levels])
        self._columns = self._numbers.columns + self._categories.columns

    def most_telling(self, clustering: Clustering, count: int) -> set[str]:
        if not clustering.k:
            return set()
        eta2 = _numeric_eta2(self._numbers, clustering)
        if self._categories.columns:
            eta2 = np.append(eta2, _categorical_eta2(self._categories, clustering))
        return {self._columns[i] for i in np.argsort(-eta2, kind="stable")[:count]}  # NaN comes last


class Profiler:
    """Profiles of the same columns for one candidate after another."""

    def __init__(self, spaces: list[Space], seed: int) -> None:
        self._spaces = spaces
        self._sample = sample_rows(len(spaces[0]), QUANTILE_ROWS, seed)
        self._blocks: list[_Block] = []
        for space in spaces:
            has_gaps = np.isnan(space.values).sum(axis=0) > 0
            complete = [i for i in space.numeric if not has_gaps[i]]
            if complete:
                self._blocks.append(_Block(space.take(complete), None))
            for i in space.numeric:
                if has_gaps[i]:
                    self._blocks.append(_Block(space.take([i]), ~np.isnan(space.values[:, i])))

    def numbers(self, clustering: Clustering) -> dict[str, NumericProfile]:
        profiles: dict[str, NumericProfile] = {}
        for block in self._blocks if clustering.k else []:
            # A row that lacks the value is passed over, as noise is.
            labels = clustering.labels if block.known is None else clustering.labels * block.known
            in_block = _numeric(block.space.values, labels, clustering.k, self._sample)
            profiles.update(zip(block.space.columns, in_block, strict=True))
        return profiles

    def categories(self, clustering: Clustering) -> dict[str, CategoryProfile]:
        profiles = {}
        for space in self._spaces:
            by_name = dict(zip(space.columns, space.values.T, strict=True))
            for name, levels in space.levels.items():
                codes = by_name[name]
                overall = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(levels))
                common = np.argsort(-overall, kind="stable")[:MOST_LEVELS]
                by_level = [
                    np.bincount(clustering.labels[codes == level], minlength=clustering.k + 1)[1:] for level in common
                ]
                profiles[name] = CategoryProfile(
                    levels=[levels[level] for level in common], counts=np.transpose(by_level), overall=overall[common]
                )
        return profiles
