"""Canonical correlation, correspondence, scaling, rankings and tests of the data. R's values are by multivariate.R."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.isotonic import IsotonicRegression

import ksweep
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from ksweep_steps.space import Space
from ksweep_steps.transform.polychoric import polychoric
from studies import MULTIVARIATE as R
from studies import blobs, frame, run, step, table

ARRESTS = table("usarrests").astype(float)
ATTITUDE = table("attitude")
COUNTS = pd.DataFrame(R["correspondence"]["counts"], columns=["fair", "red", "medium", "dark", "black"])
UNIT = (ARRESTS - ARRESTS.min()) / np.ptp(ARRESTS, axis=0)


def analysis(data, kind, options=None):
    dataset = {"features": list(data)}
    return run(data, dataset=dataset, cluster=[], analyses=[{kind: options}]).results["analyses"][kind]


def alone(data, *steps):
    return run(data, dataset={"features": list(data)}, pipelines={"p": list(steps)}, cluster=[])


def up_to_signs(expected, columns=None):
    return pytest.approx(np.abs(expected)[:, :columns], abs=1e-7)


def test_canonical_correlation():
    names = list(ATTITUDE)
    found = analysis(ATTITUDE, "canonical", {"first": names[:3], "second": names[3:]})
    expected = R["canonical"]
    assert found["correlations"] == pytest.approx(expected["correlations"])
    assert np.abs(found["first"]["coefficients"]) == up_to_signs(expected["coefficients"])
    assert np.abs(found["first"]["loadings"]) == up_to_signs(expected["loadings"])
    assert np.abs(found["second"]["cross_loadings"]) == up_to_signs(expected["cross_loadings"])
    assert found["second"]["redundancy"] == pytest.approx(np.square(expected["cross_loadings"]).mean(axis=0))
    wilks = (
        np.linalg.det(ATTITUDE.corr())
        / np.linalg.det(ATTITUDE[names[:3]].corr())
        / np.linalg.det(ATTITUDE[names[3:]].corr())
    )
    assert found["tests"][0]["p"] == pytest.approx(stats.chi2.sf(-(30 - 1 - 4) * np.log(wilks), 12))


@pytest.mark.parametrize("crossed", [False, True])
def test_correspondence_of_counts_and_of_two_columns(crossed):
    cells = [(f"eye {i}", f"hair {j}") for (i, j), count in np.ndenumerate(COUNTS) for _ in range(count)]
    found = step(alone(pd.DataFrame(cells, columns=["eye", "hair"]) if crossed else COUNTS, "correspondence"))
    expected = R["correspondence"]
    assert found["eigenvalues"] == pytest.approx(expected["inertias"], abs=1e-9)
    assert (found["independence"]["chi2"], found["independence"]["df"]) == (pytest.approx(expected["chi2"]), 12)
    rows, columns = (
        sorted(found[f"{side}_points"], key=lambda point: point["name"] * crossed) for side in ("row", "column")
    )
    places = np.array([point["coordinates"] for point in rows + columns])
    theirs = np.vstack([expected["rows"], expected["columns"]])[:, :2]
    assert places * np.sign((places * theirs).sum(axis=0)) == pytest.approx(theirs, abs=1e-7)
    assert np.array([point["contributions"] for point in columns]) == up_to_signs(expected["contributions"], 2)
    assert [point["quality"] for point in rows] == pytest.approx(expected["quality"])


def test_a_correspondence_is_clustered_beside_a_pca_and_predicts():
    pipelines = {"ca": ["correspondence"], "pca": ["scale", {"pca": 2}]}
    result = run(
        ARRESTS, pipelines=pipelines, k=3, choose={"pipeline": "ca"}, evidence={"resamples": 5, "null_draws": 19}
    )
    assert result.predict(3 * ARRESTS).cluster.tolist() == result.labels[result.chosen].tolist()


def test_non_metric_scaling_fits_as_well_as_r():
    result = alone(ARRESTS, {"scale": "standard_sample"}, "nmds")
    distances = pdist(result.coordinates.to_numpy(float))
    fitted = IsotonicRegression().fit_transform(pdist(stats.zscore(ARRESTS)), distances)
    stress = np.sqrt(((distances - fitted) ** 2).sum() / (distances**2).sum())
    assert step(result)["stress"] == pytest.approx(stress) == pytest.approx(R["nmds"]["stress"], abs=2e-4)


def test_polychoric_correlations_and_their_factors():
    ratings = ATTITUDE.apply(np.digitize, bins=[45, 60, 72])
    assert polychoric(Space(tuple(ratings), ratings.to_numpy(float))) == pytest.approx(
        np.array(R["polychoric"]["rho"]), abs=5e-4
    )
    found = step(alone(ratings, {"factor": {"components": 2, "correlations": "polychoric"}}))
    assert found["eigenvalues"] == pytest.approx(R["polychoric"]["eigenvalues"], abs=2e-3)


def test_normality_and_correlations():
    found = analysis(ARRESTS, "normality")
    shapiro = [[test["statistic"], test["p"]] for test in found["shapiro"]]
    assert np.array(shapiro) == pytest.approx(np.array(R["normality"]["shapiro"]), abs=1e-6)
    assert [test[key] for test in found["mardia"] for key in ("statistic", "p")] == pytest.approx(
        R["normality"]["mardia"]
    )
    for method, expected in R["correlations"].items():
        found = analysis(ARRESTS, "correlations", method)
        assert [found["r"][0][2], found["p"][0][2]] == pytest.approx(expected)


def index(**options):
    return {"composite": {"groups": {"score": list(ARRESTS)}, "normalise": "minmax"} | options}


def test_critic_weights_and_topsis_by_their_formulas():
    unit = UNIT.assign(Murder=1 - UNIT.Murder)
    information = unit.std() * (1 - unit.corr()).sum()
    result = alone(ARRESTS, index(weights="critic", reverse=["Murder"]))
    assert result.files.members["p score"].tolist() == pytest.approx((unit @ information / information.sum()).tolist())

    weighted = ARRESTS / np.linalg.norm(ARRESTS, axis=0) * [3, 1, 1, 1]
    to_best, to_worst = (np.linalg.norm(weighted - end, axis=1) for end in (weighted.max(), weighted.min()))
    result = alone(ARRESTS, index(normalise="vector", weights={"Murder": 3}, combine="topsis"))
    assert result.files.members["p score"].tolist() == pytest.approx(to_worst / (to_best + to_worst))


def test_rankings_are_set_side_by_side():
    pipelines = {"sum": [index()], "topsis": [index(combine="topsis")], "pca": ["scale", {"pca": 2}]}
    result = run(ARRESTS, pipelines=pipelines, cluster=[])
    found = result.results["analyses"]["rankings"]
    scores = result.files.members.filter(like=" score").astype(float)
    assert np.array(found["spearman"]) == pytest.approx(scores.corr("spearman").to_numpy())
    ranks = scores.rank(ascending=False)
    assert found["movers"][0]["name"] == (ranks.max(axis=1) - ranks.min(axis=1)).idxmax()
    assert "analyses" not in run(ARRESTS, pipelines={"p": [{"pca": [2, 3]}]}, k=2).results


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: alone(ARRESTS, "scale", "correspondence"), "below 0.*no `scale` before"),
        (lambda: alone(COUNTS.mul([0, 1, 1, 1], axis=0), "correspondence"), "1 row.*0 in every column"),
        (lambda: alone(COUNTS.assign(kind=list("abab")), "correspondence"), "exactly two columns of categories"),
        (lambda: alone(ARRESTS, {"factor": {"correlations": "polychoric"}}), "need ratings.*Murder"),
        (lambda: analysis(blobs(5, 6), "canonical", {"first": ["a..c"], "second": ["d..f"]}), "at least 8 rows"),
        (lambda: analysis(blobs(), "canonical", {"first": ["a", "b"], "second": ["b"]}), "both sets: b"),
        (
            lambda: analysis(blobs().eval("d = a + b"), "canonical", {"first": ["a", "b", "d"], "second": ["c"]}),
            "inverse: a, b, d",
        ),
    ],
)
def test_what_cannot_be_analysed_is_told_with_a_way_out(attempt, words):
    with pytest.raises(ksweep.StudyError, match=words):
        attempt()


def test_canonical_correlation_of_a_matrix():
    sets = {"first": ["rating..privileges"], "second": ["learning..advance"]}
    spec = {"dataset": {"matrix": "correlations", "observations": 30}, "cluster": [], "analyses": [{"canonical": sets}]}
    result = ksweep.run(spec, ATTITUDE.corr())
    assert result.results["analyses"]["canonical"]["correlations"] == pytest.approx(R["canonical"]["correlations"])
    assert f"{R['canonical']['correlations'][0]:.4f}" in str(write_paper(Author(result.files)).front)


def test_entropy_weights_of_the_values_as_they_are():
    information = 1 - stats.entropy(ARRESTS) / np.log(50)
    [found] = step(alone(ARRESTS, index(weights="raw_entropy")))["indices"]
    assert found["weights"] == pytest.approx(information / information.sum())


@pytest.mark.parametrize("rotation", ["promax", "oblimin"])
def test_factors_that_correlate_are_in_the_order_of_their_reported_variance(rotation):
    for seed in range(12):
        random = np.random.default_rng(seed)
        data = frame(random.normal(size=(60, 4)) @ random.normal(size=(4, 9)) + random.normal(size=(60, 9)))
        variances = step(alone(data, {"factor": {"components": 4, "rotation": rotation}}))["ss_loadings"]
        assert variances == sorted(variances, reverse=True)
