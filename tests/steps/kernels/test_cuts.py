import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ksweep_steps.geometry import Geometry
from ksweep_steps.kernels.cuts import Cuts
from ksweep_steps.scores.base import Batch
from ksweep_steps.scores.graph import neighbour_graph
from studies import blobs


@pytest.mark.parametrize("seed", range(4))
def test_the_narrowest_cut_follows_scipys_shortest_paths(seed):
    points = np.random.default_rng(seed).normal(size=(300, 2))
    graph = neighbour_graph(Batch(Geometry("euclidean", points=points), [], 0))
    labels = np.digitize(np.arctan2(*points[graph.rows].T), [-1, 0.5])
    cuts = Cuts(graph.start, graph.end, graph.length, graph.weight, labels)
    for own, across in [(0, 1), (1, 0), (2, 0), (1, 2)]:
        inside = (labels[graph.start] == own) & (labels[graph.end] == own)
        start = graph.start[inside]
        end = graph.end[inside]
        border = graph.start[(labels[graph.start] == own) & (labels[graph.end] == across)]
        depths = dijkstra(csr_array((graph.length[inside], (start, end)), (300, 300)), indices=border, min_only=True)
        places = (np.argsort(np.argsort(depths, kind="stable")) + 0.5) / np.isfinite(depths).sum()
        severed = [(places[start] < cut) & (places[end] >= cut) for cut in np.linspace(0.25, 0.75, 11)]
        assert cuts.narrowest(own, across) == pytest.approx(min(severed @ graph.weight[inside]))


def test_one_stray_row_does_not_close_a_gap():
    points = blobs(300, apart=20).to_numpy()
    graph = neighbour_graph(Batch(Geometry("euclidean", points=points), [], 0))
    labels = graph.rows % 3
    labels[0] = 1
    cuts = Cuts(graph.start, graph.end, graph.length, graph.weight, labels)
    assert cuts.narrowest(1, across=0) == np.inf > cuts.narrowest(0, across=1)
