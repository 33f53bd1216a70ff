"""Bayes' rule for normal classes, and each row's verdict without that row (Lachenbruch and Mickey 1968)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep_steps.analyses.scatter_matrices import ClassScatter, log_determinant, whitening
from ksweep_steps.space import Floats, Ints, Space

_BLOCK = 4096
"""So many rows are turned at a time, which keeps them in the processor's cache."""
_LEAST_LEFT = 1e-12


@dataclass(frozen=True, eq=False, kw_only=True)
class Classifier:
    columns: list[str]
    classes: list[str]
    priors: Floats
    means: Floats
    covariances: Floats
    """One for each class, or a single one that they share."""
    by_distance_alone: bool = False
    """Whether a class that is widely spread goes without the handicap that Bayes' rule gives it."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Classifier:
        arrays = {name: np.array(saved[name]) for name in ("priors", "means", "covariances")}
        return cls(
            columns=saved["columns"], classes=saved["classes"], by_distance_alone=saved["by_distance_alone"], **arrays
        )

    @property
    def is_linear(self) -> bool:
        return len(self.covariances) == 1

    def distances(self, values: Floats) -> Floats:
        """Rows by classes: the squared Mahalanobis distance to each mean."""
        whitenings = [whitening(covariance) for covariance in self.covariances]
        origin = self.means.mean(axis=0)
        distances = np.empty((len(values), len(self.means)))
        for start in range(0, len(values), _BLOCK):
            block = values[start : start + _BLOCK] - origin
            for own, turn in enumerate(whitenings):
                classes = slice(None) if self.is_linear else slice(own, own + 1)
                rows = block @ turn
                means = (self.means[classes] - origin) @ turn
                squares = np.einsum("ij,ij->i", rows, rows)[:, None] + (means**2).sum(axis=1)
                distances[start : start + _BLOCK, classes] = squares - 2 * rows @ means.T
        return distances

    def log_odds(self, distances: Floats) -> Floats:
        volumes = np.array([log_determinant(covariance) for covariance in self.covariances])
        return np.log(self.priors) - (distances if self.by_distance_alone else distances + volumes) / 2

    def posteriors(self, features: Space) -> Floats:
        values = features.values[:, [features.columns.index(name) for name in self.columns]]
        return normalised(self.log_odds(self.distances(values)))

    def verdicts(self, posteriors: Floats) -> dict[str, np.ndarray]:
        """Each row's likeliest class and its posteriors, by the titles that the files give them."""
        by_class = np.ascontiguousarray(posteriors.T)
        predicted = np.array(self.classes, object)[posteriors.argmax(axis=1)]
        return {
            "predicted": predicted,
            **{f"posterior {name}": own for name, own in zip(self.classes, by_class, strict=True)},
        }

    def leaving_one_out(self, distances: Floats, classes: Ints, scatter: ClassScatter) -> Floats:
        """The `distances` of rows of known class, had each been left out of the fit. They allow for the volumes."""
        rows = np.arange(len(classes))
        own = distances[rows, classes]
        sizes = scatter.sizes[classes]
        stretch = sizes / (sizes - 1)
        df = scatter.df if self.is_linear else sizes - 1
        left = np.maximum(df - stretch * own, _LEAST_LEFT)
        without: Floats
        if self.is_linear:
            products = (own[:, None] + distances - self.distances(self.means)[classes]) / 2
            without = (df - 1) / df * (distances + (stretch / left)[:, None] * products**2)
            volume = 0
        else:
            without = distances.copy()
            volume = np.log(left / df) + len(self.columns) * np.log(df / (df - 1))
        without[rows, classes] = (df - 1) * stretch**2 * own / left + (0 if self.by_distance_alone else volume)
        return without


def normalised(log_odds: Floats) -> Floats:
    """As probabilities that sum to 1 in each row."""
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
