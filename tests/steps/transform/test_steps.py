import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import decomposition, preprocessing

from ksweep import StudyError
from ksweep.result import rows as row_files
from studies import ROOT, R, blobs, codes, frame, run, step, table, transformed

ARRESTS = table("usarrests").astype(float)
Z = {"scale": "standard_sample"}


def facts(data, *steps):
    return step(run(data, pipelines={"p": list(steps)}, k=2))


def aligned(found, expected):
    """`found` with its columns in the order and the signs of `expected`."""
    found, expected = np.array(found), np.array(expected)
    found = found[:, np.abs(np.corrcoef(expected.T, found.T)[: len(found.T), len(found.T) :]).argmax(axis=1)]
    return found * np.sign((found * expected).sum(axis=0))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"scale": "none"}, ARRESTS),
        ({"scale": "standard"}, preprocessing.scale(ARRESTS)),
        (Z, stats.zscore(ARRESTS, ddof=1)),
        ({"scale": "minmax"}, preprocessing.minmax_scale(ARRESTS)),
        ({"scale": "robust"}, preprocessing.robust_scale(ARRESTS)),
        ({"scale": "maxabs"}, preprocessing.maxabs_scale(ARRESTS)),
        ({"scale": "mean"}, ARRESTS / ARRESTS.mean()),
        ({"log": {"columns": "rape ", "offset": 1}}, ARRESTS.assign(Rape=np.log1p(ARRESTS.Rape))),
        ("power", preprocessing.power_transform(ARRESTS)),
        ("quantile", (ARRESTS.rank() - 0.5) / 50),
        ({"quantile": {"to": "normal"}}, stats.norm.ppf((ARRESTS.rank() - 0.5) / 50)),
        ({"clip": {"tails": 0.1}}, ARRESTS.clip(ARRESTS.quantile(0.1), ARRESTS.quantile(0.9), axis=1)),
        ({"clip": {"max": 60}}, ARRESTS.clip(upper=60)),
        ("reverse", ARRESTS.max() + ARRESTS.min() - ARRESTS),
        ({"weight": {"Murder": 3}}, ARRESTS * [3, 1, 1, 1]),
        ({"select": ["Rape", "Murder"]}, ARRESTS[["Rape", "Murder"]]),
        ({"select": {"drop": "Rape"}}, ARRESTS.drop(columns="Rape")),
    ],
    ids=lambda value: str(value) if isinstance(value, str | dict) else "",
)
def test_column_steps(written, expected):
    assert transformed(ARRESTS, written).to_numpy() == pytest.approx(np.asarray(expected), rel=1e-6, abs=1e-7)


def test_onehot():
    data = blobs().assign(colour=["red", "blue"] * 60)
    found = transformed(data, "onehot", features=list(data))
    pd.testing.assert_frame_equal(found, pd.get_dummies(data, prefix_sep="=", dtype=float), check_column_type=False)


def test_composite_weights_and_directions():
    groups = {"crime": ["Murder", "Rape"], "rural": ["UrbanPop"]}
    found = transformed(ARRESTS, {"composite": {"groups": groups, "weights": {"Rape": 2}}})
    ratios = ARRESTS / ARRESTS.mean()
    assert found.crime.to_numpy() == pytest.approx(ratios.Murder + 2 * ratios.Rape)

    options = {"groups": groups, "weights": "entropy", "normalise": "minmax", "reverse": "UrbanPop"}
    found, unit = transformed(ARRESTS, {"composite": options}), (ARRESTS - ARRESTS.min()) / np.ptp(ARRESTS, axis=0)
    information = 1 - stats.entropy(unit[groups["crime"]]) / np.log(50)
    assert found.crime.to_numpy() == pytest.approx(unit[groups["crime"]] @ (information / information.sum()))
    assert found.rural.to_numpy() == pytest.approx(1 - unit.UrbanPop)


@pytest.mark.parametrize("shift", [0, -5])
def test_a_composite_names_a_column_whose_mean_is_not_positive(shift):
    data = ARRESTS.assign(Rape=ARRESTS.Rape - ARRESTS.Rape.mean() + shift)
    with pytest.raises(StudyError, match=f"'Rape' cannot be divided by its mean, which is {shift}"):
        transformed(data, {"composite": {"groups": {"x": ["Murder", "Rape"]}}})


