"""How a spec points at some of its own candidates."""

from typing import Any

from pydantic import Field

from ksweep.spec.ks import Ks
from ksweep_steps.options import Options

MOST_SHOWN = 12
"""The most candidates that `report.show` sets side by side."""


class Selection(Options):
    pipeline: str | None = Field(None, description="A pipeline's name.")
    algorithm: str | None = Field(None, description="An algorithm, as `kmeans`, `ward.D` or `hierarchical(ward.D)`.")


class Shown(Selection):
    k: int | None = Field(None, ge=1, description="The number of clusters.")


class Choose(Selection):
    k: Ks | None = Field(None, description="The number of clusters, or those to pick from: 3, 4..6 or [3, 5].")
    min_share: float | None = Field(
        None, gt=0, le=0.5, description="The least share of the rows in each cluster, such as 0.08."
    )

    def allows(self, k: int) -> bool:
        return self.k is None or k in self.k

    def as_stored(self) -> dict[str, Any]:
        """The keys that are set. A single k is a number."""
        keys = self.model_dump(exclude_none=True)
        return keys | {"k": self.k[0]} if self.k and len(self.k) == 1 else keys
