"""A subset of the columns."""

from pydantic import Field

from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.method import State
from ksweep_steps.names import find_columns
from ksweep_steps.options import Names
from ksweep_steps.space import Space
from ksweep_steps.transform.base import Step


class Select(Step):
    """Keep or drop columns in this pipeline only."""

    kind = "select"
    shorthand = "columns"
    columns: Names | None = Field(None, description="The columns to keep. Default: all.")
    drop: Names = Field([], description="The columns to drop.")

    def outline(self, space: Space) -> Space:
        return self.apply({}, space)

    def apply(self, state: State, space: Space) -> Space:
        found = {}
        with collecting() as attempt:
            for key, names in (
                ("columns", space.columns if self.columns is None else self.columns),
                ("drop", self.drop),
            ):
                with attempt(key):
                    found[key] = find_columns(names, space.columns, what="feature at this step named")
        if not (kept := [i for i in dict.fromkeys(found["columns"]) if i not in found["drop"]]):
            raise StudyError("select leaves no column.")
        return space.take(kept)
