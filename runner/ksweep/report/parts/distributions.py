"""Histograms and summary statistics of numeric columns."""

from itertools import pairwise

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart, Figure, Row, Table, Units, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.details import DistributionRecord
from ksweep_steps.scores.reference_space import SKEWED

_MOST_DRAWN = 48

Distributions = dict[str, DistributionRecord]
"""By column."""


def _histogram(narrator: Narrator, name: str, column: DistributionRecord) -> Chart:
    units = Units.of(column)
    tips = [
        f"{units.cell(low).text} – {units.cell(high).text}: {count:,}"
        for (low, high), count in zip(pairwise(column.edges), column.counts, strict=False)
    ]
    data: charts.Columns = {"x": column.edges[:-1], "x2": column.edges[1:], "y": column.counts, "tip": tips}
    x = charts.amount("x", axis={"grid": False, "tickCount": 4}, nice=False)
    y = charts.amount("y", axis={"tickCount": 3}, zero=True)
    mark = {"type": "rect", "color": colours.FILL, "stroke": "white", "strokeWidth": 0.5}
    layers = [
        charts.layer(mark, data, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}),
        charts.guide("x", column.mean),
    ]
    subtitle = narrator.text("mean_is", mean=units.cell(column.mean).text)
    return charts.panel(layers, 80, charts.short(name, 160), subtitle)


def _skew_note(narrator: Narrator, columns: Distributions) -> str:
    most_skewed = max(columns, key=lambda name: abs(columns[name].skew or 0))
    skew = columns[most_skewed].skew or 0
    if abs(skew) < SKEWED:
        return narrator.text("not_skewed")
    return narrator.text("skewed", column=most_skewed, skew=skew)


def histograms(narrator: Narrator, columns: Distributions, *, key: str, title: str) -> Figure:
    """A panel for each of one or more columns."""
    panels = [_histogram(narrator, name, columns[name]) for name in list(columns)[:_MOST_DRAWN]]
    note = narrator.sentences(
        _skew_note(narrator, columns),
        narrator.text("histogram_note"),
        narrator.first_columns_note(len(panels), len(columns)),
        narrator.quantile_note(),
    )
    four_fit_better = len(panels) > 9 or len(panels) in (4, 7, 8)
    return Figure(key=key, title=title, note=note, panels=panels, columns=4 if four_fit_better else 3)


def _summary_row(name: str, column: DistributionRecord, figures: list[str]) -> Row:
    in_units = [Units.of(column).cell(getattr(column, figure)) for figure in figures]
    return [name, number(column.count), *in_units, number(column.skew, 2)]


def summary(
    narrator: Narrator, columns: Distributions, *, key: str, title: str, folded: bool, quartiles: bool = True
) -> Table:
    """The count, mean, spread, range and skewness of each column."""
    figures = ["mean", "sd", "min", *(["q1", "median", "q3"] if quartiles else ["median"]), "max"]
    head = [narrator.text("column"), "n", *narrator.texts(*figures, "skew")]
    rows = [_summary_row(name, column, figures) for name, column in columns.items()]
    return Table(key=key, title=title, head=head, rows=rows, folded=folded)
