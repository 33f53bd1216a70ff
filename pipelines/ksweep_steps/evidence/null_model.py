"""Tables with a given table's skew and correlations, but no clusters.

A Gaussian copula whose margins have one mode (after Hennig and Lin 2015; Helgeson and Bair 2016).
"""

from dataclasses import replace

import numpy as np

from ksweep_steps.space import Floats, Space

_FEW_VALUES = 10


def _one_mode(values: Floats) -> Floats:
    """Sorted values with the valleys of their density filled in: the gaps must shrink to one mode, then grow."""
    from scipy.optimize import isotonic_regression

    gaps = np.diff(values)
    fits = [
        np.append(isotonic_regression(gaps[:mode], increasing=False).x, isotonic_regression(gaps[mode:]).x)
        for mode in np.linspace(1, len(gaps) - 1, 21).astype(int)
    ]
    likeliest = min(fits, key=lambda fit: np.log(fit + 1e-3 * gaps.mean()).sum())
    return values[0] + np.append(0, likeliest.cumsum())


class Cloud:
    def __init__(self, space: Space) -> None:
        from scipy.special import ndtri

        self.space, self.margins, n = space, np.sort(space.values, axis=0), len(space)
        ranks, self.steps = np.empty_like(self.margins), np.zeros(len(space.columns))
        self.smooth = np.zeros(len(space.columns), bool)
        for i, column in enumerate(space.values.T):
            values, gaps = self.margins[:, i], np.diff(np.unique(column))
            ranks[:, i] = (np.searchsorted(values, column) + np.searchsorted(values, column, "right")) / 2
            # The steps of a rating or a flag are not clusters, so the clouds keep them.
            if len(gaps) >= _FEW_VALUES:
                self.smooth[i], self.margins[:, i] = True, _one_mode(values)
                self.steps[i] = np.median(gaps) if len(gaps) < n / 2 else 0
        scores = ndtri(ranks / n)
        self.root = np.linalg.qr(scores - scores.mean(axis=0), mode="r")
        self.root /= np.maximum(np.linalg.norm(self.root, axis=0), 1e-300)

    def draw(self, random: np.random.Generator) -> Space:
        from scipy.special import ndtr

        n, d = self.margins.shape
        places, columns = ndtr(random.normal(size=(n, len(self.root))) @ self.root) * (n - 1), np.arange(d)
        below = np.minimum(np.where(self.smooth, places, places * n / (n - 1)).astype(np.intp), n - 1)
        low, high = self.margins[below, columns], self.margins[np.minimum(below + 1, n - 1), columns]
        values = low + (high - low) * (places - below) * self.smooth
        if (rounded := self.steps > 0).any():  # whole numbers stay whole, or their own gaps would count as valleys
            first, steps = self.margins[0, rounded], self.steps[rounded]
            values[:, rounded] = first + np.rint((values[:, rounded] - first) / steps) * steps
        return replace(self.space, values=values)
