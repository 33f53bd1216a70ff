"""From links between rows to a tree of merges."""

from typing import Any

import numpy as np

from ksweep_steps.kernels.compiling import kernel, ready
from ksweep_steps.space import Floats, Ints


@kernel
def _join(ends: Any, above: Any, sizes: Any) -> None:
    """Replace the rows of each link by the nodes that hold them at that time."""
    for step in range(len(ends)):
        new = len(ends) + 1 + step
        sizes[new] = 0
        for side in range(2):
            node = ends[step, side]
            while above[node] != node:
                above[node] = above[above[node]]
                node = above[node]
            ends[step, side] = node
            above[node] = new
            sizes[new] += sizes[node]


def merges(ends: Ints, heights: Floats, order: Ints | None = None) -> Floats:
    """In SciPy's layout. The links are taken in `order`: by default from the lowest, and as given where they tie."""
    if order is None:
        order = np.argsort(heights, kind="stable")
    nodes = ready(ends[order], np.int64)
    sizes = np.ones(2 * len(ends) + 1, np.int64)
    _join(nodes, np.arange(len(sizes), dtype=np.int64), sizes)
    return np.column_stack([np.sort(nodes, axis=1), heights[order], sizes[len(ends) + 1 :]])
