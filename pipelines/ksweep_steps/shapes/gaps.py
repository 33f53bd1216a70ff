"""Cells that do not mean what they say: a 999 that is no age, and a blank that is no gap."""

import re

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import measurements, share_a_top
from ksweep_steps.space import Floats
from ksweep_steps.table.roles.alone import MEASUREMENT
from ksweep_steps.table.table import Table, is_whole

_MOST_COLUMNS = 1000
_FEWEST_COUNTS = 5
_MANY_BLANKS = 0.3


def _code_for_no_answer(values: Floats) -> float | None:
    """Nines, such as 999 or -99, that come up again and again far beyond the other values."""
    for code in (np.nanmax(values), np.nanmin(values)):
        if re.fullmatch("-9+|99+", f"{code:.15g}") and (values == code).sum() > 1:
            others = values[values != code]
            if np.nanmin(others) >= 0 and (code < 0 or code > 2 * np.nanmax(others)):
                return float(code)
    return None


@recogniser(Stage.GAPS)
def codes_among_numbers(table: Table) -> Shape | None:
    measured = measurements(table) if len(table.columns) <= _MOST_COLUMNS else {}
    codes = {name: code for name, values in measured.items() if (code := _code_for_no_answer(values))}
    derive = {name: f"only({wording.column(name)}, {wording.column(name)} != {codes[name]:.0f})" for name in codes}
    return Shape(seen=say("shape_codes", columns=list(codes)), keys={"derive": derive}) if codes else None


@recogniser(Stage.GAPS)
def blanks_among_counts(table: Table) -> Question | None:
    """Counts that start at 1 and have many blanks are mostly written with a blank for none."""
    with_gaps = {name: own for name, own in table.numbers.items() if np.isnan(own).any() and not np.isnan(own).all()}
    counts = {name: own for name, own in with_gaps.items() if is_whole(own) and np.nanmin(own) > 0}
    if len(counts) < max(_FEWEST_COUNTS, len(with_gaps)) or share_a_top(list(counts.values())):
        return None
    start_at_one = np.median([np.nanmin(own) for own in counts.values()]) <= 2
    if not start_at_one or np.mean([np.isnan(own).mean() for own in counts.values()]) < _MANY_BLANKS:
        return None
    roles = dict.fromkeys(counts, MEASUREMENT)
    zeros = Shape(seen=say("shape_answered"), keys={"missing": "zero"}, roles=roles, parts=list(counts))
    asked = say("ask_blanks", count=len(counts))
    return Question(asked=asked, choices=[zeros.keys, {"missing": "median"}], outcomes=[zeros, None])
