"""The rows that simulations work on: few enough to refit many times, and as points for k-means."""

import numpy as np

from ksweep_steps.fitting import Stage
from ksweep_steps.method import derive_seed
from ksweep_steps.space import Space, sample_rows
from ksweep_steps.table.dataset import Dataset

MOST_ROWS = 1000


def sampled(stage: Stage, seed: int) -> Space:
    space = stage.space
    return space.rows(space.sorted_order[sample_rows(len(space), MOST_ROWS, seed)])


def independent_rows(dataset: Dataset, seed: int) -> Stage:
    """The rows that the test for clusters may take for separate draws from one population.

    Filled-in values pile up in one place, and so do the rows of one unit of a panel. A test would take either for a
    cluster. So it gets only complete rows, and of each unit one at random.
    """
    rows = np.delete(np.arange(len(dataset.used)), dataset.filled)
    panel = dataset.panel
    if panel:
        in_order = rows[np.lexsort((panel.period_of[rows], panel.unit_of[rows]))]
        shuffled = np.random.default_rng(derive_seed(seed, "unit")).permutation(in_order)
        rows = shuffled[np.unique(panel.unit_of[shuffled], return_index=True)[1]]
    return Stage(dataset.features.rows(rows))
