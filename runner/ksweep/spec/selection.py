"""How a spec points at some of its own candidates."""

from pydantic import Field

from ksweep_steps.options import Options

MOST_SHOWN = 12
"""The most candidates that `report.show` sets side by side."""


class Selection(Options):
    pipeline: str | None = Field(None, description="A pipeline's name.")
    algorithm: str | None = Field(None, description="An algorithm, as `kmeans`, `ward.D` or `hierarchical(ward.D)`.")


class Choose(Selection):
    k: int | None = Field(None, ge=1, description="The number of clusters.")
