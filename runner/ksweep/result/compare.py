"""The differences between finished runs, from their stored files alone."""

import difflib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep.result.files import ResultFiles
from ksweep_steps.scores import agreement
from ksweep_steps.space import Ints

_MOST_LISTED = 2000


@dataclass(frozen=True, eq=False)
class Movement:
    """The chosen partitions of two runs, on the rows that both clustered."""

    by_id: bool
    """False where a run has no id column, so that rows could only be matched by number."""
    common: int
    only_first: int
    only_second: int
    adjusted_rand: float | None
    table: Ints
    """The first run's clusters by the second's; row and column 0 are noise."""
    moved_count: int
    moved: list[tuple[str, int, int]]
    """The first of them: id, cluster before, cluster after."""


@dataclass(frozen=True, eq=False)
class Comparison:
    names: list[str]
    runs: list[ResultFiles]
    spec_differences: list[list[str]]
    """For each run after the first, the lines of a unified diff from the first run's spec."""
    movements: dict[tuple[int, int], Movement]
    """For each pair of runs, by position."""


def _chosen(stored: ResultFiles) -> Any:
    """Indexed by id and occurrence, so that the second row with an id meets the second."""
    labels = stored.labels[stored.old_results["chosen"]]
    return labels.to_frame("label").set_index(labels.groupby(level=0).cumcount(), append=True)["label"].dropna()


def movement(first: ResultFiles, second: ResultFiles) -> Movement:
    before, after = _chosen(first), _chosen(second)
    places = after.index.get_indexer(before.index)
    ids = before.index.get_level_values(0)[places >= 0]
    a, b = before.to_numpy(np.intp)[places >= 0], after.to_numpy(np.intp)[places[places >= 0]]
    by_id = first.old_details["dataset"]["has_ids"] and second.old_details["dataset"]["has_ids"]
    counts = by_id, len(a), len(before) - len(a), len(after) - len(a)
    if not len(a):
        return Movement(*counts, None, np.zeros((1, 1), np.intp), 0, [])
    table, rows = agreement.cross_table(a, b), np.flatnonzero(agreement.moved(a, b))
    listed = [(ids[row], int(a[row]), int(b[row])) for row in rows[:_MOST_LISTED]]
    return Movement(*counts, agreement.adjusted_rand(table), table, len(rows), listed)


def compare(names: list[str], runs: list[ResultFiles]) -> Comparison:
    first, *others = (stored.old_run["spec"].splitlines() for stored in runs)
    differences = [list(difflib.unified_diff(first, lines, lineterm="", n=2))[2:] for lines in others]
    pairs = [(i, j) for i in range(len(runs)) for j in range(i + 1, len(runs))]
    return Comparison(names, runs, differences, {(i, j): movement(runs[i], runs[j]) for i, j in pairs})
