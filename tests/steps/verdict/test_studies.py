import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_score

import ksweep
from ksweep_steps.scores import agreement, pairs, sampled_silhouette
from studies import CONFIGS, RAW, RESAMPLED, blobs, codes, frame, run, same_partition, step

TESTED = {"resamples": 0, "null_draws": 39}
CLOUDS = {
    "gaussian": lambda random, d: random.normal(size=(200, d)) @ random.normal(size=(d, d)),
    "log-normal": lambda random, d: np.exp(random.normal(size=(200, d)) + 0.5 * random.normal(size=(200, 1))),
    "uniform": lambda random, d: random.uniform(size=(200, d)),
    "heavy-tailed": lambda random, d: random.normal(size=(200, d)) / np.sqrt(random.chisquare(4, (200, 1))),
}


def structure(data):
    return run(data, k=3, evidence=TESTED).verdict.structure


@pytest.mark.parametrize("family", CLOUDS)
def test_clouds_are_seldom_called_clustered(family):
    found = [structure(frame(CLOUDS[family](np.random.default_rng(seed), 3 + seed % 6))) for seed in range(10)]
    assert found.count(False) >= 9


def test_clusters_five_deviations_apart_are_found():
    in_line = [frame(np.eye(1, d) * 5 * (np.arange(200) % 3)[:, None]) + blobs(200, d, apart=0) for d in (3, 8)]
    assert all(structure(data) for data in [*in_line, *(blobs(200, d, apart=5, seed=d) for d in range(3, 9))])


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_iris_and_wine_are_clustered_and_sound(name):
    result = run(dataset={"builtin": name}, evidence={})
    assert (result.verdict.structure, result.findings) == (True, [])


def test_a_continuum_is_still_divided_and_called_so():
    data = frame(CLOUDS["uniform"](np.random.default_rng(0), 5))
    result = run(data, k=5, evidence={"resamples": 30})
    assert (result.verdict.best, result.verdict.structure) == ("standardised/kmeans/k=5", False)
    assert "division of a continuum" in result.verdict.reasons[-1]
    assert "unstable_cluster" in codes(result)
    assert run(data).verdict.structure is None


def test_profiles_describe_without_a_p_value():
    from scipy.stats import f_oneway

    data = frame(CLOUDS["gaussian"](np.random.default_rng(0), 3))
    result = run(data, k=3)
    profile, groups = (
        result.files.details.candidates[result.chosen].numeric["a"],
        data.a.groupby(result.labels.iloc[:, 0].array),
    )
    assert profile.f == pytest.approx(f_oneway(*(group for _, group in groups)).statistic)
    assert profile.median == pytest.approx(groups.median().tolist())
    assert profile.eta2 == pytest.approx(groups.transform("mean").var() / data.a.var())
    assert not {"p", "p_value"} & set(vars(profile))


def test_study_b_says_unasked_what_its_paper_missed(shared):
    theirs = json.loads((shared / "reference/country.json").read_bytes())
    result = ksweep.run(CONFIGS / "country-aid.yaml", shared / "data/Country-data.csv", report=False)
    found, evidence = {f.code: f for f in result.findings}, result.results["evidence"]
    assert result.reproduced and result.verdict.best.startswith("composite/") and result.verdict.structure is False
    assert found["dominant_column"].pipeline == "pca" and "health holds 81.5%" in found["dominant_column"].message
    assert "reverse: [life_expec]" in found["opposed_indicators"].message
    pair = [evidence["finalists"].index(f"{name}/kmeans/k=3") for name in ("composite", "pca")]
    assert evidence["agreement"][pair[0]][pair[1]] == pytest.approx(theirs["ari_k3_composite_vs"]["pca3"])
    neutral = [evidence["cross_space"][evidence["finalists"][i]]["(standardised original)"]["silhouette"] for i in pair]
    assert neutral == pytest.approx([0.276, 0.069], abs=5e-4)
    chosen = result.files.results.candidate()
    assert dict(zip(chosen.sizes, chosen.stability.jaccard, strict=True)) == pytest.approx(
        {36: 0.97, 102: 0.94, 29: 0.82}, abs=0.04
    )
    rules, gap = evidence["choice_of_k"][0], theirs["gap"]["power2_scaledPCA"]
    # Ten starts may miss the best k-means fit of the table, here or in R, so one k of the ten may be further off.
    errors = np.abs(np.array([item["value"] for item in rules["gap"]]) - gap["gap"]) / gap["SE_sim"]
    assert (errors > 1).sum() <= 1 and errors.max() < 1.5
    assert {pick["rule"]: pick["k"] for pick in rules["picks"]}["gap"] == gap["best_k"]["Tibs2001SEmax"]
    strengths = [item["value"] for item in rules["prediction_strength"][:6]]
    assert strengths == pytest.approx(theirs["prediction_strength"]["composite"]["mean"], abs=0.08)


