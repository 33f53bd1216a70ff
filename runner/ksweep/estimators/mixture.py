"""Gaussian mixtures."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import mixture
from sklearn.utils import check_scalar

from ksweep.estimators.parameters import check_rows, one_of
from ksweep.predict.conventions import as_value_errors, numbered_space, points_of, seed_of, with_options
from ksweep_steps.cluster.gmm import Gmm
from ksweep_steps.space import Floats, Ints


class GaussianMixture(mixture.GaussianMixture):
    """`sklearn.mixture.GaussianMixture`, fitted by ksweep. Ward's tree gives a start beside the `n_init` of k-means.

    In place of `reg_covar`, a variance is kept above that of the rounding of its column.
    """

    # scikit-learn's class reads these, though they are no parameters here.
    init_params = "kmeans"
    warm_start = False

    def __init__(
        self, n_components: int = 1, *, covariance_type: str = "full", n_init: int = 1, random_state: Any = None
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.n_init = n_init
        self.random_state = random_state

    def _set_precisions(self, roots: Floats, spread: Floats) -> None:
        """`roots` are the Cholesky factors of the precisions, for columns that were divided by `spread`."""
        if self.covariance_type in ("full", "tied"):
            factors = roots / spread[:, None]
            self.precisions_cholesky_ = factors[0] if self.covariance_type == "tied" else factors
            self.precisions_ = self.precisions_cholesky_ @ self.precisions_cholesky_.mT
            self.covariances_ = np.linalg.inv(self.precisions_)
        else:
            factors = roots / spread
            self.precisions_cholesky_ = factors[:, 0] if self.covariance_type == "spherical" else factors
            self.precisions_ = self.precisions_cholesky_**2
            self.covariances_ = 1 / self.precisions_

    def fit(self, X: Any, y: Any = None) -> Self:
        covariance = one_of("covariance_type", self.covariance_type, ("full", "tied", "diag", "spherical"))
        starts = check_scalar(self.n_init, "n_init", Integral, min_val=1)
        k = int(check_scalar(self.n_components, "n_components", Integral, min_val=1))
        algorithm = with_options(Gmm, covariance=covariance, starts=starts)
        space = numbered_space(points_of(self, X, fitting=True, fewest=2))
        check_rows(len(space), k)
        with as_value_errors(), algorithm.running():
            [partition] = algorithm.sweep(algorithm.job(space, seed_of(self.random_state)), [k])
        state = partition.state
        self.weights_ = state["weights"] / state["weights"].sum()
        self.means_ = state["shift"] + state["means"] * state["spread"]
        self._set_precisions(state["precision_roots"], state["spread"])
        self.converged_ = bool(partition.facts["converged"])
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).predict(X)
