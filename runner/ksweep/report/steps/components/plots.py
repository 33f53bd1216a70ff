"""Two components as a plane: the variables in their circle, the rotation, and the biplot."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Figure, LegendEntry
from ksweep.report.narrator import Narrator
from ksweep.report.parts.plane import ROW_FONT, Plane, Spot, plane_around
from ksweep.report.parts.view import Domain, View
from ksweep.result.schema.details import ComponentScores
from ksweep_steps.facts import ComponentFacts

_MOST_ARROWS = 30
_MOST_NAMED_ROWS = 200
_VARIABLE = colours.DIVERGING[2]
_SUPPLEMENTARY = colours.DIVERGING[0]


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

    def spot(self, row: Sequence[float | None], text: str, colour: str) -> Spot:
        return Spot(row[self.across] or 0, row[self.up] or 0, text, colour)


def _variables(facts: ComponentFacts, matrix: list[list[float]], drawn: _Axes) -> list[Spot]:
    """Those that lie farthest out."""
    spots = [drawn.spot(row, name, _VARIABLE) for name, row in zip(facts.variables, matrix, strict=True)]
    return sorted(spots, key=lambda spot: -math.hypot(spot.x, spot.y))[:_MOST_ARROWS]


def _cut_note(narrator: Narrator, facts: ComponentFacts) -> str:
    return narrator.first_columns_note(_MOST_ARROWS, len(facts.variables))


def circle(narrator: Narrator, key: str, pipeline: str, scores: ComponentScores, facts: ComponentFacts) -> Figure:
    """The circle of correlations, with the numeric `describe` columns as supplementary."""
    drawn = _Axes.of(narrator, facts)
    plane = Plane(drawn.titles(scores.axes, facts.shares), Domain(-1.55, 1.55), Domain(-1.12, 1.12), unit=165)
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


def _plane_for_loadings(titles: list[str], spots: list[Spot]) -> Plane:
    """It shows the origin and loadings of 1, and has room for names on the right."""
    top = 1.1 * max(1, *(max(abs(spot.x), abs(spot.y)) for spot in spots))
    bottom = min(-0.2, *(spot.y - 0.15 for spot in spots))
    left = min(-0.2, *(spot.x - 0.15 for spot in spots))
    width = top + 0.45 - left
    unit = min(340 / width, 300 / (top - bottom))
    return Plane(titles, Domain(left, left + width), Domain(bottom, top), unit)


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

    plane = plane_around(drawn.titles(scores.axes, facts.shares), rows + arrows)
    named = narrator.details.dataset.has_ids and len(rows) <= _MOST_NAMED_ROWS
    plane.points(rows, size=24 if named else 10, opacity=0.7 if named else 0.35)
    plane.arrows(arrows)
    plane.points(categories, size=70, shape="square")
    plane.name(arrows + categories)
    if named:
        plane.name(rows, ROW_FONT, reach=0)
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
    rows = [Spot(x, y, name, colours.MUTED) for x, y, name in zip(xs, ys, narrator.ids, strict=True)]
    plane = plane_around(view.titles, rows)
    named = narrator.details.dataset.has_ids and len(rows) <= _MOST_NAMED_ROWS
    plane.points(rows, size=24 if named else 10, opacity=0.7)
    if named:
        plane.name(rows, ROW_FONT, reach=2)
    yield Figure(
        key=f"{narrator.key_of(pipeline)}-map",
        title=narrator.text("row_map_title", pipeline=pipeline),
        note=narrator.sentences(narrator.text("row_map_note"), narrator.sample_note()),
        panels=[plane.drawing()],
    )
