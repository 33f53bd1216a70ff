"""Which row of a table belongs to which shape of its map."""

from collections import defaultdict
from dataclasses import dataclass

from ksweep.result.files import ResultFiles
from ksweep.result.folder import MAP
from ksweep.result.maps.geojson import own_atlas
from ksweep.result.maps.matching import match, normalised
from ksweep.result.maps.shapes import Shape, world
from ksweep.spec.report_options import ReportOptions
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import find_columns, suggest


@dataclass(frozen=True, kw_only=True)
class Placement:
    shapes: list[Shape]
    places: list[str]
    """Each row's name for its place."""
    rows: dict[int, int]
    """The row of each shape that has one."""
    missed: dict[str, list[int]]
    """The rows that are not drawn: unmatched, ambiguous or colliding."""


def check(options: ReportOptions, geojson: bytes | None, columns: list[str], ids: list[str]) -> None:
    """The faults that `place` would meet, found before any work."""
    if options.map_by:
        _place_column(options.map_by, columns)
    if geojson and options.map_by and not options.map_property:
        # The places decide which property names the shapes. They are not known yet, so no alias can be checked.
        options = options.model_copy(update={"aliases": {}})
    if geojson or (options.aliases and options.map):
        _place(options, geojson, ids)


def place(files: ResultFiles) -> Placement:
    """The shown rows of a result, on the map that its spec asks for."""
    options = files.options
    geojson = files.file(MAP) if options.map_file else None
    panel = files.details.panel
    return _place(options, geojson, _places(files), list(panel.map_units.values()) if panel else None)


def _place_column(wanted: str, columns: list[str]) -> str:
    [position] = find_columns([wanted], columns, ("report", "map_by"), say("error_what_map_column"))
    return columns[position]


def _places(files: ResultFiles) -> list[str]:
    """Each shown row's. In a panel, the id that names a place is the unit."""
    rows = files.details.rows
    panel = files.details.panel
    id_name = panel.unit_name if panel else files.details.dataset.id_name
    column = _place_column(files.options.map_by or id_name, list(dict.fromkeys([*rows.columns, id_name])))
    if column != id_name:
        return [_as_text(cell) for cell in rows.columns[column]]
    units = {row: unit for unit, row in panel.map_units.items()} if panel else {}
    return [units.get(row, name) for row, name in enumerate(rows.ids)]


def _as_text(cell: float | str | None) -> str:
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _check_aliases(aliases: dict[str, str], shapes: list[Shape]) -> None:
    for (alias, target), matches in zip(aliases.items(), match(shapes, list(aliases.values())), strict=True):
        if not matches:
            known = [name for shape in shapes for name in shape.names]
            text = say("error_not_on_map", target=target, hint=suggest(target, known))
            raise StudyError(Problem(text, ("report", "aliases", alias)))


def _place(
    options: ReportOptions, geojson: bytes | None, places: list[str], rows: list[int] | None = None
) -> Placement:
    """Only `rows` are placed, if they are given."""
    rows = list(range(len(places))) if rows is None else rows
    aliases = {normalised(alias): target for alias, target in options.aliases.items()}
    meant = [aliases.get(normalised(places[row]), places[row]) for row in rows]
    atlas = world() if geojson is None else own_atlas(geojson, options.map_property, meant)
    _check_aliases(options.aliases, atlas.shapes)

    ambiguous_names = set(map(normalised, atlas.ambiguous))
    unmatched = []
    ambiguous = []
    claims: dict[int, list[int]] = defaultdict(list)
    for row, name, matches in zip(rows, meant, match(atlas.shapes, meant), strict=True):
        if len(matches) > 1 or normalised(name) in ambiguous_names:
            ambiguous.append(row)
        elif matches:
            claims[matches[0]].append(row)
        else:
            unmatched.append(row)
    colliding = [row for claimants in claims.values() if len(claimants) > 1 for row in claimants]
    return Placement(
        shapes=atlas.shapes,
        places=places,
        rows={shape: claimants[0] for shape, claimants in claims.items() if len(claimants) == 1},
        missed={"unmatched": unmatched, "ambiguous": ambiguous, "colliding": colliding},
    )
