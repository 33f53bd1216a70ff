"""How a spec names the clusters. Every run loads this, so it imports nothing heavy."""

from typing import Self

from pydantic import Field, model_validator

from ksweep_steps.message import say
from ksweep_steps.options import Names, Options


class ClusterNames(Options):
    by: str | None = Field(None, description="The numeric feature or `describe` column whose mean orders the clusters.")
    labels: Names = Field([], description="The names, by rising mean of `by`. They apply where k is their number.")
    containing: dict[str, str] = Field(
        {}, description="A row's id, then the name of the cluster that holds it, as `Haiti: Help needed`."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.by) != bool(self.labels) or not (self.labels or self.containing):
            raise ValueError(say("error_names_incomplete"))
        return self
