"""The differences between finished runs, from their stored files alone."""

import difflib
import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ksweep.result.files import ResultFiles
from ksweep_steps.scores import agreement
from ksweep_steps.space import Ints

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    names: list[str]
    runs: list[ResultFiles]
    spec_differences: list[list[str]]
    """For each run after the first, the lines of a unified diff from the first run's spec."""
    movements: dict[tuple[int, int], Movement]
    """For each pair of runs, by position."""


def _chosen(files: ResultFiles) -> "pd.Series":
    """Indexed by id and occurrence, so that the second row with an id meets the second."""
    labels = files.labels[files.results.chosen]
    occurrence = labels.groupby(level=0).cumcount()
    return labels.to_frame("label").set_index(occurrence, append=True)["label"].dropna()


def movement(first: ResultFiles, second: ResultFiles) -> Movement:
    """Which rows changed their cluster from the first run to the second."""
    first_labels = _chosen(first)
    second_labels = _chosen(second)
    places = second_labels.index.get_indexer(first_labels.index)
    in_both = places >= 0
    ids = first_labels.index.get_level_values(0)[in_both]
    before = first_labels.to_numpy(np.intp)[in_both]
    after = second_labels.to_numpy(np.intp)[places[in_both]]
    common = len(ids)
    table = agreement.cross_table(before, after) if common else np.zeros((1, 1), np.intp)
    moved = np.flatnonzero(agreement.moved(before, after)) if common else np.zeros(0, np.intp)
    return Movement(
        by_id=first.table_details.has_ids and second.table_details.has_ids,
        common=common,
        only_first=len(first_labels) - common,
        only_second=len(second_labels) - common,
        adjusted_rand=agreement.adjusted_rand(table) if common else None,
        table=table,
        moved_count=len(moved),
        moved=[(ids[row], int(before[row]), int(after[row])) for row in moved[:_MOST_LISTED]],
    )


def _spec_difference(first: ResultFiles, second: ResultFiles) -> list[str]:
    lines = difflib.unified_diff(first.run.spec.splitlines(), second.run.spec.splitlines(), lineterm="", n=2)
    return list(lines)[2:]  # the first two would name the files


def compare(names: list[str], runs: list[ResultFiles]) -> Comparison:
    pairs = itertools.combinations(range(len(runs)), 2)
    return Comparison(
        names=names,
        runs=runs,
        spec_differences=[_spec_difference(runs[0], other) for other in runs[1:]],
        movements={(i, j): movement(runs[i], runs[j]) for i, j in pairs},
    )
