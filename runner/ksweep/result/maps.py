"""Outlines, and which row belongs to which. Names match exactly, but for case, accents, spaces and punctuation."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ksweep.result.files import ResultFiles
from ksweep.spec.report_options import ReportOptions
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.names import find_columns, suggest

GRID = 2000
Ring = list[int]
"""x and y in turn, on a plane of at most GRID each way, with y growing downwards."""
_DIVISION = re.compile("(?<=..)(特别行政区|(壮族|回族|维吾尔)?自治区|自治州|地区|省|市|盟|县|区)$")


@dataclass(frozen=True)
class Shape:
    names: list[str]
    rings: list[Ring]


@dataclass(frozen=True)
class Placement:
    shapes: list[Shape]
    places: list[str]
    """Each row's name for its place."""
    rows: dict[int, int]
    """The row of each shape that has one."""
    missed: dict[str, list[int]]
    """The rows that are not drawn: unmatched, ambiguous or colliding."""


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("&", "and")).casefold()
    return "".join(letter for letter in re.sub(r"\bsaint\b", "st", letters) if letter.isalnum())


def _fault(text: str, *key: str) -> StudyError:
    return StudyError(Problem(text, ("report", *(key or ["map"]))))


def area(ring: Sequence[float]) -> float:
    """Its sign tells the direction of the ring."""
    xs, ys = ring[::2], ring[1::2]
    return sum(xs[i - 1] * ys[i] - xs[i] * ys[i - 1] for i in range(len(xs))) / 2


def _planar(features: list[list[list[Any]]]) -> list[list[Ring]]:
    """Each feature's polygons on the grid. On a plane, no direction of a ring can turn it inside out."""
    xs, ys = (
        [float(point[axis]) for polygons in features for polygon in polygons for ring in polygon for point in ring]
        for axis in (0, 1)
    )
    if not all(map(math.isfinite, xs + ys)):
        raise ValueError
    top, bottom = max(ys), min(ys)
    degrees = max(map(abs, xs)) <= 360 and max(top, -bottom) <= 90.5
    eastward = [x % 360 for x in xs]
    wrap = degrees and max(eastward) - min(eastward) < min(180, max(xs) - min(xs))  # it straddles the date line
    xs = eastward if wrap else xs
    left, squeeze = min(xs), math.cos(math.radians(top + bottom) / 2) if degrees else 1
    scale = GRID / (max((max(xs) - left) * squeeze, top - bottom) or 1)
    # Only a detailed file is thinned, to keep the page small.
    step = 1 if len(xs) < 100_000 else 4

    def ring_of(points: list[Any], hole: bool) -> Ring:
        placed = [(((float(x) % 360 if wrap else float(x)) - left) * squeeze, top - float(y)) for x, y, *_ in points]
        spots = [(round(x * scale / step) * step, round(y * scale / step) * step) for x, y in placed]
        spots = [spot for i, spot in enumerate(spots) if not i or spot != spots[i - 1]]
        if (area([value for spot in spots for value in spot]) < 0) != hole:  # a hole runs against its outline
            spots.reverse()
        return [value for spot in spots for value in spot]

    return [
        [ring_of(ring, i > 0) for polygon in polygons for i, ring in enumerate(polygon) if ring]
        for polygons in features
    ]


def _polygons(geometry: dict[str, Any] | None) -> list[Any]:
    if not geometry:
        return []
    if geometry["type"] == "GeometryCollection":
        return [polygon for part in geometry["geometries"] for polygon in _polygons(part)]
    return {"Polygon": [geometry["coordinates"]], "MultiPolygon": geometry["coordinates"]}.get(geometry["type"], [])


