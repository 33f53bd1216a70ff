"""Null tables: they have a given table's skew and correlations, but no clusters.

A Gaussian copula whose margins have one mode (after Hennig and Lin 2015; Helgeson and Bair 2016). Ratings and
categories keep their shares, and are cut from the same correlated variables.
"""

import numpy as np
lazy from scipy.special import ndtr

from ksweep_steps.evidence import latent
from ksweep_steps.space import FEW_VALUES, Floats, Ints, Space
lazy from ksweep_steps.kernels.one_mode import one_mode


def _grain(values: Floats, counts: Ints) -> float:
    """The step between a column's common values.

    The mean of five ratings moves in fifths. The few who skipped an item fall in between, and must not hide that.
    """
    common = values[counts >= counts.mean()]
    return float(np.median(np.diff(common if len(common) > 2 else values)))


class NullModel:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._places = np.argsort(space.name_order)
        space = space.by_name()
        self.margins = np.sort(space.values, axis=0)
        """Each column's values, from those of the lowest latent variable to those of the highest."""
        self.smooth = np.zeros(len(space.columns), bool)
        self.grain = np.zeros(len(space.columns))
        """What a column's values are rounded to, or 0."""
        ordered = space.values.copy()
        for i, codes in latent.category_orders(space).items():
            ordered[:, i] = (space.values[:, [i]] == codes).argmax(axis=1)
            self.margins[:, i] = space.values[np.argsort(ordered[:, i], kind="stable"), i]
        for i in space.numeric:
            values, counts = np.unique(self.margins[:, i], return_counts=True)
            # The levels of a rating or a flag are not clusters, so the null tables keep them.
            if len(values) > FEW_VALUES:
                self.smooth[i] = True
                self.margins[:, i] = one_mode(self.margins[:, i])
                self.grain[i] = _grain(values, counts) if len(values) <= len(space) / 2 else 0
        self.rises = np.diff(self.margins, axis=0, append=self.margins[-1:]) * self.smooth
        """From each value of a smooth column to the next."""
        self.factors = latent.factors(ordered)

    def draw(self, random: np.random.Generator) -> Space:
        n, d = self.margins.shape
        # In place where it can be, since a wide table spends most of its study here.
        places = ndtr(self.factors.draw(n, random))
        places *= np.where(self.smooth, n - 1, n)
        below = np.minimum(places.astype(np.intp), n - 1)
        places -= below
        cells = below * d + np.arange(d)
        values = self.rises.take(cells)
        values *= places
        values += self.margins.take(cells)
        # Whole numbers stay whole, or the table's own gaps between them would count as valleys.
        rounded = self.grain > 0
        first = self.margins[0, rounded]
        grain = self.grain[rounded]
        values[:, rounded] = first + np.rint((values[:, rounded] - first) / grain) * grain
        return self.space.derived(values[:, self._places])
