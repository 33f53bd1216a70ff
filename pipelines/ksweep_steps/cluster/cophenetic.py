"""The correlation between the rows' distances and the heights at which a tree joins them (Sokal and Rohlf 1962).

SciPy's holds several numbers for each pair at once. This holds the distances of a block of rows.
"""

import numpy as np

from ksweep_steps.cluster import tree
from ksweep_steps.distance import blocks
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats, Ints


def _layout(merges: Floats) -> tuple[Ints, Ints]:
    """The rows as a dendrogram lines them up, and for each two neighbours there the merge that joins them."""
    rows = len(merges) + 1
    sizes = [1] * rows + merges[:, tree.SIZE].astype(int).tolist()
    starts = [0] * len(sizes)
    joined_by = np.empty(rows - 1, np.intp)
    for merge, (left, right) in reversed(list(enumerate(merges[:, tree.JOINED].astype(int).tolist()))):
        starts[left] = starts[rows + merge]
        starts[right] = starts[left] + sizes[left]
        joined_by[starts[right] - 1] = merge
    return np.argsort(starts[:rows]), joined_by


def correlation(merges: Floats, geometry: Geometry) -> float:
    """NaN where all heights, or all distances, are the same."""
    rows = len(geometry)
    pairs = rows * (rows - 1) / 2
    sizes = np.append(np.ones(rows), merges[:, tree.SIZE])
    pairs_joined = sizes[merges[:, tree.JOINED].astype(np.intp)].prod(axis=1)
    heights = merges[:, tree.HEIGHT] - merges[0, tree.HEIGHT]
    heights -= pairs_joined @ heights / pairs
    # Measured from a typical distance, the sums of squares do not cancel.
    typical = np.median(geometry.from_rows(slice(1))[0, 1:])

    order, joined_by = _layout(merges)
    total = squares = products = 0.0
    for block in blocks(rows - 1, rows):
        to_later = geometry.subset(order[block.start :]).from_rows(slice(block.stop - block.start))
        for line, distances in enumerate(to_later):
            deviations = distances[line + 1 :] - typical
            # Two rows are joined by the last of the merges between them.
            joining = np.maximum.accumulate(joined_by[block.start + line :])
            total += deviations.sum()
            squares += deviations @ deviations
            products += deviations @ heights[joining]
    return float(products / np.sqrt(squares - total**2 / pairs) / np.sqrt(pairs_joined @ heights**2))
