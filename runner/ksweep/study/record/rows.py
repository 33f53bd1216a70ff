"""labels.csv, members.csv and coordinates.csv: a line for every input row."""

import numpy as np
import pyarrow as pa

from ksweep.result.rows import write
from ksweep.study.fit import Fits
from ksweep.study.judge import Judgement
from ksweep_steps.describe.distributions import ranks
from ksweep_steps.table.dataset import Dataset

_MOST_RESCALED_CELLS = 1_000_000
"""Past this, coordinates.csv leaves out the table's own columns: writing them would take longer than the study."""

_Columns = list[tuple[str, np.ndarray]]
"""Names, each with a value for every clustered row."""


def id_column(dataset: Dataset, filtered_ids: bool) -> pa.Array:
    """A row that failed a filter keeps its line, but its id would tell who fails the condition."""
    if not dataset.ids:
        return pa.array(np.arange(1, dataset.rows + 1))
    hidden = np.zeros(dataset.rows, bool)
    for group in dataset.left_out:
        hidden[group.rows] = group.key == "filter" and not filtered_ids
    return pa.array(dataset.ids, pa.string(), mask=hidden if hidden.any() else None)


def _by_row(dataset: Dataset, ids: pa.Array, columns: _Columns) -> bytes:
    """The clustered rows' values in their places among all rows."""
    places = np.full(dataset.rows, -1)
    places[dataset.used] = np.arange(len(dataset.used))
    index = pa.array(places, mask=places < 0)
    id_name = dataset.id_name
    if any(name == id_name for name, _ in columns):
        id_name += " (id)"
    spread = [(name, pa.array(values, from_pandas=True).take(index)) for name, values in columns]
    return write([(id_name, ids), *spread])


def labels_csv(fits: Fits, ids: pa.Array) -> bytes:
    return _by_row(fits.dataset, ids, [(candidate.name, candidate.clustering.labels) for candidate in fits.candidates])


def _of_chosen(fits: Fits, judgement: Judgement) -> _Columns:
    chosen = judgement.chosen.winner
    clustering = chosen.clustering
    stability = judgement.finalists[chosen].stability
    columns: _Columns = [("cluster", clustering.labels)]
    if chosen.scores.row_silhouettes is not None:
        columns.append(("silhouette", chosen.scores.row_silhouettes))
    if stability:
        columns.append(("stability", stability.of_rows(len(clustering.labels))))
    memberships = fits.memberships(chosen)
    if memberships is not None:
        for label, degrees in enumerate(memberships.T, 1):
            columns.append((f"membership {label}", np.ascontiguousarray(degrees)))
    return columns


def members_csv(fits: Fits, ids: pa.Array, judgement: Judgement | None) -> bytes:
    """What is known of each row under the chosen candidate, and its overall scores."""
    columns = _of_chosen(fits, judgement) if judgement else []
    for name, pipeline in fits.pipelines.items():
        overall = pipeline.overall()
        if overall is not None:
            columns += [(f"{name} score", overall), (f"{name} rank", ranks(overall))]
    return _by_row(fits.dataset, ids, columns)


def coordinates_csv(fits: Fits, ids: pa.Array) -> bytes:
    """Each row in each pipeline's space, under headings such as pca/PC1."""
    spaces = {name: pipeline.space for name, pipeline in fits.pipelines.items()}
    is_large = bool(fits.candidates) and sum(space.values.size for space in spaces.values()) > _MOST_RESCALED_CELLS
    left_out = set(fits.dataset.features.columns) if is_large else set()
    columns: _Columns = []
    for pipeline, space in spaces.items():
        for name, values in zip(space.columns, space.values.T, strict=True):
            if name in left_out:
                continue
            if name in space.levels:
                values = np.array(space.levels[name], object)[values.astype(int)]
            columns.append((f"{pipeline}/{name}", np.ascontiguousarray(values)))
    return _by_row(fits.dataset, ids, columns)
