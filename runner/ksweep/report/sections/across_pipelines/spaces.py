"""A panel for each pipeline's space, with the same rows in all."""

from ksweep.report import charts
from ksweep.report.blocks import Chart, Figure, LegendEntry
from ksweep.report.narrator import Narrator
from ksweep.report.parts.view import View, dot
from ksweep.report.sections.shape.scatter import row_fields
from ksweep.result.names import given_names
from ksweep.result.schema.results import CandidateRecord

_MOST_PANELS = 8


def _panel(narrator: Narrator, own: CandidateRecord, columns: int) -> Chart:
    """The parameter `choice` is 0 for the pipeline's own clusters, and 1 for the chosen ones."""
    chosen = narrator.chosen
    view = View.of(narrator, own.pipeline)
    rows = row_fields(narrator, view) | {"own": narrator.pooled_labels(own), "chosen": narrator.pooled_labels(chosen)}
    # The chosen clusters are numbered on after the pipeline's own, so that one scale serves both.
    cluster = charts.derive("cluster", f"choice ? datum.chosen + {own.k + 1} : datum.own")
    colour = charts.by_cluster([*narrator.palette(own), *narrator.palette(chosen)])
    title = charts.lookup([*narrator.titles(own), *narrator.titles(chosen)], "datum.cluster")
    tip = charts.derive("tip", f"datum.id + '\\n' + {title}")
    x, y = view.plane(grid=False, tickCount=4)
    layer = charts.layer(dot(narrator, scale=0.7), rows, cluster, tip, x=x, y=y, color=colour)

    method = charts.short(narrator.method(own.method), charts.WIDTH / columns - 100)
    panel = charts.panel([layer], 190, narrator.pipeline(own.pipeline), f"{method} · k = {own.k}")
    return charts.with_traits(panel, rows=True) | {"params": [{"name": "choice", "value": 0}]}


def _legend(narrator: Narrator, shown: list[CandidateRecord]) -> list[LegendEntry]:
    """The chosen clusters, and then each cluster of another panel that these would leave unnamed or misname."""
    chosen = narrator.chosen
    entries = narrator.legend(chosen)
    meanings = {
        narrator.palette(chosen)[label]: narrator.names(chosen)[label] for label in narrator.labels_in_use(chosen)
    }
    for own in shown:
        given = given_names(narrator.files, own)
        for label in narrator.labels_in_use(own):
            colour = narrator.palette(own)[label]
            name = narrator.names(own)[label]
            if colour not in meanings or (label - 1 in given and name != meanings[colour]):
                entries.append(LegendEntry(colour, narrator.text("in_panel", pipeline=own.pipeline, name=name)))
    return entries


def figure(narrator: Narrator, leaders: list[CandidateRecord]) -> Figure:
    shown = leaders[:_MOST_PANELS]
    columns = charts.across(len(shown))
    is_flattened = any(len(narrator.results.pipelines[leader.pipeline].columns) > 2 for leader in shown)
    note = narrator.sentences(
        narrator.text("spaces_note"),
        narrator.text("spaces_flat") if is_flattened else "",
        narrator.text("spaces_first", shown=len(shown), total=len(leaders)) if len(shown) < len(leaders) else "",
        narrator.sample_note(),
    )
    return Figure(
        key="spaces",
        title=narrator.text("spaces_title"),
        note=note,
        panels=[_panel(narrator, leader, columns) for leader in shown],
        columns=columns,
        legend=_legend(narrator, shown),
        choices=narrator.texts("colour_by_own", "colour_by_chosen"),
        searchable=True,
    )
