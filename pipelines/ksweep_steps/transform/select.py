"""A subset of the columns."""

from pydantic import Field

from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.names import expand, find_columns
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
        wanted = space.columns if self.columns is None else self.columns
        what = say("error_what_step_feature")
        with collecting() as attempt:
            with attempt("columns"):
                chosen = find_columns(expand(wanted, space.columns), space.columns, what=what)
            with attempt("drop"):
                dropped = find_columns(expand(self.drop, space.columns), space.columns, what=what)
        kept = [i for i in dict.fromkeys(chosen) if i not in dropped]
        if not kept:
            raise StudyError(say("error_select_none"))
        return space.take(kept)
