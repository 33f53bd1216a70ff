"""Principal components in the space of a kernel (Schölkopf, Smola and Müller 1998)."""

from typing import Literal

import numpy as np
from pydantic import Field
lazy from sklearn.decomposition import KernelPCA
lazy from sklearn.metrics import pairwise_kernels

from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Reduction

_BLOCK_ROWS = 1000


class KernelPca(Reduction):
    """Principal components of a kernel, for curved structure."""

    kind = "kernel_pca"
    prefix = "KPC"
    backend = "sklearn.decomposition"
    instead = "pca"
    components: int = Field(2, ge=1, le=100, description="How many to keep.")
    kernel: Literal["rbf", "poly", "cosine"] = Field("rbf", description="poly has degree 3.")
    gamma: float | None = Field(None, gt=0, description="The kernel's coefficient. Default: 1 / the total variance.")

    def bytes_per_pair(self) -> int:
        return 48

    def outline_axes(self, most: int) -> Space:
        return super().outline_axes(self.components)

    def _similarity(self, values: Floats, state: State) -> Floats:
        new = values - state["origin"]
        known = state["rows"] - state["origin"]
        return pairwise_kernels(new, known, self.kernel, filter_params=True, gamma=float(state["gamma"]))

    def fit(self, space: Space, seed: int) -> State:
        values = space.values
        # rbf ignores a shift, but its rounding does not.
        origin = values.mean(axis=0) if self.kernel == "rbf" else np.zeros(values.shape[1])
        gamma = self.gamma or 1 / values.var(axis=0).sum()
        state = {"rows": values, "origin": origin, "gamma": np.array(gamma)}
        similarity = self._similarity(values, state)
        model = KernelPCA(self.components, kernel="precomputed", remove_zero_eig=True, random_state=seed)
        model.fit(similarity)
        weights = model.eigenvectors_ / np.sqrt(model.eigenvalues_)
        return state | {"centre": similarity.mean(axis=0), "weights": weights - weights.mean(axis=0)}

    def apply(self, state: State, space: Space) -> Space:
        blocks = []
        for start in range(0, len(space), _BLOCK_ROWS):
            similarity = self._similarity(space.values[start : start + _BLOCK_ROWS], state)
            blocks.append((similarity - state["centre"]) @ state["weights"])
        return self.axes(np.vstack(blocks))
