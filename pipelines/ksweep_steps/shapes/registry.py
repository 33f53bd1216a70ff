"""Every declared recogniser, and trying them all on a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps.discovery import declared_in
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.shapes.base import Keys, Question, Recogniser, Shape
from ksweep_steps.table.ledger import ColumnRole
from ksweep_steps.table.preparing.reshape import Reshaped
from ksweep_steps.table.roles.alone import Guess
from ksweep_steps.table.roles.keys import find_id
from ksweep_steps.table.roles.together import guess_roles
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.table.table import Table

_DECLARED = dict.fromkeys(value for value in declared_in(__package__) if isinstance(value, Recogniser))
RECOGNISERS = sorted(_DECLARED, key=lambda recogniser: recogniser.stage)


@dataclass(frozen=True, kw_only=True)
class Recognition:
    shapes: list[Shape]
    question: Question | None
    keys: Keys
    """Those of all the shapes."""
    table: Table
    """The rows and columns that the keys leave."""
    ids: list[str]
    roles: dict[str, Guess]
    options: dict[str, list[str]]
    """The columns that `split` makes of each."""
    gone: list[ColumnRole]
    """The file's columns that `aggregate` or `pivot` does not pass on."""

    @property
    def sentences(self) -> list[Message]:
        """What was seen, and any question."""
        return [*(shape.seen for shape in self.shapes), *([self.question.asked] if self.question else [])]

    @property
    def parts(self) -> list[str]:
        """The features that are counts or shares."""
        parts = next((shape.parts for shape in self.shapes if shape.parts), [])
        return [name for name in parts if self.roles[name].is_measurement]

    @property
    def notes(self) -> dict[str, Message]:
        return {text: note for shape in self.shapes for text, note in shape.notes.items()}


def recognise(table: Table, answers: Sequence[int] = ()) -> Recognition:
    """What the table is, and the role of each column once it is one row for each thing.

    `answers` are those to its questions, in turn.
    """
    waiting = list(answers)
    shapes = []
    question = None
    keys: Keys = {}
    current = table
    shaped = Reshaped(table, DatasetSpec())
    for recogniser in RECOGNISERS:
        try:
            answer = recogniser.function(current)
        except StudyError as error:
            answer = _to_mend(error)
        while isinstance(answer, Question) and answer.choices and waiting:
            answer = answer.answered(waiting.pop(0))
        try:
            if isinstance(answer, Shape) and answer.keys:
                shaped = _applied(table, _merged(keys, answer.keys))
                current = shaped.table if shaped.kept.all() else shaped.table.take(np.flatnonzero(shaped.kept))
        except StudyError as error:
            answer = _to_mend(error)
        if answer is None:
            continue
        if isinstance(answer, Question):
            # An answer needs the keys that led up to the question.
            question = replace(answer, choices=[_merged(keys, choice) for choice in answer.choices])
            break
        shapes.append(answer)
        keys = _merged(keys, answer.keys)
        if answer.final:
            break
    if waiting and not question:
        raise StudyError(say("error_no_question", waiting=waiting[0]))

    ids = keys.get("id") or shaped.keys or find_id(current, shaped.options)
    known = {name: guess for shape in shapes for name, guess in shape.roles.items()}
    known |= dict.fromkeys(shaped.options, Guess("source", say("role_source")))
    roles = guess_roles(current, [*ids, *([keys["period"]] if "period" in keys else [])], known)
    gone = shaped.with_sources(shaped.gone, [name for name, guess in roles.items() if guess.role == "feature"])
    return Recognition(
        shapes=shapes,
        question=question,
        keys=keys,
        table=current,
        ids=ids,
        roles=roles,
        options=shaped.options,
        gone=gone,
    )


def _to_mend(error: StudyError) -> Question:
    return Question(asked=say("ask_to_mend", fault=error.message), choices=[])


def _merged(earlier: Keys, later: Keys) -> Keys:
    """Conditions and derived columns add up. Any other key is replaced."""
    merged = earlier | later
    if "filter" in merged:
        merged["filter"] = [*earlier.get("filter", []), *later.get("filter", [])]
    if "derive" in merged:
        merged["derive"] = earlier.get("derive", {}) | later.get("derive", {})
    return merged


def _applied(table: Table, keys: Keys) -> Reshaped:
    shaped = Reshaped(table, DatasetSpec(**keys))
    if shaped.problems:
        raise StudyError(*shaped.problems)
    return shaped
