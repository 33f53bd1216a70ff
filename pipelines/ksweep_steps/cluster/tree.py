"""Reading a tree of merges, in SciPy's layout: row i joins two nodes into node n + i."""

from typing import Any

import numpy as np

from ksweep_steps.space import Floats, Ints

_MOST_LEAVES = 200


def groups(merges: Floats, k: int) -> Ints:
    """The node that holds each row once all but the last k - 1 merges are made.

    Cutting by order, not height, gives exactly k clusters even where heights tie or fall.
    """
    n = len(merges) + 1
    top = np.arange(2 * n - 1)
    top[merges[: n - k, :2].astype(np.intp)] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(higher := top[top], top):
        top = higher
    return top[:n]


def cut(merges: Floats, k: int) -> Ints:
    return np.unique(groups(merges, k), return_inverse=True)[1]


def outline(merges: Floats) -> dict[str, Any]:
    """The top of the tree, small enough to draw and list: all of it for a small table.

    In `merges`, as in R, -i is the i-th leaf and i is the i-th merge, from 1.
    """
    n = len(merges) + 1
    count = min(n, _MOST_LEAVES)
    nodes, first, sizes = np.unique(groups(merges, count), return_index=True, return_counts=True)
    top = merges[n - count :]
    joined = top[:, :2].astype(np.intp)
    numbered = np.where(joined >= 2 * n - count, joined - (2 * n - count) + 1, -np.searchsorted(nodes, joined) - 1)
    return {
        "leaf_rows": first,
        "leaf_sizes": sizes,
        "merges": numbered,
        "heights": top[:, 2],
        "sizes": top[:, 3].astype(np.intp),
    }
