"""A line for each pipeline: its best candidate, and what its space keeps of the table."""

from collections.abc import Iterator

from ksweep.report.blocks import Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord

_MOST_SIZES = 8


def best_of_each(narrator: Narrator, leaders: list[CandidateRecord]) -> Table:
    columns: dict[str, Row] = {
        "pipeline": [narrator.linked_pipeline(candidate) for candidate in leaders],
        "algorithm": [narrator.method(candidate.method) for candidate in leaders],
        "k": [number(candidate.k) for candidate in leaders],
        "sizes": [narrator.sizes(candidate, _MOST_SIZES) for candidate in leaders],
        "score_silhouette": [narrator.score(candidate, "silhouette") for candidate in leaders],
        "score_r2": [narrator.score(candidate, "r2") for candidate in leaders],
    }
    if any(candidate.stability for candidate in leaders):
        columns["least_jaccard"] = [number(candidate.least_jaccard, 2) for candidate in leaders]
    columns["agreement_with"] = [number(narrator.agreement_with_chosen(candidate), 3) for candidate in leaders]
    return Table(
        key="pipelines",
        title=narrator.text("side_title_within" if narrator.results.choice.choose else "side_title"),
        head=narrator.texts(*columns),
        rows=list(zip(*columns.values(), strict=True)),
        note=narrator.text("side_note"),
        marked=0,
    )


def fidelity(narrator: Narrator) -> Iterator[Table]:
    pipelines = narrator.results.pipelines
    measured = {name: pipeline.fidelity for name, pipeline in pipelines.items() if pipeline.fidelity}
    if not measured:
        return
    rows: list[Row] = []
    for name, kept in measured.items():
        steps = " → ".join(narrator.term("step", step.kind) for step in pipelines[name].steps)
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