def test_log_names_the_column_it_cannot_take():
    with pytest.raises(StudyError, match=r"'Murder' goes down to 0.*offset: 1"):
        transformed(ARRESTS.assign(Murder=ARRESTS.Murder - 0.8), "log")


def test_a_constant_column_is_named_and_changes_nothing():
    result = run(ARRESTS.assign(flat=0.1), pipelines={"p": ["scale", "pca"]})
    assert [f.message for f in result.findings if f.code == "constant_column" and "flat" in f.message]
    assert "flat" in step(result)["undefined"]
    assert result.labels.equals(run(ARRESTS, pipelines={"p": ["scale", "pca"]}).labels)


@pytest.mark.parametrize(("name", "before"), [("poverty", []), ("usarrests", [Z])])
def test_pca_equals_rs(name, before):
    found = facts(table(name), *before, {"pca": {"variance": 1}})
    assert found["eigenvalues"] == pytest.approx(R[name]["pca"]["eigenvalues"], rel=1e-10)
    assert np.array(found["coefficients"]) == pytest.approx(np.array(R[name]["pca"]["rotation"]), abs=1e-10)
    assert found["kmo"] == pytest.approx(R[name]["kmo"])
    assert list(found["bartlett"].values()) == pytest.approx(list(R[name]["bartlett"].values()), rel=1e-9, abs=0)


def test_pca_survives_a_huge_offset_and_tied_loadings():
    assert facts(ARRESTS + 1e9, "pca")["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(ARRESTS.cov())[::-1])
    for seed in range(5):
        found = facts(ARRESTS[["Murder", "Rape"]].sample(frac=1, random_state=seed), "scale", {"pca": 2})
        assert np.array(found["coefficients"]) == pytest.approx(np.array([[1, 1], [1, -1]]) / np.sqrt(2))


def test_adequacy_is_undefined_with_its_cause():
    dependent = facts(ARRESTS.assign(both=ARRESTS.Murder + ARRESTS.Rape), "pca")
    assert (dependent["kmo"], dependent["bartlett"]) == (None, None)
    assert dependent["undefined"].endswith("dependent: Murder, Rape, both.")
    wide = facts(blobs(6, 12), {"pca": 9})
    assert (wide["components"], wide["kmo"], len(wide["eigenvalues"])) == (5, None, 12)
    assert "12 columns but only 6 rows" in wide["undefined"]


def test_whitening_is_explicit():
    assert transformed(ARRESTS, Z, {"pca": 2}).var().tolist() == pytest.approx(R["usarrests"]["pca"]["eigenvalues"][:2])
    assert transformed(ARRESTS, Z, {"pca": {"components": 2, "whiten": True}}).var().tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize("rule", ["kaiser", "parallel"])
def test_rules_find_the_number_of_factors_planted(rule):
    random = np.random.default_rng(0)
    data = frame(np.repeat(random.normal(size=(300, 3)), 3, axis=1) + 0.5 * random.normal(size=(300, 9)))
    assert facts(data, "scale", {"pca": rule})["components"] == 3


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ({"pca": {"components": 2, "rotation": "varimax"}}, "varimax"),
        ({"factor": 2}, "varimax"),
        ({"factor": {"components": 2, "rotation": "promax"}}, "promax"),
        ({"factor": {"components": 1, "extraction": "ml"}}, "factanal"),
    ],
)
def test_loadings_equal_rs(written, key):
    expected = np.array(R["usarrests"][key])
    assert aligned(facts(ARRESTS, Z, written)["loadings"], expected) == pytest.approx(expected, abs=1e-4)


def test_factor_scores_equal_rs():
    found = transformed(ARRESTS, {"factor": {"components": 1, "extraction": "ml"}})
    assert found.to_numpy() == pytest.approx(np.array(R["usarrests"]["factanal_scores"]), abs=1e-3)


def test_country_loadings_equal_rs(shared):
    expected = json.loads((shared / "reference/country.json").read_bytes())
    data = pd.read_csv(shared / "data/Country-data.csv", index_col=0)
    for options, theirs, tolerance in [
        ({}, expected["varimax"]["stats_converged"], 1e-4),
        ({"extraction": "ml"}, expected["factanal"]["multistart"], 1e-2),
    ]:
        found = facts(data, {"factor": {"components": 3} | options})
        assert np.array(found["loadings"]) == pytest.approx(np.array(theirs["loadings"]), abs=tolerance)
        assert found["communalities"] == pytest.approx(theirs["communalities"], abs=tolerance)


