"""A column that says how much each row counts. It tells nothing about the row, so it is never a feature."""

import re

import numpy as np
import pandas as pd

from ksweep_steps.message import Message, say
from ksweep_steps.names import words_of
from ksweep_steps.space import FEW_VALUES, Floats, evenly_spaced
from ksweep_steps.table.groups import count_groups
from ksweep_steps.table.roles.keys import nearly_unique, numbers_rows
from ksweep_steps.table.table import Table, is_whole

_WORDS = r"(weights?|wt|wgt|wght)"
_WEIGHT = re.compile(rf"(.* )?({_WORDS}|\w+(weight|wgt|wght))( .*)?|w|pond|poids|gewicht|.*权[重数].*")
_SAMPLING_WEIGHT = re.compile(
    rf"(.* )?(sampl(e|ing)|survey|design|stratification|analysis|case|fnl|[pfa]) ?{_WORDS}|finalwt|.*权[重数]"
)
_SHORTHAND = re.compile(r"wt\w+.*|\w{2,}(wt|wgt|wght)( .*)?|\w{1,2}weight")
"""As surveys name their weights: wtssall, perwt, anweight."""
_CASES = re.compile(r"freq|frequency|counts?|n|cases|频数|频次|人数|例数")
_NEAR_ONE = 0.05
"""Weights are mostly scaled to a mean of 1, and a sample of their rows stays near it."""
_RELATED = 0.5
"""The weight of a body or a parcel goes with its other measurements by at least this rank correlation."""
_MOST_ROWS = 2000
_MOST_COLUMNS = 200


def _is_named_so(name: str) -> bool:
    return bool(_WEIGHT.fullmatch(words_of(name)) or _SHORTHAND.fullmatch(words_of(name)))


def _stands_apart(table: Table, name: str) -> bool:
    rows = evenly_spaced(len(table), _MOST_ROWS)
    others = [
        other for other in table.numbers if not _is_named_so(other) and table.columns[other].distinct > FEW_VALUES
    ]
    ranks = pd.DataFrame({other: table.numbers[other][rows] for other in [name, *others[:_MOST_COLUMNS]]}).rank()
    with np.errstate(all="ignore"):
        return not (ranks.drop(columns=name).corrwith(ranks[name]).abs() >= _RELATED).any()


def _is_sampling_weight(table: Table, name: str, values: Floats) -> bool:
    words = words_of(name)
    if not _WEIGHT.fullmatch(words) or not (values >= 0).all():
        return False
    has_the_form = _SAMPLING_WEIGHT.fullmatch(words) or abs(values.mean() - 1) <= _NEAR_ONE
    return bool(has_the_form) and _stands_apart(table, name)


def _counts_cases(table: Table, name: str, values: Floats) -> bool:
    """Whether the rows are the cells of a table of counts: each a different pattern of a few answers."""
    if not _CASES.fullmatch(words_of(name)) or not (values >= 0).all() or not is_whole(values):
        return False
    answers = [other for other, column in table.columns.items() if other != name and not nearly_unique(column)]
    are_few = all(table.columns[other].distinct <= FEW_VALUES for other in answers if other in table.numbers)
    measured = [
        other
        for other in table.numbers
        if other not in (name, *answers) and not numbers_rows(other, table.columns[other])
    ]
    return are_few and not measured and len(answers) > 1 and count_groups(table, answers) == len(table)


def is_called_sampling_weight(label: str) -> bool:
    return bool(_SAMPLING_WEIGHT.match(words_of(label)))


def may_be_weights(table: Table) -> list[str]:
    """The columns that have only a survey's shorthand and no tie to the others to show for it."""
    named = [
        name for name, values in table.numbers.items() if _SHORTHAND.fullmatch(words_of(name)) and (values > 0).all()
    ]
    return [name for name in named if _stands_apart(table, name)]


def weights_among(table: Table) -> dict[str, Message]:
    """Each such column, with what it is."""
    weights = {}
    for name, values in table.numbers.items():
        if name in table.weights or _is_sampling_weight(table, name, values):
            weights[name] = say("role_weight")
        elif _counts_cases(table, name, values):
            weights[name] = say("role_cases")
    return weights
