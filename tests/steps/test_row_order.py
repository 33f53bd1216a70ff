"""The order of the rows in the file changes no cluster, but for ties in a small tree."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.method import on_offer
from ksweep_steps.space import Space
from studies import ROOT, blobs, codes, frame, run

RATINGS, REORDERED = (pd.read_csv(ROOT / f"tests/data/cases/row-order/{name}.csv", index_col=0) for name in "tu")
SORTING = [kind for kind, algorithm in on_offer(Algorithm).items() if algorithm.sorts_rows]


def labels(data, **spec):
    return run(data, dataset={"features": list(data)}, k="2..4", **spec).labels.set_axis(data.index).sort_index()


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=30))
def test_sorted_order_is_pythons(rows):
    order = Space(tuple("abc"), np.array(rows, float)).sorted_order
    assert sorted(order) == list(range(len(rows)))
    assert [rows[i] for i in order] == sorted(rows)


def test_every_algorithm_gives_the_same_labels():
    spec = {"cluster": SORTING, "pipelines": {"plain": ["scale"], "reduced": ["scale", {"pca": 2}], "mds": ["mds"]}}
    pd.testing.assert_frame_equal(labels(RATINGS, **spec), labels(REORDERED, **spec))


def test_a_large_tree_gives_the_same_labels():
    data = frame(np.random.default_rng(0).integers(1, 6, (2100, 4)))
    spec = {"cluster": {"hierarchical": ["ward.D2", "average"]}}
    pd.testing.assert_frame_equal(labels(data, **spec), labels(data[::-1], **spec))


@pytest.mark.parametrize("data", [RATINGS, REORDERED])
def test_a_small_tree_says_when_the_order_matters(data):
    assert not labels(RATINGS, cluster="hierarchical").equals(labels(REORDERED, cluster="hierarchical"))
    assert "order_matters" in codes(run(data, dataset={"features": list(data)}, cluster="hierarchical", k=3))


def test_ties_that_leave_the_cut_alone_raise_no_finding():
    assert "order_matters" not in codes(run(blobs(apart=20).round(), cluster="hierarchical", k=3))