def _own_shapes(content: bytes, wanted: str | None, places: list[str]) -> list[Shape]:
    try:
        features = json.loads(content)["features"]
        outlines = _planar([_polygons(feature["geometry"]) for feature in features])
        properties = [{"id": feature.get("id"), **(feature.get("properties") or {})} for feature in features]
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError, OverflowError):
        raise _fault("The map must be a GeoJSON FeatureCollection of polygons, saved as UTF-8.") from None
    offered = [*dict.fromkeys(name for own in properties for name, x in own.items() if isinstance(x, str | int))]
    if not offered:
        raise _fault("The map's shapes have no properties, so nothing names them.")
    if wanted and wanted not in offered:
        raise _fault(f"The map's shapes have no property '{wanted}'. {suggest(wanted, offered)}", "map_property")

    def named_by(name: str) -> list[Shape]:
        parts: dict[str, list[Ring]] = defaultdict(list)
        for own, rings in zip(properties, outlines, strict=True):
            parts["" if own.get(name) is None else str(own[name])] += rings
        return [Shape([text], rings) for text, rings in parts.items() if rings]

    options = (named_by(name) for name in ([wanted] if wanted else offered))
    return max(options, key=lambda shapes: len({found[0] for found in _find(shapes, places) if len(found) == 1}))


def _find(shapes: list[Shape], places: Sequence[str]) -> list[list[int]]:
    """The shapes that each name may mean. Either side may omit a suffix such as 省, but 吉林市 is not 吉林省."""
    exact: dict[str, set[int]] = defaultdict(set)
    stems: dict[str, set[int]] = defaultdict(set)
    for i, shape in enumerate(shapes):
        for key in filter(None, map(_key, shape.names)):
            exact[key].add(i)
            stems[_DIVISION.sub("", key)].add(i)
    keys = map(_key, places)
    return [sorted(exact.get(key) or stems.get(key) or exact.get(_DIVISION.sub("", key)) or ()) for key in keys]


def _column(by: str, columns: list[str]) -> str:
    return columns[find_columns([by], columns, ("report", "map_by"), "id or `describe` column")[0]]


def check(options: ReportOptions, geojson: bytes | None, columns: list[str], ids: list[str]) -> None:
    """The faults that `place` would meet, found before any work."""
    if options.map_by:
        _column(options.map_by, columns)
    if geojson or (options.aliases and options.map):
        unknown_places = geojson and options.map_by and not options.map_property
        _place(options.model_copy(update={"aliases": {}}) if unknown_places else options, geojson, ids)


def place(stored: ResultFiles) -> Placement:
    rows, options = stored.old_details["rows"], stored.options
    columns = rows["columns"] | {stored.old_details["dataset"]["id_name"]: rows["ids"]}
    cells = columns[_column(options.map_by, list(columns))] if options.map_by else rows["ids"]
    places = ["" if x is None else x if isinstance(x, str) else f"{x:.15g}" for x in cells]
    return _place(options, stored.file("map.geojson") if options.map_file else None, places)


def _place(options: ReportOptions, geojson: bytes | None, places: list[str]) -> Placement:
    aliases = {_key(name): target for name, target in options.aliases.items()}
    meant = [aliases.get(_key(name), name) for name in places]
    if geojson is not None:
        shapes, doubtful = _own_shapes(geojson, options.map_property, meant), set()
    else:
        world = json.loads((Path(__file__).parent / "vendor" / "world.json").read_bytes())
        shapes, doubtful = [Shape(**shape) for shape in world["shapes"]], set(map(_key, world["ambiguous"]))
    for (name, target), found in zip(options.aliases.items(), _find(shapes, [*options.aliases.values()]), strict=True):
        if not found:
            known = [text for shape in shapes for text in shape.names]
            raise _fault(f"The map has no '{target}'. {suggest(target, known)}", "aliases", name)
    claims: dict[int, list[int]] = defaultdict(list)
    missed: dict[str, list[int]] = {"unmatched": [], "ambiguous": [], "colliding": []}
    for row, (name, found) in enumerate(zip(meant, _find(shapes, meant), strict=True)):
        if len(found) > 1 or _key(name) in doubtful:
            missed["ambiguous"].append(row)
        else:
            (claims[found[0]] if found else missed["unmatched"]).append(row)
    missed["colliding"] = [row for rows in claims.values() if len(rows) > 1 for row in rows]
    return Placement(shapes, places, {shape: rows[0] for shape, rows in claims.items() if len(rows) == 1}, missed)
