"""Tables on which a score alone gives an answer that a person would reject."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

from ksweep import StudyError
from ksweep.report.brief import brief
from ksweep.report.narrator import Narrator
from ksweep.spec.draft import draft_spec
from ksweep_steps.table.spec import Reading
from studies import CASES, CONFIGS, RESAMPLED, blobs, codes, frame, run, table


def drafted(file, resamples=25):
    """What `ksweep run FILE` does, less the test for clusters, which never changes the pick."""
    return run(**yaml.safe_load(draft_spec(file, Reading())), evidence=RESAMPLED | {"resamples": resamples})


def shortlisted(result):
    results = result.files.results
    return [results.candidate(name) for name in results.verdict.shortlist]


def test_plain_clouds_are_not_merged_into_two():
    assert shortlisted(drafted(CASES / "three-clouds/t.csv"))[0].k in (3, 4)


@pytest.mark.parametrize("seed", range(8))
def test_one_far_cloud_does_not_hide_the_near_ones(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(3, 400, p=[0.5, 0.3, 0.2])
    centres = np.array([[0, 0], [7, 0], [3, 30]]) @ np.linalg.qr(random.normal(size=(6, 6)))[0][:2]
    result = run(frame(centres[truth] + random.normal(size=(400, 6))), k="2..6")
    assert adjusted_rand_score(truth, result.labels[result.verdict.best]) > 0.95


def test_a_continuum_of_customers_gets_sizeable_segments_and_none_is_one_value():
    file = CASES / "one-value-cluster/t.csv"
    result = run(file, **yaml.safe_load(file.with_name("s.yaml").read_bytes()) | {"dataset": {}})
    best = shortlisted(result)[0]
    single = pd.read_csv(file).frequency.to_numpy() == 1
    labels = result.labels[best.name].to_numpy()
    assert best.k > 2 and min(best.sizes) > 0.05 * len(labels)
    assert max(adjusted_rand_score(single, labels == cluster) for cluster in set(labels)) < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_fresh_customers_get_segments_too(seed):
    random = np.random.default_rng(seed)
    orders = random.geometric(0.3, 800)
    data = frame(np.c_[random.integers(1, 365, 800), orders, orders * random.lognormal(5, 0.7, 800)])
    pipelines = {"logged": ["log", "scale"], "minmax": [{"scale": "minmax"}]}
    result = run(data, pipelines=pipelines, cluster=["kmeans", "gmm"], k="2..6")
    assert shortlisted(result)[0].k > 2 and "one_value_cluster" not in codes(result)


def test_a_cross_table_under_gowers_distance_is_named():
    file = CASES / "categories-take-over/s.yaml"
    spec = yaml.safe_load(file.read_bytes())
    spec["dataset"]["path"] = str(file.with_name("t.csv"))
    (finding,) = (finding for finding in run(**spec).findings if finding.code == "categories_take_over")
    assert "school" in finding.message and "partner" in finding.message


def test_unrelated_categories_do_not_take_over():
    data = pd.read_csv(CASES / "categories-take-over/t.csv")
    features = list(data.columns.drop("kind"))
    pipelines = {"encoded": ["scale", "onehot"], "famd": ["famd"]}
    result = run(data, dataset={"features": features}, pipelines=pipelines, k="2..8")
    assert adjusted_rand_score(data.kind, result.labels[result.verdict.best]) > 0.9


def test_few_rows_get_few_clusters():
    file = CASES / "many-clusters-few-rows/t.csv"
    assert shortlisted(drafted(file))[0].k <= 3
    assert shortlisted(run(file, k="2..10"))[0].k <= 3


def test_yes_or_no_items_are_clustered():
    data = pd.read_csv(CASES / "binary-items/t.csv")
    result = drafted(CASES / "binary-items/t.csv")
    assert "uses_a" in result.files.results.dataset.features
    assert adjusted_rand_score(data.kind, result.labels[result.verdict.best]) > 0.9


def test_two_components_do_not_win_for_being_few():
    result = run(blobs(300, 12, k=6), pipelines={"p": ["scale", {"pca": {"components": [2, 8]}}]})
    assert result.verdict.best == "p(components=8)/kmeans/k=6"


@pytest.mark.parametrize("name", ["tissue", "optdigits"])
def test_real_tables_get_eight_components(shared, name):
    result = run(shared / f"real-tables/{name}.csv", pipelines={"p": ["scale", {"pca": {"components": [2, 8]}}]})
    assert result.verdict.best.startswith("p(components=8)")


def test_three_clusters_are_on_the_shortlist_of_both_published_tables(shared):
    for file in (CONFIGS / "data/poverty.csv", shared / "data/Country-data.csv"):
        assert 3 in [candidate.k for candidate in shortlisted(drafted(file))]


def test_a_split_says_which_cluster_is_divided_and_by_what():
    truth = np.arange(300) % 3
    data = frame(np.array([[0, 0, 0], [0, 6, 0], [14, 3, 0]])[truth] + np.random.default_rng(0).normal(size=(300, 3)))
    result = run(data, pipelines={"raw": []}, k=[2, 3])
    results = result.files.results
    assert results.verdict.shortlist == ["raw/kmeans/k=3", "raw/kmeans/k=2"]
    assert set(results.verdict.shortlist) <= set(results.evidence.finalists)
    (split,) = results.verdict.splits
    assert (split.finer, split.cluster, split.columns, split.nested) == ("raw/kmeans/k=3", 1, ["b"], 1)
    assert split.sizes == pytest.approx([100, 100], abs=2)
    assert split.r2_gain == pytest.approx(result.scores.r2.diff().iloc[1])


def test_distinctness_has_the_value_of_its_formula():
    """Two groups d deviations apart narrow one axis by sqrt(1 + d² / 4); a label costs ln 2."""
    halves = np.arange(3000) % 2
    noise = np.random.default_rng(0).normal(size=(3000, 2))
    data = frame(noise + np.outer(halves, [4, 0])).assign(groups=halves, cut=(noise[:, 1] > 0) * 1)
    given = [{"given": "groups"}, {"given": "cut"}]
    result = run(data, dataset={"features": ["a", "b"]}, cluster=given)
    by_formula = [np.log(1 + 4**2 / 4) / 2 - np.log(2), -np.log(1 - 2 / np.pi) / 2 - np.log(2)]
    assert result.scores.distinctness.tolist() == pytest.approx(by_formula, abs=0.04)


def test_merit_depends_on_neither_row_order_nor_known_labels():
    data = blobs(apart=4).round().assign(known=np.arange(120) % 3)
    spec = {"dataset": {"features": list("abc")}, "k": "2..4"}
    merit = run(data, cluster=["kmeans", "gmm"], **spec).scores.merit
    other = run(data[::-1], cluster=["kmeans", "gmm", {"given": "known"}], **spec).scores.merit
    assert other[merit.index].tolist() == pytest.approx(merit.tolist())


def headline(result):
    return brief(Narrator(result.files)).headline


def test_real_tables_with_known_classes(shared):
    """Those of up to 1,000 rows. The larger ones would take minutes, and are left to benchmarks/verdict.py."""
    recovered = {}
    for file in sorted(shared.glob("*-tables/*.classes.csv")):
        classes = pd.read_csv(file)
        if len(classes) <= 1000:
            result = drafted(file.with_name(file.name.replace(".classes", "")), resamples=10)
            best = shortlisted(result)[0]
            assert best.least_jaccard >= 0.6, file.name
            recovered[file] = classes.apply(adjusted_rand_score, args=(result.labels[best.name],)).max()
    assert len(recovered) > 30
    assert np.mean(list(recovered.values())) >= 0.64
    assert np.mean([index for file, index in recovered.items() if "everyday" in file.parent.name]) >= 0.58


@pytest.mark.parametrize("name", ["rfm", "gapminder"])
def test_real_continua_get_stable_sizeable_segments(shared, name):
    listed = shortlisted(drafted(shared / f"segments/{name}.csv"))
    best = listed[0]
    assert best.k > 2 and min(best.sizes) > 0.05 * sum(best.sizes) and best.scores["silhouette"] > 0.2
    assert best.least_jaccard >= 0.75 and min(other.least_jaccard for other in listed) >= 0.6


def test_a_collapsed_fit_is_not_recommended():
    file = CASES / "fuzzy-collapse/t.csv"
    alone = run(file, cluster=["fuzzy"], k="2..4", evidence=RESAMPLED)
    assert "collapsed_fit" in codes(alone) and headline(alone).startswith("No clustering here is worth using")
    assert "kmeans" in run(file, cluster=["fuzzy", "kmeans"], k="2..4").verdict.best


def test_a_pipeline_that_is_one_column_is_not_recommended():
    data = blobs(300, 4, apart=4).assign(wide=1000 * (np.arange(300) % 2) + np.arange(300))
    result = run(data, pipelines={"raw": [], "scaled": [{"select": {"drop": "wide"}}, "scale"]}, k="2..4")
    assert result.scores.merit.idxmax().startswith("raw/") and result.verdict.best.startswith("scaled/")


@pytest.mark.parametrize(
    "choose, words", [({}, "No stable clustering"), ({"k": "5..6"}, "within your choice is stable")]
)
def test_the_headline_says_if_nothing_is_stable(choose, words):
    assert words in headline(run(blobs(100, 12, apart=0), k="4..6", choose=choose, evidence=RESAMPLED))


@pytest.mark.parametrize("seed", range(8))
def test_a_rare_group_is_found_where_kmeans_has_it_and_no_round_group_is_cut(seed):
    random = np.random.default_rng(seed)
    truth = np.repeat(range(4), [1500, 900, 570, 30])
    result = run(frame(random.normal(0, 4, (4, 6))[truth] + random.normal(size=(3000, 6))), k="2..6")
    recovered = result.labels.apply(adjusted_rand_score, args=(truth,))
    assert recovered[result.verdict.best] == recovered.max() > 0.95


def test_choose_takes_a_range_of_k_and_a_least_share():
    data = pd.concat([blobs(400, 5, k=4), blobs(25, 5, k=1, apart=0, seed=1) + 30], ignore_index=True)
    assert run(data, k="2..8", choose={"k": "4..6"}).chosen.endswith("k=5")
    assert run(data, k="2..8", choose={"k": [7, 8]}).chosen.endswith("k=7")
    sizeable = run(table("poverty"), k="2..8", choose={"min_share": 0.2}).files.results.candidate()
    assert min(sizeable.sizes) >= 0.2 * sum(sizeable.sizes)
    with pytest.raises(StudyError, match=r"a cluster of at most 5\.9% of the rows"):
        run(data, k="2..8", choose={"k": "4..6", "min_share": 0.08})
