"""Categories as columns of 0 and 1."""

from collections.abc import Collection

import numpy as np

from ksweep_steps.space import Floats, Ints, Space


class Indicators:
    """A column for each category of the `chosen` columns, in their place among the others."""

    def __init__(self, space: Space, chosen: Collection[str]) -> None:
        counts = np.array([len(space.levels[name]) if name in chosen else 0 for name in space.columns], np.intp)
        widths = np.maximum(counts, 1)
        self._space = space
        self.sources: Ints = np.repeat(np.arange(len(widths)), widths)
        """For each new column, the position of the one that it comes from."""
        self.firsts: Ints = widths.cumsum() - widths
        """For each old column, the position of its first new one."""
        self.is_indicator = counts[self.sources] > 0

    def values(self) -> Floats:
        """Other columns stay as they are."""
        values = self._space.values.take(self.sources, axis=1)
        levels = np.arange(len(self.sources)) - self.firsts[self.sources]
        return np.equal(values, levels, out=values, where=self.is_indicator)
