"""A matrix as coloured squares."""

from collections.abc import Sequence

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart

_ROW_NAME_WIDTH = 330
_WIDEST_SQUARE = 110
_NARROWEST_WRITTEN = 32
"""A narrower square has no room for its figure, so a colour key is drawn instead."""

Matrix = Sequence[Sequence[float | None]]


def _squares(values: Matrix, decimals: int) -> charts.Columns:
    data: dict[str, list[float]] = {"y": [], "x": [], "value": []}
    for y, row in enumerate(values):
        for x, value in enumerate(row):
            if value is not None:
                data["y"].append(y)
                data["x"].append(x)
                data["value"].append(round(value, decimals))
    return data


def _column_axis(columns: Sequence[str], square_width: float) -> Chart:
    """The names are level if they fit, and else turned."""
    labels: Chart = {}
    if any(charts.text_width(charts.short(name)) >= square_width - 6 for name in columns):
        labels["labelAngle"] = -90 if square_width < 24 else -40
    if square_width < 12:
        labels["labelFontSize"] = 8
    return charts.band("x", columns, 130, orient="top", domain=False, **labels)


def heatmap(
    rows: Sequence[str], columns: Sequence[str], values: Matrix, *, reach: float, decimals: int = 2, signed: bool = True
) -> Chart:
    """Blue at -reach, unless no value is `signed`, and red at +reach, with the figures where they fit."""
    margin = max(charts.text_width(charts.short(name, _ROW_NAME_WIDTH)) for name in rows) + 16
    square_width = min(_WIDEST_SQUARE, (charts.WIDTH - margin) / len(columns))
    square_height = 26 if len(rows) <= 24 else 14
    written = square_width >= _NARROWEST_WRITTEN

    value = f"format(abs(datum.value) < {0.5 / 10**decimals} ? 0 : datum.value, '.{decimals}f')"
    data = _squares(values, decimals)
    x = _column_axis(columns, square_width)
    y = charts.band("y", rows, _ROW_NAME_WIDTH, domain=False)
    scale = {"domain": [-reach, 0, reach], "range": list(colours.DIVERGING), "clamp": True, "interpolate": "lab"}
    if not signed:
        scale |= {"domain": [0, reach], "range": list(colours.DIVERGING[1:])}
    key = {"title": None, "gradientLength": 70, "gradientThickness": 8, "labelColor": colours.MUTED}
    shade = charts.field("value") | {"scale": scale, "legend": None if written else key}
    row_name = charts.lookup(rows, "datum.y")
    column_name = charts.lookup(columns, "datum.x")
    tip = charts.derive("tip", f"{row_name} + ' × ' + {column_name} + '\\n' + {value}")
    layers = [charts.layer({"type": "rect", "stroke": "white", "strokeWidth": 1}, data, tip, x=x, y=y, color=shade)]
    if written:
        ink = {"condition": {"test": f"abs(datum.value) > {0.7 * reach}", "value": "white"}, "value": colours.INK}
        figure = charts.derive("text", value)
        layers.append(charts.layer({"type": "text"}, data, figure, x=x, y=y, text={"field": "text"}, color=ink))

    width = square_width * len(columns)
    return charts.drawing(layers, width, square_height * len(rows), least=int(0.85 * (width + margin)))
