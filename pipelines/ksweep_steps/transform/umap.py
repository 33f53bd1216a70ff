"""UMAP (McInnes, Healy and Melville 2018)."""

from pydantic import Field
lazy from umap import UMAP

from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Embedding


class Umap(Embedding):
    """A map that keeps neighbours together. Needs the `umap` extra."""

    kind = "umap"
    prefix = "UMAP"
    backend = "umap"
    extra = "umap"
    most_rows = 500_000
    components: int = Field(2, ge=1, description="How many dimensions.")
    neighbours: int = Field(15, ge=2, le=500, description="How many neighbours count.")
    min_dist: float = Field(0.1, ge=0, le=1, description="How tightly points may pack.")

    def embed(self, space: Space, seed: int) -> Floats:
        model = UMAP(self.neighbours, self.components, min_dist=self.min_dist, random_state=seed, n_jobs=1)
        return model.fit_transform(space.values - space.values.mean(axis=0))
