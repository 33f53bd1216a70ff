"""Box plots of the most telling columns, by cluster."""

from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart, Figure, Units, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.chosen_plots import spelt_in
from ksweep.report.sections.clusters import layout
from ksweep.result.schema.results import CandidateRecord

_MOST_BOXED = 12
_MOST_BOXED_IF_ABRIDGED = 6
_MEDIAN = {
    "type": "tick",
    "color": colours.INK,
    "thickness": 2,
    "opacity": 1,
    "orient": "horizontal",
    "width": {"band": 1},
}


class _Outlier(NamedTuple):
    cluster: int
    y: float
    tip: str


def _outliers(narrator: Narrator, candidate: CandidateRecord, column: str) -> list[_Outlier]:
    """The rows beyond their cluster's whiskers."""
    if len(narrator.ids) > layout.MOST_NAMED_ROWS:
        return []
    details = narrator.details_of(candidate)
    profile = details.numeric[column]
    outliers = []
    for name, label, value in zip(narrator.ids, details.labels, narrator.details.rows.columns[column], strict=True):
        if not label or not isinstance(value, float):
            continue
        low = profile.whisker_low[label - 1]
        high = profile.whisker_high[label - 1]
        if low is not None and high is not None and not low <= value <= high:
            outliers.append(_Outlier(cluster=label, y=value, tip=name))
    return outliers


def _panel(narrator: Narrator, candidate: CandidateRecord, column: str) -> Chart:
    profile = narrator.details_of(candidate).numeric[column]
    units = Units.of(narrator.details.distributions[column])
    five_numbers = {
        "whisker_low": profile.whisker_low,
        "q1": profile.q1,
        "median": profile.median,
        "q3": profile.q3,
        "whisker_high": profile.whisker_high,
    }
    data: charts.Columns = {
        "cluster": range(1, candidate.k + 1),
        **{name: units.rounded(values) for name, values in five_numbers.items()},
    }
    x = charts.cluster_axis(None) | {"scale": {"type": "band", "paddingInner": 0.4, "paddingOuter": 0.3}}
    middle = x | {"bandPosition": 0.5}
    colour = charts.by_cluster(narrator.palette(candidate))
    tip = charts.derive("tip", " + ' | ' + ".join(f"datum.{name}" for name in five_numbers))
    y = charts.amount("whisker_low")
    layers = [
        charts.layer({"type": "rule"}, data, x=middle, y=y, y2={"field": "whisker_high"}, color=colour),
        charts.layer({"type": "bar"}, data, tip, x=x, y=charts.field("q1"), y2={"field": "q3"}, color=colour),
        charts.layer(_MEDIAN, data, x=x, y=charts.field("median")),
        charts.guide("y", narrator.details.distributions[column].median),
    ]
    outliers = _outliers(narrator, candidate, column)
    if outliers:
        dots = charts.by_columns(outliers)
        layers.append(charts.layer({"type": "circle", "size": 16}, dots, x=middle, y=charts.field("y"), color=colour))
    return charts.panel(
        layers, 130, layout.column_label(narrator, candidate, column), f"η² = {number(profile.eta2, 2).text}"
    )


def figure(narrator: Narrator, candidate: CandidateRecord) -> Figure:
    most = _MOST_BOXED_IF_ABRIDGED if layout.is_abridged(narrator, candidate) else _MOST_BOXED
    profiles = narrator.details_of(candidate).numeric
    asked_for = [spelt_in(narrator, name, profiles) for name in narrator.files.options.boxes]
    telling = layout.most_telling(narrator, candidate, most)
    columns = list(filter(None, asked_for)) or telling
    note = narrator.sentences(
        narrator.text("box_best", column=telling[0], share=profiles[telling[0]].eta2 or 0),
        narrator.text("box_note"),
        narrator.text("box_no_dots") if len(narrator.ids) > layout.MOST_NAMED_ROWS else "",
        layout.most_telling_note(narrator, len(columns)) if columns is telling else "",
    )
    return Figure(
        key="boxes",
        title=narrator.text("box_title"),
        note=note,
        panels=[_panel(narrator, candidate, column) for column in columns],
        columns=2 if len(columns) in (2, 4) else 3,
        legend=narrator.legend(candidate, noise=False),
    )