def test_the_overall_score_weighs_components_by_variance():
    rows = row_files.read(run(ARRESTS, pipelines={"p": [Z, {"pca": 2}]}, k=2).files.file("members.csv"))
    variances, vectors = np.array(R["usarrests"]["pca"]["eigenvalues"][:2]), np.array(R["usarrests"]["pca"]["rotation"])
    vectors *= np.sign(vectors.sum(axis=0))
    expected = np.asarray(stats.zscore(ARRESTS, ddof=1)) @ vectors[:, :2] @ variances / variances.sum()
    assert rows["p score"].to_numpy(float) == pytest.approx(expected)
    assert rows["p rank"].tolist() == stats.rankdata(-expected).tolist()


def overall_scores(data, *steps):
    members = row_files.read(run(data, pipelines={"p": list(steps)}, k=2).files.file("members.csv"))
    return members["p score"].to_numpy(float)


# psych 2.6.1: p <- principal(x, n, rotate = r, eps = 1e-14); v <- colSums(p$loadings^2); p$scores %*% v / sum(v)
@pytest.mark.parametrize(
    ("components", "rotation", "first_scores", "with_income"),
    [
        (1, "varimax", [-0.4863319254, -0.7920040969, 0.2304067359, 0.639535375], 0.8001280583),
        (2, "varimax", [-0.3689282105, -0.5732547095, 0.1616055362, 0.437001053], 0.7783622621),
        (2, "none", [-0.520390448, -0.7487063699, 0.1993033237, 0.5117528177], 0.7354784319),
    ],
)
def test_the_overall_score_points_the_way_psychs_does(components, rotation, first_scores, with_income):
    data = pd.read_csv(ROOT / "tests/data/cases/overall-rank-reversed/t.csv", index_col=0)
    options = {"components": components, "rotation": rotation}
    for reduction in ({"factor": options}, {"pca": options | {"whiten": True}}):
        scores = overall_scores(data, Z, reduction)
        assert scores[:4] == pytest.approx(first_scores, abs=1e-5)
        assert np.corrcoef(scores, data.income)[0, 1] == pytest.approx(with_income, abs=1e-5)


def test_loadings_that_sum_to_zero_give_one_ranking_in_any_row_order():
    data = ARRESTS[["Murder", "Rape"]]
    expected = pd.Series(overall_scores(data, Z, {"pca": 2}), data.index)
    for seed in range(4):
        shuffled = data.sample(frac=1, random_state=seed)
        assert overall_scores(shuffled, Z, {"pca": 2}) == pytest.approx(expected[shuffled.index].to_numpy())


def test_mds_equals_rs_cmdscale():
    result = run(ARRESTS, pipelines={"p": [Z, {"mds": {"distance": "manhattan"}}]}, k=2)
    expected = np.array(R["usarrests"]["cmdscale_manhattan"])
    assert aligned(pd.DataFrame(result.files.details.spaces["p"].values), expected) == pytest.approx(expected)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "cosine"])
def test_kernel_pca_places_new_rows_as_scikit_learn_does(kernel):
    old, new = blobs(), blobs(20, seed=1)
    result = run(old, pipelines={"p": [{"kernel_pca": {"kernel": kernel, "gamma": 0.05}}]}, k=2)
    expected = decomposition.KernelPCA(2, kernel=kernel, gamma=0.05).fit(old).transform(new)
    assert aligned(result.pipeline[:-1].transform(new), expected) == pytest.approx(expected, abs=1e-8)


def test_ica_unmixes():
    sources = np.random.default_rng(0).uniform(size=(1000, 2))
    found = aligned(transformed(frame(sources @ [[1, 0.6], [0.5, 1]]), "ica"), stats.zscore(sources))
    assert np.abs(found - stats.zscore(sources)).mean() < 0.05


def test_rows_made_identical_by_a_reduction_limit_k():
    data = frame([(x, y) for x in (0, 10, 20) for y in (-1, 1)] @ np.array([[0.6, 0.8], [-0.8, 0.6]]))
    result = run(data, dataset={"id": []}, pipelines={"p": [{"pca": 1}]}, k="2..4")
    assert result.scores.k.tolist() == [2, 3]
    assert "only 3 distinct" in result.results["skipped"][0]["reason"]
    assert "constant_column" not in codes(result)
