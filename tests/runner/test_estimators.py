"""The estimators against scikit-learn's conventions, and against its own estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, metrics, mixture
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

import ksweep
from ksweep.estimators import HDBSCAN, AutoCluster, GaussianMixture, Hierarchical, KMeans, silhouette_score
from ksweep.predict.pipeline import Clusterer, StepTransformer
from ksweep_steps.cluster.kmeans import Kmeans
from ksweep_steps.transform.scale import Scale
from studies import NO_EVIDENCE, blobs, run, same_partition, table

WINE = scale(load_wine().data)
IRIS = load_iris().data
QUICK = {"cluster": "kmeans", "pipelines": {"p": "scale"}, "evidence": NO_EVIDENCE}


@pytest.mark.parametrize(
    "estimator",
    [KMeans(), Hierarchical(), GaussianMixture(), HDBSCAN(), AutoCluster(**QUICK), StepTransformer(Scale())],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learn_s_checks_pass_with_no_exception(estimator):
    outcomes = check_estimator(estimator, on_skip=None)
    assert len(outcomes) > 40
    # scikit-learn skips this one for its own estimators too, unless SCIPY_ARRAY_API is set.
    assert {own["check_name"] for own in outcomes if own["status"] != "passed"} <= {"check_array_api_input"}


def test_the_last_step_of_a_result_s_pipeline_differs_only_in_its_numbering():
    reason = {"check_clustering": "Its clusters count from 1, as in the study's files."}
    check_estimator(Clusterer(Kmeans(), 2), expected_failed_checks=reason, on_skip=None)


@pytest.mark.parametrize("rounds", [1, 2, 300])
def test_k_means_from_given_centres_takes_scikit_learn_s_path(rounds):
    options = {"n_clusters": 4, "init": WINE[[0, 1, 70, 150]], "max_iter": rounds, "tol": 0}
    ours = KMeans(**options).fit(WINE)
    theirs = cluster.KMeans(**options).fit(WINE)
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert (ours.labels_.tolist(), ours.n_iter_) == (theirs.labels_.tolist(), theirs.n_iter_)
    assert [ours.inertia_, ours.score(WINE[:9])] == pytest.approx([theirs.inertia_, theirs.score(WINE[:9])])
    assert ours.transform(WINE) == pytest.approx(theirs.transform(WINE))


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_k_means_finds_the_optimum(init):
    best = cluster.KMeans(3, n_init=50, random_state=0).fit(WINE).inertia_
    assert KMeans(3, init=init, n_init=20, random_state=0).fit(WINE).inertia_ == pytest.approx(best)


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 3},
        {"n_clusters": 4, "linkage": "average", "metric": "cosine"},
        {"n_clusters": 4, "linkage": "complete", "metric": "cityblock"},
        {"n_clusters": None, "distance_threshold": 12},
        {"n_clusters": 5, "linkage": "single", "metric": "precomputed"},
    ],
)
def test_trees(options):
    X = metrics.pairwise_distances(WINE) if options.get("metric") == "precomputed" else WINE
    ours = Hierarchical(**options).fit(X)
    theirs = cluster.AgglomerativeClustering(**options, compute_distances=True).fit(X)
    assert same_partition(ours.labels_, theirs.labels_)
    assert ours.distances_ == pytest.approx(theirs.distances_)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_mixtures_in_the_table_s_own_units(covariance):
    X = blobs(300).to_numpy() * ([1, 1, 1] if covariance == "spherical" else [1, 30, 0.2]) + 50
    ours = GaussianMixture(3, covariance_type=covariance, random_state=0).fit(X)
    theirs = mixture.GaussianMixture(3, covariance_type=covariance, means_init=ours.means_, tol=1e-9).fit(X)
    assert ours.covariances_ == pytest.approx(theirs.covariances_, rel=2e-3, abs=1e-3)
    assert ours.bic(X) == pytest.approx(theirs.bic(X))
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-3)


def test_hdbscan():
    X = blobs(300, apart=6).to_numpy()
    theirs = cluster.HDBSCAN(15, min_samples=1, copy=True).fit_predict(X)
    ours = HDBSCAN(15, min_samples=1).fit_predict(X)
    assert same_partition(ours, theirs) and ((ours < 0) == (theirs < 0)).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "precomputed"])
@pytest.mark.parametrize("sample", [None, 60])
def test_the_silhouette(metric, sample):
    X = metrics.pairwise_distances(WINE) if metric == "precomputed" else WINE
    labels = load_wine().target - 1
    options = {"metric": metric, "sample_size": sample, "random_state": 3}
    assert silhouette_score(X, labels, **options) == pytest.approx(metrics.silhouette_score(X, labels, **options))


@pytest.mark.parametrize(
    "estimator, words",
    [
        (KMeans(0), "n_clusters == 0"),
        (KMeans(200), "too few for 200"),
        (Hierarchical(linkage="wart"), "Did you mean 'ward'"),
        (HDBSCAN(1), "min_cluster_size should be"),
        (AutoCluster(k="2-5"), "Did you mean 2..5"),
    ],
)
def test_a_wrong_parameter_is_a_value_error(estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(IRIS)


def by_silhouette(model, X, y=None):
    return silhouette_score(X, model.predict(X))


def test_a_grid_search_over_a_pipeline():
    grid = {"kmeans__n_clusters": np.arange(2, 6)}
    pipeline = make_pipeline(StandardScaler(), KMeans(n_init=5, random_state=0))
    search = GridSearchCV(pipeline, grid, scoring=by_silhouette, cv=KFold(3)).fit(blobs())
    assert search.best_params_ == {"kmeans__n_clusters": 3}


def test_auto_cluster_compares_and_keeps_every_row_and_column():
    data = blobs(90).assign(kind=list("xyz") * 30, id=np.arange(90) % 3).set_axis(range(90, 0, -1))
    model = AutoCluster(evidence=NO_EVIDENCE).fit(data)
    assert model.n_clusters_ == 3 and same_partition(model.labels_, data.kind)
    assert model.predict(data).tolist() == model.labels_.tolist()
    assert model.result_.results["dataset"]["features"] == list(data)
    assert model.result_.scores.pipeline.nunique() > 1 < model.result_.scores.algorithm.nunique()


@pytest.fixture
def pipeline():
    return run(table("usarrests"), pipelines={"p": ["scale", {"pca": 2}]}, k=3).pipeline


def test_a_result_s_pipeline_takes_nested_parameters(pipeline):
    data = table("usarrests")
    tuned = clone(pipeline).set_params(pca__components=3, cluster__n_clusters=4, cluster__algorithm__starts=50)
    assert tuned.get_params()["cluster__starts"] == 50 and pipeline.get_params()["pca__components"] == 2
    same = run(data, pipelines={"p": ["scale", {"pca": 3}]}, cluster={"kmeans": {"starts": 50}}, k=4)
    assert tuned.fit_predict(data).tolist() == same.labels.iloc[:, 0].tolist()
    with pytest.raises(ValueError, match="no key 'component'"):
        tuned.set_params(pca__component=1)
    search = GridSearchCV(pipeline, {"pca__step__components": [1, 2]}, scoring=by_silhouette, cv=2, error_score="raise")
    assert search.fit(data).predict(data).min() == 1


def test_a_result_s_pipeline_names_its_output(pipeline):
    data = table("usarrests")
    scores = pipeline.set_output(transform="pandas")[:-1].transform(data.to_numpy())
    assert list(scores) == list(pipeline[:-1].get_feature_names_out()) == ["PC1", "PC2"]
    assert pipeline.predict(data[data.columns[::-1]]).tolist() == pipeline.predict(data.to_numpy()).tolist()


def test_its_last_step_takes_arrays_and_refuses_gaps_and_other_columns(pipeline):
    scores = pipeline[:-1].transform(table("usarrests"))
    last = pipeline[-1]
    assert clone(last).fit_predict(scores.to_numpy()).tolist() == last.predict(scores).tolist()
    with pytest.raises(ValueError, match="NaN"):
        last.predict(scores.assign(PC1=np.nan))
    with pytest.raises(ValueError, match="same order"):
        last.predict(scores[["PC2", "PC1"]])


def test_categories_pass_through_a_result_s_pipeline():
    data = blobs(60).assign(kind=list("xyz") * 20)
    result = ksweep.run({"dataset": {"features": list(data)}, "pipelines": {"p": ["scale", "onehot"]}, "k": 3}, data)
    labels = result.labels[result.chosen].tolist()
    assert result.pipeline.predict(data).tolist() == clone(result.pipeline).fit_predict(data).tolist() == labels
    assert result.pipeline.predict(pd.DataFrame(data.iloc[[1]])).tolist() == labels[1:2]