def test_study_b_has_the_same_optimum_for_every_seed(shared):
    import yaml

    spec = yaml.safe_load((CONFIGS / "country-aid.yaml").read_bytes())
    for seed in range(20):
        result = run(shared / "data/Country-data.csv", pipelines=spec["pipelines"], k=3, seed=seed)
        assert result.scores.silhouette.round(4).tolist() == [0.4520, 0.3920]
    published = ksweep.run(CONFIGS / "country-aid-published.yaml", shared / "data/Country-data.csv", report=False)
    assert published.reproduced and published.scores.silhouette.round(4).tolist() == [0.4520, 0.3844]


def test_auto_recovers_the_labelled_sets(shared):
    found = []
    for file in sorted((shared / "labelled").glob("*.csv")):
        data = pd.read_csv(file)
        k = "2..35" if data.label.nunique() > 10 else "2..10"
        result = run(data.drop(columns="label"), cluster="auto", k=k, evidence=RESAMPLED)
        found.append(adjusted_rand_score(data.label, result.labels[result.verdict.best]))
    assert len(found) == 12 and np.mean(found) >= 0.9


def test_rings_are_kept():
    points, truth = make_circles(400, noise=0.04, factor=0.4, random_state=0)
    result = run(frame(points), cluster="auto", k="2..6", evidence=RESAMPLED)
    assert same_partition(result.labels[result.chosen], truth)
    assert "run where the rows thin out" in result.verdict.reasons[0]


def test_two_outliers_against_the_rest_are_not_recommended():
    data = pd.concat([blobs(), frame([[900, 900, 900], [905, 900, 900]])], ignore_index=True)
    result = run(data, pipelines=RAW, k="2..6")
    assert result.scores.silhouette.iloc[0] > 0.98
    assert result.files.results.candidate().sizes == [40, 40, 40, 2]
    assert "`- quantile`" in next(f.message for f in result.findings if f.code == "outlier_cluster")
    assert "is not recommended" in run(data, pipelines=RAW, k=2).verdict.reasons[0]


def test_discarding_rows_cannot_win():
    result = run(blobs(600, apart=4), cluster=["kmeans", {"dbscan": {"eps": 0.35, "min_samples": 10}}], k=3)
    assert result.scores.silhouette.idxmax() != result.verdict.best == "standardised/kmeans/k=3"
    assert "much_noise" in codes(result)


def test_the_edge_of_the_range_and_a_missing_elbow_are_said():
    result = run(blobs(240, 8, k=8), k="2..5")
    assert "k_at_edge" in codes(result)
    elbow = result.results["evidence"]["choice_of_k"][0]["picks"][0]
    assert (elbow["k"], elbow["note"]["code"]) == (None, "pick_no_elbow")


def test_every_rule_picks_plain_clusters_and_choose_overrides():
    result = run(blobs(), cluster=["kmeans", "gmm"], k="1..6", choose={"k": 4, "algorithm": "gmm"}, evidence=TESTED)
    picks = result.results["evidence"]["choice_of_k"][0]["picks"]
    assert [pick["k"] for pick in picks] == [3] * 8
    assert (result.verdict.best, result.chosen) == ("standardised/kmeans/k=3", "standardised/gmm(full)/k=4")
    one = result.results["candidates"][0]
    assert (one["scores"]["r2"], one["scores"]["silhouette"]) == (0, None) and one["undefined"]["silhouette"]


