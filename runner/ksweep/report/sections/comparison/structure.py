"""The test for clusters: each pipeline against null tables, which have none."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Chart, Figure, LegendEntry, Row, Table, p_is, p_value
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import StructureTest
from ksweep_steps.verdict.thresholds import LEVEL

_NULL_COLOUR = "#c9d1da"
_OBSERVED = {"type": "line", "color": colours.INK, "strokeWidth": 1.5, "point": {"color": colours.INK}}


def _panel(pipeline: str, ks: list[int], data: charts.Columns, *, measure: str, p: float) -> Chart:
    """The table's line `y`, over the null tables' band from `low` to `high`."""
    data = {"k": ks, **data}
    x = charts.counts("k", ks, "k")
    band = {"type": "area" if len(ks) > 1 else "rule", "color": _NULL_COLOUR}
    layers = [
        charts.layer(band, data, x=x, y=charts.amount("low", measure), y2={"field": "high"}),
        charts.layer(_OBSERVED, data, x=x, y=charts.field("y")),
    ]
    return charts.panel(layers, 130, pipeline, f"{measure}: p {p_is(p)}")


def _outcome(narrator: Narrator, tests: dict[str, StructureTest]) -> str:
    """It also accounts for each panel that leaves its band although the test as a whole says no."""
    real = [pipeline for pipeline, test in tests.items() if test.p <= LEVEL]
    others = {pipeline: test for pipeline, test in tests.items() if pipeline not in real}
    only_tight = [pipeline for pipeline, test in others.items() if test.p_tight <= LEVEL]
    only_valley = [pipeline for pipeline, test in others.items() if test.p_valley <= LEVEL < test.p_tight]
    return narrator.sentences(
        narrator.text("null_real", pipelines=real) if real else narrator.text("null_none"),
        narrator.text("null_only_tight", pipelines=only_tight) if only_tight else "",
        narrator.text("null_only_valley", pipelines=only_valley) if only_valley else "",
    )


def _figure(narrator: Narrator, tests: dict[str, StructureTest]) -> Figure:
    panels = []
    for pipeline, test in tests.items():
        r2 = {"y": test.observed_r2, "low": test.null_r2_low, "high": test.null_r2_high}
        valley = {"y": test.observed_valley, "low": test.null_valley_low, "high": test.null_valley_high}
        panels.append(_panel(pipeline, test.k, r2, measure=narrator.text("score_r2"), p=test.p_tight))
        panels.append(_panel(pipeline, test.k, valley, measure=narrator.text("score_valley"), p=test.p_valley))

    rows = next(iter(tests.values())).rows
    note = narrator.sentences(
        _outcome(narrator, tests),
        narrator.text("null_note", draws=narrator.evidence.null_draws),
        narrator.text("on_sample", rows=rows) if rows < narrator.results.dataset.rows_used else "",
    )
    legend = [
        LegendEntry(colours.INK, narrator.text("null_observed")),
        LegendEntry(_NULL_COLOUR, narrator.text("null_band")),
    ]
    return Figure(
        key="null-test", title=narrator.text("null_title"), note=note, panels=panels, columns=2, legend=legend
    )


def _p_values(narrator: Narrator, tests: dict[str, StructureTest]) -> Table:
    rows: list[Row] = [
        [pipeline, *map(p_value, (test.p_tight, test.p_valley, test.p_column, test.p))]
        for pipeline, test in tests.items()
    ]
    return Table(
        key="null-test-p",
        title=narrator.text("null_p_title"),
        head=narrator.texts("pipeline", "null_p_tight", "null_p_valley", "null_p_column", "null_p"),
        rows=rows,
        note=narrator.text("null_p_note"),
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    tests = {narrator.pipeline(name): test for name, test in narrator.evidence.structure.items()}
    if tests:
        yield _figure(narrator, tests)
        yield _p_values(narrator, tests)
