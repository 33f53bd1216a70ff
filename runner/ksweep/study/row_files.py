"""labels.csv and members.csv: a line for every input row."""

from typing import Any

import numpy as np
import pyarrow as pa

from ksweep.result.rows import write
from ksweep.study.conclude import Conclusion
from ksweep_steps.describe.profiles import ranks
from ksweep_steps.table.dataset import Dataset


def _by_row(dataset: Dataset, columns: list[tuple[str, Any]]) -> bytes:
    """The used rows' values in their places among all rows."""
    places = np.full(dataset.rows, -1)
    places[dataset.used] = np.arange(len(dataset.used))
    index = pa.array(places, mask=places < 0)
    ids = pa.array(dataset.ids or np.arange(1, dataset.rows + 1))
    clash = any(name == dataset.id_name for name, _ in columns)
    return write(
        [
            (dataset.id_name + " (id)" * clash, ids),
            *((name, pa.array(x, from_pandas=True).take(index)) for name, x in columns),
        ]
    )


def labels(found: Conclusion) -> bytes:
    return _by_row(found.dataset, [(item.name, item.clustering.labels) for item in found.candidates])


def members(found: Conclusion) -> bytes:
    """What is known of each row under the chosen candidate."""
    chosen = found.chosen.entrants[0]
    clustering = chosen.clustering
    columns: list[tuple[str, Any]] = [("cluster", clustering.labels)]
    if chosen.scores.row_silhouettes is not None:
        columns.append(("silhouette", chosen.scores.row_silhouettes))
    if chosen.stability:
        columns.append(("stability", chosen.stability.of_rows(len(clustering.labels))))
    if clustering.memberships is not None:
        columns += [(f"membership {j + 1}", np.ascontiguousarray(x)) for j, x in enumerate(clustering.memberships.T)]
    for pipeline in found.pipelines:
        if (overall := pipeline.overall()) is not None:
            columns += [(f"{pipeline.name} score", overall), (f"{pipeline.name} rank", ranks(overall))]
    return _by_row(found.dataset, columns)
