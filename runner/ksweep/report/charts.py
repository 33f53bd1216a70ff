"""The parts that figures are made of, in Vega-Lite.

Users' text is only ever a data value, a title or a quoted literal: fields have fixed names, and an axis of names is
an axis of positions with a look-up, so odd or repeated names cannot change a chart.
"""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ksweep.report import colours
from ksweep.report.blocks import Shared, Spec, number, printable

WIDTH = 840
FONT = '"Helvetica Neue", Arial, "Liberation Sans", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
CONFIG: Spec = {
    "font": FONT,
    "aria": False,
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "frame": "group",
        "offset": 8,
        "fontSize": 12,
        "color": colours.INK,
        "subtitleColor": colours.MUTED,
    },
    "axis": {
        **dict.fromkeys(("labelColor", "titleColor"), colours.MUTED),
        **dict.fromkeys(("domainColor", "tickColor"), "#b9c0c8"),
        **{"gridColor": "#edf0f2", "labelFontSize": 11, "titleFontWeight": "normal", "titleFontSize": 11.5},
        "labelLimit": 400,
    },
    "axisQuantitative": {"tickCount": 5, "labelSeparation": 6},
    "text": {"color": colours.INK, "fontSize": 11},
}
_TICK = "abs(datum.value) >= 1e4 ? format(datum.value, '.4~s') : format(datum.value, '.6~g')"


@lru_cache(4096)
def text_width(text: str, size: float = 11) -> float:
    """In pixels, roughly."""
    return size * sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.66 if c.isupper() else 0.53 for c in text)


def short(text: str, pixels: float = 170) -> str:
    """One line that fits. The middle goes, since long names often differ only at their ends."""
    text = " ".join(printable(text).split())
    if (width := text_width(text)) <= pixels:
        return text
    keep = max(2, int(len(text) * pixels / width) - 2)
    return f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"


def _literal(text: str) -> str:
    """Vega's parser takes a quoted `if` or `constructor` for a name, unless something follows it."""
    return f"{printable(text)} "


def lookup(texts: Sequence[str], index: str) -> str:
    """An expression for one of these texts."""
    return f"{json.dumps([_literal(text) for text in texts])}[{index}]"


def layer(mark: Spec, columns: Mapping[str, Any], *steps: Spec, **encoding: Spec) -> Spec:
    """Marks for data given by columns, each a sequence or `Shared`. A column named `tip` is shown on hovering."""
    data = {name: values if isinstance(values, Shared) else list(values) for name, values in columns.items()}
    tip = {"tooltip": {"field": "tip"}} if "tip" in columns or any(step.get("as") == "tip" for step in steps) else {}
    return {
        "mark": mark,
        "data": {"values": [data]},
        "transform": [{"flatten": list(data)}, *steps],
        "encoding": encoding | tip,
    }


