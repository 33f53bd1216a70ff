"""Gaussian mixtures, fitted by EM in scikit-learn."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Ints, Space


def _log_densities(state: State, space: Space) -> Floats:
    z = (space.values - state["shift"]) / state["spread"]
    return np.column_stack(
        [
            np.log(weight) + np.log(np.diag(root)).sum() - 0.5 * (((z - mean) @ root) ** 2).sum(axis=1)
            for weight, mean, root in zip(state["weights"], state["means"], state["precision_roots"], strict=True)
        ]
    )


class Gmm(Algorithm):
    """A mixture of Gaussians: clusters may be stretched, and each row gets a probability for each."""

    kind = "gmm"
    shorthand = "covariance"
    backend = "sklearn.mixture"
    soft = True
    covariance: Literal["full", "tied", "diag", "spherical"] = Field(
        "full", description="In mclust's names: VVV, EEE, VVI, VII."
    )
    starts: int = Field(3, ge=1, le=1000, description="The likeliest fit of so many is kept.")

    def for_resamples(self, sample: Space, rows: int) -> Self:
        return self.model_copy(update={"starts": 1})

    def fit(self, job: Job, k: int) -> Partition:
        from scipy.special import softmax
        from sklearn.mixture import GaussianMixture

        points = job.space.values
        n, d = points.shape
        # scikit-learn adds a fixed 1e-6 to each variance, which is only harmless at unit scale.
        spread = np.full(d, points.std(axis=0).max()) if self.covariance == "spherical" else points.std(axis=0)
        state = {"shift": points.mean(axis=0), "spread": np.where(np.ptp(points, axis=0) > 0, spread, 1)}
        z = (points - state["shift"]) / state["spread"]
        model = GaussianMixture(
            k, covariance_type=self.covariance, n_init=self.starts, tol=3e-4, max_iter=300, random_state=job.seed
        ).fit(z)
        roots = model.precisions_cholesky_
        if self.covariance in ("diag", "spherical"):
            roots = roots.reshape(k, 1, -1) * np.eye(d)
        state |= {"weights": model.weights_, "means": model.means_, "precision_roots": roots * np.ones((k, 1, 1))}
        densities = _log_densities(state, job.space)
        scores = {"bic": model.bic(z) + 2 * n * np.log(state["spread"]).sum()}
        facts = {"starts": self.starts, "converged": model.converged_}
        return Partition(densities.argmax(axis=1), state, scores, facts, softmax(densities, axis=1))

    def predict(self, state: State, space: Space) -> Ints:
        return _log_densities(state, space).argmax(axis=1)
