"""The `dataset` part of a drafted spec."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ksweep.spec.writing import comment, flow, formula, scalar
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, in_lines, say
from ksweep_steps.names import matches
from ksweep_steps.shapes.base import Question
from ksweep_steps.shapes.registry import Recognition, recognise
from ksweep_steps.table.preparing.missing import MOST_LOST
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

_INDENT = "  "
_MOST_NAMED = 100
"""More columns than this are written as ranges."""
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
    def doubtful(self) -> list[str]:
        """Those of `numbers` that may be no measurements."""
        return [name for name in self.numbers if self.recognition.roles[name].doubtful]

    @property
    def table(self) -> Table:
        """As the drafted keys reshape it."""
        return self.recognition.table


def draft_dataset(
    table: Table, reading: Reading, data_path: str, answers: Sequence[int], *, must_be_sure: bool
) -> DraftedDataset:
    """A question about the table's shape is written as a comment, or raised if the draft `must_be_sure`."""
    recognition = recognise(table, answers)
    question = recognition.question
    roles = recognition.roles
    features = _with_role(recognition, "feature")
    if question and (must_be_sure or not features):
        raise StudyError(in_lines(*question_lines(question, answers)))
    if not features:
        reasons = [say("error_at", place=f"  {name}", text=guess.reason) for name, guess in roles.items()]
        raise StudyError(say("error_no_measurements"), *reasons[:_MOST_REASONS])

    reshaping = {key: value for key, value in recognition.keys.items() if key != "id"}
    missing, rows = _missing(recognition.table, features)
    if "missing" in reshaping:
        missing, rows = [], len(recognition.table)
    lines = [
        f"path: {scalar(data_path)}",
        *setting_lines(reading),
        *(comment(str(decision)) for decision in table.told),
        *(comment(str(shape.seen)) for shape in recognition.shapes),
        *(comment(str(line)) for line in (question_lines(question, answers) if question else [])),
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
    """The keys that say how the file is read, as far as they are set."""
    settings = {key: value for key, value in reading if key in Reading.model_fields and value not in (None, [])}
    return _key_lines(settings, {})


def _with_role(recognition: Recognition, role: str) -> list[str]:
    return [name for name, guess in recognition.roles.items() if guess.role == role]


def question_lines(question: Question, earlier: Sequence[int]) -> Iterator[Message]:
    """The question, and each likely answer with the keys that it stands for. `earlier` questions had these answers."""
    yield question.asked
    if question.choices:
        yield say("error_run_with_answer")
    for number, keys in enumerate(question.choices, 1):
        option = " ".join(f"--answer {answer}" for answer in [*earlier, number])
        lines = [option, *(_INDENT + line for line in _key_lines(keys, {}))]
        yield from (say("as_written", text=line) for line in lines)


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return flow(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return formula(value) if isinstance(value, str) else str(value)


def _key_lines(keys: Mapping[str, Any], notes: Mapping[str, Message]) -> Iterator[str]:
    """Keys as YAML. Each condition gets a line of its own, so that it can be deleted."""

    def noted(line: str, subject: str) -> str:
        return f"{line}  {comment(str(notes[subject]))}" if subject in notes else line

    for key, value in keys.items():
        if isinstance(value, Mapping):
            yield noted(f"{scalar(key)}:", key)
            yield from (_INDENT + line for line in _key_lines(value, notes))
        elif key == "filter":
            yield "filter:"
            for condition in value:
                lines = condition.split("\n")
                if len(lines) > 1 and all(line.isprintable() for line in lines):
                    yield noted(f"{_INDENT}- >-", condition)
                    yield from (2 * _INDENT + line for line in lines)
                else:
                    yield noted(f"{_INDENT}- {formula(condition)}", condition)
        elif key == "recode":
            yield "recode:"
            for entry in value:
                first, *rest = _key_lines(entry, notes)
                yield f"{_INDENT}- {first}"
                yield from (2 * _INDENT + line for line in rest)
        else:
            yield noted(f"{scalar(key)}: {_inline(value)}", key)


def _as_range(names: list[str], columns: list[str]) -> list[str]:
    """Adjoining columns as `first..last`, unless that could be read in another way."""
    written = f"{names[0]}..{names[-1]}"
    return [written] if len(names) > 2 and matches(written, columns) == names else names


def _in_ranges(names: list[str], columns: list[str]) -> list[str]:
    if len(names) <= _MOST_NAMED:
        return names
    wanted = set(names)
    runs = [list(run) for is_wanted, run in groupby(columns, wanted.__contains__) if is_wanted]
    return [item for run in runs for item in (_as_range(run, columns) if len(run) > 2 else run)]


def _feature_list(features: list[str], columns: list[str]) -> list[str]:
    """One range will do for many features, since a range passes over the columns that have another role."""
    if len(features) <= _MOST_NAMED:
        return features
    span = columns[columns.index(features[0]) : columns.index(features[-1]) + 1]
    written = _as_range(span, columns)
    return written if len(written) == 1 else features


def _unsplit(names: list[str], recognition: Recognition) -> list[str]:
    """With the name of a column that was split in place of its options, where all of them are there."""
    source_of: dict[str, str] = {}
    for source, options in recognition.options.items():
        source_of |= dict.fromkeys(options, source) if set(options) <= set(names) else {}
    return list(dict.fromkeys(source_of.get(name, name) for name in names))


def _role_lines(recognition: Recognition) -> Iterator[str]:
    roles = recognition.roles
    ids = recognition.ids
    columns = list(recognition.table.columns)
    features = _with_role(recognition, "feature")
    describe = _with_role(recognition, "describe")

    def explained(key: str, names: list[str], purpose: str) -> Iterator[str]:
        if len(columns) > _MOST_NAMED and len(names) > _MOST_REASONS:
            reasons = {roles[name].reason.code: str(roles[name].reason) for name in names}
            yield comment(f"{purpose}. For example: {'; '.join(reasons.values())}")
            yield f"{key}: {flow(_in_ranges(names, columns))}"
            return
        if names:
            yield f"{key}:  # {purpose}"
        for name in names:
            yield f"{_INDENT}- {scalar(name)}  {comment(str(roles[name].reason))}"

    if ids:
        yield f"id: {scalar(ids[0]) if len(ids) == 1 else flow(ids)}"
    else:
        yield "id: []  # rows are known by their number"
    yield f"features: {flow(_feature_list(_unsplit(features, recognition), columns))}"
    for name in features:
        if len(recognition.table.columns[name].unreadable):
            yield comment(f"{name}: {roles[name].reason!s}")
    yield from explained("describe", describe, "profiled for each cluster, never clustered")
    categorical = [name for name in [*features, *describe] if roles[name].categorical]
    if categorical:
        yield f"categorical: {flow(_in_ranges(_unsplit(categorical, recognition), columns))}"
    yield from explained("exclude", _with_role(recognition, "left out"), "to use one, move it to features")


def _missing(table: Table, features: list[str]) -> tuple[list[str], int]:
    """The line on missing values, and how many rows it leaves."""
    gaps = np.array([table.columns[name].absent for name in features])
    incomplete = int(gaps.any(axis=0).sum())
    empty = int(gaps.all(axis=0).sum())
    if not incomplete:
        return [], len(table)
    lacking = f"{incomplete:,} of {len(table):,} rows lack a value"
    if incomplete - empty <= MOST_LOST * (len(table) - empty):
        return [f"missing: drop  # {lacking}; or mean, median, knn or zero"], len(table) - incomplete
    return [f"missing: median  # {lacking}; or drop, mean, knn or zero"], len(table) - empty
