"""The silhouette plot: a bar for each row, by cluster and falling width."""

from collections.abc import Iterator

from ksweep.report import charts
from ksweep.report.blocks import Block, Chart, Figure
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord

_MOST_BARS = 400


def _chart(narrator: Narrator, candidate: CandidateRecord, count: int, mean: float) -> Chart:
    """`count` rows have a width. The chart sorts them itself, so that the page holds the widths once."""
    stride = count // _MOST_BARS + 1
    gap = min(count, _MOST_BARS) / 60  # between clusters, in bars
    data: charts.Columns = {
        "y": narrator.pooled_silhouettes(candidate),
        "cluster": narrator.pooled_labels(candidate),
        "id": narrator.pooled_ids(),
        "row": narrator.pooled_rows(),
    }
    order = [{"field": "cluster"}, {"field": "y", "order": "descending"}]
    marks = charts.layer(
        {"type": "rect"},
        data,
        {"filter": "isValid(datum.y)"},
        {"window": [{"op": "row_number", "as": "place"}], "sort": order},
        {"filter": f"(datum.place - 1) % {stride} == 0"},
        charts.derive("x", f"(datum.place - 1) / {stride} + datum.cluster * {gap:.3f}"),
        charts.derive("x2", "datum.x + 1.15"),
        charts.derive("tip", "datum.id + '\\n' + datum.y"),
        x=charts.bare("x", 0, round(count / stride + (candidate.k + 1) * gap, 1)),
        y=charts.amount("y", narrator.text("score_silhouette"), zero=True),
        color=charts.by_cluster(narrator.palette(candidate)),
        x2={"field": "x2"},
        y2={"datum": 0},
    )
    return charts.with_traits(charts.panel([marks, charts.guide("y", mean)], 200), rows=True)


def blocks(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    mean = candidate.scores.get("silhouette")
    widths = [width for width in narrator.details_of(candidate).silhouettes or [] if width is not None]
    if not widths or mean is None:
        return
    negative = len([width for width in widths if width < 0])
    code = "silhouette_note" if negative else "silhouette_clean"
    note = narrator.text(code, mean=mean, count=negative, total=len(widths))
    yield Figure(
        key="silhouettes",
        title=narrator.text("silhouette_title"),
        note=narrator.sentences(note, narrator.sample_note()),
        panels=[_chart(narrator, candidate, len(widths), mean)],
        legend=narrator.legend(candidate, noise=False),
    )
