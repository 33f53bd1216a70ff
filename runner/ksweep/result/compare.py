"""The differences between finished runs, from their stored files alone."""

import difflib
import itertools
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from ksweep.result import rows as row_files
from ksweep.result.files import ResultFiles
from ksweep_steps.scores import agreement
from ksweep_steps.space import Ints

_MOST_LISTED = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class Movement:
    """The chosen partitions of two runs, on the rows that both clustered."""

    by_id: bool
    """False where the runs share no id, so that rows could only be matched by number."""
    same_rows: bool
    """Whether both runs read the same rows from the same table."""
    common: int
    only_first: int
    only_second: int
    adjusted_rand: float | None
    table: Ints
    """The first run's clusters by the second's; row and column 0 are noise."""
    moved_count: int
    moved: list[tuple[str, int, int]]
    """The first of them: id, cluster before, cluster after."""


@dataclass(frozen=True)
class SpecChange:
    """Lines of one spec, and those that stand in their place in another. Either may be empty."""

    before: str
    after: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    names: list[str]
    runs: list[ResultFiles]
    spec_differences: list[list[SpecChange]]
    """For each run after the first, how its spec differs from the first run's."""
    movements: dict[tuple[int, int], Movement]
    """For each pair of runs, by position."""


def _same_rows(first: ResultFiles, second: ResultFiles) -> bool:
    """Whether each line of one labels.csv is about the same row as that line of the other."""
    same_table = first.run.data.sha256 == second.run.data.sha256
    shaping = ["sheet", "aggregate", "pivot"]
    if "pivot" in first.run.dataset:
        shaping += ["id", "period", "filter"]
    same_shape = all(first.run.dataset.get(key) == second.run.dataset.get(key) for key in shaping)
    return same_table and same_shape and len(first.labels) == len(second.labels)


def _pair_by_number(first: pd.Series, second: pd.Series) -> tuple[Ints, Ints]:
    lines = np.intersect1d(np.flatnonzero(first.notna()), np.flatnonzero(second.notna()))
    return lines, lines


def _pair_by_id(first: pd.Series, second: pd.Series, blanks_too: bool) -> tuple[Ints, Ints]:
    """The lines of each run that belong together, among those that were clustered.

    Of the rows that share an id, the n-th in one table meets the n-th in the other. If that pairs none of them, as
    when each run's filter keeps another year, they are counted again among the clustered rows only.
    """
    ours = np.flatnonzero(first.notna() & (blanks_too | (first.index != "")))
    theirs = np.flatnonzero(second.notna())
    places = row_files.keys(second.index)[theirs].get_indexer(row_files.keys(first.index)[ours])
    ids = first.index[ours]
    unpaired = ~ids.isin(ids[places >= 0]) & (ids != "")
    if unpaired.any():
        places[unpaired] = row_files.keys(second.index[theirs]).get_indexer(row_files.keys(ids[unpaired]))
    return ours[places >= 0], theirs[places[places >= 0]]


def movement(first: ResultFiles, second: ResultFiles) -> Movement:
    """Which rows changed their cluster from the first run to the second."""
    first_labels = first.labels[first.results.candidate().name]
    second_labels = second.labels[second.results.candidate().name]
    same_rows = _same_rows(first, second)
    by_id = first.table_details.has_ids and second.table_details.has_ids
    if same_rows and first.table_details.id_name != second.table_details.id_name:
        by_id = False
    if by_id and same_rows:
        # A row that one run's filter left out has its id only in the other's files.
        known = first_labels.index.where(first_labels.index != "", second_labels.index)
        first_labels = first_labels.set_axis(known)
        second_labels = second_labels.set_axis(known)
    if by_id:
        # A blank id tells nothing, unless the rows are known to be the same.
        ours, theirs = _pair_by_id(first_labels, second_labels, blanks_too=same_rows)
    else:
        ours, theirs = _pair_by_number(first_labels, second_labels)
    ids = first_labels.index[ours]
    before = first_labels.iloc[ours].to_numpy(np.intp)
    after = second_labels.iloc[theirs].to_numpy(np.intp)
    common = len(ids)
    table = agreement.cross_table(before, after) if common else np.zeros((1, 1), np.intp)
    moved = np.flatnonzero(agreement.moved(before, after)) if common else np.zeros(0, np.intp)
    return Movement(
        by_id=by_id,
        same_rows=same_rows,
        common=common,
        only_first=int(first_labels.count()) - common,
        only_second=int(second_labels.count()) - common,
        adjusted_rand=agreement.adjusted_rand(table) if common else None,
        table=table,
        moved_count=len(moved),
        moved=[(ids[row], int(before[row]), int(after[row])) for row in moved[:_MOST_LISTED]],
    )


def _spec_lines(files: ResultFiles) -> list[str]:
    return [line for line in files.run.spec.splitlines() if line.strip()]


def _spec_difference(first: ResultFiles, second: ResultFiles) -> list[SpecChange]:
    before = _spec_lines(first)
    after = _spec_lines(second)
    changes = []
    for edit, start, end, new_start, new_end in difflib.SequenceMatcher(a=before, b=after).get_opcodes():
        if edit != "equal":
            changes.append(SpecChange("\n".join(before[start:end]), "\n".join(after[new_start:new_end])))
    return changes


def compare(names: list[str], runs: list[ResultFiles]) -> Comparison:
    pairs = itertools.combinations(range(len(runs)), 2)
    return Comparison(
        names=names,
        runs=runs,
        spec_differences=[_spec_difference(runs[0], other) for other in runs[1:]],
        movements={(i, j): movement(runs[i], runs[j]) for i, j in pairs},
    )
