"""The rows that simulations work on: few enough to refit many times, and as points for k-means."""

import numpy as np

from ksweep_steps.fitting import Stage
from ksweep_steps.method import derive_seed
from ksweep_steps.space import Floats, Ints, Space, sample_rows
from ksweep_steps.table.dataset import Dataset

MOST_ROWS = 1000
_REMEMBERED = 0.3
"""Above this correlation with its own past, a series in time dwells in some places, which would pass for clusters."""


def sampled(stage: Stage, seed: int) -> Space:
    space = stage.space
    return space.rows(space.sorted_order[sample_rows(len(space), MOST_ROWS, seed)])


def _memory(series: Floats) -> int:
    """After how many steps, as a power of 2, no column still follows its earlier values."""
    varying = series[:, np.ptp(series, axis=0) > 0]
    z = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    steps = 1
    while steps < len(z) and np.abs((z[steps:] * z[:-steps]).mean(axis=0)).max(initial=0) > _REMEMBERED:
        steps *= 2
    return steps


def _units(dataset: Dataset) -> Ints | None:
    """A number that rows share if they are no separate draws: those of one unit, one name or one stretch of time."""
    features = dataset.features
    if dataset.panel:
        return dataset.panel.unit_of
    if dataset.times is not None:
        order = features.sorted_order
        in_time = order[np.argsort(dataset.times[order], kind="stable")]
        return dataset.times // _memory(features.values[in_time][:, features.numeric])
    if dataset.ids and len(set(dataset.ids)) < len(dataset.ids):
        return np.unique(dataset.ids_of(dataset.used), return_inverse=True)[1]
    return None


def independent_rows(dataset: Dataset, seed: int) -> Stage:
    """The rows that the test for clusters may take for separate draws from one population.

    Filled-in values pile up in one place, and so do the rows of one unit. A test would take either for a cluster. So
    it gets only complete rows, and of each unit one at random.
    """
    features = dataset.features
    units = _units(dataset)
    if units is None and not len(dataset.filled):
        return Stage(features)
    rows = features.sorted_order[~np.isin(features.sorted_order, dataset.filled)]
    if units is not None:
        shuffled = np.random.default_rng(derive_seed(seed, "unit")).permutation(rows)
        rows = shuffled[np.unique(units[shuffled], return_index=True)[1]]
    return Stage(features.rows(rows))
