"""The rows of a candidate in its own space, flat and in three dimensions."""

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Chart, Figure, Pooled
from ksweep.report.narrator import Narrator
from ksweep.report.parts.row_names import FONT_SIZE, LEFT, RIGHT, Box
from ksweep.report.parts.view import HEIGHT, WIDTH, Centre, View, dot
from ksweep.result.schema.results import CandidateRecord

_CENTRE = {"type": "point", "shape": "diamond", "size": 430, "fill": "white", "strokeWidth": 2, "opacity": 0.92}
_CENTRE_NUMBER = {"type": "text", "fontWeight": "bold", "fontSize": 10, "dy": 0.5}
_CENTRE_RADIUS = 8
_AXIS_NAME_SPOTS = ((0.5, -0.22, 0), (-0.25, 0.5, 0), (0, 1, 1.08))
"""Where the three axes are named, in shares of the frame's edges."""


def row_fields(narrator: Narrator, view: View) -> dict[str, Pooled]:
    """What every picture of a pipeline's rows is drawn from."""
    return view.fields | {"id": narrator.pooled_ids(), "row": narrator.pooled_rows()}


def _drawn_centres(narrator: Narrator, candidate: CandidateRecord, view: View) -> list[Centre]:
    """Not that of a lone row, which it would hide."""
    centres = view.centres(narrator.details_of(candidate))
    return [centre for centre in centres if candidate.sizes[centre.cluster - 1] > 1]


def marks(
    narrator: Narrator, candidate: CandidateRecord, *transforms: Chart, x: Chart, y: Chart, scale: float = 1
) -> list[Chart]:
    """The rows, and over them each cluster's numbered centre."""
    view = View.of(narrator, candidate.pipeline)
    rows = row_fields(narrator, view) | {"cluster": narrator.pooled_labels(candidate)}
    title = charts.lookup(narrator.titles(candidate), "datum.cluster")
    tip = charts.derive("tip", f"datum.id + '\\n' + {title}")
    colour = charts.by_cluster(narrator.palette(candidate))
    layers = [charts.layer(dot(narrator, scale), rows, *transforms, tip, x=x, y=y, color=colour)]

    centres = _drawn_centres(narrator, candidate, view)
    if centres:
        positions = {name: [centre.at[axis] for centre in centres] for axis, name in enumerate(view.fields)}
        data: charts.Columns = {"cluster": [centre.cluster for centre in centres], **positions}
        layers.append(charts.layer(_CENTRE, data, *transforms, x=x, y=y, stroke=colour))
        layers.append(charts.layer(_CENTRE_NUMBER, data, *transforms, x=x, y=y, text={"field": "cluster"}))
    return layers


def _row_names(narrator: Narrator, candidate: CandidateRecord, view: View, *, x: Chart, y: Chart) -> Iterator[Chart]:
    """A layer for each side, without the names that a centre would cover."""
    centres = _drawn_centres(narrator, candidate, view)
    covered = [Box.around(view.pixel(*centre.at[:2]), _CENTRE_RADIUS) for centre in centres]
    for side, align in ((RIGHT, "left"), (LEFT, "right")):
        labels = [label for label in view.labels if label.side == side]
        if not labels:
            continue
        places: dict[str, list[float] | list[str]] = {
            "x": [view.coordinates[0][label.row] for label in labels],
            "y": [view.coordinates[1][label.row] for label in labels],
            "text": [label.text for label in labels],
        }
        data: charts.Columns = {
            **{name: narrator.pooled((candidate.pipeline, side, name), values) for name, values in places.items()},
            "covered": [label.box.touches(covered) for label in labels],
        }
        mark = {"type": "text", "fontSize": FONT_SIZE, "color": colours.MUTED, "align": align, "dx": 5 * side}
        names = charts.layer(mark, data, {"filter": "!datum.covered"}, x=x, y=y, text={"field": "text"})
        yield names | {"name": f"{charts.FULL_WIDTH_ONLY}_{align}"}


def what_is_seen(narrator: Narrator, pipeline: str) -> str:
    """A sentence on how much of the pipeline's space its flat picture shows."""
    view = View.of(narrator, pipeline)
    dimensions = len(narrator.results.pipelines[pipeline].columns)
    share = sum(view.shares[:2])
    if not dimensions:
        code = "scatter_matrix"
    elif len(view.axes) == 1:
        code = "scatter_line"
    elif view.explained:
        code = "scatter_components"
        share = sum(view.explained[:2])
    elif view.projected:
        code = "scatter_projected"
    else:
        code = "scatter_whole" if dimensions == 2 else "scatter_own"
    return narrator.text(code, pipeline=pipeline, share=share, dimensions=dimensions)


