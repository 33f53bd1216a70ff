"""t-SNE (van der Maaten and Hinton 2008)."""

from pydantic import Field

from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Embedding


class Tsne(Embedding):
    """A map that keeps neighbours together. Its gaps and cluster sizes mean little."""

    kind = "tsne"
    prefix = "tSNE"
    backend = "sklearn.manifold"
    most_rows = 50_000
    components: int = Field(2, ge=1, le=3, description="How many dimensions.")
    perplexity: float = Field(30, gt=0, description="Roughly how many neighbours count; at most a third of the rows.")

    def embed(self, space: Space, seed: int) -> Floats:
        from sklearn.manifold import TSNE

        perplexity = min(self.perplexity, (len(space) - 1) / 3)
        centred = space.values - space.values.mean(axis=0)
        return TSNE(self.components, perplexity=perplexity, random_state=seed).fit_transform(centred)
