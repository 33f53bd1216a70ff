"""A plot of named points, with the same scale on both axes."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart
from ksweep.report.parts.view import Domain

ROW_FONT = 9.5
_FONT = 11
_LINE_HEIGHT = 12


class Spot(NamedTuple):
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


class Plane:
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

    def points(self, spots: list[Spot], **mark: object) -> None:
        if spots:
            data = {**charts.by_columns(spots), "tip": [spot.text for spot in spots]}
            self._coloured({"type": "point", "filled": True, "opacity": 0.9} | mark, data)

    def arrows(self, spots: list[Spot]) -> None:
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

    def _places(self, spot: Spot, size: float, reach: int) -> Iterator[_Label]:
        """Beside the spot, away from the origin if it can be, and then up to `reach` half lines above or below."""
        text = charts.short(spot.text, 130)
        width = charts.text_width(text, size) / self.unit
        right = spot.x + 7 / self.unit
        left = spot.x - 7 / self.unit - width
        for x in (right, left) if spot.x >= 0 else (left, right):
            for steps in sorted(range(-reach, reach + 1), key=abs):
                y = spot.y + steps * _LINE_HEIGHT / 2 / self.unit
                yield _Label(x=x, y=y, text=text, colour=spot.colour, width=width)

    def name(self, spots: list[Spot], size: float = _FONT, reach: int = 12) -> None:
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


def plane_around(titles: list[str], spots: list[Spot]) -> Plane:
    """It shows the origin and all the spots, with a margin for names."""
    xs = [0, *(spot.x for spot in spots)]
    ys = [0, *(spot.y for spot in spots)]
    unit = min(560 / (max(xs) - min(xs)), 380 / (max(ys) - min(ys) or 1e-300))
    across = Domain(min(xs) - 80 / unit, max(xs) + 80 / unit)
    up = Domain(min(ys) - 30 / unit, max(ys) + 30 / unit)
    return Plane(titles, across, up, unit)
