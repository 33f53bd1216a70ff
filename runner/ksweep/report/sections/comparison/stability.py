"""How well each finalist's clusters hold when the rows are resampled."""

from collections.abc import Iterator

from ksweep.report import charts
from ksweep.report.blocks import Block, Chart, Figure, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord, StabilityRecord
from ksweep_steps.verdict.thresholds import STABLE


def _panel(narrator: Narrator, candidate: CandidateRecord, stability: StabilityRecord) -> Chart:
    titles = narrator.titles(candidate)[1:]
    tips = [f"{title}\n{number(index, 2).text}" for title, index in zip(titles, stability.jaccard, strict=True)]
    data: charts.Columns = {"cluster": range(1, candidate.k + 1), "y": stability.jaccard, "tip": tips}
    x = charts.cluster_axis(narrator.text("cluster"))
    y = charts.amount("y", narrator.text("jaccard"), domain=[0, 1])
    colour = charts.by_cluster(narrator.palette(candidate))
    layers = [
        charts.layer({"type": "bar", "width": {"band": 0.6}}, data, x=x, y=y, color=colour),
        charts.guide("y", STABLE),
    ]
    subtitle = charts.short(narrator.method(candidate.method), 220)
    return charts.panel(layers, 110, f"{narrator.pipeline(candidate.pipeline)} · k = {candidate.k}", subtitle)


def blocks(narrator: Narrator) -> Iterator[Block]:
    tested = {
        finalist.name: finalist.stability
        for finalist in narrator.finalists
        if finalist.stability and finalist.least_jaccard is not None
    }
    if not tested:
        return
    described = tested.get(narrator.chosen.name) or next(iter(tested.values()))
    on_sample = described.rows < narrator.results.dataset.rows_used
    lowest = narrator.chosen.least_jaccard
    note = narrator.sentences(
        narrator.text("stability_note", resamples=narrator.evidence.resamples),
        "" if lowest is None else narrator.text("stability_low", low=lowest),
        narrator.text("on_sample", rows=described.rows) if on_sample else "",
    )
    panels = [_panel(narrator, narrator.candidates[name], stability) for name, stability in tested.items()]
    yield Figure(
        key="stability",
        title=narrator.text("stability_title"),
        note=note,
        panels=panels,
        columns=max(2, charts.across(len(panels))),
    )
