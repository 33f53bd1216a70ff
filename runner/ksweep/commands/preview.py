"""What can be told without clustering: how a file is read, whether a spec fits it, and what work it would take."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ksweep.engine.cache import Cache
from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.engine.workers import Workers
from ksweep.result import writer
from ksweep.spec import load
from ksweep.spec.faults import problems_of
from ksweep.study import source
from ksweep.study.plan import Plan
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.spec import Reading
lazy from ksweep.spec.draft import draft_spec
lazy from ksweep.spec.inspection import Inspection, inspect_file
lazy from ksweep.study.check import check


@dataclass(frozen=True, kw_only=True)
class Validation:
    """The size of a study that has passed its checks."""

    rows: int
    rows_used: int
    features: int
    candidates: int


@dataclass(frozen=True, kw_only=True)
class PlanLine:
    """Nodes that do the same work, such as one algorithm's fits for each k."""

    number: int
    label: str
    after: list[int]
    """The numbers of the lines that it needs."""
    nodes: int
    cached: int


def reading(**settings: Any) -> Reading:
    """How to read a file, from keys of `dataset` such as `sheet` and `encoding`."""
    try:
        return Reading(**settings)
    except ValidationError as error:
        raise StudyError(*problems_of(error, Reading)) from None


def inspect(file: Path, settings: Reading) -> Inspection:
    """How a file is read, and what each column would be used for."""
    return inspect_file(file, settings)


def _path_from(spec: Path, file: Path) -> str:
    """How a spec at this place names the file."""
    target = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(target, spec.parent.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return target.as_posix()


def init(file: Path, settings: Reading, place: Path | None = None, answers: Sequence[int] = ()) -> str:
    """The text of a commented spec for a file. `place` is where the spec will be, if not in the current folder."""
    return draft_spec(file, settings, _path_from(place, file) if place else None, answers)


def write_spec(place: Path, text: str) -> None:
    """Save a spec as a new file."""
    if place.suffix.lower() not in load.SPEC_SUFFIXES:
        raise StudyError(say("error_spec_suffix", place=place))
    writer.write_new(place, text.encode(errors="replace"))


def input_files(spec: Path) -> list[Path]:
    """The files that a run reads: this one and, if it is a valid spec, its table and its map."""
    if spec.suffix.lower() in load.SPEC_SUFFIXES:
        with suppress(StudyError):
            study = load.from_file(spec)
            named = [study.spec.dataset.path, study.spec.report.map_file]
            return [spec, *(study.path(written) for written in named if written)]
    return [spec]


def _planned(spec: Path, data: Path | None) -> Plan:
    study = load.from_file(spec)
    with study.locating():
        return Plan(study, source.find(study, data))


def _checked_table(planned: Plan) -> Dataset:
    engine = Engine(Cache(), Workers())
    with planned.study.locating():
        dataset = engine[planned.dataset]
        check(planned, dataset)
    engine.cache.evict()
    return dataset


def validate(spec: Path, data: Path | None = None) -> Validation:
    """Check a spec against its table, or against `data`. Raises every fault at once."""
    planned = _planned(spec, data)
    dataset = _checked_table(planned)
    return Validation(
        rows=dataset.rows,
        rows_used=len(dataset.used),
        features=len(dataset.features.columns),
        candidates=len(planned.candidates),
    )


def _alike(nodes: list[Node]) -> list[list[Node]]:
    groups: dict[tuple[str, str], list[Node]] = {}
    for node in nodes:
        # Two steps of one pipeline may share a label, as in [scale, pca, scale], and still get a line each.
        stands_alone = node.item is None and not node.remote
        groups.setdefault((node.label, node.batch if stands_alone else ""), []).append(node)
    return list(groups.values())


def plan(spec: Path, data: Path | None = None) -> list[PlanLine]:
    """The work of a study that is known in advance, and how much of it is cached."""
    planned = _planned(spec, data)
    cache = Cache()
    cached = {node.key for node in planned.nodes() if node.key in cache}  # before the check caches the table
    _checked_table(planned)

    groups = _alike(planned.nodes())
    numbers = {node.key: number for number, nodes in enumerate(groups, 1) for node in nodes}
    table_line = numbers[planned.dataset.key]
    numbers[planned.features.key] = table_line
    lines = []
    for number, nodes in enumerate(groups, 1):
        needed = {numbers[parent.key] for node in nodes for parent in node.parents if parent.key in numbers}
        if len(needed) > 1:
            needed.discard(table_line)  # whatever else it needs came after the table
        line = PlanLine(
            number=number,
            label=nodes[0].label,
            after=sorted(needed),
            nodes=len(nodes),
            cached=sum(node.key in cached for node in nodes),
        )
        lines.append(line)
    return lines
