"""Figures as SVG and PNG, from the same specs that the page draws."""

from functools import cache
from typing import Any

import vl_convert

from ksweep.report import charts
from ksweep.report.blocks import Figure, Shared, Spec, printable

SCALE = 2.5
FONT_NEEDED = "Noto Sans CJK SC (on Debian and Ubuntu, the package fonts-noto-cjk)"
_AXES = 70
"""The room that a panel's axis and gap take, roughly."""


def _plain(value: Any) -> Any:
    """With shared values written out. A control character would abort the process inside vl-convert."""
    if isinstance(value, Shared):
        return _plain(value.values)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _legend(figure: Figure) -> Spec:
    """Entries flow into lines, as they do on the page."""
    x, line, entries = 0.0, 0, []
    for colour, meaning in figure.legend:
        text = charts.short(meaning, 600)
        if x and x + charts.text_width(text, 12) > charts.WIDTH - _AXES:
            x, line = 0, line + 1
        entries.append((x, line, colour, text))
        x += charts.text_width(text, 12) + 40
    data = charts.by_columns("x y colour text", entries)
    width = max(start + charts.text_width(text, 12) for start, _, _, text in entries) + 11
    at = {"x": charts.bare("x", 0, width), "y": charts.bare("y", line + 0.5, -0.5)}
    layers = [
        charts.layer(
            {"type": "square", "size": 120, "opacity": 1}, data, color={"field": "colour", "scale": None}, **at
        ),
        charts.layer({"type": "text", "align": "left", "dx": 11, "fontSize": 12}, data, text={"field": "text"}, **at),
    ]
    return charts.drawing(layers, width, 18 * (line + 1))


def svg(figure: Figure) -> str:
    panels: list[Spec] = [{"width": charts.WIDTH / figure.columns - _AXES} | panel for panel in figure.panels]
    apart = {"resolve": {"scale": dict.fromkeys(("color", "stroke", "fill", "shape", "strokeDash"), "independent")}}
    params = [param for panel in panels for param in panel.pop("params", [])]
    parts = [{"concat": panels, "columns": figure.columns, **apart}, *([_legend(figure)] if figure.legend else [])]
    spec = {"vconcat": parts, "center": True, "params": params, "config": charts.CONFIG, "background": "white", **apart}
    return vl_convert.vegalite_to_svg(_plain(spec), allowed_base_urls=[])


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
    return any("\u2e80" <= letter <= "\u9fff" for letter in drawn) and not has_chinese_font()
