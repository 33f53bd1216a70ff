"""Null tables: they have a given table's skew and correlations, but no clusters.

A Gaussian copula whose margins have one mode (after Hennig and Lin 2015; Helgeson and Bair 2016).
"""

from dataclasses import replace

import numpy as np

from ksweep_steps.space import Floats, Space

FEW_VALUES = 10
"""A column with no more values than this is a rating or a flag."""


def _one_mode(values: Floats) -> Floats:
    """Sorted values with the valleys of their density filled in: the gaps must shrink to one mode, then grow."""
    from scipy.optimize import isotonic_regression

    gaps = np.diff(values)
    fits = []
    for mode in np.linspace(1, len(gaps) - 1, 21).astype(int):
        shrinking = isotonic_regression(gaps[:mode], increasing=False).x
        growing = isotonic_regression(gaps[mode:]).x
        fits.append(np.append(shrinking, growing))
    likeliest = min(fits, key=lambda fit: np.log(fit + 1e-3 * gaps.mean()).sum())
    return values[0] + np.append(0, likeliest.cumsum())


class NullModel:
    def __init__(self, space: Space) -> None:
        from scipy.special import ndtri

        self.space = space
        self.margins = np.sort(space.values, axis=0)
        self.smooth = np.zeros(len(space.columns), bool)
        self.grain = np.zeros(len(space.columns))
        """What a column's values are rounded to, or 0."""
        ranks = np.empty_like(self.margins)
        for i, column in enumerate(space.values.T):
            rising = self.margins[:, i]
            ranks[:, i] = (np.searchsorted(rising, column) + np.searchsorted(rising, column, "right")) / 2
            gaps = np.diff(np.unique(column))
            # The levels of a rating or a flag are not clusters, so the null tables keep them.
            if len(gaps) >= FEW_VALUES:
                self.smooth[i] = True
                self.margins[:, i] = _one_mode(rising)
                self.grain[i] = np.median(gaps) if len(gaps) < len(space) / 2 else 0
        normal_scores = ndtri(ranks / len(space))
        self.correlation_root = np.linalg.qr(normal_scores - normal_scores.mean(axis=0), mode="r")
        self.correlation_root /= np.maximum(np.linalg.norm(self.correlation_root, axis=0), 1e-300)

    def draw(self, random: np.random.Generator) -> Space:
        from scipy.special import ndtr

        n, d = self.margins.shape
        normal = random.normal(size=(n, len(self.correlation_root))) @ self.correlation_root
        places = ndtr(normal) * (n - 1)
        below = np.minimum(np.where(self.smooth, places, places * n / (n - 1)).astype(np.intp), n - 1)
        low = self.margins[below, np.arange(d)]
        high = self.margins[np.minimum(below + 1, n - 1), np.arange(d)]
        values = low + (high - low) * (places - below) * self.smooth
        # Whole numbers stay whole, or the table's own gaps between them would count as valleys.
        rounded = self.grain > 0
        first = self.margins[0, rounded]
        grain = self.grain[rounded]
        values[:, rounded] = first + np.rint((values[:, rounded] - first) / grain) * grain
        return replace(self.space, values=values)
