"""The clusters on a map, and the rows that it cannot show."""

import math
import re
from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Chart, Figure, LegendEntry, Pooled, Row, Table, Varying, number
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.result import maps
from ksweep.result.maps.shapes import Shape
from ksweep.result.schema.results import CandidateRecord

_SMALL = 110
"""A shape of less area, on the grid, also gets a dot."""
_TALLEST = 620
_MARGIN = 5
_MOST_NAMED_ROWS = 200
_CHINESE = re.compile("[\u4e00-\u9fff]")
_LAND = {"type": "geoshape", "stroke": "white", "strokeWidth": 0.4, "strokeJoin": "round"}
_DOT = {"type": "circle", "size": 34, "opacity": 1, "stroke": "white", "strokeWidth": 0.7}


def _polygon(shape: Shape) -> Chart:
    """As GeoJSON, in which a ring ends where it began."""
    rings = []
    for ring in shape.rings:
        points = [[x, y] for x, y in zip(ring[::2], ring[1::2], strict=True)]
        rings.append([*points, points[0]])
    return {"type": "Polygon", "coordinates": rings}


def _name(narrator: Narrator, shape: Shape) -> str:
    """A Chinese report takes its first Chinese name. A few specks of the world have none, and go unnamed."""
    if narrator.language != "zh":
        return shape.names[0]
    otherwise = shape.names[0] if narrator.files.options.map_file else ""
    return next((name for name in shape.names if _CHINESE.search(name)), otherwise)


class _Map:
    """What is the same for all candidates: the outlines, their names and the size of the picture."""

    def __init__(self, narrator: Narrator, placement: maps.Placement) -> None:
        self.narrator = narrator
        self.shapes = placement.shapes
        self.rows = placement.rows
        self.names = [_name(narrator, shape) for shape in self.shapes]
        for shape, row in self.rows.items():
            self.names[shape] = placement.places[row]
        self.pooled_names = Pooled(self.names)
        self.pooled_rows = Pooled([self.rows.get(shape) for shape in range(len(self.shapes))])
        self.pooled_outlines = Pooled([_polygon(shape) for shape in self.shapes])
        self.dots = {shape: self.shapes[shape].middle for shape in self.rows if self.shapes[shape].area < _SMALL}

        rings = [ring for shape in self.shapes for ring in shape.rings]
        right = max(max(ring[::2]) for ring in rings) or 1
        bottom = max(max(ring[1::2]) for ring in rings) or 1
        self.scale = min(charts.WIDTH / right, _TALLEST / bottom)
        self.width = right * self.scale + 2 * _MARGIN
        self.height = bottom * self.scale + 2 * _MARGIN

    def _chart(self, labels: list[int], by_label: list[LegendEntry]) -> Chart:
        no_data = len(by_label)
        clusters = [no_data] * len(self.shapes)
        for shape, row in self.rows.items():
            clusters[shape] = labels[row]

        palette = [*(entry.colour for entry in by_label), colours.LAND]
        colour = charts.coloured("cluster", range(no_data + 1), palette)
        meaning = charts.lookup(
            [*(entry.meaning for entry in by_label), self.narrator.text("no_data")], "datum.cluster"
        )
        tip = charts.derive("tip", f"datum.name + '\\n' + {meaning}")
        land: charts.Columns = {
            "shape": self.pooled_outlines,
            "name": self.pooled_names,
            "row": self.pooled_rows,
            "cluster": clusters,
        }
        layers = [charts.layer(_LAND, land, tip, shape={"field": "shape", "type": "geojson"}, color=colour)]
        if self.dots:
            dots: charts.Columns = {
                "x": [middle.x for middle in self.dots.values()],
                "y": [middle.y for middle in self.dots.values()],
                "name": [self.names[shape] for shape in self.dots],
                "row": [self.rows[shape] for shape in self.dots],
                "cluster": [clusters[shape] for shape in self.dots],
            }
            layers.append(
                charts.layer(_DOT, dots, tip, longitude={"field": "x"}, latitude={"field": "y"}, color=colour)
            )
        projection = {"type": "identity", "scale": self.scale, "translate": [_MARGIN, _MARGIN]}
        drawing = charts.drawing(layers, self.width, self.height) | {"projection": projection}
        return charts.with_traits(drawing, rows=True)

    def _title(self) -> str:
        panel = self.narrator.details.panel
        if panel:
            return self.narrator.text("map_period_title", period=panel.map_period)
        return self.narrator.text("map_title")

    def _note(self) -> str:
        narrator = self.narrator
        drawn = len(self.rows)
        panel = narrator.details.panel
        total = len(panel.map_units) if panel else len(narrator.ids)
        return narrator.sentences(
            narrator.text("map_all" if drawn == total else "map_some", drawn=drawn, total=total),
            narrator.text("map_dots") if self.dots else "",
            "" if panel else narrator.sample_note(),
            "" if narrator.files.options.map_file else narrator.text("map_credit"),
        )

    def figure(self, key: str, title: str, labels: list[int], by_label: list[LegendEntry], listed: list[int]) -> Figure:
        """`listed` are the labels that the legend names."""
        legend = [by_label[label] for label in listed]
        if len(self.rows) < len(self.shapes):
            legend.append(LegendEntry(colours.LAND, self.narrator.text("no_data")))
        return Figure(key=key, title=title, note=self._note(), panels=[self._chart(labels, by_label)], legend=legend)

    def blocks(self, candidate: CandidateRecord) -> Iterator[Block]:
        narrator = self.narrator
        by_label = list(map(LegendEntry, narrator.palette(candidate), narrator.titles(candidate), strict=True))
        labels = narrator.details_of(candidate).labels
        yield self.figure("map", self._title(), labels, by_label, narrator.labels_in_use(candidate))


