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
    return tops(above)[:n]


def tops(above: Ints) -> Ints:
    """Where each node's climb ends, given the node above each. A top points at itself."""
    # Following the pointers twice doubles the climb.
    while True:
        higher = above[above]
        if np.array_equal(higher, above):
            return above
        above = higher


def cut(merges: Floats, k: int) -> Ints:
    """Each row's cluster, from 0 to k - 1."""
    _, labels = np.unique(groups(merges, k), return_inverse=True)
    return labels


def renumbered(merges: Floats, rows: Ints) -> Floats:
    """The tree that was grown on `rows` of a table, with its leaves numbered as in the table."""
    nodes = np.append(rows, np.arange(len(rows), 2 * len(rows) - 1))
    merges = merges.copy()
    merges[:, JOINED] = np.sort(nodes[merges[:, JOINED].astype(np.intp)], axis=1)
    return merges


def differing_cuts(merges: Floats, other: Floats, most: int) -> list[int]:
    """The k, up to `most`, at which two trees of the same rows are cut into different clusters."""
    most = min(most, len(merges))
    nodes = np.column_stack([groups(merges, most), groups(other, most)])
    pairs = np.unique(nodes, axis=0)
    differing = []
    for k in range(most, 1, -1):
        if len(set(map(tuple, pairs.tolist()))) > k:
            differing.append(k)
        step = len(merges) + 1 - k
        for side, own in zip(pairs.T, (merges, other), strict=True):
            side[(side == own[step, 0]) | (side == own[step, 1])] = len(merges) + 1 + step
    return differing[::-1]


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
