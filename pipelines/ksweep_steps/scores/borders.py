"""How thin the borders between clusters are, whatever their shape.

Each row is linked to its nearest neighbours. A border's ratio is the weight of the links across it, over the weight
across the narrowest parallel cut through the middle of either cluster. It is near 0 at a gap, and 1 or more where a
partition cuts through a single group.
"""

from dataclasses import dataclass, field

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Need
from ksweep_steps.message import say
from ksweep_steps.scores.base import Batch, Direction, Value, score
from ksweep_steps.scores.graph import Graph, neighbour_graph
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.space import Floats, Ints

THIN = 2 / 3
_PRIOR_LINKS = 3
"""Added to both sides of a ratio, so that a handful of links proves nothing."""
_WORST = 1.5
_CUTS = np.linspace(0.25, 0.75, 11)
"""Through the middle half of a cluster. They divide it into bands."""
_BANDS = len(_CUTS) + 1
_BELOW_CUT = np.tri(len(_CUTS), _BANDS, dtype=bool)
_SEVERS = (_BELOW_CUT[:, :, None] != _BELOW_CUT[:, None, :]).reshape(len(_CUTS), -1).astype(float)
"""For each cut and each pair of bands, 1 if the cut lies between them."""


@dataclass(frozen=True, eq=False)
class Borders:
    separation: Value
    ratios: list[float | None] = field(default_factory=list)
    """The worst of each real cluster."""


def _narrowest_cut(graph: Graph, depth: Floats, members: np.ndarray, links: Ints) -> float:
    """The lightest cut through a cluster's own `links`, each cut at one `depth` from the border."""
    reached = np.flatnonzero(members & np.isfinite(depth))
    places = (np.arange(len(reached)) + 0.5) / len(reached)
    band = np.zeros(len(depth), np.intp)
    band[reached[np.argsort(depth[reached], kind="stable")]] = np.searchsorted(_CUTS, places, side="right")
    pairs_of_bands = band[graph.start[links]] * _BANDS + band[graph.end[links]]
    weights = np.bincount(pairs_of_bands, graph.weight[links], minlength=_BANDS**2)
    return float((_SEVERS @ weights).min())


def _worst_ratios(graph: Graph, labels: Ints, k: int) -> Floats:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    at_start = labels[graph.start]
    at_end = labels[graph.end]
    inner = np.flatnonzero(at_start == at_end)
    crossing = np.flatnonzero(at_start != at_end)
    links_inside = {label: inner[at_start[inner] == label] for label in np.unique(labels)}
    paths = csr_array((graph.length[inner], (graph.start[inner], graph.end[inner])), shape=(len(labels), len(labels)))
    paths = paths.maximum(paths.T)

    # A border is numbered after the two clusters that meet at it.
    border_of = (np.minimum(at_start, at_end) * k + np.maximum(at_start, at_end))[crossing]
    worst = np.zeros(k)
    for border in np.unique(border_of):
        sides = list(divmod(border, k))
        if worst[sides].min() == _WORST:
            continue
        links = crossing[border_of == border]
        depth = dijkstra(paths, indices=np.union1d(graph.start[links], graph.end[links]), min_only=True)
        narrowest = min(_narrowest_cut(graph, depth, labels == side, links_inside[side]) for side in sides)
        ratio = (graph.weight[links].sum() + _PRIOR_LINKS) / (narrowest + _PRIOR_LINKS)
        worst[sides] = np.maximum(worst[sides], min(ratio, _WORST))
    return worst


def _measure(graph: Graph | None, clustering: Clustering) -> Borders:
    if graph is None:
        return Borders(say("undefined_few_rows"))
    labels = clustering.labels[graph.rows] - 1
    placed = (labels >= 0) & real_clusters(clustering)[labels]
    present = np.unique(labels[placed])
    if len(present) < 2:
        return Borders(say("undefined_outliers"))
    if not placed.all():
        # Left out, these rows would open gaps that the data does not have.
        nearest = graph.geometry.nearest(np.flatnonzero(~placed), among=np.flatnonzero(placed))
        labels[~placed] = labels[placed][nearest]
    worst = _worst_ratios(graph, labels.astype(np.intp), clustering.k)

    # Small clusters and discarded rows make thin borders too easily, so both discount a gain.
    gains = THIN - worst[present]
    sizes = clustering.sizes[present]
    total = np.where(gains > 0, gains * np.sqrt(np.minimum(1, sizes / sizes.mean())), gains).sum()
    if total > 0:
        total *= coverage(clustering) ** 4
    return Borders(total, [float(ratio) if label in present else None for label, ratio in enumerate(worst)])


def all_borders(batch: Batch) -> dict[Clustering, Borders]:
    """For each clustering whose clusters can be compared. Call it through `Batch.once`."""
    return {clustering: _measure(batch.once(neighbour_graph), clustering) for clustering in batch.divided}


@score(Direction.HIGHER, Need.DISTANCES, decimals=2)
def separation(batch: Batch, clustering: Clustering) -> Value:
    """The sum over real clusters of THIN less the cluster's worst ratio."""
    return batch.once(all_borders)[clustering].separation
