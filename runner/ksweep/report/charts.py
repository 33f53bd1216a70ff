"""The parts that figures are made of, in Vega-Lite.

Users' text is only ever a data value, a title or a quoted literal: fields have fixed names, and an axis of names is
an axis of positions with a look-up, so odd or repeated names cannot change a chart.
"""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ksweep.report import colours
from ksweep.report.blocks import Chart, Pooled, printable

WIDTH = 840
FONT = '"Helvetica Neue", Arial, "Liberation Sans", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
CONFIG: Chart = {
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
        "labelColor": colours.MUTED,
        "titleColor": colours.MUTED,
        "domainColor": "#b9c0c8",
        "tickColor": "#b9c0c8",
        "gridColor": "#edf0f2",
        "labelFontSize": 11,
        "titleFontWeight": "normal",
        "titleFontSize": 11.5,
        "labelLimit": 400,
    },
    "axisQuantitative": {"tickCount": 5, "labelSeparation": 6},
    "text": {"color": colours.INK, "fontSize": 11},
}
FULL_WIDTH_ONLY = "at_full_width"
_BAR_NAME_WIDTH = 380
_TICK = "abs(datum.value) >= 1e4 ? format(datum.value, '.4~s') : format(datum.value, '.6~g')"

Columns = Mapping[str, Iterable[object] | Pooled]
"""A layer's data, by the names of its fields."""


def _letter_width(letter: str) -> float:
    """As a share of the font's size."""
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.66 if letter.isupper() else 0.53


@lru_cache(4096)
def text_width(text: str, size: float = 11) -> float:
    """In pixels, roughly."""
    return size * sum(map(_letter_width, text))


@lru_cache(4096)
def short(text: str, pixels: float = 170) -> str:
    """One line that fits. The middle goes, since long names often differ only at their ends."""
    text = " ".join(printable(text).split())
    width = text_width(text)
    if width <= pixels:
        return text
    kept = max(2, int(len(text) * pixels / width) - 2)
    tail = kept // 3
    return f"{text[: kept - tail]}…{text[len(text) - tail :]}"


def _literal(text: str) -> str:
    """Vega's parser takes a quoted `if` or `constructor` for a name, unless something follows it."""
    return f"{printable(text)} "


def lookup(texts: Sequence[str], index: str) -> str:
    """An expression for one of these texts."""
    return f"{json.dumps([_literal(text) for text in texts])}[{index}]"


def layer(mark: Chart, columns: Columns, *transforms: Chart, **encoding: Chart) -> Chart:
    """Marks for data given by columns. A field named `tip` is shown on hovering."""
    data = {name: values if isinstance(values, Pooled) else list(values) for name, values in columns.items()}
    if "tip" in columns or any(transform.get("as") == "tip" for transform in transforms):
        encoding["tooltip"] = {"field": "tip"}
    return {
        "mark": mark,
        "data": {"values": [data]},
        "transform": [{"flatten": list(data)}, *transforms],
        "encoding": encoding,
    }


def by_columns(records: Sequence[NamedTuple]) -> Columns:
    """One or more records of a kind, as the columns that `layer` takes."""
    return dict(zip(records[0]._fields, zip(*records, strict=True), strict=True))


def derive(name: str, expression: str) -> Chart:
    """A transform that computes a new field."""
    return {"calculate": expression, "as": name}


def field(name: str) -> Chart:
    """A number that follows the scale and axis of another layer."""
    return {"field": name, "type": "quantitative"}


def amount(name: str, title: str | None = None, axis: Chart | None = None, **scale: Any) -> Chart:
    """An axis of numbers."""
    axis = axis or {}
    ticks = {} if "format" in axis else {"labelExpr": _TICK}
    return field(name) | {"scale": {"zero": False} | scale, "axis": {"title": title} | ticks | axis}


