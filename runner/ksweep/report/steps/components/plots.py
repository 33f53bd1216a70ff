"""Two components as a plane: the variables in their circle, the rotation, and the biplot."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart, Figure, LegendEntry
from ksweep.report.narrator import Narrator
from ksweep.report.parts.view import Domain, View
from ksweep.result.schema.details import ComponentScores
from ksweep_steps.facts import ComponentFacts

_MOST_ARROWS = 30
_MOST_NAMED_ROWS = 200
_VARIABLE = colours.DIVERGING[2]
_SUPPLEMENTARY = colours.DIVERGING[0]
_FONT = 11
_ROW_FONT = 9.5
_LINE_HEIGHT = 12


class _Spot(NamedTuple):
    x: float
    y: float
    text: str
    colour: str


class _Label(NamedTuple):
    """`x` is the left end of the text."""

    x: float
    y: float
    text: str
    colour: str
    width: float


class _Plane:
    """A plot with the same scale on both axes, so that angles are true. Its labels keep clear of each other."""

    def __init__(self, titles: Sequence[str], across: Domain, up: Domain, unit: float):
        """`unit` is in pixels."""
        self.unit = unit
        self.across = across
        self.up = up
        self.x = charts.amount("x", titles[0], {"grid": False}, domain=list(across), nice=False)
        self.y = charts.amount("y", titles[1], {"grid": False}, domain=list(up), nice=False)
        self.layers = [charts.guide("x", 0), charts.guide("y", 0)]
        self.taken: list[_Label] = []

    def add(self, mark: Chart, data: charts.Columns, **encoding: Chart) -> None:
        self.layers.append(charts.layer(mark, data, x=self.x, y=self.y, **encoding))

    def _coloured(self, mark: Chart, data: charts.Columns, **encoding: Chart) -> None:
        self.add(mark, data, color={"field": "colour", "scale": None}, **encoding)

    def points(self, spots: list[_Spot], **mark: object) -> None:
        if spots:
            data = {**charts.by_columns(spots), "tip": [spot.text for spot in spots]}
            self._coloured({"type": "point", "filled": True, "opacity": 0.9} | mark, data)

    def arrows(self, spots: list[_Spot]) -> None:
        data = {
            **charts.by_columns(spots),
            "zero": [0] * len(spots),
            "angle": [math.degrees(math.atan2(spot.x, spot.y)) for spot in spots],
            "tip": [spot.text for spot in spots],
        }
        self._coloured({"type": "rule"}, data, x2={"field": "zero"}, y2={"field": "zero"})
        head = {"type": "point", "shape": "triangle", "filled": True, "size": 36, "opacity": 1}
        self._coloured(head, data, angle={"field": "angle", "type": "quantitative", "scale": None})

    def _is_free(self, label: _Label) -> bool:
        inside = self.across.low < label.x < self.across.high - label.width and self.up.low < label.y < self.up.high
        return inside and not any(
            abs(label.y - other.y) * self.unit < _LINE_HEIGHT - 1
            and label.x < other.x + other.width
            and other.x < label.x + label.width
            for other in self.taken
        )

    def _places(self, spot: _Spot, size: float, reach: int) -> Iterator[_Label]:
        """Beside the spot, away from the origin if it can be, and then up to `reach` half lines above or below."""
        text = charts.short(spot.text, 130)
        width = charts.text_width(text, size) / self.unit
        right = spot.x + 7 / self.unit
        left = spot.x - 7 / self.unit - width
        for x in (right, left) if spot.x >= 0 else (left, right):
            for steps in sorted(range(-reach, reach + 1), key=abs):
                y = spot.y + steps * _LINE_HEIGHT / 2 / self.unit
                yield _Label(x=x, y=y, text=text, colour=spot.colour, width=width)

    def name(self, spots: list[_Spot], size: float = _FONT, reach: int = 12) -> None:
        """A name that has no room is left out, and one that had to move gets a line to its spot."""
        labels = []
        for spot in spots:
            label = next(filter(self._is_free, self._places(spot, size, reach)), None)
            if label is None:
                continue
            labels.append(label)
            self.taken.append(label)
            if abs(label.y - spot.y) * self.unit > 0.75 * _LINE_HEIGHT:
                near_end = label.x if label.x > spot.x else label.x + label.width
                line: charts.Columns = {"x": [spot.x], "y": [spot.y], "x2": [near_end], "y2": [label.y]}
                mark = {"type": "rule", "color": colours.NOISE, "strokeWidth": 0.6}
                self.add(mark, line, x2={"field": "x2"}, y2={"field": "y2"})
        if labels:
            mark = {"type": "text", "align": "left", "fontSize": size}
            self._coloured(mark, charts.by_columns(labels), text={"field": "text"})

    def drawing(self, title: str = "") -> Chart:
        width = self.across.length * self.unit
        height = self.up.length * self.unit
        return charts.panel(self.layers, height, title) | {"width": width}


class _Axes(NamedTuple):
    """The two that are drawn, counted from 0."""

    across: int
    up: int

    @classmethod
    def of(cls, narrator: Narrator, facts: ComponentFacts) -> _Axes:
        """Those of `report.axes`, if this reduction has them."""
        asked_for = narrator.files.options.axes
        across, up = asked_for if asked_for and max(asked_for) <= facts.components else (1, 2)
        return cls(across - 1, up - 1)

    def titles(self, names: Sequence[str], shares: Sequence[float]) -> list[str]:
        return [f"{charts.short(names[axis], 220)} ({shares[axis]:.1%})" for axis in self]

    def spot(self, row: Sequence[float | None], text: str, colour: str) -> _Spot:
        return _Spot(row[self.across] or 0, row[self.up] or 0, text, colour)


def _variables(facts: ComponentFacts, matrix: list[list[float]], drawn: _Axes) -> list[_Spot]:
    """Those that lie farthest out."""
    spots = [drawn.spot(row, name, _VARIABLE) for name, row in zip(facts.variables, matrix, strict=True)]
    return sorted(spots, key=lambda spot: -math.hypot(spot.x, spot.y))[:_MOST_ARROWS]


def _cut_note(narrator: Narrator, facts: ComponentFacts) -> str:
    return narrator.first_columns_note(_MOST_ARROWS, len(facts.variables))


def circle(narrator: Narrator, key: str, pipeline: str, scores: ComponentScores, facts: ComponentFacts) -> Figure:
    """The circle of correlations, with the numeric `describe` columns as supplementary."""
    drawn = _Axes.of(narrator, facts)
    plane = _Plane(drawn.titles(scores.axes, facts.shares), Domain(-1.55, 1.55), Domain(-1.12, 1.12), unit=165)
    angles = [math.radians(degrees) for degrees in range(0, 361, 4)]
    ring: charts.Columns = {"x": map(math.cos, angles), "y": map(math.sin, angles), "order": angles}
    plane.add({"type": "line", "color": colours.NOISE, "strokeWidth": 1}, ring, order=charts.field("order"))
    supplementary = [drawn.spot(row, name, _SUPPLEMENTARY) for name, row in scores.correlations.items()][:_MOST_ARROWS]
    spots = _variables(facts, facts.correlations, drawn) + supplementary
    plane.arrows(spots)
    plane.name(spots)
    legend = [
        LegendEntry(_VARIABLE, narrator.text("active_variables")),
        LegendEntry(_SUPPLEMENTARY, narrator.text("supplementary_variables")),
    ]
    return Figure(
        key=f"{key}-circle",
        title=narrator.text("circle_title", pipeline=pipeline),
        note=narrator.sentences(narrator.text("circle_note"), _cut_note(narrator, facts)),
        panels=[plane.drawing()],
        legend=legend if supplementary else [],
    )


def _plane_for_loadings(titles: list[str], spots: list[_Spot]) -> _Plane:
    """It shows the origin and loadings of 1, and has room for names on the right."""
    top = 1.1 * max(1, *(max(abs(spot.x), abs(spot.y)) for spot in spots))
    bottom = min(-0.2, *(spot.y - 0.15 for spot in spots))
    left = min(-0.2, *(spot.x - 0.15 for spot in spots))
    width = top + 0.45 - left
    unit = min(340 / width, 300 / (top - bottom))
    return _Plane(titles, Domain(left, left + width), Domain(bottom, top), unit)


def loading_plot(narrator: Narrator, key: str, pipeline: str, axes: list[str], facts: ComponentFacts) -> Figure:
    """The loadings as points; before and after, if they were rotated."""
    drawn = _Axes.of(narrator, facts)
    views = {"": (drawn.titles(axes, facts.shares), facts.rescaled_loadings)}
    if facts.rescaled_unrotated:
        numbered = [narrator.text("unrotated_axis", number=axis + 1) for axis in range(facts.components)]
        views = {
            narrator.text("before_rotation"): (
                drawn.titles(numbered, facts.unrotated_shares),
                facts.rescaled_unrotated,
            ),
            narrator.text("after_rotation"): views[""],
        }
    panels = []
    for title, (axis_titles, matrix) in views.items():
        spots = _variables(facts, matrix, drawn)
        plane = _plane_for_loadings(axis_titles, spots)
        plane.points(spots, size=34)
        plane.name(spots, size=10)
        panels.append(plane.drawing(title))
    return Figure(
        key=f"{key}-loading-plot",
        title=narrator.text("loading_plot_title", pipeline=pipeline),
        note=narrator.sentences(narrator.text("loading_plot_note"), _cut_note(narrator, facts)),
        panels=panels,
        columns=len(panels),
    )


def _plane_around(titles: list[str], spots: list[_Spot]) -> _Plane:
    """It shows the origin and all the spots, with a margin for names."""
    xs = [0, *(spot.x for spot in spots)]
    ys = [0, *(spot.y for spot in spots)]
    unit = min(560 / (max(xs) - min(xs)), 380 / (max(ys) - min(ys) or 1e-300))
    across = Domain(min(xs) - 80 / unit, max(xs) + 80 / unit)
    up = Domain(min(ys) - 30 / unit, max(ys) + 30 / unit)
    return _Plane(titles, across, up, unit)


def biplot(narrator: Narrator, key: str, pipeline: str, scores: ComponentScores, facts: ComponentFacts) -> Figure:
    """The rows' scores, the variables as arrows, and the mean of each `describe` category."""
    drawn = _Axes.of(narrator, facts)
    rows = [drawn.spot(row, name, colours.MUTED) for name, row in zip(narrator.ids, scores.rows, strict=True)]
    rows.sort(key=lambda spot: -math.hypot(spot.x, spot.y))
    categories = [
        drawn.spot(means, level, _SUPPLEMENTARY)
        for by_level in scores.categories.values()
        for level, means in by_level.items()
    ][:_MOST_ARROWS]
    variables = _variables(facts, facts.correlations, drawn)
    # Measured on a row near the edge of the cloud, since the very last may be far outside it.
    outer = rows[len(rows) // 20]
    stretch = (math.hypot(outer.x, outer.y) or 1) / math.hypot(variables[0].x, variables[0].y)
    arrows = [spot._replace(x=stretch * spot.x, y=stretch * spot.y) for spot in variables]

    plane = _plane_around(drawn.titles(scores.axes, facts.shares), rows + arrows)
    named = narrator.details.dataset.has_ids and len(rows) <= _MOST_NAMED_ROWS
    plane.points(rows, size=24 if named else 10, opacity=0.7 if named else 0.35)
    plane.arrows(arrows)
    plane.points(categories, size=70, shape="square")
    plane.name(arrows + categories)
    if named:
        plane.name(rows, _ROW_FONT, reach=0)
    note = narrator.sentences(
        narrator.text("biplot_note", stretch=stretch),
        narrator.text("biplot_categories", columns=list(scores.categories)) if categories else "",
        _cut_note(narrator, facts),
        narrator.sample_note(),
    )
    title = narrator.text("biplot_title", pipeline=pipeline)
    return Figure(key=f"{key}-biplot", title=title, note=note, panels=[plane.drawing()])


def row_map(narrator: Narrator, pipeline: str) -> Iterator[Figure]:
    """The rows on the first two axes of a pipeline's space, if they differ on both."""
    view = View.of(narrator, pipeline)
    xs, ys, *_ = view.coordinates
    if len(view.axes) < 2 or max(xs) == min(xs):
        return
    rows = [_Spot(x, y, name, colours.MUTED) for x, y, name in zip(xs, ys, narrator.ids, strict=True)]
    plane = _plane_around(view.titles, rows)
    named = narrator.details.dataset.has_ids and len(rows) <= _MOST_NAMED_ROWS
    plane.points(rows, size=24 if named else 10, opacity=0.7)
    if named:
        plane.name(rows, _ROW_FONT, reach=2)
    yield Figure(
        key=f"{narrator.key_of(pipeline)}-map",
        title=narrator.text("row_map_title", pipeline=pipeline),
        note=narrator.sentences(narrator.text("row_map_note"), narrator.sample_note()),
        panels=[plane.drawing()],
    )
