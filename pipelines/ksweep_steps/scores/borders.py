"""How thin the borders between clusters are, whatever their shape.

Each row is linked to its nearest neighbours. A border's ratio is the weight of the links across it, over the weight
across the narrowest parallel cut through the middle of either cluster. It is near 0 at a gap, and 1 or more where a
partition cuts through a single group.
"""

from dataclasses import dataclass, field

import numpy as np

from ksweep_steps import threads
from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Need
from ksweep_steps.message import say
from ksweep_steps.scores.base import Batch, Direction, Value, score
from ksweep_steps.scores.graph import Graph, neighbour_graph
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.space import Floats, Ints
lazy from ksweep_steps.kernels.cuts import Cuts

THIN = 2 / 3
_PRIOR_LINKS = 3
"""Added to both sides of a ratio, so that a handful of links proves nothing."""
_WORST = 1.5
_ROWS_FOR_THREADS = 1000


@dataclass(frozen=True, eq=False)
class Borders:
    separation: Value
    ratios: list[float | None] = field(default_factory=list)
    """The worst of each real cluster."""


def _worst_ratios(graph: Graph, labels: Ints, k: int) -> Floats:
    at_start = labels[graph.start]
    at_end = labels[graph.end]
    crossing = np.flatnonzero(at_start < at_end)
    # A border is numbered after the two clusters that meet at it.
    border_of = at_start[crossing] * k + at_end[crossing]
    weights = np.bincount(border_of, graph.weight[crossing])
    cuts = Cuts(graph.start, graph.end, graph.length, graph.weight, labels)
    worst = [0.0] * k
    for border in np.flatnonzero(np.bincount(border_of)).tolist():
        a, b = divmod(border, k)
        if worst[a] == worst[b] == _WORST:
            continue
        narrowest = min(cuts.narrowest(a, across=b), cuts.narrowest(b, across=a))
        ratio = min((weights[border] + _PRIOR_LINKS) / (narrowest + _PRIOR_LINKS), _WORST)
        worst[a] = max(worst[a], ratio)
        worst[b] = max(worst[b], ratio)
    return np.array(worst)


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
    if not batch.divided:
        return {}
    graph = batch.once(neighbour_graph)
    is_large = graph is not None and len(graph.rows) >= _ROWS_FOR_THREADS
    borders = threads.spread(lambda clustering: _measure(graph, clustering), batch.divided, is_large)
    return dict(zip(batch.divided, borders, strict=True))


@score(Direction.HIGHER, Need.DISTANCES, decimals=2)
def separation(batch: Batch, clustering: Clustering) -> Value:
    """The sum over real clusters of THIN less the cluster's worst ratio."""
    return batch.once(all_borders)[clustering].separation
