"""The rows of a candidate in its own space, flat and in three dimensions."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Candidate, Figure, Shared, Spec
from ksweep.report.context import Context

_WIDTH, _HEIGHT, _FONT = 770, 440, 9.5
_MOST_LABELLED = 500
_Box = tuple[float, float, float, float]


class _View:
    """A pipeline's rows, with what is the same for all its candidates. The axes with most variance come first."""

    def __init__(self, c: Context, pipeline: str) -> None:
        view = c.details["spaces"][pipeline]["view"]
        order = sorted(range(len(view["axes"])), key=lambda i: -round(view["shares"][i] or 0, 6))
        self.order, self.projected = order, view["projected"]
        self.shares = [view["shares"][i] or 0 for i in order]
        self.axes = [charts.short(view["axes"][i], 260) for i in order]
        columns = [[float(f"{point[i] or 0:.7g}") for point in view["points"]] for i in order]
        if len(columns) == 1:  # rows are spread out evenly, only so that they can be told apart
            columns.append([round(row * 0.618034 % 1, 4) for row in range(len(c.ids))])
        margins = [0.06 * (max(x) - min(x)) or 1 for x in columns]
        self.domains = [[min(x) - margin, max(x) + margin] for x, margin in zip(columns, margins, strict=True)]
        self.columns = dict(zip("xyz", map(Shared, columns), strict=False))
        labelled = c.details["dataset"]["has_ids"] and len(c.ids) <= _MOST_LABELLED
        self.labels = self._labels(c.ids) if labelled else []

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        (left, right), (low, high) = self.domains[:2]
        return (x - left) / (right - left) * _WIDTH, (high - y) / (high - low) * _HEIGHT

    def _labels(self, ids: list[str]) -> list[tuple[_Box, float, float, str, int]]:
        """As many names as fit beside their points without touching another, the outermost rows first."""
        points = list(zip(self.columns["x"].values, self.columns["y"].values, strict=True))
        spots = [self.pixel(*point) for point in points]
        taken: list[_Box] = [(x - 3.5, y - 3.5, x + 3.5, y + 3.5) for x, y in spots]
        middle, placed = [sorted(axis)[len(axis) // 2] for axis in zip(*spots, strict=True)], []
        for row in sorted(range(len(ids)), key=lambda row: -math.dist(spots[row], middle)):
            (x, y), text = spots[row], charts.short(ids[row], 150)
            for side in (1, -1):
                # The far end is kept clear, so that a name is nearest to its own point.
                ends = sorted((x + 4 * side, x + (charts.text_width(text, _FONT) + 16) * side))
                box = ends[0], y - 5, ends[1], y + 5
                if box[0] > 0 and box[2] < _WIDTH and not _touches(box, taken):
                    taken.append(box)
                    placed.append((box, *points[row], text, side))
                    break
        return placed

    def centres(self, found: list[list[Any]]) -> list[tuple[Any, ...]]:
        """Each with its cluster's number first. In one dimension they stand at half height."""
        return [(j, *(at[i] for i in self.order), 0.5) for j, at in enumerate(found, 1) if None not in at]


def _touches(box: _Box, others: list[_Box]) -> bool:
    x0, y0, x1, y1 = box
    return any(x0 < c and a < x1 and y0 < d and b < y1 for a, b, c, d in others)


def _marks(c: Context, item: Candidate, view: _View, *steps: Spec, x: Spec, y: Spec) -> list[Spec]:
    """The rows, and over them each cluster's numbered centre."""
    k, n = item["k"], len(c.ids)
    rows = view.columns | {"id": c.shared("ids", lambda: c.ids), "cluster": c.labels(item)}
    tip = charts.derive("tip", f"datum.id + '\\n' + {charts.lookup(c.titles(item), 'datum.cluster')}")
    dot = {"type": "circle", "size": 44 if n <= 500 else 14, "opacity": 0.85 if n <= 500 else 0.55}
    centres = view.centres(c.own(item)["centres"])
    layers = [charts.layer(dot, rows, *steps, tip, x=x, y=y, color=charts.by_cluster(k))]
    if centres := [centre for centre in centres if item["sizes"][centre[0] - 1] > 1]:  # one would hide a lone row
        data = charts.by_columns(" ".join(["cluster", *view.columns]), centres)
        ring = {"type": "point", "shape": "diamond", "size": 430, "fill": "white", "strokeWidth": 2, "opacity": 0.92}
        figure = {"type": "text", "fontWeight": "bold", "fontSize": 10, "dy": 0.5}
        layers.append(charts.layer(ring, data, *steps, x=x, y=y, stroke=charts.by_cluster(k)))
        layers.append(charts.layer(figure, data, *steps, x=x, y=y, text={"field": "cluster"}))
    return layers


def _flat(c: Context, item: Candidate, view: _View) -> Figure:
    titles = [f"{name} ({share:.1%})" for name, share in zip(view.axes, view.shares, strict=True)]
    x = charts.amount("x", titles[0], domain=view.domains[0], nice=False)
    y = (
        charts.amount("y", titles[1], domain=view.domains[1], nice=False)
        if titles[1:]
        else charts.bare("y", *view.domains[1])
    )
    layers = _marks(c, item, view, x=x, y=y)
    spots = [view.pixel(*centre[1:3]) for centre in view.centres(c.own(item)["centres"])]
    covered = [(u - 8, v - 8, u + 8, v + 8) for u, v in spots]
    for side, align in ((1, "left"), (-1, "right")):
        if named := [label[1:] for label in view.labels if label[4] == side and not _touches(label[0], covered)]:
            mark = {"type": "text", "fontSize": _FONT, "color": colours.MUTED, "align": align, "dx": 5 * side}
            layers.append(charts.layer(mark, charts.by_columns("x y text", named), x=x, y=y, text={"field": "text"}))
    code = "scatter_line" if len(titles) == 1 else "scatter_projected" if view.projected else "scatter_own"
    note = c.t(code, pipeline=item["pipeline"], share=sum(view.shares[:2]))
    note = c.sentences(note, c.t("scatter_centres"), c.t("scatter_labels") if view.labels else "", c.sample_note())
    return Figure("scatter", c.t("scatter_title"), note, [charts.drawing(layers, _WIDTH, _HEIGHT)], 1, c.legend(item))


def _turned(view: _View, suffix: str = "") -> list[Spec]:
    """From x, y and z to the screen's u and v, as seen from the angles `yaw` and `pitch`."""
    x, y, z = (
        f"((datum.{name}{suffix} - ({(low + high) / 2!r})) / {(high - low) / 2!r})"
        for name, (low, high) in zip("xyz", view.domains, strict=True)
    )
    return [
        charts.derive(f"u{suffix}", f"{x} * cos(yaw) - {y} * sin(yaw)"),
        charts.derive(f"v{suffix}", f"({x} * sin(yaw) + {y} * cos(yaw)) * sin(pitch) + {z} * cos(pitch)"),
    ]


def _solid(c: Context, item: Candidate, view: _View) -> Figure:
    def at(*shares: float) -> list[float]:
        return [low + share * (high - low) for share, (low, high) in zip(shares, view.domains, strict=True)]

    corners = list(product((0, 1), repeat=3))
    edges = [at(*a) + at(*b) for a in corners for b in corners if a < b and math.dist(a, b) == 1]
    frame = charts.by_columns("x y z x2 y2 z2", edges)
    names = [
        (*at(*spot), charts.short(name, 110))
        for spot, name in zip([(0.5, -0.22, 0), (-0.25, 0.5, 0), (0, 1, 1.08)], view.axes, strict=True)
    ]
    words = charts.by_columns("x y z text", names)
    u, v, turned = charts.bare("u", -1.8, 1.8), charts.bare("v", -1.65, 1.65), _turned(view)
    ends = {"x2": {"field": "u2"}, "y2": {"field": "v2"}}
    layers = [
        charts.layer({"type": "rule", "color": "#c5ccd3"}, frame, *turned, *_turned(view, "2"), x=u, y=v, **ends),
        *_marks(c, item, view, *turned, x=u, y=v),
        charts.layer({"type": "text", "fontSize": 12}, words, *turned, x=u, y=v, text={"field": "text"}),
    ]
    angles = [{"name": "yaw", "value": 0.6}, {"name": "pitch", "value": 0.38}]
    note = c.sentences(c.t("solid_note", pipeline=item["pipeline"], axes=view.axes), c.sample_note())
    chart = charts.drawing(layers, 620, 470) | {"params": angles}
    return Figure("scatter-3d", c.t("solid_title"), note, [chart], legend=c.legend(item))


def figures(c: Context, item: Candidate) -> Iterator[Block]:
    view = c.once(("view", item["pipeline"]), lambda: _View(c, item["pipeline"]))
    yield _flat(c, item, view)
    if len(view.axes) == 3 and not view.projected:
        yield _solid(c, item, view)
