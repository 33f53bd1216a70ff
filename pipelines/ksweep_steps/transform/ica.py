"""Independent components by FastICA (Hyvärinen and Oja 2000)."""

import numpy as np
from pydantic import Field
lazy from sklearn.decomposition import FastICA

from ksweep_steps.method import State
from ksweep_steps.rounding import column_sizes
from ksweep_steps.space import Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Reduction


class Ica(Reduction):
    """Independent components, each with variance 1."""

    kind = "ica"
    prefix = "IC"
    backend = "sklearn.decomposition"
    components: int = Field(2, ge=1, description="How many to keep.")

    def fit(self, space: Space, seed: int) -> State:
        eigenvalues, _ = loadings.eigen(space.values, column_sizes(space.values))
        kept = loadings.how_many(self.components, space.values, eigenvalues, seed)
        model = FastICA(kept, max_iter=1000, random_state=seed).fit(space.values)
        # FastICA leaves the signs and the order to chance.
        weights = model.components_.T * loadings.signs(model.mixing_)
        by_variance = np.argsort(-(model.mixing_**2).sum(axis=0), kind="stable")
        return {"centre": model.mean_, "weights": weights[:, by_variance]}
