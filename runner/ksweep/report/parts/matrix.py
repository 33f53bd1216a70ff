"""The table of a study of a matrix, in a sentence and in a picture."""

from collections.abc import Iterator

from ksweep.report.blocks import Figure, decimals
from ksweep.report.narrator import Narrator
from ksweep.report.parts.heatmap import heatmap

_MOST_NAMED = 15


def described(narrator: Narrator) -> str:
    dataset = narrator.results.dataset
    names = narrator.listing(narrator.ids, _MOST_NAMED, dataset.rows_used)
    return narrator.sentences(
        narrator.text(f"matrix_holds_{dataset.matrix}", count=dataset.rows_used, names=names),
        narrator.text("matrix_observations", count=dataset.observations) if dataset.observations else "",
    )


def figure(narrator: Narrator) -> Iterator[Figure]:
    matrix = narrator.details.matrix
    if matrix is None:
        return
    dataset = narrator.results.dataset
    shown = len(matrix.names)
    note = narrator.sentences(
        narrator.text("matrix_ordered"),
        narrator.text("matrix_some", shown=shown, count=dataset.rows_used) if shown < dataset.rows_used else "",
    )
    reach = max(abs(value) for row in matrix.values for value in row) or 1
    chart = heatmap(matrix.names, matrix.names, matrix.values, reach=reach, decimals=0 if reach >= 50 else 2)
    yield Figure(key="matrix", title=narrator.text(f"matrix_title_{dataset.matrix}"), note=note, panels=[chart])


def distances(narrator: Narrator) -> Iterator[Figure]:
    """Between the rows, in the space of the study's chosen candidate."""
    matrix = narrator.details.distances
    if matrix is None:
        return
    chosen = narrator.results.candidate()
    shown = len(matrix.names)
    total = narrator.results.dataset.rows_used
    note = narrator.sentences(
        narrator.text("distances_note", distance=narrator.distance(chosen.distance), pipeline=chosen.pipeline),
        narrator.text("distances_some", shown=shown, total=total) if shown < total else "",
    )
    reach = max(map(max, matrix.values)) or 1
    chart = heatmap(matrix.names, matrix.names, matrix.values, reach=reach, decimals=decimals(10 * reach), signed=False)
    yield Figure(key="distances", title=narrator.text("distances_title"), note=note, panels=[chart])
