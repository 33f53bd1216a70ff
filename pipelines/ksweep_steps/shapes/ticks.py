"""Answers to "tick all that apply", which a form saves in one cell."""

from collections import Counter

from ksweep_steps.message import say
from ksweep_steps.shapes.base import Shape, Stage, recogniser
from ksweep_steps.table.preparing.split import ticks_by_answer
from ksweep_steps.table.roles.keys import MOST_LEVELS
from ksweep_steps.table.table import Column, Table

_GLANCE = 2000
_FEWEST_OPTIONS = 3
_RECURRING = 0.9
"""The least share of the ticks that are of options seen in several combinations. The rest were written in."""


def _holds_ticks(column: Column) -> bool:
    """Whether a few options come up in many combinations, of varying length. A town and its state do not vary so."""
    _, ticks = ticks_by_answer(Column(column.cells[:_GLANCE], column.absent[:_GLANCE]))
    uses = Counter(option for options in ticks.values() for option in options)
    recurring = [count for count in uses.values() if count > 1]
    varies = len(set(map(len, ticks.values()))) > 1
    are_few = len(recurring) >= _FEWEST_OPTIONS and len(uses) <= MOST_LEVELS and len(uses) < len(ticks)
    return varies and are_few and sum(recurring) >= _RECURRING * uses.total()


@recogniser(Stage.WORDS)
def ticked_options(table: Table) -> Shape | None:
    names = [name for name, column in table.columns.items() if not column.numeric and _holds_ticks(column)]
    return Shape(seen=say("shape_ticks", columns=names), keys={"split": names}) if names else None
