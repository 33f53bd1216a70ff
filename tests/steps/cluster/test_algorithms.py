import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, silhouette_samples, silhouette_score
from sklearn.mixture import GaussianMixture

from ksweep import StudyError
from ksweep.result import rows as row_files
from ksweep_steps.cluster.fuzzy import Fuzzy
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Space
from studies import RAW, ROOT, R, blobs, codes, frame, run, same_partition, table

PIPELINES = {"poverty": RAW, "usarrests": {"z": [{"scale": "standard_sample"}]}}


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize("linkage", R["poverty"]["hclust"])
def test_trees_and_their_scores_equal_rs(name, linkage):
    expected = R[name]["hclust"][linkage]
    result = run(table(name), pipelines=PIPELINES[name], cluster={"hierarchical": linkage}, k=list(expected["k"]))
    for found, (k, scores) in zip(result.results["candidates"], expected["k"].items(), strict=True):
        assert found["k"] == int(k)
        assert same_partition(result.labels[found["name"]], scores["labels"])
        for score, value in scores.items():
            if score != "labels":
                assert found["scores"][score] == (value and pytest.approx(value, rel=1e-9, abs=1e-9)), score
    (tree,) = result.results["trees"]
    assert tree["heights"] == pytest.approx(expected["heights"], abs=1e-9)
    assert tree["cophenetic_correlation"] == pytest.approx(expected["cophenetic_correlation"], abs=1e-9)


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize(
    ("kind", "key", "score"), [("kmeans", "kmeans", "within_ss"), ("kmedoids", "pam", "medoid_distance")]
)
def test_optima_are_as_good_as_rs(name, kind, key, score):
    result = run(table(name), pipelines=PIPELINES[name], cluster=kind, k=list(R[name][key]))
    assert (result.scores[score] <= np.array(list(R[name][key].values())) * (1 + 1e-9)).all()
    assert result.files.results.candidate().params["starts"] >= 10


def test_tied_heights_still_give_exactly_k_clusters():
    grid = frame([(x, y) for x in range(5) for y in range(5)])
    result = run(grid, pipelines=RAW, cluster={"hierarchical": list(R["poverty"]["hclust"])}, k="1..25")
    assert result.labels.nunique().tolist() == list(range(1, 26)) * 8


def test_ward_without_a_distance_matrix_equals_scipys():
    data = blobs(2500, apart=2)
    result = run(data, pipelines=RAW, cluster="hierarchical", k=6)
    assert same_partition(result.labels.iloc[:, 0], hierarchy.fcluster(hierarchy.ward(data), 6, "maxclust"))


def test_gower_equals_rs_daisy():
    flower = pd.read_csv(ROOT / "tests/data/flower.csv", index_col=0)
    space = Space(tuple(flower), flower.to_numpy(float), {"V4": tuple("012345")})
    assert Geometry.of(space, "gower").square() == pytest.approx(np.array(R["flower"]["distance"]), abs=1e-9)
    dataset = {"features": list(flower), "categorical": ["V1", "V2", "V3", "V4"]}
    result = run(flower, dataset=dataset, cluster={"kmedoids": {"distance": "gower"}}, k="2..4")
    assert result.scores.medoid_distance.tolist() == pytest.approx(list(R["flower"]["pam"].values()))
    expected = silhouette_score(np.array(R["flower"]["distance"]), result.labels.iloc[:, 1], metric="precomputed")
    assert result.scores.silhouette.iloc[1] == pytest.approx(expected)
    given = run(flower.assign(old=result.labels.iloc[:, 1]), dataset=dataset, cluster={"given": "old"})
    assert given.scores.silhouette.iloc[0] == pytest.approx(expected)
    assert result.pipeline.predict(flower.astype(float)).tolist() == result.labels[result.chosen].tolist()
    with pytest.raises(StudyError, match=r"V1, V2, V3, V4.*onehot"):
        run(flower, dataset=dataset)


@pytest.mark.parametrize(("ours", "scipys"), [("manhattan", "cityblock"), ("cosine",) * 2, ("correlation",) * 2])
def test_scores_use_the_candidates_own_distance(ours, scipys):
    data = blobs(80, 4, apart=3)
    result = run(data, pipelines=RAW, cluster={"hierarchical": {"linkage": "average", "distance": ours}}, k=3)
    labels = hierarchy.fcluster(hierarchy.linkage(data, "average", scipys), 3, "maxclust")
    assert same_partition(result.labels.iloc[:, 0], labels)
    widths = row_files.read(result.files.file("members.csv")).silhouette.to_numpy(float)
    assert widths == pytest.approx(silhouette_samples(data, labels, metric=scipys))
    assert result.files.results.candidate().distance == ours


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_mixtures_equal_scikit_learns(covariance):
    data = blobs(300, apart=7) * 50
    result = run(data, pipelines=RAW, cluster={"gmm": covariance}, k=3)
    model = GaussianMixture(3, covariance_type=covariance, n_init=3, random_state=0).fit(data)
    assert result.scores.bic.iloc[0] == pytest.approx(model.bic(data), rel=1e-5)
    memberships = row_files.read(result.files.file("members.csv")).filter(like="membership").to_numpy(float)
    assert memberships.max(axis=1) == pytest.approx(model.predict_proba(data).max(axis=1), abs=0.02)
    assert (memberships.argmax(axis=1) + 1 == result.labels.iloc[:, 0]).all()