def _map_of(narrator: Narrator) -> tuple[maps.Placement, _Map | None]:
    def make() -> tuple[maps.Placement, _Map | None]:
        placement = maps.place(narrator.files)
        return placement, _Map(narrator, placement) if placement.rows else None

    return narrator.once("the map", make)


def ranking_map(narrator: Narrator, pipeline: str) -> Iterator[Figure]:
    """A pipeline's ranking in bands of equal size. Components that are only a step towards clusters have none."""
    space = narrator.details.spaces[pipeline]
    is_a_step = space.components and any(own.pipeline == pipeline for own in narrator.results.candidates)
    if not narrator.files.options.map or space.ranking is None or (is_a_step and not narrator.files.options.ranking):
        return
    _, drawn = _map_of(narrator)
    rows = narrator.results.dataset.rows_used
    size = math.ceil(rows / len(colours.SEQUENTIAL))
    bands = [
        LegendEntry(colour, narrator.text("ranks_from_to", first=first, last=min(first + size - 1, rows)))
        for colour, first in zip(colours.SEQUENTIAL, range(1, rows + 1, size), strict=False)
    ]
    if drawn:
        labels = [(rank - 1) // size for rank in space.ranking.rank]
        title = narrator.text("ranking_map_title", pipeline=pipeline)
        yield drawn.figure(f"{narrator.key_of(pipeline)}-ranking-map", title, labels, bands, list(range(len(bands))))


def _not_on_map(narrator: Narrator, placement: maps.Placement) -> Iterator[Table]:
    rows: list[Row] = []
    for reason, missed in placement.missed.items():
        if missed:
            places = narrator.listing([placement.places[row] for row in missed], _MOST_NAMED_ROWS)
            rows.append([narrator.text(f"map_{reason}"), number(len(missed)), places])
    if rows:
        yield Table(
            key="not-on-map",
            title=narrator.text("missed_title"),
            head=narrator.texts("reason", "rows", "which"),
            rows=rows,
            note=narrator.text("missed_note"),
        )


def blocks(narrator: Narrator) -> Iterator[Block]:
    if not narrator.files.options.map:
        return
    placement, drawn = _map_of(narrator)
    if drawn:
        yield Varying(drawn.blocks)
    yield from _not_on_map(narrator, placement)


SECTION = Section(key="map", position=30, blocks=blocks, switched=True)