def bare(name: str, low: float, high: float) -> Chart:
    """A position with no axis."""
    return field(name) | {"scale": {"domain": [low, high], "nice": False, "zero": False}, "axis": None}


def counts(name: str, values: Sequence[int], title: str | None) -> Chart:
    """An axis of whole numbers, such as k."""
    stride = len(values) // 13 + 1
    ticks = list(values[::stride])
    axis = {"values": ticks, "tickCount": 2 * len(ticks), "grid": False}
    return amount(name, title, axis, domain=[min(values) - 0.4, max(values) + 0.4], nice=False)


def cluster_axis(title: str | None) -> Chart:
    """An axis of the clusters' numbers."""
    return {"field": "cluster", "type": "ordinal", "axis": {"title": title, "labelAngle": 0, "labelOverlap": True}}


def band(name: str, labels: Sequence[str], pixels: float = 170, **axis: Any) -> Chart:
    """An axis of names, for a field that holds their positions."""
    shown = lookup([short(label, pixels) for label in labels], "datum.value")
    return {
        "field": name,
        "type": "ordinal",
        "scale": {"domain": list(range(len(labels)))},
        "axis": {"title": None, "labelExpr": shown, "labelAngle": 0, "ticks": False, "labelPadding": 6} | axis,
    }


def coloured(name: str, keys: Sequence[object], palette: Sequence[object]) -> Chart:
    """A colour, shape or dash for each value of a field."""
    return {"field": name, "type": "nominal", "scale": {"domain": list(keys), "range": list(palette)}, "legend": None}


def by_cluster(palette: Sequence[str]) -> Chart:
    """The colours of the field `cluster`, given those of a candidate's labels."""
    return coloured("cluster", range(len(palette)), palette)


def guide(channel: str, value: float) -> Chart:
    """A dashed reference line at an x or a y."""
    mark = {"type": "rule", "color": colours.MUTED, "strokeDash": [4, 3]}
    return layer(mark, {channel: [value]}, **{channel: field(channel)})


def panel(layers: list[Chart], height: float, title: str = "", subtitle: str = "", *, least: int = 0) -> Chart:
    """It takes the width that it is given, but no less than `least`."""
    heading = {"title": {"text": _literal(short(title, 230)), "subtitle": subtitle}} if title else {}
    return {"layer": layers, "height": height, "usermeta": {"least": least}, **heading}


def drawing(layers: list[Chart], width: float, height: float, *, least: int = 0) -> Chart:
    """A panel whose proportions matter: the page scales it whole."""
    return panel(layers, height, least=least) | {"width": width}


def with_traits(chart: Chart, **traits: bool) -> Chart:
    """Tells the page how to treat a panel.

    `rows`: its marks have the field `row`. `turns`: dragging sets its parameters `yaw` and `pitch`. `reflows`: on a
    narrow screen it is laid out anew, without the layers whose name begins with FULL_WIDTH_ONLY.
    """
    return chart | {"usermeta": chart["usermeta"] | traits}


def across(panels: int) -> int:
    """How many of these panels go in a row."""
    return 2 if panels == 4 else min(panels, 3)


def bars(
    names: Sequence[str], values: Sequence[float], texts: Sequence[str], *, end: float, colour: Chart
) -> list[Chart]:
    """The layers of level bars from 0, each with its text beside it."""
    data: Columns = {"y": range(len(names)), "x": values, "text": texts}
    x = bare("x", min(0, *values), end)
    y = band("y", names, _BAR_NAME_WIDTH, domain=False)
    return [
        layer({"type": "bar", "height": {"band": 0.72}, "orient": "horizontal"}, data, x=x, y=y, color=colour),
        layer({"type": "text", "align": "left", "dx": 5}, data, x=x, y=y, text={"field": "text"}),
    ]


def room_for(names: Sequence[str]) -> int:
    """The least width for bars with these names."""
    return 230 + int(max(text_width(short(name, _BAR_NAME_WIDTH)) for name in names))