def _flat(narrator: Narrator, candidate: CandidateRecord, view: View) -> Figure:
    x, y = view.plane()
    layers = [*marks(narrator, candidate, x=x, y=y), *_row_names(narrator, candidate, view, x=x, y=y)]
    note = narrator.sentences(
        what_is_seen(narrator, candidate.pipeline),
        narrator.text("scatter_centres"),
        narrator.text("scatter_labels") if view.labels else "",
        narrator.sample_note(),
    )
    return Figure(
        key="scatter",
        title=narrator.text("scatter_title"),
        note=note,
        panels=[charts.with_traits(charts.drawing(layers, WIDTH, HEIGHT), rows=True, reflows=True)],
        legend=narrator.legend(candidate),
    )


class _Point(NamedTuple):
    x: float
    y: float
    z: float


def _point_at(view: View, shares: tuple[float, ...]) -> _Point:
    """The point at these shares of the three domains."""
    return _Point(*(domain.low + share * domain.length for share, domain in zip(shares, view.domains, strict=True)))


def _frame(view: View) -> charts.Columns:
    """The twelve edges of the box around the rows, each from x, y, z to x2, y2, z2."""
    corners = product((0, 1), repeat=3)
    edges = [(start, end) for start, end in combinations(corners, 2) if math.dist(start, end) == 1]
    starts = charts.by_columns([_point_at(view, start) for start, _ in edges])
    ends = charts.by_columns([_point_at(view, end) for _, end in edges])
    return {**starts, **{f"{name}2": values for name, values in ends.items()}}


def _turned(view: View, suffix: str = "") -> list[Chart]:
    """From x, y and z to the screen's u and v, as seen from the angles `yaw` and `pitch`."""
    x, y, z = (
        f"((datum.{name}{suffix} - ({(domain.low + domain.high) / 2!r})) / {domain.length / 2!r})"
        for name, domain in zip("xyz", view.domains, strict=True)
    )
    return [
        charts.derive(f"u{suffix}", f"{x} * cos(yaw) - {y} * sin(yaw)"),
        charts.derive(f"v{suffix}", f"({x} * sin(yaw) + {y} * cos(yaw)) * sin(pitch) + {z} * cos(pitch)"),
    ]


def _solid(narrator: Narrator, candidate: CandidateRecord, view: View) -> Figure:
    """Three dimensions, which the reader can turn by dragging."""
    spots = charts.by_columns([_point_at(view, spot) for spot in _AXIS_NAME_SPOTS])
    axis_names: charts.Columns = {**spots, "text": [charts.short(name, 110) for name in view.axes]}
    u = charts.bare("u", -1.8, 1.8)
    v = charts.bare("v", -1.65, 1.65)
    turned = _turned(view)
    edge = {"type": "rule", "color": "#c5ccd3"}
    ends = {"x2": {"field": "u2"}, "y2": {"field": "v2"}}
    layers = [
        charts.layer(edge, _frame(view), *turned, *_turned(view, "2"), x=u, y=v, **ends),
        *marks(narrator, candidate, *turned, x=u, y=v),
        charts.layer({"type": "text", "fontSize": 12}, axis_names, *turned, x=u, y=v, text={"field": "text"}),
    ]
    angles = [{"name": "yaw", "value": 0.6}, {"name": "pitch", "value": 0.38}]
    drawing = charts.drawing(layers, 620, 470) | {"params": angles}
    note = narrator.text("solid_note", pipeline=candidate.pipeline, axes=view.axes)
    return Figure(
        key="scatter-3d",
        title=narrator.text("solid_title"),
        note=narrator.sentences(note, narrator.sample_note()),
        panels=[charts.with_traits(drawing, rows=True, reflows=True, turns=True)],
        legend=narrator.legend(candidate),
    )


def blocks(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    view = View.of(narrator, candidate.pipeline)
    yield _flat(narrator, candidate, view)
    if len(view.axes) == 3 and not view.projected:
        yield _solid(narrator, candidate, view)
