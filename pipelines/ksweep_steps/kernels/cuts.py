"""The narrowest cut through the middle of a cluster, parallel to its border with another.

A row's depth is its distance from the border along the links inside its cluster, by Dijkstra's algorithm.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ksweep_steps.kernels.compiling import kernel, part, ready
from ksweep_steps.space import Floats, Ints

_CUTS = np.linspace(0.25, 0.75, 11)
"""Each has this share of the cluster's rows between it and the border."""


class _Links(NamedTuple):
    """Those inside clusters. The links of a row run from `firsts[row]` to `firsts[row + 1]`."""

    firsts: Ints
    others: Ints
    lengths: Floats
    weights: Floats


class _Scratch(NamedTuple):
    depths: Floats
    heap: Ints
    """The rows that wait, the shallowest first."""
    places: Ints
    """Each waiting row's place in the heap."""
    reached: Ints
    """The rows by rising depth."""
    bands: Ints
    """For each row, how many cuts lie between it and the border."""
    between_bands: Floats
    """The weight of the links from each band to each other."""


@partial(part, forceinline=True)
def _is_before(depths: Any, a: int, b: int) -> bool:
    return depths[a] < depths[b] or (depths[a] == depths[b] and a < b)


@partial(part, forceinline=True)
def _rise(scratch: Any, row: int, place: int) -> None:
    """Put a row into the heap, at this place or above it."""
    heap = scratch.heap
    while place > 0 and _is_before(scratch.depths, row, heap[(place - 1) // 2]):
        heap[place] = heap[(place - 1) // 2]
        scratch.places[heap[place]] = place
        place = (place - 1) // 2
    heap[place] = row
    scratch.places[row] = place


@partial(part, forceinline=True)
def _drop_first(scratch: Any, left: int) -> None:
    """Take the first row from the heap, so that `left` rows wait."""
    heap = scratch.heap
    hole = 0
    while 2 * hole + 1 < left:
        child = 2 * hole + 1
        if child + 1 < left and _is_before(scratch.depths, heap[child + 1], heap[child]):
            child += 1
        heap[hole] = heap[child]
        scratch.places[heap[hole]] = hole
        hole = child
    _rise(scratch, heap[left], hole)


@part
def _reach(links: Any, members: Any, at_border: Any, scratch: Any) -> int:
    """Fill `reached`, starting from the members at the border. Gives the number of rows reached."""
    depths = scratch.depths
    waiting = 0
    for row in members:
        depths[row] = 0.0 if at_border[row] else np.inf
        if at_border[row]:
            _rise(scratch, row, waiting)
            waiting += 1
    count = 0
    while waiting:
        row = scratch.heap[0]
        scratch.reached[count] = row
        count += 1
        waiting -= 1
        _drop_first(scratch, waiting)
        for link in range(links.firsts[row], links.firsts[row + 1]):
            other = links.others[link]
            depth = depths[row] + links.lengths[link]
            if depth < depths[other]:
                if depths[other] == np.inf:
                    scratch.places[other] = waiting
                    waiting += 1
                depths[other] = depth
                _rise(scratch, other, scratch.places[other])
    return count


@kernel
def _narrowest(links: Any, members: Any, at_border: Any, cuts: Any, scratch: Any) -> float:
    bands = scratch.bands
    between_bands = scratch.between_bands
    count = _reach(links, members, at_border, scratch)
    if 2 * count <= len(members):
        return np.inf
    band = 0
    for rank in range(count):
        while band < len(cuts) and cuts[band] <= (rank + 0.5) / count:
            band += 1
        bands[scratch.reached[rank]] = band
    for rank in range(count):
        row = scratch.reached[rank]
        for link in range(links.firsts[row], links.firsts[row + 1]):
            between_bands[bands[row], bands[links.others[link]]] += links.weights[link]

    least = np.inf
    for cut in range(len(cuts)):
        severed = 0.0
        for inner in range(cut + 1):
            for outer in range(cut + 1, len(cuts) + 1):
                severed += between_bands[inner, outer]
        least = min(least, severed)
    return least


class Cuts:
    """The cuts through the clusters of one partition, whose labels count from 0.

    The links are sorted by `start`, and each is listed in both directions.
    """

    def __init__(self, start: Ints, end: Ints, length: Floats, weight: Floats, labels: Ints) -> None:
        rows = len(labels)
        k = labels.max() + 1
        inner = np.flatnonzero(labels[start] == labels[end])
        self._links = _Links(
            firsts=ready(np.searchsorted(start[inner], np.arange(rows + 1)), np.int64),
            others=ready(end[inner], np.int64),
            lengths=length[inner],
            weights=weight[inner],
        )
        self._members = [ready(np.flatnonzero(labels == label), np.int64) for label in range(k)]
        self._is_linked_to = np.zeros((k, rows), bool)
        self._is_linked_to[labels[end], start] = True
        self._scratch = _Scratch(
            depths=np.empty(rows),
            heap=np.empty(rows, np.int64),
            places=np.empty(rows, np.int64),
            reached=np.empty(rows, np.int64),
            bands=np.empty(rows, np.int64),
            between_bands=np.empty((len(_CUTS) + 1, len(_CUTS) + 1)),
        )

    def narrowest(self, cluster: int, across: int) -> float:
        """The least weight of links that a cut through `cluster` severs, parallel to its border with `across`.

        It is infinite where that border touches only a stray piece, which says nothing of the cluster's middle.
        """
        self._scratch.between_bands.fill(0)
        return _narrowest(self._links, self._members[cluster], self._is_linked_to[across], _CUTS, self._scratch)
