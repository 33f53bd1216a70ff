"""Natural logarithms."""

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Log(Columnwise):
    """ln(x + offset), which pulls in a long right tail."""

    kind = "log"
    offset: float = Field(0, description="Added first. Use 1 for counts that include 0.")

    def learn(self, chosen: Space) -> State:
        problems = []
        for name, low in zip(chosen.columns, chosen.values.min(axis=0), strict=True):
            if low + self.offset <= 0:
                remedy = say("error_offset_or_power") if low > -1 else say("error_power_step")
                text = say("error_log_range", name=name, low=low, remedy=remedy)
                problems.append(Problem(text, ("columns", name)))
        if problems:
            raise StudyError(*problems)
        return {}

    def change(self, state: State, values: Floats) -> Floats:
        return np.log(values + self.offset)
