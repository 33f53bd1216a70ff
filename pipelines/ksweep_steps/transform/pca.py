"""Principal components of the covariance of the incoming columns."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ksweep_steps.facts import ComponentFacts
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.rounding import column_sizes
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.components import Components
from ksweep_steps.transform.rotation import rotate

DEFAULT_SHARE = 0.95


class Pca(Components):
    """Principal components. It does not scale: put `scale` before it to analyse correlations."""

    kind = "pca"
    prefix = "PC"
    components: loadings.Count | None = Field(None, description=loadings.COUNT_HELP)
    variance: float | None = Field(
        None,
        gt=0,
        le=1,
        description=f"Keep the fewest components that hold this share. With neither option: {DEFAULT_SHARE}.",
    )
    whiten: bool = Field(False, description="Give every component variance 1, as SPSS's saved scores have.")
    rotation: Literal["none", "varimax"] = Field("none", description="Rotate the kept components.")

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.components and self.variance:
            raise ValueError(say("error_components_or_variance"))
        return self

    def _enough(self, eigenvalues: Floats) -> int:
        """The fewest components that hold the wanted share of the variance."""
        share = (self.variance or DEFAULT_SHARE) - 1e-12
        too_few = eigenvalues.cumsum() < share * eigenvalues.sum()
        return int(too_few.sum()) + 1

    def shortcut(self, space: Space) -> Space:
        """Turning the rows does not change their components, unless these are rotated or counted by the columns."""
        if self.rotation != "none" or isinstance(self.components, str):
            return space
        scores = loadings.wide_scores(space.values - space.values.mean(axis=0))
        return space if scores is None else space.derived(scores, space.columns[: scores.shape[1]])

    def fit(self, space: Space, seed: int) -> State:
        centre = space.values.mean(axis=0)
        centred = space.values - centre
        eigenvalues, vectors = loadings.eigen(centred, column_sizes(space.values))
        rule = self.components or self._enough(eigenvalues)
        kept = loadings.how_many(rule, centred, eigenvalues, seed, self.effort)
        vectors = vectors[:, :kept]
        deviations = np.sqrt(eigenvalues[:kept])
        rotation = rotate(vectors * deviations, self.rotation, self.effort)
        pattern = vectors * deviations @ rotation
        variances = (pattern**2).sum(axis=0)
        whitening = vectors / deviations @ rotation
        weights = whitening if self.whiten else whitening * np.sqrt(variances)
        return {
            "centre": centre,
            "weights": weights,
            "eigenvalues": eigenvalues,
            "loadings": pattern,
            "unrotated": vectors * deviations,
            "variances": variances,
        }

    def facts(self, state: State, space: Space) -> ComponentFacts:
        return self.summary(state, space, state["weights"], deviations=space.values.std(axis=0, ddof=1))
