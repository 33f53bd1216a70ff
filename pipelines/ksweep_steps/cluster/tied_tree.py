"""A tree for distances that often tie, by Lance and Williams's (1967) updates.

SciPy follows chains of neighbours, and so joins another of several tied pairs than R does. Here, as in R and by hand,
the closest pair that comes first in the table is joined.
"""

import numpy as np

from ksweep_steps.space import Floats


def _to_merged(linkage: str, distances: Floats, sizes: Floats, a: int, b: int) -> Floats:
    """From every cluster to the union of a and b."""
    to_a = distances[a]
    to_b = distances[b]
    gap = distances[a, b]
    size = sizes[a] + sizes[b]
    match linkage:
        case "single":
            return np.minimum(to_a, to_b)
        case "complete":
            return np.maximum(to_a, to_b)
        case "average":
            return (sizes[a] * to_a + sizes[b] * to_b) / size
        case "mcquitty":
            return (to_a + to_b) / 2
        case "median":
            return (to_a + to_b - gap / 2) / 2
        case "centroid":
            return (sizes[a] * to_a + sizes[b] * to_b - sizes[a] * sizes[b] * gap / size) / size
        case _:
            return ((sizes[a] + sizes) * to_a + (sizes[b] + sizes) * to_b - sizes * gap) / (size + sizes)


def grow(square: Floats, linkage: str) -> Floats:
    """The merges, in SciPy's layout, with the heights of R's `hclust(square, linkage)`."""
    n = len(square)
    distances = square**2 if linkage == "ward.D2" else square.copy()
    sizes = np.ones(n)
    nodes = np.arange(n)
    # Each cluster stands at its first row, and looks for its nearest among the later ones only.
    nearest = np.full(n, -1)
    least = np.full(n, np.inf)

    def look_again(row: int) -> None:
        nearest[row] = row + 1 + distances[row, row + 1 :].argmin()
        least[row] = distances[row, nearest[row]]

    for row in range(n - 1):
        look_again(row)
    merges = np.empty((n - 1, 4))
    for step in range(n - 1):
        a = int(least.argmin())
        b = int(nearest[a])
        merges[step] = *sorted(nodes[[a, b]]), least[a], sizes[a] + sizes[b]
        distances[a] = distances[:, a] = _to_merged(linkage, distances, sizes, a, b)
        distances[b] = distances[:, b] = least[b] = np.inf
        nearest[b] = -1
        sizes[a] += sizes[b]
        nodes[a] = n + step

        now_closer = np.flatnonzero(distances[a, :a] < least[:a])
        nearest[now_closer] = a
        least[now_closer] = distances[a, now_closer]
        for row in np.flatnonzero((nearest == a) | (nearest == b)).tolist():
            look_again(row)
    if linkage == "ward.D2":
        merges[:, 2] **= 0.5
    return merges
