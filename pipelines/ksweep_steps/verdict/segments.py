"""Whether the parts of a continuum would serve as segments."""

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.space import Space, sample_rows

_FEWEST_ROWS = 10
_LEAST_SHARE = 0.05
_SAME_ROWS = 0.85
"""From this Jaccard index, a cluster is just the rows that have one value."""
_MOST_ROWS = 1000


class SegmentCheck:
    """Segments are sizeable, and none is one value of a count or a rating, which a filter would give as well."""

    def __init__(self, features: Space, seed: int) -> None:
        self._rows = features.sorted_order[sample_rows(len(features), _MOST_ROWS, seed)]
        holders = []
        for column in features.values[self._rows][:, features.numeric].T:
            values, counts = np.unique(column, return_counts=True)
            if len(values) > 2:
                common = values[counts >= max(_FEWEST_ROWS, _LEAST_SHARE * len(column))]
                holders += [column == value for value in common]
        self._holders = np.array(holders, np.float32).reshape(len(holders), len(self._rows))
        """For each common value, which rows have it."""

    def passes(self, clustering: Clustering) -> bool:
        if clustering.sizes.min() < max(_FEWEST_ROWS, _LEAST_SHARE * len(clustering.labels)):
            return False
        members = clustering.labels[self._rows, None] == np.arange(1, clustering.k + 1)
        both = self._holders @ members
        either = self._holders.sum(axis=1, keepdims=True) + members.sum(axis=0) - both
        return not (both >= _SAME_ROWS * either).any()
