"""A user's own map, from GeoJSON to named shapes on the grid."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from ksweep.result.maps.matching import match
from ksweep.result.maps.shapes import GRID, Atlas, Point, Ring, Shape, signed_area
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import suggest

_DETAILED = 100_000
"""A file of this many points is thinned, to keep the page small."""
_MALFORMED = (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError, OverflowError)

_Polygon = list[list[Point]]
"""An outline and then its holes, in the file's coordinates."""


class _Feature(NamedTuple):
    properties: dict[str, object]
    rings: list[Ring]


@dataclass(frozen=True, kw_only=True)
class _Projection:
    """From the file's coordinates to the grid. On a plane, no direction of a ring can turn it inside out."""

    wraps: bool
    """Whether the map straddles the date line, so that longitudes are counted from 0 to 360."""
    left: float
    top: float
    squeeze: float
    """The length of a unit of x, in units of y."""
    scale: float
    spacing: int
    """Points are rounded to multiples of this."""

    @classmethod
    def fitting(cls, points: list[Point]) -> _Projection:
        xs = [point.x for point in points]
        ys = [point.y for point in points]
        if not all(map(math.isfinite, xs + ys)):
            raise ValueError
        top = max(ys)
        bottom = min(ys)
        in_degrees = max(map(abs, xs)) <= 360 and max(top, -bottom) <= 90.5
        eastward = [x % 360 for x in xs]
        wraps = in_degrees and max(eastward) - min(eastward) < min(180, max(xs) - min(xs))
        if wraps:
            xs = eastward
        squeeze = math.cos(math.radians(top + bottom) / 2) if in_degrees else 1
        extent = max((max(xs) - min(xs)) * squeeze, top - bottom)
        spacing = 1 if len(points) < _DETAILED else 4
        return cls(wraps=wraps, left=min(xs), top=top, squeeze=squeeze, scale=GRID / (extent or 1), spacing=spacing)

    def _snapped(self, distance: float) -> int:
        return round(distance * self.scale / self.spacing) * self.spacing

    def _spot(self, point: Point) -> tuple[int, int]:
        x = point.x % 360 if self.wraps else point.x
        return self._snapped((x - self.left) * self.squeeze), self._snapped(self.top - point.y)

    def ring(self, points: list[Point], *, hole: bool) -> Ring:
        """Without repeated spots. A hole runs against its outline."""
        spots = [spot for spot, _ in groupby(map(self._spot, points))]
        runs_as_hole = signed_area(_flat(spots)) < 0
        if runs_as_hole != hole:
            spots.reverse()
        return _flat(spots)


def _flat(spots: list[tuple[int, int]]) -> Ring:
    return [value for spot in spots for value in spot]


def _polygon(coordinates: Any) -> _Polygon:
    return [[Point(float(point[0]), float(point[1])) for point in ring] for ring in coordinates]


def _polygons(geometry: dict[str, Any] | None) -> list[_Polygon]:
    """Points and lines have none."""
    if not geometry:
        return []
    if geometry["type"] == "GeometryCollection":
        return [polygon for part in geometry["geometries"] for polygon in _polygons(part)]
    coordinates = geometry["coordinates"]
    if geometry["type"] == "Polygon":
        return [_polygon(coordinates)]
    if geometry["type"] == "MultiPolygon":
        return [_polygon(part) for part in coordinates]
    return []


def _features(content: bytes) -> list[_Feature]:
    entries = json.loads(content)["features"]
    outlines = [_polygons(entry["geometry"]) for entry in entries]
    points = [point for polygons in outlines for polygon in polygons for ring in polygon for point in ring]
    projection = _Projection.fitting(points)
    features = []
    for entry, polygons in zip(entries, outlines, strict=True):
        properties = {"id": entry.get("id"), **(entry.get("properties") or {})}
        rings = [projection.ring(ring, hole=i > 0) for polygon in polygons for i, ring in enumerate(polygon) if ring]
        features.append(_Feature(properties, rings))
    return features


def _named_by(features: list[_Feature], naming: str) -> list[Shape]:
    """Features with the same value of the property `naming` become one shape."""
    rings_by_name: dict[str, list[Ring]] = defaultdict(list)
    for feature in features:
        value = feature.properties.get(naming)
        rings_by_name["" if value is None else str(value)] += feature.rings
    return [Shape([name], rings) for name, rings in rings_by_name.items() if rings]


def _shapes_matched(shapes: list[Shape], places: list[str]) -> int:
    return len({matches[0] for matches in match(shapes, places) if len(matches) == 1})


def _fault(text: Message, option: str = "map") -> StudyError:
    return StudyError(Problem(text, ("report", option)))


def own_atlas(content: bytes, naming: str | None, places: list[str]) -> Atlas:
    """The shapes are named by the property `naming`, or else by the one that matches the most places."""
    try:
        features = _features(content)
    except _MALFORMED:
        raise _fault(say("error_not_geojson")) from None
    usable = (
        name for feature in features for name, value in feature.properties.items() if isinstance(value, str | int)
    )
    offered = list(dict.fromkeys(usable))
    if not offered:
        raise _fault(say("error_map_no_properties"))
    if not naming:
        alternatives = (_named_by(features, name) for name in offered)
        return Atlas(max(alternatives, key=lambda shapes: _shapes_matched(shapes, places)))
    if naming not in offered:
        raise _fault(say("error_map_no_property", naming=naming, hint=suggest(naming, offered)), "map_property")
    return Atlas(_named_by(features, naming))
