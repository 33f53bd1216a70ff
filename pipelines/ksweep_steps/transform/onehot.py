"""The step that turns categories into columns of 0 and 1."""

from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.indicators import Indicators
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.names import expand, find_columns
from ksweep_steps.options import Names
from ksweep_steps.space import Space
from ksweep_steps.transform.base import Step


class Onehot(Step):
    """One column of 0 and 1 for each category, named `column=category`."""

    kind = "onehot"
    shorthand = "columns"
    columns: Names | None = Field(
        None, description="Categorical columns, which must be listed in `dataset.features`. Default: all of them."
    )

    def outline(self, space: Space) -> Space:
        return self.apply({}, space)

    def _chosen(self, space: Space) -> list[str]:
        if not space.levels:
            raise StudyError(say("error_no_categories"))
        names = list(space.levels)
        if not self.columns:
            return names
        wanted = expand(self.columns, names)
        return [names[i] for i in find_columns(wanted, names, ("columns",), say("error_what_categorical"))]

    def reads(self, made: set[str], space: Space) -> set[str]:
        encoded = {name for name, levels in space.levels.items() for level in levels if f"{name}={level}" in made}
        return encoded | made.intersection(space.columns)

    def apply(self, state: State, space: Space) -> Space:
        chosen = set(self._chosen(space))
        names = []
        for name in space.columns:
            levels = space.levels[name] if name in chosen else ()
            names += [f"{name}={level}" for level in levels] or [name]
        left = {name: levels for name, levels in space.levels.items() if name not in chosen}
        return space.derived(Indicators(space, chosen).values(), names, left)
