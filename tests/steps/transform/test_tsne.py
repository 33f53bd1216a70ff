"""t-SNE's parts against their formulas, and its map against scikit-learn's."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.manifold import TSNE, trustworthiness

from ksweep_steps import threads
from ksweep_steps.geometry import Geometry
from ksweep_steps.kernels.forces import Gradient
from ksweep_steps.space import Space
from ksweep_steps.transform.tsne import Tsne, affinities


def space(values):
    return Space(tuple(f"x{i}" for i in range(values.shape[1])), values)


def test_each_row_has_the_perplexity_asked_for():
    # On a circle the rows are all alike, so a row of the joint probabilities is its conditional ones over n.
    angles = np.arange(101) * 2 * np.pi / 101
    circle = space(np.column_stack([np.cos(angles), np.sin(angles)]))
    shares = affinities(Geometry.of(circle).neighbours(60), perplexity=20)[[0]].data * 101
    assert shares.sum() == pytest.approx(1)
    assert np.exp(-(shares * np.log(shares)).sum()) == pytest.approx(20)


def test_the_gradient_is_close_to_the_exact_one_and_the_same_on_any_threads():
    random = np.random.default_rng(0)
    joint = affinities(Geometry.of(space(random.normal(size=(2101, 4)))).neighbours(30), perplexity=10)
    places = random.normal(size=(2101, 3)) * 10
    similarities = 1 / (1 + cdist(places, places, "sqeuclidean"))
    np.fill_diagonal(similarities, 0)
    forces = (joint.toarray() - similarities / similarities.sum()) * similarities
    exact = forces.sum(axis=1, keepdims=True) * places - forces @ places
    with threads.limited(1):
        alone = Gradient(joint).at(places, exaggeration=1.0)
    with threads.limited(3):
        assert np.array_equal(Gradient(joint).at(places, exaggeration=1.0), alone)
    assert np.linalg.norm(alone - exact) < 0.01 * np.linalg.norm(exact)


@pytest.mark.parametrize("components", [1, 2, 3])
def test_the_map_keeps_neighbours_as_well_as_scikit_learns(components):
    wine = load_wine().data
    values = (wine - wine.mean(axis=0)) / wine.std(axis=0)
    ours = Tsne(components=components).embed(space(values), seed=0)
    theirs = TSNE(components, random_state=0).fit_transform(values)
    assert trustworthiness(values, ours) > trustworthiness(values, theirs) - 0.01