def test_fuzzy_memberships_solve_bezdeks_equations():
    data = blobs(apart=4)
    result = run(data, pipelines=RAW, cluster={"fuzzy": {"m": 1.5}}, k=3)
    u = row_files.read(result.files.file("members.csv")).filter(like="membership").to_numpy(float)
    gaps = cdist(data, (u**1.5).T @ data.to_numpy() / (u**1.5).sum(axis=0)[:, None])
    assert u == pytest.approx(1 / ((gaps[:, :, None] / gaps[:, None, :]) ** 4).sum(axis=2), abs=1e-4)


@pytest.mark.parametrize("kind", ["spectral", "dbscan", "hdbscan"])
def test_shapes_that_are_not_round(kind):
    points, truth = make_moons(500, noise=0.05, random_state=0)
    assert adjusted_rand_score(truth, run(frame(points), cluster=kind, k=2).labels.iloc[:, 0]) > 0.9


def test_noise_is_not_a_cluster():
    points = np.vstack([np.random.default_rng(0).uniform(size=(94, 2)), np.arange(1, 7)[:, None] * [9, -9]])
    result = run(frame(points), pipelines=RAW, cluster={"dbscan": {"eps": 0.5, "min_samples": 5}})
    found = result.files.results.candidate()
    assert (result.labels.iloc[:, 0] == DBSCAN(0.5).fit_predict(points) + 1).all()
    assert (found.k, found.noise, found.noise_share, found.scores["silhouette"]) == (1, 6, 0.06, None)
    assert found.undefined["silhouette"] == "There is only one cluster."


def test_copies_of_survey_answers_are_remarked_on():
    answers = frame(np.random.default_rng(0).integers(1, 6, (400, 2)))
    assert "duplicate_rows" in codes(run(answers, cluster="hdbscan"))


def test_one_failure_leaves_the_rest(monkeypatch, unexpected_failures):
    fit = Fuzzy.fit
    monkeypatch.setattr(Fuzzy, "fit", lambda self, job, k: 1 / 0 if k == 3 else fit(self, job, k))
    result = run(blobs(), cluster="fuzzy", k="2..4")
    assert result.scores.k.tolist() == [2, 4]
    assert "ZeroDivisionError" in result.results["skipped"][0]["reason"]
    assert unexpected_failures.take() == {ZeroDivisionError}


def test_known_classes_are_scored_but_never_sway_the_result():
    data = blobs(apart=3).assign(known=np.arange(120) % 3, spss=np.arange(120) % 2)
    plain = run(data, dataset={"exclude": ["known", "spss"]}, k="2..5")
    result = run(data, dataset={"truth": "known"}, cluster=["kmeans", {"given": "spss"}], k="2..5")
    assert result.verdict.best == plain.verdict.best
    assert result.labels.iloc[:, :4].equals(plain.labels)
    assert same_partition(result.labels.iloc[:, 4], data.spss)
    for name, labels in result.labels.items():
        assert result.scores.adjusted_rand[name] == pytest.approx(adjusted_rand_score(data.known, labels))
        assert result.scores.ami[name] == pytest.approx(adjusted_mutual_info_score(data.known, labels))
        assert result.files.results.candidate(name).truth.table == pd.crosstab(labels.array, data.known).values.tolist()


def test_a_full_distance_matrix_is_refused_before_any_work():
    with pytest.raises(StudyError, match=r"hierarchical would need 28\.8 GB.*ward\.D2"):
        run(blobs(60_000), cluster={"hierarchical": "average"})


def test_one_huge_value_does_not_make_the_other_rows_identical():
    data = pd.concat([blobs(60, 2, k=2), frame([[1e15, 1e15]])], ignore_index=True)
    assert run(data, pipelines=RAW, cluster="hierarchical", k=3).files.results.candidate().sizes == [30, 30, 1]


def test_cluster_numbers_survive_row_order_and_seed():
    data = blobs().rename(index=lambda i: f"row {i}")
    first = run(data, k=3).labels
    for seed in range(1, 4):
        assert run(data.sample(frac=1, random_state=seed), k=3, seed=seed).labels.loc[first.index].equals(first)
