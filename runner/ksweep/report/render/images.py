"""Figures as SVG and PNG, from the same charts that the page draws."""

from functools import cache
from typing import Any, NamedTuple

import vl_convert

from ksweep.report import charts
from ksweep.report.blocks import Chart, Figure, Pooled, printable

SCALE = 2.5
FONT_NEEDED = "Noto Sans CJK SC (on Debian and Ubuntu, the package fonts-noto-cjk)"
_AXES = 70
"""The room that a panel's axis and gap take, roughly."""
_LEGEND_FONT = 12
_SCALES_APART = {"scale": dict.fromkeys(("color", "stroke", "fill", "shape", "strokeDash"), "independent")}


def _plain(value: Any) -> Any:
    """With pooled values written out. A control character would abort the process inside vl-convert."""
    if isinstance(value, Pooled):
        return _plain(value.values)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return printable(value) if isinstance(value, str) else value


class _PlacedEntry(NamedTuple):
    x: float
    y: int
    """Its line."""
    colour: str
    text: str


def _flowed(figure: Figure) -> list[_PlacedEntry]:
    """The legend's entries flow into lines, as they do on the page."""
    entries = []
    x = 0.0
    line = 0
    for entry in figure.legend:
        text = charts.short(entry.meaning, 600)
        width = charts.text_width(text, _LEGEND_FONT)
        if x and x + width > charts.WIDTH - _AXES:
            x = 0
            line += 1
        entries.append(_PlacedEntry(x=x, y=line, colour=entry.colour, text=text))
        x += width + 40
    return entries


def _legend(figure: Figure) -> Chart:
    entries = _flowed(figure)
    last_line = entries[-1].y
    width = max(entry.x + charts.text_width(entry.text, _LEGEND_FONT) for entry in entries) + 11
    data = charts.by_columns(entries)
    x = charts.bare("x", 0, width)
    y = charts.bare("y", last_line + 0.5, -0.5)
    swatch = {"type": "square", "size": 120, "opacity": 1}
    words = {"type": "text", "align": "left", "dx": 11, "fontSize": _LEGEND_FONT}
    layers = [
        charts.layer(swatch, data, color={"field": "colour", "scale": None}, x=x, y=y),
        charts.layer(words, data, text={"field": "text"}, x=x, y=y),
    ]
    return charts.drawing(layers, width, 18 * (last_line + 1))


def svg(figure: Figure) -> str:
    """The figure's panels and legend in one picture."""
    panel_width = charts.WIDTH / figure.columns - _AXES
    panels: list[Chart] = []
    params: dict[str, Chart] = {}
    for panel in figure.panels:
        sized: Chart = {"width": panel_width} | panel
        params |= {param["name"]: param for param in sized.pop("params", [])}  # Vega-Lite takes these at the top only
        panels.append(sized)
    parts: list[Chart] = [{"concat": panels, "columns": figure.columns, "resolve": _SCALES_APART}]
    if figure.legend:
        parts.append(_legend(figure))
    whole = {
        "vconcat": parts,
        "center": True,
        "params": list(params.values()),
        "config": charts.CONFIG,
        "background": "white",
        "resolve": _SCALES_APART,
    }
    return vl_convert.vegalite_to_svg(_plain(whole), allowed_base_urls=[])


def png(drawn: str) -> bytes:
    return vl_convert.svg_to_png(drawn, scale=SCALE)


@cache
def has_chinese_font() -> bool:
    """Without one, two different characters are drawn as the same empty box."""
    frame = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><text y="15" font-family=\'{}\'>{}</text></svg>'
    )
    return png(frame.format(charts.FONT, "中")) != png(frame.format(charts.FONT, "类"))


def lacks_font(drawn: str) -> bool:
    """Whether this SVG has Chinese text that a PNG would show as boxes."""
    return any("\u2e80" <= letter <= "\u9fff" for letter in drawn) and not has_chinese_font()
