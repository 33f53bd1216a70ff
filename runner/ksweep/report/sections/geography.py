"""The clusters on a map, and the rows that it cannot show."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Candidate, Figure, Shared, Table, Varying, number
from ksweep.report.context import Context
from ksweep.result import maps

_SMALL = 110
"""A shape of less area, on the grid, also gets a dot."""
_TALLEST, _MARGIN = 620, 5


def _outline(shape: maps.Shape) -> dict[str, object]:
    points = ([*map(list, zip(ring[::2], ring[1::2], strict=True))] for ring in shape.rings)
    return {"type": "Polygon", "coordinates": [[*ring, ring[0]] for ring in points]}


def _middle(shape: maps.Shape, axis: int) -> float:
    values = max(shape.rings, key=lambda ring: abs(maps.area(ring)))[axis::2]
    return (min(values) + max(values)) / 2


def blocks(c: Context) -> Iterator[Block]:
    if not c.stored.options.map:
        return
    found = maps.place(c.stored)
    shapes, rows = found.shapes, found.rows
    right, bottom = (max(max(ring[axis::2]) for shape in shapes for ring in shape.rings) or 1 for axis in (0, 1))
    scale = min(charts.WIDTH / right, _TALLEST / bottom)
    projection = {"type": "identity", "scale": scale, "translate": [_MARGIN, _MARGIN]}
    outlines = Shared([_outline(shape) for shape in shapes])
    names = [found.places[rows[i]] if i in rows else shape.names[0] for i, shape in enumerate(shapes)]
    small = [i for i in rows if abs(sum(map(maps.area, shapes[i].rings))) < _SMALL]
    spots = {name: [_middle(shapes[i], axis) for i in small] for axis, name in enumerate("xy")}
    every_name = Shared(names)

    def figure(item: Candidate) -> Iterator[Block]:
        labels, k = c.own(item)["labels"], item["k"]
        clusters = [labels[rows[i]] if i in rows else k + 1 for i in range(len(shapes))]
        colour = charts.coloured("cluster", range(k + 2), [*map(colours.of_cluster, range(k + 1)), colours.LAND])
        meaning = charts.lookup([*c.titles(item), c.t("no_data")], "datum.cluster")
        tip = charts.derive("tip", f"datum.name + '\\n' + {meaning}")
        land = {"shape": outlines, "name": every_name, "cluster": clusters}
        dots = spots | {"name": [names[i] for i in small], "cluster": [clusters[i] for i in small]}
        edge = {"stroke": "white", "strokeWidth": 0.4, "strokeJoin": "round"}
        shape = {"field": "shape", "type": "geojson"}
        layers = [charts.layer({"type": "geoshape", **edge}, land, tip, shape=shape, color=colour)]
        if small:
            mark = {"type": "circle", "size": 34, "opacity": 1, "stroke": "white", "strokeWidth": 0.7}
            layers.append(
                charts.layer(mark, dots, tip, longitude={"field": "x"}, latitude={"field": "y"}, color=colour)
            )
        chart = charts.drawing(layers, right * scale + 2 * _MARGIN, bottom * scale + 2 * _MARGIN) | {
            "projection": projection
        }
        note = c.sentences(
            c.t("map_all" if len(rows) == len(c.ids) else "map_some", drawn=len(rows), total=len(c.ids)),
            c.t("map_dots") if small else "",
            c.sample_note(),
            "" if c.stored.options.map_file else c.t("map_credit"),
        )
        empty = [(colours.LAND, c.t("no_data"))] * (len(rows) < len(shapes))
        yield Figure("map", c.t("map_title"), note, [chart], legend=c.legend(item) + empty)

    if rows:
        yield Varying(figure)
    if missed := [
        [c.t(f"map_{why}"), number(len(lost)), c.some([found.places[row] for row in lost], 200)]
        for why, lost in found.missed.items()
        if lost
    ]:
        head = [c.t("reason"), c.t("rows"), c.t("which")]
        yield Table("not-on-map", c.t("missed_title"), head, missed, c.t("missed_note"))
