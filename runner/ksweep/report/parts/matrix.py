"""The table of a study of a matrix, in a sentence and in a picture."""

from collections.abc import Iterator

from ksweep.report.blocks import Figure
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
