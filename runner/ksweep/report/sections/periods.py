"""A panel's clusters over time: their sizes, the transitions between them, and who moved."""

from collections.abc import Iterator
from typing import NamedTuple

from ksweep.report import charts
from ksweep.report.blocks import Block, Cell, Figure, Paths, Row, Table, Text, Varying, number
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.result.schema.details import PanelRecord
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.describe.transitions import Mover, Transitions

_MOST_PERIODS = 60
_MOST_UNFOLDED = 25


class _Bar(NamedTuple):
    period: int
    cluster: int
    low: int
    high: int


def _sizes(narrator: Narrator, panel: PanelRecord, candidate: CandidateRecord, changes: Transitions) -> Figure:
    labels = narrator.labels_in_use(candidate)
    legend = narrator.legend(candidate)
    periods = panel.periods[-_MOST_PERIODS:]
    bars = []
    for period, sizes in enumerate(changes.sizes[-_MOST_PERIODS:]):
        low = 0
        for label in labels:
            if sizes[label]:
                bars.append(_Bar(period=period, cluster=label, low=low, high=low + sizes[label]))
            low += sizes[label]
    meaning = charts.lookup(narrator.titles(candidate), "datum.cluster")
    layer = charts.layer(
        {"type": "bar", "stroke": "white", "strokeWidth": 0.5, "width": {"band": 0.8}},
        charts.by_columns(bars),
        charts.derive("tip", f"{meaning} + '\\n' + (datum.high - datum.low)"),
        x=charts.band("period", periods, 90, labelOverlap=True),
        y=charts.amount("low", narrator.text("periods_units"), {"tickMinStep": 1}, zero=True),
        y2={"field": "high"},
        color=charts.coloured("cluster", labels, [entry.colour for entry in legend]),
    )
    note = narrator.sentences(
        narrator.text("periods_sizes_note"),
        narrator.text("periods_latest", count=len(periods)) if len(periods) < len(panel.periods) else "",
    )
    title = narrator.text("periods_sizes_title")
    return Figure(key="sizes-by-period", title=title, note=note, panels=[charts.panel([layer], 220)], legend=legend)


def _transitions(narrator: Narrator, candidate: CandidateRecord, changes: Transitions) -> Table:
    labels = narrator.labels_in_use(candidate)
    rows: list[Row] = []
    for label in labels:
        counts = changes.table[label]
        stayed = counts[label] / sum(counts) if sum(counts) else None
        figures = [number(counts[other], strong=other == label) for other in labels]
        share = Cell("–") if stayed is None else Cell(f"{stayed:.0%}", stayed)
        rows.append([narrator.cluster(candidate, label), *figures, share])
    targets = [narrator.text("periods_to", cluster=label or narrator.text("noise")) for label in labels]
    return Table(
        key="transitions",
        title=narrator.text("periods_transitions_title"),
        head=[narrator.text("periods_from"), *targets, narrator.text("periods_stayed")],
        rows=rows,
        note=narrator.text("periods_transitions_note"),
    )


def _path(narrator: Narrator, panel: PanelRecord, mover: Mover) -> str:
    stays = [
        f"{label or narrator.text('noise')} ({panel.periods[period]})"
        for label, period in zip(mover.clusters, mover.since, strict=True)
    ]
    return " → ".join([*stays, "…"] if mover.moves >= len(stays) else stays)


def _movers(narrator: Narrator, panel: PanelRecord, candidate: CandidateRecord, changes: Transitions) -> Table:
    rows: list[Row] = [
        [
            mover.unit,
            narrator.cluster(candidate, mover.clusters[0]),
            narrator.cluster(candidate, mover.last),
            number(mover.moves),
            _path(narrator, panel, mover),
        ]
        for mover in changes.movers
    ]
    note = narrator.sentences(
        narrator.text("periods_movers_note"),
        narrator.text("periods_movers_cut", count=len(rows)) if len(rows) < changes.moved else "",
    )
    return Table(
        key="movers",
        title=narrator.text("periods_movers_title"),
        head=[panel.unit_name, *narrator.texts("periods_first", "periods_last", "periods_moves", "periods_path")],
        rows=rows,
        note=note,
        folded=len(rows) > _MOST_UNFOLDED,
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    panel = narrator.details.panel
    if panel is None:
        return

    def blocks_for(candidate: CandidateRecord) -> Iterator[Block]:
        changes = narrator.details_of(candidate).transitions
        if changes is None:
            return
        span = {"first": panel.periods[0], "last": panel.periods[-1]}
        yield Text(narrator.text("periods_lead", moved=changes.moved, units=panel.units, **span))
        yield _sizes(narrator, panel, candidate, changes)
        yield _transitions(narrator, candidate, changes)
        if changes.movers:
            yield _movers(narrator, panel, candidate, changes)
        yield Paths(note=narrator.text("periods_paths_note"))

    yield Varying(blocks_for)


SECTION = Section(key="periods", position=27, blocks=blocks, switched=True)
