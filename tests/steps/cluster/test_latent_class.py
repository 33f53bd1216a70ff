"""Latent classes against poLCA 1.6.0.1, on its tables `values` (Stouffer and Toby 1951) and `gss82`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from ksweep_steps.cluster.base import Job
from ksweep_steps.cluster.latent_class import LatentClass
from ksweep_steps.space import Space
from studies import RAW, blobs, frame, run

VALUES = """1111:20 1112:2 1121:9 1122:2 1211:6 1212:1 1221:4 1222:1 2111:38 2112:7 2121:24 2122:6 2211:25 2212:6
2221:23 2222:42"""
GSS82 = """1111:419 1112:35 1113:2 1121:71 1122:25 1123:5 1211:270 1212:25 1213:4 1221:42 1222:16 1223:5 2111:23 2112:4
2113:1 2121:6 2122:2 2211:43 2212:9 2213:2 2221:9 2222:3 2223:2 3111:26 3112:3 3121:1 3122:2 3211:85 3212:23 3213:6
3221:13 3222:12 3223:8"""


def answers(counts):
    """One row for each person, from `answers:count`."""
    patterns = [entry.split(":") for entry in counts.split()]
    return frame([list(map(int, pattern)) for pattern, count in patterns for _ in range(int(count))])


def test_categories_equal_polca():
    # poLCA(cbind(PURPOSE, ACCURACY, UNDERSTA, COOPERAT) ~ 1, gss82, nclass = k, nrep = 20, maxiter = 20000)$bic
    data = answers(GSS82).map(lambda answer: "xyz"[answer - 1])
    result = run(data, dataset={"features": list(data)}, pipelines=RAW, cluster=["latent_class"], k=[2, 3])
    assert result.scores.bic.tolist() == pytest.approx([5658.728667, 5650.925652], abs=0.01)
    assert result.pipeline.predict(data).tolist() == result.labels[result.chosen].tolist()


def test_items_stored_as_numbers_are_categories():
    # poLCA(cbind(A, B, C, D) ~ 1, values, nclass = k, nrep = 20): $bic, $P and $posterior
    space = Space(tuple("abcd"), answers(VALUES).to_numpy(float))
    one, two = LatentClass().sweep(Job(space, seed=0), [1, 2])
    assert [one.scores["bic"], two.scores["bic"]] == pytest.approx([1108.800763, 1057.312846], abs=0.001)
    assert sorted(two.state["weights"]) == pytest.approx([0.279247, 0.720753], abs=0.002)
    assert two.memberships[[0, -1]].max(axis=1) == pytest.approx([0.999975, 0.958982], abs=0.002)
    nearly = Space(space.columns, np.array([[2.2, 1.9, 7, 2], [0, 1, 1.4, 1]]))
    assert LatentClass().predict(two.state, nearly).tolist() == two.labels[[-1, 0]].tolist()


def test_measurements_alone_give_a_diagonal_mixture():
    data = blobs(apart=6) * 20
    model = GaussianMixture(3, covariance_type="diag", tol=1e-9, random_state=0).fit(data)
    assert run(data, pipelines=RAW, cluster=["latent_class"], k=3).scores.bic.iloc[0] == pytest.approx(model.bic(data))


def test_measurements_and_categories_each_tell_part_of_the_classes():
    random = np.random.default_rng(0)
    kind = np.arange(300) % 3
    data = pd.DataFrame({f"q{i}": np.where((kind == 0) ^ (random.random(300) < 0.05), "u", "v") for i in range(5)})
    data["size"] = random.normal(size=300) + 8 * (kind == 1)
    result = run(
        data, dataset={"features": list(data)}, pipelines=RAW, cluster=["latent_class"], k="2..5", choose={"k": 3}
    )
    assert result.scores.set_index("k").bic.idxmin() == 3
    assert adjusted_rand_score(kind, result.labels[result.chosen]) > 0.95
    unseen = data.head(3).assign(q0="new")
    assert result.pipeline.predict(unseen).tolist() == result.labels[result.chosen].head(3).tolist()
