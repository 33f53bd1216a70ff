"""Rounding noise is not variance, and real differences survive a large offset or tiny units."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import ksweep
from ksweep import StudyError
from ksweep_steps.distance import first_duplicates
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Space
from studies import RAW, ROOT, blobs, frame, run, same_partition, step, transformed

CASES = ROOT / "tests/data/cases"
DATA = blobs(60) + 20
TRUTH = np.arange(60) % 3
NOISY_ONE = 1 + np.random.default_rng(0).integers(-1, 2, 60) * 2.0**-52
SCALERS = [{"scale": name} for name in ("standard", "standard_sample", "minmax", "robust", "mean", "maxabs")]
STEPS = [*SCALERS, "power", "quantile", "factor", "famd", {"pca": {"components": 3, "whiten": True}}, "ica"]


def constant_columns(result):
    return " ".join(finding.message for finding in result.findings if finding.code == "constant_column")


def test_a_sum_of_shares_is_constant():
    result = ksweep.run(CASES / "rounding-noise-column/s.yaml", report=False)
    without = ksweep.run(CASES / "rounding-noise-column/without.yaml", report=False)
    assert result.chosen.endswith("k=3") and result.labels.equals(without.labels)
    assert "share_sum" in constant_columns(result)


@pytest.mark.parametrize("written", [*STEPS, {"mds": {"distance": "gower"}}], ids=str)
def test_no_step_makes_variance_of_noise(written):
    def scores(column):
        data = DATA.assign(one=column)
        return run(data, dataset={"features": list(data)}, pipelines={"p": [written]}, k=3).scores

    pd.testing.assert_frame_equal(scores(NOISY_ONE), scores(1.0))


def test_gower_gives_noise_no_weight():
    data = DATA.assign(one=NOISY_ONE)
    spec = {"pipelines": RAW, "cluster": {"hierarchical": {"linkage": "single", "distance": "gower"}}, "k": 3}
    (tree,) = run(data, dataset={"features": list(data)}, **spec).results["trees"]
    assert tree["heights"][0] == pytest.approx(pdist(DATA / np.ptp(DATA, axis=0), "cityblock").min() / 4)


@pytest.mark.parametrize("written", STEPS, ids=str)
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-15)])
def test_an_offset_or_tiny_units_are_not_noise(written, offset, unit):
    result = run((DATA + offset) * unit, pipelines={"p": [written]}, k=3)
    assert stats.contingency.crosstab(result.labels.iloc[:, 0], TRUTH).count.max(axis=1).sum() >= 57
    assert not constant_columns(result)


def test_long_whole_numbers_keep_their_differences():
    result = run(frame(TRUTH + 1.7e15), dataset={"features": ["a"]}, k=3)
    assert same_partition(result.labels.iloc[:, 0], TRUTH)


@pytest.mark.parametrize(
    "expression",
    [
        "a / (a + b) + b / (a + b)",
        "a / (a + b) + b / (a + b) - 1",
        "a * 1e6 + b - a * 1e6 - b",
        "(a * 1e6 + 0.1 - a * 1e6) * 3",
        "log(a * b / b / a)",
    ],
)
def test_a_derived_column_of_noise_is_constant(expression):
    result = run(DATA, dataset={"derive": {"made": expression}, "features": [*DATA, "made"]}, k=3)
    assert "made" in constant_columns(result)
    assert result.scores.silhouette.iloc[0] == pytest.approx(run(DATA, k=3).scores.silhouette.iloc[0])


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-15)])
def test_a_derived_difference_is_kept(offset, unit):
    dataset = {"derive": {"made": "a - b"}, "features": ["made"]}
    result = run((DATA + offset) * unit, dataset=dataset, pipelines=RAW, k=3)
    assert result.labels.equals(run(DATA, dataset=dataset, pipelines=RAW, k=3).labels)
    assert result.scores.within_ss.iloc[0] / unit**2 > 1


def test_filling_a_constant_column_leaves_it_constant():
    data = DATA.assign(flat=[np.nan] + [0.1] * 59)
    assert "flat" in constant_columns(run(data, dataset={"features": list(data), "missing": "mean"}, k=3))


@pytest.mark.parametrize("before", [[], ["scale"]])
def test_indicators_that_cancel_make_a_constant_index(before):
    groups = {"nothing": ["a", "rest"], "x": ["b"], "y": ["c"]}
    data = DATA.assign(rest=100 - DATA.a)
    steps = [*before, {"composite": {"groups": groups, "normalise": "standard"}}, "scale"]
    result = run(data, dataset={"features": list(data)}, pipelines={"p": steps}, k=3)
    assert "nothing" in constant_columns(result)
    assert same_partition(result.labels.iloc[:, 0], TRUTH)


def test_noise_that_a_step_lays_bare_is_constant():
    data = DATA.assign(one=[9, *NOISY_ONE[1:]])
    scaled = transformed(data, {"clip": {"columns": "one", "tails": 0.1}}, "scale", features=list(data))
    assert np.ptp(scaled.one) < 1e-12


@pytest.mark.parametrize("written", [{"pca": {"components": 4, "whiten": True}}, {"factor": 4}])
def test_the_rounding_of_an_offset_copy_is_no_component(written):
    data = DATA.assign(copy=DATA.a + 1e9)
    assert step(run(data, dataset={"features": list(data)}, pipelines={"p": [written]}, k=3))["components"] == 3


def test_values_that_tie_but_for_rounding_are_ties():
    column = np.where(np.arange(60) < 50, NOISY_ONE, np.arange(60))
    data = DATA.assign(d=column)
    expected = (stats.rankdata(column.round(9)) - 0.5) / 60
    assert transformed(data, "quantile", features=list(data)).d.to_numpy() == pytest.approx(expected)
    assert first_duplicates(column[:, None]).tolist() == [0] * 50 + list(range(50, 60))
    with pytest.raises(StudyError, match="'d' has no robust scale"):
        transformed(data, {"scale": "robust"}, features=list(data))


def test_two_columns_under_the_correlation_distance_leave_nothing_to_cluster():
    with pytest.raises(StudyError, match="only 1 distinct pattern"):
        ksweep.run(CASES / "correlation-two-columns/s.yaml", report=False)


@pytest.mark.parametrize("kind", ["hierarchical", "kmedoids"])
@pytest.mark.parametrize(("distance", "offset"), [("cosine", 0), ("correlation", 0), ("correlation", 1e6)])
def test_rows_of_one_pattern_are_never_split(kind, distance, offset):
    sizes = np.random.default_rng(0).uniform(1, 9, (60, 1))
    data = frame(np.array([[1, 2, 7], [5, 1, 3], [2, 9, 1]])[TRUTH] * sizes + offset)
    result = run(data, pipelines=RAW, cluster={kind: {"distance": distance}}, k="3..5")
    assert result.scores.k.tolist() == [3] and same_partition(result.labels.iloc[:, 0], TRUTH)


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-15)])
def test_correlation_distances_survive_an_offset_or_tiny_units(offset, unit):
    geometry = Geometry.of(Space(tuple(DATA), (DATA.to_numpy() + offset) * unit), "correlation")
    assert geometry.condensed() == pytest.approx(pdist(DATA, "correlation"), abs=1e-6)
