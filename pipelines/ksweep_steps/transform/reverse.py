"""Columns turned end for end."""

from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Reverse(Columnwise):
    """max + min - x: the range stays, and high becomes low."""

    kind = "reverse"

    def learn(self, chosen: Space) -> State:
        return {"mirror": chosen.values.max(axis=0) + chosen.values.min(axis=0)}

    def change(self, state: State, values: Floats) -> Floats:
        return state["mirror"] - values
