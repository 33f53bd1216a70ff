"""Non-metric multidimensional scaling (Kruskal 1964), from the classical solution, as R's `MASS::isoMDS` starts."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import isotonic_regression, minimize
lazy from scipy.spatial.distance import pdist, squareform

from ksweep_steps.facts import StressFacts, listed
from ksweep_steps.geometry import Geometry
from ksweep_steps.method import Effort, State
from ksweep_steps.space import Floats, Ints, Matrix, Space, evenly_spaced
from ksweep_steps.transform import loadings
from ksweep_steps.transform.mds import Mds

_MOST_PLOTTED_PAIRS = 1500


@dataclass(frozen=True, eq=False)
class _Fit:
    """Of some points' distances to the order of the dissimilarities."""

    distances: Floats
    fitted: Floats
    order: Ints

    @property
    def squared_stress(self) -> float:
        return float(((self.distances - self.fitted) ** 2).sum() / (self.distances**2).sum())


class _Order:
    """Tied dissimilarities may come in any order, which is Kruskal's primary approach."""

    def __init__(self, dissimilarities: Floats) -> None:
        self.rising = np.argsort(dissimilarities, kind="stable")
        is_new = np.diff(dissimilarities[self.rising]) > 1e-12 * dissimilarities.max()
        self.ties = np.append(0, is_new.cumsum())
        self.tied = np.flatnonzero(np.bincount(self.ties)[self.ties] > 1)

    def fit(self, points: Floats) -> _Fit:
        distances = pdist(points)
        order = self.rising.copy()
        tied = order[self.tied]
        order[self.tied] = tied[np.lexsort((distances[tied], self.ties[self.tied]))]
        fitted = np.empty_like(distances)
        fitted[order] = isotonic_regression(distances[order]).x
        return _Fit(distances, fitted, order)


class Nmds(Mds):
    """Non-metric scaling: coordinates that best keep the order of the distances between rows."""

    kind = "nmds"
    most_rows = 2000
    instead = "mds"

    def bytes_per_pair(self) -> int:
        return 96

    def _dissimilarities(self, space: Space) -> Floats:
        return squareform(Geometry.of(space, self.distance).square(), checks=False)

    def embed(self, space: Space, seed: int) -> Floats:
        """In the units of the dissimilarities, and turned to their principal axes."""
        dissimilarities = self._dissimilarities(space)
        order = _Order(dissimilarities)
        start = super().embed(space, seed)

        def stress_and_gradient(flat: Floats) -> tuple[float, Floats]:
            points = flat.reshape(start.shape)
            fit = order.fit(points)
            ratios = np.where(fit.distances > 0, fit.fitted / fit.distances, 0)
            pulls = squareform(1 - fit.squared_stress - ratios) * 2 / (fit.distances**2).sum()
            return fit.squared_stress, (pulls.sum(axis=1)[:, None] * points - pulls @ points).ravel()

        limits = {"maxiter": 15 if self.effort is Effort.ROUGH else 300, "ftol": 1e-11, "gtol": 1e-9}
        first = (start / np.linalg.norm(start)).ravel()
        points = minimize(stress_and_gradient, first, jac=True, method="L-BFGS-B", options=limits).x.reshape(
            start.shape
        )
        points -= points.mean(axis=0)
        points = points @ np.linalg.svd(points, full_matrices=False).Vh.T
        return points * loadings.signs(points) * np.linalg.norm(dissimilarities) / np.linalg.norm(pdist(points))

    def facts(self, state: State, space: Space) -> StressFacts:
        dissimilarities = self._dissimilarities(space)
        fit = _Order(dissimilarities).fit(state["points"])
        plotted = fit.order[evenly_spaced(len(fit.order), _MOST_PLOTTED_PAIRS)]
        return StressFacts(
            stress=float(np.sqrt(fit.squared_stress)),
            dissimilarities=listed(dissimilarities[plotted]),
            distances=listed(fit.distances[plotted]),
            fitted=listed(fit.fitted[plotted]),
        )

    def fit_matrix(self, matrix: Matrix, seed: int) -> tuple[Space, StressFacts]:
        space = Space.of_matrix(matrix)
        state = self.fit(space, seed)
        return self.apply(state, space), self.facts(state, space)
