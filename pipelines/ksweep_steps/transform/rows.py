"""Each row set against itself, so that its pattern counts and not its size.

Roots of shares give the Hellinger distance (Legendre and Gallagher 2001). The centred log-ratio is Aitchison's (1982).
"""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.names import listing
from ksweep_steps.rounding import noise
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


def _divided(values: Floats, divisors: Floats) -> Floats:
    """A row with nothing to divide by becomes zeros."""
    return np.divide(values, divisors, out=np.zeros_like(values), where=divisors > 0)


class Rows(Columnwise):
    """Put each row on its own scale, as for counts, compositions and curves."""

    kind = "rows"
    shorthand = "to"
    to: Literal["share", "root_share", "clr", "standard"] = Field(
        "share",
        description="share: divide by the row's total. root_share: the square roots of those (Hellinger). clr: "
        "logarithms less their mean in the row. standard: z-scores within the row, dividing by n.",
    )
    offset: float = Field(0, description="Added first. clr needs one if there are zeros.")

    def outline(self, space: Space) -> Space:
        if len(self._chosen(space)) < 2:
            raise StudyError(say("error_rows_one_column"))
        return space

    def reads(self, made: set[str], space: Space) -> set[str]:
        chosen = {space.columns[position] for position in self._chosen(space)}
        return made | chosen if made & chosen else made

    def learn(self, chosen: Space) -> State:
        lowest = chosen.values.min(axis=0) + self.offset
        unfit = lowest <= 0 if self.to == "clr" else lowest < 0
        if self.to == "standard" or not unfit.any():
            return {}
        names = listing(name for name, is_unfit in zip(chosen.columns, unfit, strict=True) if is_unfit)
        if lowest.min() < 0:
            text = say("error_rows_negative", to=self.to, names=names)
        else:
            text = say("error_clr_zeros", names=names)
        raise StudyError(Problem(text, ("to",)))

    def change(self, state: State, values: Floats) -> Floats:
        values = values + self.offset
        if self.to == "clr":
            logarithms = np.log(values)
            return logarithms - logarithms.mean(axis=1, keepdims=True)
        if self.to == "standard":
            deviations = values.std(axis=1, keepdims=True)
            varies = deviations > noise(np.abs(values).max(axis=1, keepdims=True))
            return _divided(values - values.mean(axis=1, keepdims=True), deviations * varies)
        # A new row with a negative amount has no shares.
        shares = np.where(values < 0, np.nan, _divided(values, values.sum(axis=1, keepdims=True)))
        return np.sqrt(shares) if self.to == "root_share" else shares
