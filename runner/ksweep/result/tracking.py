"""A study's clusters in later tables: their sizes, the rows that moved, and the columns that drifted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy import pandas as pd

from ksweep.result.files import ResultFiles
from ksweep_steps.describe import drift
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.verdict.thresholds import LEVEL

Verdict = Literal["refit", "keep", "too_few"]

MOST_FAR = 0.05
"""The share of rows that may lie far outside the study's."""
ENOUGH_ROWS = 50
"""With fewer, finding no drift says little."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Drift:
    """Of one feature in one later table."""

    stability_index: float
    drifted: bool
    within_clusters: bool
    """Whether it has drifted even from a study whose clusters had the later table's shares."""
    mean: float | None
    """None for categories."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Wave:
    """The study's table, or a later one."""

    name: str
    rows: int
    labels: pd.Series
    """Of the rows that have a cluster, by their id. An id that is not known is empty."""
    sizes: Ints
    """By label; 0 is noise."""
    far: int
    drifts: dict[str, Drift]
    notices: list[str]

    @property
    def shares(self) -> Floats:
        return self.sizes / self.sizes.sum()

    @property
    def far_share(self) -> float:
        return self.far / len(self.labels)

    @property
    def changed_columns(self) -> list[str]:
        return [name for name, column in self.drifts.items() if column.within_clusters]

    @property
    def verdict(self) -> Verdict:
        enough = len(self.labels) >= ENOUGH_ROWS
        if self.changed_columns or (enough and self.far_share > MOST_FAR):
            return "refit"
        return "keep" if enough else "too_few"


@dataclass(frozen=True, eq=False, kw_only=True)
class Moves:
    """From one wave to the next, of the ids that stand once in each."""

    table: Ints
    """The labels before by those after."""
    moved: pd.DataFrame
    """The columns `before` and `after`, by id."""


def _sizes(files: ResultFiles, labels: pd.Series) -> Ints:
    return np.bincount(labels, minlength=files.results.candidate().k + 1)


def first_wave(files: ResultFiles, name: str) -> Wave:
    """The study's own rows."""
    every_row = files.labels[files.results.candidate().name]
    labels = every_row.dropna().astype(np.intp)
    if not files.table_details.has_ids:
        labels = labels.set_axis([""] * len(labels))
    sizes = _sizes(files, labels)
    return Wave(name=name, rows=len(every_row), labels=labels, sizes=sizes, far=0, drifts={}, notices=[])


def _weights_for(labels: Ints, sizes: Ints) -> Floats:
    """Those that give the clusters these sizes."""
    return sizes[labels] / np.bincount(labels)[labels]


def _drifts(files: ResultFiles, features: Space, study_sizes: Ints, sizes: Ints) -> dict[str, Drift]:
    shown = files.details.rows.columns
    labels = np.array(files.details.candidates[files.results.candidate().name].labels)
    as_in_study = _weights_for(labels, study_sizes)
    as_now = _weights_for(labels, sizes)
    compared = {name: place for place, name in enumerate(features.columns) if name in shown}

    def is_large(shift: drift.Shift) -> bool:
        return shift.stability_index >= drift.LARGE and shift.p * len(compared) <= LEVEL

    drifts = {}
    for name, place in compared.items():
        values = features.values[:, place]
        levels = features.levels.get(name)
        if levels:  # a new category has the code -1, and a bin of its own
            earlier = pd.Index(levels).get_indexer(shown[name]) + 1
            later = np.nan_to_num(values, nan=-1).astype(np.intp) + 1
        else:
            original = np.array(shown[name], float)
            edges = drift.bin_edges(original)
            earlier = np.searchsorted(edges, original)
            later = np.searchsorted(edges, values)
        overall = drift.shift(earlier, as_in_study, later)
        drifts[name] = Drift(
            stability_index=overall.stability_index,
            drifted=is_large(overall),
            within_clusters=not as_now.any() or is_large(drift.shift(earlier, as_now, later)),
            mean=None if levels else float(values.mean()),
        )
    return drifts


def later_wave(files: ResultFiles, study: Wave, name: str, assigned: pd.DataFrame, features: Space) -> Wave:
    """`assigned` is what `predict` gives, by id. `features` are of the rows that could be prepared."""
    placed = assigned[assigned["cluster"].notna()]
    labels = placed["cluster"].astype(np.intp)
    sizes = _sizes(files, labels)
    return Wave(
        name=name,
        rows=len(assigned),
        labels=labels,
        sizes=sizes,
        far=int(placed["far_outside"].sum()),
        drifts=_drifts(files, features, study.sizes, sizes),
        notices=assigned.attrs["notices"],
    )


def _known_by_id(wave: Wave) -> pd.Series:
    ids = wave.labels.index
    return wave.labels[~ids.duplicated(keep=False) & (ids != "")]


def moves(before: Wave, after: Wave) -> Moves:
    both = pd.concat({"before": _known_by_id(before), "after": _known_by_id(after)}, axis=1, join="inner")
    table = cross_table(both["before"].to_numpy(np.intp), both["after"].to_numpy(np.intp), len(before.sizes))
    return Moves(table=table, moved=both[both["before"] != both["after"]])