def test_a_wide_sweep_spends_its_evidence_on_the_best_pipelines():
    pipelines = {f"without {name}": [{"select": {"drop": name}}] for name in "abcdefghij"}
    result = run(blobs(columns=10, k=2, apart=6), pipelines=pipelines, k=2, evidence={"resamples": 2, "null_draws": 19})
    assert sorted(result.results["evidence"]["structure"]) == list(pipelines)[2:]


def test_silhouettes_under_different_distances_are_not_ranked_as_they_are():
    data = blobs(150, apart=0).add(np.arange(150) % 3 * 4, axis=0)
    result = run(data, pipelines=RAW, cluster={"kmedoids": {"distance": ["cosine", "euclidean"]}}, k="2..5")
    assert result.scores.distinctness.notna().all() and "cosine" in result.scores.silhouette.idxmax()
    assert result.verdict.best == "raw/kmedoids(distance=euclidean)/k=3"


def test_filled_values_and_categories_do_not_sway_the_structure_test():
    random = np.random.default_rng(0)
    holed = frame(np.exp(random.normal(size=(500, 3)))).mask(random.random((500, 3)) < 0.2)
    assert run(holed, dataset={"missing": "mean"}, k=3, evidence=TESTED).verdict.structure is False
    mixed = blobs(k=2, apart=6).assign(job=["x", "y"] * 60)
    spec = {"pipelines": {"p": ["onehot", "scale"]}, "k": 2, "evidence": TESTED}
    assert run(mixed, dataset={"features": list(mixed)}, **spec).verdict.structure is True
    assert run(mixed, dataset={"features": ["job"]}, **spec).verdict.structure is False


@pytest.mark.parametrize(
    "entry", [{"hdbscan": {"min_cluster_size": 600}}, {"dbscan": {"eps": 0.2, "min_samples": 200}}]
)
def test_resamples_keep_the_density_that_was_asked_for(entry):
    found = run(
        blobs(6000, apart=20), cluster=entry, evidence={"resamples": 3, "null_draws": 0}
    ).files.results.candidate()
    assert found.k == 3 and min(found.stability.jaccard) > 0.75


def test_findings_about_columns():
    data = blobs(columns=5)
    assert codes(run(data, evidence={})) == set()
    assert "redundant_columns" in codes(run(data.assign(again=data.a * 2.54)))
    assert "dominant_column" in codes(run(data.assign(a=data.a * 100), pipelines=RAW))
    result = run(blobs(columns=5, apart=0), pipelines={"p": ["pca"]})
    assert "low_kmo" in codes(result) and step(result)["kmo"] < 0.6
    groups = {"groups": {"x": ["a", "minus"], "y": ["b"]}, "normalise": "standard"}
    opposed = data.assign(minus=data.d - data.a)
    assert "opposed_indicators" in codes(run(opposed, pipelines={"p": [{"composite": groups}]}))
    assert "opposed_indicators" not in codes(run(opposed, pipelines={"p": [{"composite": groups | {"reverse": "a"}}]}))


def test_a_large_table_gets_an_estimate_with_an_interval(monkeypatch):
    monkeypatch.setattr(pairs, "EXACT_ROWS", 1000)
    monkeypatch.setattr(sampled_silhouette, "_MOST_ROWS", 1000)
    data = blobs(6000, apart=3)
    result = run(data, pipelines=RAW, k=3)
    found = result.files.results.candidate()
    low, high = found.silhouette_interval
    assert found.sampled and low < silhouette_score(data, result.labels.iloc[:, 0]) < high < low + 0.03
    assert found.scores["dunn"] is None and "samples" in found.undefined["dunn"]


def test_the_costly_index_waits_to_be_asked_for():
    assert np.isnan(run(blobs(2100), k=3).scores.c_index.iloc[0])
    assert 0 <= run(blobs(2100), k=3, scores="c_index").scores.c_index.iloc[0] < 0.01


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40))
def test_adjusted_rand_equals_scikit_learns(rows):
    a, b = np.array(rows).T
    assert agreement.adjusted_rand(agreement.cross_table(a, b)) == pytest.approx(adjusted_rand_score(a, b))
