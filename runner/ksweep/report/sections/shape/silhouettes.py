"""The silhouette plot: a bar for each row, by cluster and falling width."""

from collections.abc import Iterator
from typing import NamedTuple

from ksweep.report import charts
from ksweep.report.blocks import Block, Chart, Figure
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord

_MOST_BARS = 400


class _Bar(NamedTuple):
    row: int
    cluster: int
    width: float


def _chart(narrator: Narrator, bars: list[_Bar], k: int, mean: float) -> Chart:
    stride = len(bars) // _MOST_BARS + 1
    shown = sorted(bars, key=lambda bar: (bar.cluster, -bar.width))[::stride]
    gap = min(len(bars), _MOST_BARS) / 60  # between clusters, in bars
    data: charts.Columns = {
        "x": [round(i + bar.cluster * gap, 2) for i, bar in enumerate(shown)],
        "y": [bar.width for bar in shown],
        "cluster": [bar.cluster for bar in shown],
        "tip": [f"{narrator.ids[bar.row]}\n{bar.width:.3f}" for bar in shown],
    }
    marks = charts.layer(
        {"type": "rect"},
        data,
        charts.derive("x2", "datum.x + 1.15"),
        x=charts.bare("x", 0, len(shown) + (k + 1) * gap),
        y=charts.amount("y", narrator.text("score_silhouette"), zero=True),
        color=charts.by_cluster(k),
        x2={"field": "x2"},
        y2={"datum": 0},
    )
    return charts.panel([marks, charts.guide("y", mean)], 200)


def blocks(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    details = narrator.details_of(candidate)
    mean = candidate.scores.get("silhouette")
    bars = [
        _Bar(row, details.labels[row], width)
        for row, width in enumerate(details.silhouettes or [])
        if width is not None
    ]
    if not bars or mean is None:
        return
    negative = sum(bar.width < 0 for bar in bars)
    code = "silhouette_note" if negative else "silhouette_clean"
    note = narrator.text(code, mean=mean, count=negative, total=len(bars))
    yield Figure(
        key="silhouettes",
        title=narrator.text("silhouette_title"),
        note=narrator.sentences(note, narrator.sample_note()),
        panels=[_chart(narrator, bars, candidate.k, mean)],
        legend=narrator.legend(candidate, noise=False),
    )
