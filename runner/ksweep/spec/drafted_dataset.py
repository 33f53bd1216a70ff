"""The `dataset` part of a drafted spec."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep.spec.writing import comment, flow, scalar
from ksweep.texts import english
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message
from ksweep_steps.shapes.base import Question
from ksweep_steps.shapes.registry import Recognition, recognise
from ksweep_steps.table.missing import MOST_LOST
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

_INDENT = "  "
_MOST_REASONS = 20


@dataclass(frozen=True, kw_only=True)
class DraftedDataset:
    lines: list[str]
    recognition: Recognition
    numbers: list[str]
    """The features that are numbers."""
    categories: list[str]
    """The other features."""
    rows: int
    """Those that will be clustered."""

    @property
    def table(self) -> Table:
        """As the drafted keys reshape it."""
        return self.recognition.table


def draft_dataset(table: Table, reading: Reading, data_path: str, *, must_be_sure: bool = False) -> DraftedDataset:
    """A question about the table's shape is written as a comment, or raised if the draft `must_be_sure`."""
    recognition = recognise(table)
    question = recognition.question
    roles = recognition.roles
    features = _with_role(recognition, "feature")
    if question and (must_be_sure or not features):
        cure = "Write a spec with `ksweep init FILE --out study.yaml`, and give the answer under `dataset`:"
        raise StudyError("\n".join([english(question.asked), cure, *choice_lines(question)]))
    if not features:
        reasons = [f"  {name}: {english(guess.reason)}" for name, guess in roles.items()]
        raise StudyError("\n".join(["No column holds measurements to cluster on.", *reasons[:_MOST_REASONS]]))

    reshaping = {key: value for key, value in recognition.keys.items() if key != "id"}
    missing, rows = _missing(recognition.table, features)
    lines = [
        f"path: {scalar(data_path)}",
        *setting_lines(reading),
        *(comment(english(decision)) for decision in table.decisions),
        *(comment(english(shape.seen)) for shape in recognition.shapes),
        *(map(comment, [english(question.asked), *choice_lines(question)]) if question else []),
        *_key_lines(reshaping, recognition.notes),
        *_role_lines(recognition),
        *missing,
    ]
    columns = recognition.table.columns
    is_category = {name: columns[name].values is None or roles[name].categorical for name in features}
    return DraftedDataset(
        lines=["dataset:", *(_INDENT + line for line in lines)],
        recognition=recognition,
        numbers=[name for name in features if not is_category[name]],
        categories=[name for name in features if is_category[name]],
        rows=rows,
    )


def setting_lines(reading: Reading) -> Iterator[str]:
    settings = {key: value for key, value in reading if key in Reading.model_fields and value not in (None, [])}
    return _key_lines(settings, {})


def _with_role(recognition: Recognition, role: str) -> list[str]:
    return [name for name, guess in recognition.roles.items() if guess.role == role]


def choice_lines(question: Question) -> Iterator[str]:
    for number, keys in enumerate(question.choices):
        if number:
            yield "or"
        yield from (_INDENT + line for line in _key_lines(keys, {}))


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return flow(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return scalar(value) if isinstance(value, str) else str(value)


def _key_lines(keys: Mapping[str, Any], notes: Mapping[str, Message]) -> Iterator[str]:
    """Keys as YAML. Each condition gets a line of its own, so that it can be deleted."""

    def noted(line: str, subject: str) -> str:
        return f"{line}  {comment(english(notes[subject]))}" if subject in notes else line

    for key, value in keys.items():
        if isinstance(value, Mapping):
            yield noted(f"{scalar(key)}:", key)
            yield from (_INDENT + line for line in _key_lines(value, notes))
        elif key == "filter":
            yield "filter:"
            yield from (noted(f"{_INDENT}- {scalar(condition)}", condition) for condition in value)
        else:
            yield noted(f"{scalar(key)}: {_inline(value)}", key)


def _role_lines(recognition: Recognition) -> Iterator[str]:
    roles = recognition.roles
    ids = recognition.ids
    features = _with_role(recognition, "feature")
    describe = _with_role(recognition, "describe")

    def explained(key: str, names: list[str], purpose: str) -> Iterator[str]:
        if names:
            yield f"{key}:  # {purpose}"
        for name in names:
            yield f"{_INDENT}- {scalar(name)}  {comment(english(roles[name].reason))}"

    if ids:
        yield f"id: {scalar(ids[0]) if len(ids) == 1 else flow(ids)}"
    else:
        yield "id: []  # rows are known by their number"
    yield f"features: {flow(features)}"
    for name in features:
        if len(recognition.table.columns[name].unreadable):
            yield comment(f"{name}: {english(roles[name].reason)}")
    yield from explained("describe", describe, "profiled for each cluster, never clustered")
    categorical = [name for name in [*features, *describe] if roles[name].categorical]
    if categorical:
        yield f"categorical: {flow(categorical)}"
    yield from explained("exclude", _with_role(recognition, "left out"), "to use one, move it to features")


def _missing(table: Table, features: list[str]) -> tuple[list[str], int]:
    """The line on missing values, and how many rows it leaves."""
    gaps = np.array([table.columns[name].absent for name in features])
    incomplete = int(gaps.any(axis=0).sum())
    hollow = int(gaps.all(axis=0).sum())
    if not incomplete:
        return [], len(table)
    drop = incomplete - hollow <= MOST_LOST * (len(table) - hollow)
    choice, others = ("drop", "mean, median or knn") if drop else ("median", "drop, mean or knn")
    line = f"missing: {choice}  # {incomplete:,} of {len(table):,} rows lack a value; or {others}"
    return [line], len(table) - (incomplete if drop else hollow)
