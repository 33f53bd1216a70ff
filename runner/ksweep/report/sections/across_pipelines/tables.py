"""What each pipeline's space keeps of the table."""

from collections.abc import Iterator

from ksweep.report.blocks import Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.steps import steps_in_words


def fidelity(narrator: Narrator) -> Iterator[Table]:
    pipelines = narrator.results.pipelines
    measured = {name: pipeline.fidelity for name, pipeline in pipelines.items() if pipeline.fidelity}
    if not measured:
        return
    rows: list[Row] = []
    for name, kept in measured.items():
        steps = steps_in_words(narrator, name)
        figures = [number(figure, 3) for figure in (kept.trustworthiness, kept.continuity, kept.distance_correlation)]
        dimensions = number(len(pipelines[name].columns) or None)
        rows.append([narrator.pipeline(name), steps or narrator.text("no_steps"), dimensions, *figures])
    first = next(iter(measured.values()))
    note = narrator.sentences(
        narrator.text("fidelity_note", neighbours=first.neighbours),
        narrator.text("on_sample", rows=first.rows) if first.rows < narrator.results.dataset.rows_used else "",
    )
    places = {name: place for place, name in enumerate(measured)}
    yield Table(
        key="fidelity",
        title=narrator.text("fidelity_title"),
        head=narrator.texts("pipeline", "steps", "dimensions", "trustworthiness", "continuity", "distances_kept"),
        rows=rows,
        note=note,
        marked=places.get(narrator.chosen_pipeline or ""),
    )
