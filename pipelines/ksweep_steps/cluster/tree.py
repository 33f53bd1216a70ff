"""Reading a tree of merges, in SciPy's layout: row i joins two nodes into node n + i."""

from typing import Any

import numpy as np

from ksweep_steps.space import Floats, Ints

# The columns of a merge.
JOINED = slice(0, 2)
HEIGHT = 2
SIZE = 3

_MOST_LEAVES = 200


def groups(merges: Floats, k: int) -> Ints:
    """The node that holds each row once all but the last k - 1 merges are made.

    Cutting by order, not height, gives exactly k clusters even where heights tie or fall.
    """
    n = len(merges) + 1
    above = np.arange(2 * n - 1)
    joined = merges[: n - k, JOINED].astype(np.intp)
    above[joined] = np.arange(n, 2 * n - k)[:, None]
    # Each node points at its parent. Following the pointers twice doubles the climb, until all have reached the top.
    while True:
        higher = above[above]
        if np.array_equal(higher, above):
            return above[:n]
        above = higher


def cut(merges: Floats, k: int) -> Ints:
    """Each row's cluster, from 0 to k - 1."""
    _, labels = np.unique(groups(merges, k), return_inverse=True)
    return labels


def outline(merges: Floats) -> dict[str, Any]:
    """The top of the tree, small enough to draw and list: all of it for a small table.

    In `merges`, as in R, -i is the i-th leaf and i is the i-th merge, from 1.
    """
    n = len(merges) + 1
    count = min(n, _MOST_LEAVES)
    leaves, first_rows, leaf_sizes = np.unique(groups(merges, count), return_index=True, return_counts=True)
    top = merges[n - count :]
    first_top_node = 2 * n - count
    joined = top[:, JOINED].astype(np.intp)
    as_merge = joined - first_top_node + 1
    as_leaf = -(np.searchsorted(leaves, joined) + 1)
    return {
        "leaf_rows": first_rows,
        "leaf_sizes": leaf_sizes,
        "merges": np.where(joined >= first_top_node, as_merge, as_leaf),
        "heights": top[:, HEIGHT],
        "sizes": top[:, SIZE].astype(np.intp),
    }
