"""labels.csv, members.csv and coordinates.csv: a line for every input row."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ksweep.result.rows import write
from ksweep.study.analysis import Columns, Fitted, Outcome
from ksweep_steps.describe.distributions import ranks
from ksweep_steps.table.dataset import Dataset

_MOST_RESCALED_CELLS = 1_000_000
"""Past this, coordinates.csv leaves out the table's own columns: writing them would take longer than the study."""


def _id_column(dataset: Dataset, filtered_ids: bool) -> pa.Array:
    """A row that failed a filter keeps its line, but its id would tell who fails the condition."""
    if not dataset.ids:
        return pa.array(np.arange(1, dataset.rows + 1))
    hidden = np.zeros(dataset.rows, bool)
    for group in dataset.left_out:
        hidden[group.rows] = group.key == "filter" and not filtered_ids
    return pa.array(dataset.ids, pa.string(), mask=hidden if hidden.any() else None)


def _by_row(dataset: Dataset, ids: pa.Array, columns: Columns) -> bytes:
    """The clustered rows' values in their places among all rows."""
    places = np.full(dataset.rows, -1)
    places[dataset.used] = np.arange(len(dataset.used))
    index = pa.array(places, mask=places < 0)
    id_name = dataset.id_name
    if any(name == id_name for name, _ in columns):
        id_name += " (id)"
    spread = [(name, pa.array(values, from_pandas=True).take(index)) for name, values in columns]
    return write([(id_name, ids), *spread])


def _overall_scores(fitted: Fitted) -> Columns:
    columns: Columns = []
    for name, pipeline in fitted.pipelines.items():
        overall = pipeline.overall()
        if overall is not None:
            columns += [(f"{name} score", overall), (f"{name} rank", ranks(overall))]
    return columns


def _coordinates(fitted: Fitted, whole: bool) -> Columns:
    """Each row in each pipeline's space, under headings such as pca/PC1."""
    spaces = {name: pipeline.space for name, pipeline in fitted.pipelines.items()}
    is_large = sum(space.values.size for space in spaces.values()) > _MOST_RESCALED_CELLS
    left_out = set(fitted.dataset.features.columns) if is_large and not whole else set()
    columns: Columns = []
    for pipeline, space in spaces.items():
        for name, values in zip(space.columns, space.values.T, strict=True):
            if name in left_out:
                continue
            if name in space.levels:
                values = np.array(space.levels[name], object)[values.astype(int)]
            columns.append((f"{pipeline}/{name}", np.ascontiguousarray(values)))
    return columns


def row_files(fitted: Fitted, outcomes: Sequence[Outcome], *, filtered_ids: bool) -> dict[str, bytes]:
    ids = _id_column(fitted.dataset, filtered_ids)
    columns = {
        "labels.csv": [column for outcome in outcomes for column in outcome.labels()],
        "members.csv": [column for outcome in outcomes for column in outcome.members()] + _overall_scores(fitted),
        "coordinates.csv": _coordinates(fitted, whole=outcomes[0].is_about_coordinates),
    }
    for outcome in outcomes:
        columns |= outcome.own_files()
    return {name: _by_row(fitted.dataset, ids, own) for name, own in columns.items()}
