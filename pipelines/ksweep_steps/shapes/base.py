"""How a recogniser is declared, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.table.roles.alone import Guess
from ksweep_steps.table.table import Table

Keys = dict[str, Any]
"""Keys of a spec's `dataset`, with plain values."""
ROWS_AS_THEY_ARE: Keys = {"id": []}


class Stage(IntEnum):
    """Recognisers are tried in this order. Each sees the table as the keys of the earlier ones leave it."""

    MATRIX = 1
    LONG_FORM = 2
    ORDERS = 3
    PANEL = 4
    ROWS = 5
    WORDS = 6
    GAPS = 7
    ITEMS = 8
    PARTS = 9
    COLUMNS = 10


@dataclass(frozen=True, kw_only=True)
class Shape:
    """What a recogniser is sure of."""

    seen: Message
    """A sentence for the user."""
    keys: Keys = field(default_factory=dict)
    notes: dict[str, Message] = field(default_factory=dict)
    """A remark to write beside a key or an item of a list, by its text."""
    roles: dict[str, Guess] = field(default_factory=dict)
    """Roles that take the place of the usual guesses, by the columns' names once the keys are applied."""
    parts: list[str] = field(default_factory=list)
    """Columns of counts or shares, which are worth clustering by each row's pattern too."""
    final: bool = False
    """Whether no later recogniser is tried."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """The table is not an ordinary one, but only its owner can say what it is."""

    asked: Message
    choices: list[Keys]
    """The keys for each likely answer."""
    outcomes: list[Shape | Question | None] | None = None
    """What each answer leads to, where that is more than its keys: a shape, a further question, or no change."""

    def answered(self, number: int) -> Shape | Question | None:
        """Answers count from 1."""
        if not 1 <= number <= len(self.choices):
            raise StudyError(say("error_no_such_answer", number=number, count=len(self.choices)))
        if self.outcomes:
            return self.outcomes[number - 1]
        keys = self.choices[number - 1]
        return None if keys == ROWS_AS_THEY_ARE else Shape(seen=say("shape_answered"), keys=keys)


RecogniserFunction = Callable[[Table], Shape | Question | None]


@dataclass(frozen=True, eq=False)
class Recogniser:
    name: str
    stage: Stage
    function: RecogniserFunction


def recogniser(stage: Stage) -> Callable[[RecogniserFunction], Recogniser]:
    """Declares a recogniser. It returns None for any table that is not clearly of its shape."""

    def declare(function: RecogniserFunction) -> Recogniser:
        return Recogniser(function.__name__, stage, function)

    return declare