def by_columns(names: str, rows: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """Rows turned into the columns that `layer` takes. `names` are parted by spaces."""
    return {name: [row[i] for row in rows] for i, name in enumerate(names.split())}


def derive(name: str, expression: str) -> Spec:
    return {"calculate": expression, "as": name}


def field(name: str) -> Spec:
    return {"field": name, "type": "quantitative"}


def amount(name: str, title: str | None = None, axis: Spec | None = None, **scale: Any) -> Spec:
    ticks = {} if axis and "format" in axis else {"labelExpr": _TICK}
    return field(name) | {"scale": {"zero": False} | scale, "axis": {"title": title} | ticks | (axis or {})}


def bare(name: str, low: float, high: float) -> Spec:
    """A position with no axis."""
    return field(name) | {"scale": {"domain": [low, high], "nice": False, "zero": False}, "axis": None}


def counts(name: str, values: Sequence[int], title: str | None) -> Spec:
    """An axis of whole numbers, such as k."""
    ticks = list(values[:: len(values) // 13 + 1])
    return amount(
        name,
        title,
        {"values": ticks, "tickCount": 2 * len(ticks), "grid": False},
        domain=[min(values) - 0.4, max(values) + 0.4],
        nice=False,
    )


def band(name: str, labels: Sequence[str], pixels: float = 170, **axis: Any) -> Spec:
    """An axis of names, for a field that holds their positions."""
    shown = lookup([short(label, pixels) for label in labels], "datum.value")
    return {
        "field": name,
        "type": "ordinal",
        "scale": {"domain": list(range(len(labels)))},
        "axis": {"title": None, "labelExpr": shown, "labelAngle": 0, "ticks": False, "labelPadding": 6} | axis,
    }


def coloured(name: str, keys: Sequence[Any], palette: Sequence[Any]) -> Spec:
    return {"field": name, "type": "nominal", "scale": {"domain": list(keys), "range": list(palette)}, "legend": None}


def by_cluster(k: int) -> Spec:
    return coloured("cluster", range(k + 1), [colours.of_cluster(label) for label in range(k + 1)])


def guide(channel: str, value: float, dashed: bool = True) -> Spec:
    """A reference line at an x or a y."""
    mark = {"type": "rule", "color": colours.MUTED, "strokeDash": [4, 3] if dashed else []}
    return layer(mark, {channel: [value]}, **{channel: field(channel)})


def panel(layers: list[Spec], height: float, title: str = "", subtitle: str = "", least: int = 0) -> Spec:
    """It takes the width that it is given, but no less than `least`."""
    heading = {"title": {"text": _literal(short(title, 230)), "subtitle": subtitle}} if title else {}
    return {"layer": layers, "height": height, "usermeta": {"least": least}, **heading}


def drawing(layers: list[Spec], width: float, height: float, least: int = 0) -> Spec:
    """A panel whose proportions matter: the page scales it whole."""
    return panel(layers, height, least=least) | {"width": width}


def room_for(names: Sequence[str]) -> int:
    """The least width for bars with these names."""
    return 230 + int(max(text_width(short(name, 380)) for name in names))


def bars(names: Sequence[str], values: Sequence[float], texts: Sequence[str], end: float, colour: Spec) -> list[Spec]:
    """Level bars from 0, each with its figure written beside it. `cluster` counts them from 1."""
    data: dict[str, Any] = {"y": range(len(names)), "x": values, "text": texts, "cluster": range(1, len(names) + 1)}
    x, y = bare("x", min(0, *values), end), band("y", names, 380, domain=False)
    return [
        layer({"type": "bar", "height": {"band": 0.72}, "orient": "horizontal"}, data, x=x, y=y, color=colour),
        layer({"type": "text", "align": "left", "dx": 5}, data, x=x, y=y, text={"field": "text"}),
    ]


def heatmap(
    rows: Sequence[str], columns: Sequence[str], values: Sequence[Sequence[float | None]], reach: float
) -> Spec:
    """Blue at -reach and red at +reach, with the figures written in where they fit."""
    cells = [(i, j, round(x, 4)) for i, row in enumerate(values) for j, x in enumerate(row) if x is not None]
    data = by_columns("y x value", cells)
    margin = max(text_width(short(name, 330)) for name in rows) + 16
    step = min(110, (WIDTH - margin) / len(columns))
    level = all(text_width(short(name)) < step - 6 for name in columns)
    height = 26 if len(rows) <= 24 else 14
    crowded = {"labelFontSize": 8} if step < 12 else {}
    turn = {} if level else {"labelAngle": -90 if step < 24 else -40}
    x = band("x", columns, 130, orient="top", domain=False, **turn | crowded)
    y = band("y", rows, 330, domain=False)
    scale = {"domain": [-reach, 0, reach], "range": list(colours.DIVERGING), "clamp": True, "interpolate": "lab"}
    key = {"title": None, "gradientLength": 70, "gradientThickness": 8, "labelColor": colours.MUTED}
    written = step >= 32
    shade = field("value") | {"scale": scale, "legend": None if written else key}
    figure = "format(abs(datum.value) < 0.005 ? 0 : datum.value, '.2f')"
    tip = derive("tip", f"{lookup(rows, 'datum.y')} + ' × ' + {lookup(columns, 'datum.x')} + '\\n' + {figure}")
    layers = [layer({"type": "rect", "stroke": "white", "strokeWidth": 1}, data, tip, x=x, y=y, color=shade)]
    if written:
        ink = {"condition": {"test": f"abs(datum.value) > {0.7 * reach}", "value": "white"}, "value": colours.INK}
        layers.append(
            layer({"type": "text"}, data, derive("text", figure), x=x, y=y, text={"field": "text"}, color=ink)
        )
    width = step * len(columns)
    return drawing(layers, width, height * len(rows), least=int(0.75 * (width + margin)))


def histogram(name: str, found: dict[str, Any], subtitle: str) -> Spec:
    edges = found["edges"]
    tips = [
        f"{number(a).text} – {number(b).text}: {n:,}"
        for a, b, n in zip(edges, edges[1:], found["counts"], strict=False)
    ]
    data = {"x": edges[:-1], "x2": edges[1:], "y": found["counts"], "tip": tips}
    x, y = amount("x", axis={"grid": False, "tickCount": 4}, nice=False), amount("y", None, {"tickCount": 3}, zero=True)
    mark = {"type": "rect", "color": colours.FILL, "stroke": "white", "strokeWidth": 0.5}
    return panel(
        [layer(mark, data, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}), guide("x", found["mean"])],
        80,
        short(name, 160),
        subtitle,
    )
