"""What makes a long table quick: starts compared on a sample, late memberships, and resamples in threads."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

from ksweep.report.brief import brief
from ksweep.report.narrator import Narrator
from ksweep_steps import fitting, threads
from ksweep_steps.cluster.gmm import Gmm
from ksweep_steps.cluster.kmeans import Kmeans
from ksweep_steps.cluster.spectral import Spectral
from ksweep_steps.evidence import stability
from ksweep_steps.space import Space
from ksweep_steps.transform.scale import Scale
from studies import blobs, run


def stage(points):
    return fitting.Stage(Space(tuple(map(str, range(points.shape[1]))), points))


def fit(points, algorithm, ks):
    return fitting.cluster(stage(points), stage(points), algorithm, None, None, 0, ks)


@pytest.mark.parametrize("apart", [2, 1e6])
def test_kmeans_from_a_sample_fits_every_row_as_well_as_scikit_learn(apart):
    points = blobs(6000, 4, k=4, apart=apart).to_numpy()
    (clustering,) = fit(points, Kmeans(sample=1000), [4])
    groups = [points[clustering.labels == label] for label in range(1, 5)]
    within = sum(group.var(axis=0).sum() * len(group) for group in groups)
    assert within <= 1.0005 * KMeans(4, n_init=5, random_state=0).fit(points).inertia_
    assert clustering.facts["searched_rows"] == 1000


def test_the_sample_depends_neither_on_row_order_nor_on_threads_nor_on_other_k():
    points = blobs(6000, 4, apart=1).to_numpy()
    with threads.limited(1):
        (alone,) = fit(points, Kmeans(sample=1000), [6])
    with threads.limited(3):
        among = fit(points[::-1].copy(), Kmeans(sample=1000), [2, 6, 7])[1]
    assert (alone.labels == among.labels[::-1]).all()
    assert alone.state["centres"].tobytes() == among.state["centres"].tobytes()


@pytest.mark.parametrize(("rows", "said"), [(1000, False), (1500, True)])
def test_the_answer_says_when_a_sample_was_used(rows, said):
    result = run(blobs(rows, 3), cluster=[{"kmeans": {"sample": 1000}}], k=3)
    sentences = " ".join(brief(Narrator(result.files)).sentences)
    assert ("sample of 1,000 rows, and then fitted to all 1,500" in sentences) == said


def test_late_memberships_stand_in_the_order_of_the_clusters():
    points = blobs(600, 5, apart=2).to_numpy()
    (clustering,) = fit(points, Gmm(), [5])
    rows = np.arange(0, 600, 7)
    memberships = fitting.memberships_of(clustering, Gmm(), stage(points).space, rows)
    assert clustering.memberships is None
    assert (memberships.argmax(axis=1) + 1 == clustering.labels[rows]).all()
    assert memberships.sum(axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("algorithm", [Gmm(), Spectral()])
def test_resamples_are_the_same_in_threads(algorithm):
    points = blobs(1100, 3, apart=1).to_numpy()
    (clustering,) = fit(points, algorithm, [4])
    jaccards = []
    for count in (1, 3):
        with threads.limited(count):
            (resamples,) = stability.resample(
                stage(points), [Scale()], algorithm, 0, range(5), None, False, [clustering]
            )
        jaccards.append(resamples.jaccard)
    assert len(jaccards[0]) == 5
    assert jaccards[0].tobytes() == jaccards[1].tobytes()
