"""Natural logarithms."""

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import in_turn, say
from ksweep_steps.method import State
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Log(Columnwise):
    """ln(x + offset), which pulls in a long right tail."""

    kind = "log"
    offset: float = Field(0, description="Added first. Use 1 for counts that include 0.")

    def learn(self, chosen: Space) -> State:
        lows = dict(zip(chosen.columns, chosen.values.min(axis=0), strict=True))
        out_of_range = sorted((name for name in lows if lows[name] + self.offset <= 0), key=lows.__getitem__)
        if out_of_range:
            lowest, *others = out_of_range
            remedy = say("error_offset_or_power") if lows[lowest] > -1 else say("error_power_step")
            text = say("error_log_range", name=lowest, low=lows[lowest], remedy=remedy)
            if others:
                text = in_turn(text, say("error_same_for", names=listing(others)))
            raise StudyError(Problem(text, ("columns", lowest)))
        return {}

    def change(self, state: State, values: Floats) -> Floats:
        return np.log(values + self.offset)
