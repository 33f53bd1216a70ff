"""The links from each row to its nearest neighbours: one graph for each space, for every score that wants one."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.geometry import Geometry
from ksweep_steps.scores.base import Batch
from ksweep_steps.space import Floats, Ints, sample_rows

_NEIGHBOURS = 10
_FEWEST_ROWS = 40
_MOST_ROWS = 3000


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph:
    """Each link is listed in both directions, in the order of `start`."""

    rows: Ints
    """The rows of the space that are linked. `start` and `end` are positions among these."""
    geometry: Geometry
    start: Ints
    end: Ints
    length: Floats
    weight: Floats
    """Low for a link that is long beside the others at its two ends. On average 1, or 2 between mutual neighbours."""


def neighbour_graph(batch: Batch) -> Graph | None:
    """Of a seeded sample of the rows; None if too few differ. Call it through `Batch.once`."""
    sample = sample_rows(len(batch.geometry), _MOST_ROWS, batch.seed)
    if batch.order is not None:
        sample = batch.order[sample]
    # Copies of a row would be each other's only neighbours.
    rows = sample[np.unique(batch.geometry.subset(sample).first_duplicates())]
    if len(rows) < _FEWEST_ROWS:
        return None
    geometry = batch.geometry.subset(rows)
    count = min(_NEIGHBOURS, len(rows) // 8)
    neighbours = geometry.neighbours(count)
    start = np.repeat(np.arange(len(rows)), count)
    end = neighbours.rows.ravel()
    length = neighbours.distances.ravel()
    reach = neighbours.distances[:, -1]
    weight = np.exp(-2 * (length / reach[start]) * (length / reach[end]))

    both_ways = np.concatenate([start * len(rows) + end, end * len(rows) + start])
    pairs, first, pair_of = np.unique(both_ways, return_index=True, return_inverse=True)
    return Graph(
        rows=rows,
        geometry=geometry,
        start=pairs // len(rows),
        end=pairs % len(rows),
        length=length[first % len(length)],
        weight=np.bincount(pair_of, np.tile(weight, 2)) / weight.mean(),
    )
