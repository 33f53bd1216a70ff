"""Principal axes, oblimin, the likelihood test and rescaled loadings, against R 4 with psych and GPArotation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ksweep
from ksweep_steps.space import Space
from ksweep_steps.transform.factor import Factor
from ksweep_steps.transform.rotation import rotate

DATA = Path(__file__).parents[3] / "configs" / "data"


def analyse(step, file="attitude.csv"):
    data = pd.read_csv(DATA / file, index_col=0)
    result = ksweep.run({"pipelines": {"p": [step]}, "cluster": []}, data, report=False)
    return result, result.files.results.pipelines["p"].steps[0].facts


def factors(**options):
    return analyse({"factor": {"components": 2} | options})[1]


def test_principal_axes():
    facts = factors(extraction="paf")
    # f <- fa(attitude, 2, fm = "pa", rotate = "none", min.err = 1e-12, max.iter = 10000); f$communality; f$loadings
    assert facts.communalities == pytest.approx(
        [0.77988487, 0.88499254, 0.34828299, 0.59826862, 0.70538261, 0.10881565, 0.90694786], abs=1e-6
    )
    assert facts.rescaled_unrotated[0] == pytest.approx([0.78464326, -0.40524044], abs=1e-6)


@pytest.mark.parametrize(
    ("rotation", "first", "last", "between"),
    [
        # oblimin(unclass(principal(attitude, 2, rotate = "none")$loadings), eps = 1e-9), and with normalize = TRUE
        ("oblimin", [0.940543657, -0.142587098], [0.068714557, 0.817119119], 0.34034897),
        ("oblimin_kaiser", [0.946535316, -0.193989791], [0.130581637, 0.791268727], 0.32648094),
    ],
)
def test_oblimin(rotation, first, last, between):
    facts = factors(rotation=rotation)
    assert facts.loadings[0] + facts.loadings[-1] == pytest.approx(first + last, abs=1e-6)
    assert facts.factor_correlation[0][1] == pytest.approx(between, abs=1e-6)
    assert facts.correlations[0][0] == pytest.approx(first[0] + between * first[1], abs=1e-6)


def test_the_likelihood_test_and_the_unrotated_loadings():
    facts = factors(extraction="ml")
    test = facts.likelihood_test
    # factanal(attitude, 2, rotation = "none")[c("STATISTIC", "dof", "PVAL", "loadings")]
    assert [test.chi2, test.df, test.p] == pytest.approx([5.47420119, 8, 0.70589658], abs=1e-5)
    assert facts.rescaled_unrotated[0] == pytest.approx([0.36084634, 0.812442805], abs=2e-3)
    assert sum(facts.unrotated_ss_loadings) == pytest.approx(sum(facts.ss_loadings))


def test_loadings_of_covariances_are_also_given_as_correlations():
    _, facts = analyse({"pca": 2}, "usarrests.csv")
    # FactoMineR::PCA(USArrests, scale.unit = FALSE)$var$cor[, 1:2]
    expected = np.array([[0.801744, -0.146257], [0.999935, -0.010021], [0.268039, 0.959152], [0.671865, 0.304566]])
    assert np.array(facts.rescaled_loadings) == pytest.approx(expected, abs=1e-6)
    assert facts.rescaled_communalities == pytest.approx((expected**2).sum(axis=1), abs=1e-5)


def test_factors_take_their_names_and_their_axes_show_the_variance_explained():
    result, facts = analyse({"factor": {"components": 2, "names": ["Fairness"]}})
    assert list(result.coordinates) == ["p/Fairness", "p/F2"]
    assert result.files.details.spaces["p"].view.shares == pytest.approx(np.array(facts.ss_loadings) / 7)


@pytest.mark.parametrize("names", [["a", "a"], ["F2"], ["a", "b", "c"]])
def test_names_that_do_not_fit_are_refused(names):
    with pytest.raises(ksweep.StudyError, match="name"):
        factors(names=names)


def test_too_many_principal_axes_are_refused():
    with pytest.raises(ksweep.StudyError, match="common factor"):
        factors(components=7, extraction="paf")


def test_varimax_of_many_factors():
    # L <- outer(1:60, 1:12, function(i, j) 0.7 * ((i - 1) %% 12 + 1 == j) + 0.15 * sin(i * j + j))
    # sort(colSums(varimax(L %*% eigen(crossprod(L))$vectors, eps = 1e-15)$loadings^2), decreasing = TRUE)
    i, j = np.ogrid[1:61, 1:13]
    simple = 0.7 * ((i - 1) % 12 + 1 == j) + 0.15 * np.sin(i * j + j)
    unrotated = simple @ np.linalg.eigh(simple.T @ simple).eigenvectors
    variances = ((unrotated @ rotate(unrotated, "varimax")) ** 2).sum(axis=0)
    assert variances[[0, 1, 5, 11]] == pytest.approx([3.44704096, 3.29469559, 3.23551460, 2.25156270], abs=1e-6)


def test_principal_axes_of_a_wide_table_are_the_eigenvectors_of_its_reduced_correlations():
    random = np.random.default_rng(0)
    values = random.normal(size=(30, 2)) @ random.normal(size=(2, 150)) + random.normal(size=(30, 150))
    space = Space(tuple(map(str, range(150))), values)
    state = Factor(components=2, extraction="paf", rotation="none").fit(space, 0)
    reduced = np.corrcoef(values.T)
    np.fill_diagonal(reduced, state["communalities"])
    eigenvalues, vectors = np.linalg.eigh(reduced)
    expected = vectors[:, :-3:-1] * np.sqrt(eigenvalues[:-3:-1])
    assert np.abs(state["loadings"]) == pytest.approx(np.abs(expected), abs=1e-7)
