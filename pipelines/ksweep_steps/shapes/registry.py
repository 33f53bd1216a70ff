"""Every declared recogniser, and trying them all on a table."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.discovery import declared_in
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.shapes.base import Keys, Question, Recogniser, Shape
from ksweep_steps.table.preparing.reshape import Reshaped
from ksweep_steps.table.roles import Guess, find_id, guess_roles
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

    @property
    def sentences(self) -> list[Message]:
        """What was seen, and any question."""
        return [*(shape.seen for shape in self.shapes), *([self.question.asked] if self.question else [])]

    @property
    def notes(self) -> dict[str, Message]:
        return {text: note for shape in self.shapes for text, note in shape.notes.items()}


def recognise(table: Table) -> Recognition:
    """What the table is, and the role of each column once it is one row for each thing."""
    shapes = []
    question = None
    keys: Keys = {}
    current = table
    stated_ids: list[str] = []
    for recogniser in RECOGNISERS:
        try:
            answer = recogniser.function(current)
            if isinstance(answer, Shape) and answer.keys:
                current, stated_ids = _applied(table, _merged(keys, answer.keys))
        except StudyError as error:
            answer = Question(asked=say("ask_to_mend", fault=str(error)), choices=[])
        if answer is None:
            continue
        if isinstance(answer, Question):
            question = answer
            break
        shapes.append(answer)
        keys = _merged(keys, answer.keys)
        if answer.final:
            break

    ids = stated_ids or find_id(current)
    known = {name: guess for shape in shapes for name, guess in shape.roles.items()}
    roles = guess_roles(current, [*ids, *([keys["period"]] if "period" in keys else [])], known)
    return Recognition(shapes=shapes, question=question, keys=keys, table=current, ids=ids, roles=roles)


def _merged(earlier: Keys, later: Keys) -> Keys:
    """Conditions add up. Any other key is replaced."""
    merged = earlier | later
    if "filter" in merged:
        merged["filter"] = [*earlier.get("filter", []), *later.get("filter", [])]
    return merged


def _applied(table: Table, keys: Keys) -> tuple[Table, list[str]]:
    """The rows that a spec with these keys would keep, and the columns that it says name them."""
    spec = DatasetSpec(**keys)
    shaped = Reshaped(table, spec)
    if shaped.problems:
        raise StudyError(*shaped.problems)
    kept = shaped.table if shaped.kept.all() else shaped.table.take(np.flatnonzero(shaped.kept))
    return kept, spec.id or shaped.keys
