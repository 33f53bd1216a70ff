"""The textbook's distances, trees and starts, against R. tests/data/textbook.R has the calls."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import ksweep
from ksweep import StudyError
from ksweep_steps.fitting import Stage, fit_step
from ksweep_steps.geometry import Geometry
from ksweep_steps.scores.pair_summaries import silhouettes_of
from ksweep_steps.space import Space
from ksweep_steps.transform.mds import Mds
from studies import RAW, ROOT, blobs, run, same_partition, table

R = json.loads((ROOT / "tests/data/textbook.json").read_text(encoding="utf-8"))


def arrests(distance="euclidean"):
    """x <- scale(USArrests); for jaccard, x > 0. For chebyshev it is not scaled, so that rounding breaks no tie."""
    data = table("usarrests")
    if distance == "chebyshev":
        return data
    scaled = (data - data.mean()) / data.std()
    return (scaled > 0).astype(int) if distance == "jaccard" else scaled


def space(data):
    return Space(tuple(data), data.to_numpy(float))


def check_tree(result, expected):
    (tree,) = result.results["trees"]
    assert tree["heights"][-8:] == pytest.approx(expected["heights"])
    assert same_partition(result.labels.iloc[:, 0], expected["labels"])


@pytest.mark.parametrize("distance", R["distances"])
def test_a_distance_equals_rs_in_trees_scores_medoids_and_scaling(distance):
    expected = R["distances"][distance]
    data = arrests(distance)
    result = run(data, pipelines=RAW, cluster={"hierarchical": {"linkage": "complete", "distance": distance}}, k=4)
    check_tree(result, expected["tree"])  # hclust(d, "complete")
    assert result.scores.silhouette.iloc[0] == pytest.approx(expected["silhouette"])  # silhouette(labels, d)
    assert result.scores.dunn.iloc[0] == pytest.approx(expected["dunn"])

    medoids = run(data, pipelines=RAW, cluster={"kmedoids": {"distance": distance}}, k=3)
    assert 0.9 * expected["pam"] < medoids.scores.medoid_distance.iloc[0] <= expected["pam"] + 1e-9  # pam(d, 3)

    if distance != "mahalanobis":  # there every axis has the same variance, so any turn of them is as right
        points = fit_step(Stage(space(data)), Mds(distance=distance), seed=0).space.values
        assert np.abs(points[:3]) == pytest.approx(np.array(expected["mds"]))  # cmdscale(d, 2)


@pytest.mark.parametrize("distance", R["distances"])
@pytest.mark.parametrize("kind", ["hierarchical", "kmedoids"])
def test_a_few_new_rows_are_measured_as_the_studys_own(kind, distance, tmp_path):
    data = arrests(distance)
    result = run(data, pipelines=RAW, cluster={kind: {"distance": distance}}, k=4)
    result.save(tmp_path / "result")
    assert ksweep.load(tmp_path / "result").predict(data[:3]).cluster.tolist() == result.labels.iloc[:3, 0].tolist()
    assert result.pipeline.predict(data).tolist() == result.labels.iloc[:, 0].tolist()


@pytest.mark.parametrize("linkage", ["centroid", "median"])
def test_unsquared_trees_equal_rs(linkage):
    expected = R["unsquared"][linkage]  # hclust(dist(x), linkage)
    result = run(arrests(), pipelines=RAW, cluster={"hierarchical": {"linkage": linkage, "squared": False}}, k=4)
    check_tree(result, expected)
    assert result.results["trees"][0]["cophenetic_correlation"] == pytest.approx(expected["cophenetic"])


@pytest.mark.parametrize("linkage", R["tied"])
def test_tied_distances_are_joined_in_rs_order(linkage):
    tree = {"hierarchical": {"linkage": linkage, "distance": "chebyshev", "squared": False}}
    result = run(arrests().round(), pipelines=RAW, cluster=tree, k=4)
    check_tree(result, R["tied"][linkage])  # hclust(dist(round(x), "maximum"), linkage)
    assert result.results["trees"][0]["cophenetic_correlation"] == pytest.approx(R["tied"][linkage]["cophenetic"])


def test_squared_distances_are_not_squared_again():
    tree = {"hierarchical": {"linkage": "centroid", "distance": "sqeuclidean"}}
    check_tree(run(arrests(), pipelines=RAW, cluster=tree, k=4), R["centroid_of_squares"])  # hclust(dist(x)^2, ...)


@pytest.mark.parametrize("linkage", R["kmeans"])
def test_kmeans_from_a_tree_equals_rs(linkage):
    result = run(arrests(), pipelines=RAW, cluster={"kmeans": {"start": linkage}}, k="2..6")
    # kmeans(x, the means of cutree(hclust(dist(x), linkage), k), algorithm = "Lloyd")
    for (_, labels), expected in zip(result.labels.items(), R["kmeans"][linkage], strict=True):
        assert same_partition(labels, expected)


def test_sampled_silhouettes_leave_noise_out_under_any_distance():
    data = blobs(60, apart=3)
    labels = np.append(np.full(6, -1), np.arange(54) % 3)
    sample = np.array([50, 7, 21])
    (widths,) = silhouettes_of(Geometry.of(space(data), "chebyshev"), [labels], [sample])
    assert widths == pytest.approx(silhouette_samples(data[6:], labels[6:], metric="chebyshev")[sample - 6])


def test_mahalanobis_ignores_units_and_a_column_that_follows_from_others():
    data = blobs(40)
    padded = data.assign(a=data.a * 1e9, total=data.b + data.c, constant=1)
    expected = cdist(data, data, "mahalanobis", VI=np.linalg.inv(data.cov()))
    assert Geometry.of(space(padded), "mahalanobis").square() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rows", "cluster", "text"),
    [
        (5, {"kmedoids": {"distance": "mahalanobis"}}, "two more rows than columns"),
        (50, {"kmedoids": {"distance": "jaccard"}}, "Leave such columns unscaled"),
        (50, {"hierarchical": {"linkage": "average", "squared": True}}, "distance: sqeuclidean"),
        (50, {"kmeans": {"start": "ward.D2", "start_from": ["Iowa"]}}, "not both"),
    ],
)
def test_what_has_no_meaning_is_refused(rows, cluster, text):
    with pytest.raises(StudyError, match=text):
        run(arrests()[:rows], cluster=cluster, k=2)
