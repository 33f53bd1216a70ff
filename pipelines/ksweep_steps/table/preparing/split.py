"""Answers to "tick all that apply", such as `Bus;Train`, as a yes-or-no column for each option."""

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import fold, natural_order
from ksweep_steps.table.recipe import Choices
from ksweep_steps.table.table import Column, trim

_SEPARATORS = ("┋", ";", "；", "|", "\n", ",", "，", "、")
"""The first that occurs is taken, since an option may itself hold one of the later ones."""
MOST_OPTIONS = 500


def ticks_by_answer(column: Column, separator: str | None = None) -> tuple[str, dict[str, list[str]]]:
    """The separator, and the options in each of a column's different cells."""
    answers = pc.unique(pc.filter(column.text, ~column.absent)).to_pylist()
    written = "".join(answers)
    separator = separator or next((mark for mark in _SEPARATORS if mark in written), ";")
    return separator, {answer: list(filter(None, map(trim, answer.split(separator)))) for answer in answers}


def choices_in(name: str, column: Column) -> Choices:
    """Options that differ only in letter case are one."""
    separator, ticks = ticks_by_answer(column)
    spellings = sorted({option for options in ticks.values() for option in options}, reverse=True)
    options = {fold(option): option for option in spellings}
    if len(options) > MOST_OPTIONS:
        raise StudyError(say("error_too_many_options", name=name, count=len(options), most_options=MOST_OPTIONS))
    return Choices(separator=separator, options=sorted(options.values(), key=natural_order))


def split(name: str, column: Column, choices: Choices) -> tuple[dict[str, Column], list[str]]:
    """A column of 0 and 1 for each of the choices, and the options that are none of them. An empty cell ticks none."""
    _, ticks = ticks_by_answer(column, choices.separator)
    place_of = {fold(option): place for place, option in enumerate(choices.options)}
    spellings = pc.unique(column.text)
    ticked = np.zeros((len(choices.options), len(spellings)))
    unknown = set()
    for position, answer in enumerate(spellings.to_pylist()):
        for option in ticks.get(answer, []):
            if fold(option) in place_of:
                ticked[place_of[fold(option)], position] = 1
            else:
                unknown.add(option)
    rows = pc.index_in(column.text, spellings).to_numpy()
    options = zip(choices.options, ticked, strict=True)
    return {f"{name} [{option}]": Column.of_numbers(flags[rows]) for option, flags in options}, sorted(unknown)
