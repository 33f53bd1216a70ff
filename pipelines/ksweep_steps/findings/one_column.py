"""Findings about clusters that one column alone accounts for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.describe import explained
from ksweep_steps.describe.distributions import ranks
from ksweep_steps.findings.base import Remark, StudyView, Topic, finding, remark
from ksweep_steps.findings.columns import dominant
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import FEW_VALUES, Floats, Ints, Space, sample_rows
from ksweep_steps.verdict.assessing import is_sound

_MOST_ROWS = 5000
_FEWEST_ROWS = 20
_NEARLY_ALL = 0.97
_HARDLY_DIFFERS = 0.15
"""A column hardly differs between clusters if they explain less than this share of its variation."""
_MOST_PAIRED = 6


@dataclass(frozen=True, eq=False)
class _Clustered:
    """A sample of a candidate's rows, without noise, in the columns that its pipeline clusters."""

    space: Space
    labels: Ints
    """From 0."""

    def values(self, column: str) -> Floats:
        return self.space.values[:, self.space.columns.index(column)]

    def codes(self, column: str) -> Ints:
        return np.unique(self.values(column), return_inverse=True)[1]

    def is_discrete(self, column: str) -> bool:
        return column in self.space.levels or int(self.codes(column).max()) < FEW_VALUES


def _clustered(study: StudyView, candidate: Candidate) -> _Clustered | None:
    """For a candidate of the chosen pipeline. None if the question does not arise, or rows are few."""
    columns = study.chosen_pipeline.clustered_features()
    rows = sample_rows(len(study.features), _MOST_ROWS, 0)
    rows = rows[candidate.clustering.labels[rows] > 0]
    if len(columns.columns) < 2 or len(rows) < _FEWEST_ROWS or not (candidate.algorithm.fitted and is_sound(candidate)):
        return None
    return _Clustered(columns.rows(rows), candidate.clustering.labels[rows].astype(np.intp) - 1)


def _beyond_chance(table: _Clustered, column: str) -> float:
    """The share of a column's variation that lies between the clusters, less what chance would put there.

    For numbers it is eta² of their ranks, which a long tail cannot dilute; for categories, Goodman and Kruskal's tau.
    """
    cells = table.values(column)
    if column in table.space.levels:
        share = explained.of_categories(cells, table.labels)
    else:
        share = explained.of_numbers(ranks(cells).astype(float), table.labels)
    by_chance = table.labels.max() / (len(cells) - 1)  # (k - 1) / (n - 1)
    return share - by_chance


def _told_by_cells(cells: Ints, labels: Ints) -> bool:
    """Whether a row's cell gives away its cluster. Cells of a row or two would do so by themselves."""
    counts = cross_table(cells, labels)
    few_cells = 5 * np.count_nonzero(counts.any(axis=1)) <= len(labels)
    return bool(few_cells and counts.max(axis=1).sum() >= _NEARLY_ALL * len(labels))


def _told_by_range(values: Floats, labels: Ints) -> bool:
    """Whether the clusters are successive ranges of these values."""
    sizes = np.bincount(labels)
    rising = np.argsort(np.bincount(labels, values) / np.maximum(sizes, 1), kind="stable")
    in_order = labels[np.argsort(values, kind="stable")]
    return (in_order == np.repeat(rising, sizes[rising])).mean() >= _NEARLY_ALL


def _repeated_columns(table: _Clustered) -> list[str]:
    """The one or two columns that give away the clusters, if all the others hardly differ between them."""
    shares = {}
    differing = 0
    for column in table.space.columns:
        shares[column] = _beyond_chance(table, column)
        differing += shares[column] >= _HARDLY_DIFFERS
        if differing > 2:
            return []
    telling = sorted(shares, key=lambda column: -shares[column])[:_MOST_PAIRED]
    for columns in [*combinations(telling, 1), *combinations(telling, 2)]:
        others = [share for column, share in shares.items() if column not in columns]
        if not others or max(others) >= _HARDLY_DIFFERS:
            continue
        if all(map(table.is_discrete, columns)):
            cells = np.unique([table.codes(column) for column in columns], axis=1, return_inverse=True)[1].ravel()
            if _told_by_cells(cells, table.labels):
                return list(columns)
        elif len(columns) == 1 and _told_by_range(table.values(columns[0]), table.labels):
            return list(columns)
    return []


@finding(Topic.ANSWER)
def repeats_column(study: StudyView) -> Iterator[Remark]:
    table = _clustered(study, study.chosen)
    columns = _repeated_columns(table) if table else []
    # Where a column outweighs the rest, `dominant_column` says so already, and says why.
    if columns and columns != [dominant(study, study.chosen_pipeline)]:
        yield remark(study.chosen.pipeline, columns=" × ".join(columns), listed=columns)


@finding(Topic.ANSWER)
def categories_take_over(study: StudyView) -> Iterator[Remark]:
    """Gower's distance can make categories outweigh every number. The rule passes over their cross-table, but the
    pipeline's other candidates are then cut from it too.
    """
    categories = study.chosen_pipeline.space.levels
    if not categories or any(repeats_column.function(study)):
        return
    top = study.top_by_silhouette(study.chosen_pipeline)
    table = _clustered(study, top)
    columns = _repeated_columns(table) if table else []
    if columns and all(column in categories for column in columns):
        yield remark(top.pipeline, name=top.name, columns=" × ".join(columns), listed=columns)


def _spelt(space: Space, column: str, value: float) -> str:
    return space.levels[column][int(value)] if column in space.levels else f"{value:.12g}"


@finding(Topic.ANSWER)
def one_value_cluster(study: StudyView) -> Iterator[Remark]:
    """The largest cluster that is, nearly exactly, the rows with one value of one column."""
    table = _clustered(study, study.chosen)
    if table is None or _repeated_columns(table):
        return
    for label in np.unique(table.labels):
        members = table.labels == label
        # A value that nearly all the members have is their median.
        usual = np.sort(table.space.values[members], axis=0)[members.sum() // 2]
        has_it = table.space.values == usual
        jaccard = has_it[members].sum(axis=0) / (has_it | members[:, None]).sum(axis=0)
        position = int(jaccard.argmax())
        if jaccard[position] >= _NEARLY_ALL and members.sum() >= _FEWEST_ROWS / 2:
            column = table.space.columns[position]
            value = _spelt(table.space, column, usual[position])
            yield remark(study.chosen.pipeline, home=int(label) + 1, column=column, value=value)
            return
