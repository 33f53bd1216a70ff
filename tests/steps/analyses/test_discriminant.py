"""Against R's MASS and `manova`, by tests/data/multivariate.R."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import ksweep
from ksweep_steps.analyses.classifier import Classifier, normalised
from ksweep_steps.analyses.scatter_matrices import ClassScatter
from studies import MULTIVARIATE, blobs, run, table

R = MULTIVARIATE["discriminant"]
COLUMNS = ["Murder", "Assault", "Rape"]
ARRESTS = table("usarrests")
STATES = ARRESTS[COLUMNS].assign(kind=pd.cut(ARRESTS.UrbanPop, [0, 58, 76, 100], labels=["a", "b", "c"]).astype(str))


def analysed(data=STATES, **options):
    return run(data, cluster=[], analyses=[{"discriminant": {"classes": "kind"} | options}])


def record(data=STATES, **options):
    return analysed(data, **options).results["analyses"]["discriminant"]


def rows_of(result):
    return pd.read_csv(io.BytesIO(result.files.file("discriminant.csv")), index_col=0)


@pytest.mark.parametrize("rule", ["linear", "distance", "quadratic"])
def test_posteriors_and_leaving_one_out(rule):
    result = analysed(rule=rule)
    assert rows_of(result).filter(like="posterior").to_numpy() == pytest.approx(
        np.array(R[rule]["posterior"]), abs=1e-8
    )
    known = pd.factorize(STATES.kind, sort=True)[0]
    left_out = np.argmax(R[rule]["left_out"], axis=1)
    found = result.results["analyses"]["discriminant"]
    assert found["leave_one_out"] == (left_out == known).mean()
    assert found["rules"][rule]["confusion_left_out"] == pd.crosstab(known, left_out).to_numpy().tolist()

    classifier = Classifier.from_json(result.files.json("model.json")["classifier"])
    values = STATES[COLUMNS].to_numpy(float)
    without = classifier.leaving_one_out(classifier.distances(values), known, ClassScatter.of(values, known, 3))
    assert normalised(classifier.log_odds(without)) == pytest.approx(np.array(R[rule]["left_out"]), abs=1e-8)


def test_functions_and_tests():
    result = analysed()
    found = result.results["analyses"]["discriminant"]
    coefficients = np.transpose([function["coefficients"] for function in found["functions"]])
    signs = np.sign((coefficients * R["scaling"]).sum(axis=0))
    assert coefficients * signs == pytest.approx(np.array(R["scaling"]), abs=1e-8)
    scores = result.files.members.filter(like="LD").to_numpy(float)
    assert scores * signs == pytest.approx(np.array(R["scores"]), abs=1e-8)
    within = (
        pd.DataFrame(np.c_[STATES[COLUMNS], scores[:, 0]])
        .groupby(STATES.kind.to_numpy())
        .transform(lambda x: x - x.mean())
    )
    assert found["functions"][0]["structure"] == pytest.approx(within.corr().iloc[:3, 3].tolist())
    tests = [[test["statistic"], test["f"], *test["df"], test["p"]] for test in found["manova_tests"]]
    assert np.array(tests) == pytest.approx(np.array(R["manova"]), abs=1e-8)
    anova = stats.f_oneway(*(own[COLUMNS] for _, own in STATES.groupby("kind")))
    assert [test["p"] for test in found["column_tests"]] == pytest.approx(anova.pvalue)
    linear = np.c_[STATES[COLUMNS], np.ones(50)] @ np.transpose(found["linear_scores"])
    assert normalised(linear) == pytest.approx(np.array(R["linear"]["posterior"]), abs=1e-8)


def test_hotelling_of_two_classes_and_box_of_one_column():
    two = STATES[STATES.kind != "b"]
    [pair] = record(two)["pair_tests"]
    assert [pair["statistic"] / (len(two) - 2), pair["f"], *pair["df"], pair["p"]] == pytest.approx(
        R["of_two"], abs=1e-8
    )
    # For one column, Box's statistic is the numerator of Bartlett's.
    groups = [own.Rape for _, own in STATES.groupby("kind")]
    correction = 1 + (sum(1 / (len(own) - 1) for own in groups) - 1 / 47) / 6
    assert record(columns=["Rape"])["box_m"] == pytest.approx(stats.bartlett(*groups).statistic * correction)


def test_stepwise_keeps_what_separates_and_passes_over_a_copy():
    data = blobs(90, columns=6, apart=4).assign(kind=["x", "y", "z"] * 30, copy=lambda own: 2 * own.a)
    found = record(data, stepwise=True)
    assert {"b", "c"} <= set(found["variables"]) and len({"a", "copy"} & set(found["variables"])) == 1
    first = found["steps"][0]
    assert first["f"] == pytest.approx(
        stats.f_oneway(*(own[first["column"]] for _, own in data.groupby("kind"))).statistic
    )
    assert found["steps"][-1]["wilks"] == pytest.approx(found["wilks"]) and len(found["variables"]) < 6


def test_blank_classes_are_classified_and_a_saved_study_predicts(tmp_path):
    data = STATES.assign(kind=STATES.kind.where(np.arange(50) % 10 > 0))
    known = data.dropna()
    expected = LinearDiscriminantAnalysis(priors=[1 / 3] * 3).fit(known[COLUMNS], known.kind).predict(data[COLUMNS])
    result = analysed(data, priors={"a": 1, "b": 1, "c": 1})
    rows = rows_of(result)
    assert rows["class"].isna().sum() == 5 and rows.predicted.tolist() == expected.tolist()
    new = data[COLUMNS[::-1]].astype(float)
    new.iloc[1, 0] = np.nan
    predicted = ksweep.load(result.save(tmp_path)).predict(new)
    assert predicted.predicted.drop(new.index[1]).tolist() == np.delete(expected, 1).tolist()
    assert pd.isna(predicted.predicted.iloc[1]) and "Rape" in predicted.note.iloc[1]


def test_clusters_are_described_without_p_values():
    result = run(blobs(), k=3, analyses=[{"discriminant": "clusters"}])
    found = result.results["analyses"]["discriminant"]
    assert found["sizes"] == [40] * 3 and found["leave_one_out"] == 1 and "'p'" not in str(found)
    assert "predicted" not in result.predict(blobs())


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (
            STATES.assign(twice=2 * STATES.Rape + 0.5),
            {"columns": [*COLUMNS, "twice"]},
            "no inverse: Rape, twice.*stepwise",
        ),
        (STATES.assign(step=(STATES.kind == "a") * 1.5), {"columns": ["Rape", "step"]}, "no inverse: step"),
        (STATES.assign(kind=["lone", *STATES.kind[1:]]), {}, "only one row.*lone.*filter"),
        (blobs(12, columns=15).assign(kind=["x", "y"] * 6), {}, "15 columns need at least 18 rows"),
        (STATES.assign(kind=["few"] * 3 + ["many"] * 47), {"rule": "quadratic"}, "few. Use `rule: linear`"),
        (STATES, {"priors": {"a": 1}}, "a prior for every class"),
        (STATES, {"classes": "clusters"}, "about clusters"),
        (STATES, {"classes": "knd"}, "Did you mean 'kind'"),
    ],
)
def test_what_cannot_be_analysed_is_told_with_a_way_out(data, options, words):
    with pytest.raises(ksweep.StudyError, match=words):
        run(
            data,
            dataset={"features": list(data.select_dtypes("number"))},
            cluster=[],
            analyses=[{"discriminant": {"classes": "kind"} | options}],
        )


def test_the_workbook_has_each_row_with_its_class_as_text(tmp_path):
    result = analysed(STATES.assign(kind=STATES.kind.map({"a": "007", "b": "010", "c": "1"})))
    result.export(tmp_path)
    head, *rows = openpyxl.load_workbook(tmp_path / "tables.xlsx").worksheets[0].values
    assert {row[head.index("Known class")] for row in rows} == {"007", "010", "1"}
    assert [row[head.index("Posterior (007)")] for row in rows] == pytest.approx(
        np.array(R["linear"]["posterior"])[:, 0], abs=1e-8
    )


def test_the_distance_rule_can_take_each_class_s_own_covariance():
    def nearest(known, row):
        groups = [(name, own[COLUMNS]) for name, own in known.groupby("kind")]
        return min(groups, key=lambda group: mahalanobis(row, group[1].mean(), np.linalg.inv(group[1].cov())))[0]

    result = analysed(rule="distance", pooled=False)
    rows = STATES[COLUMNS].iterrows
    assert rows_of(result).predicted.tolist() == [nearest(STATES, row) for _, row in rows()]
    left_out = [nearest(STATES.drop(name), row) for name, row in rows()]
    assert result.results["analyses"]["discriminant"]["leave_one_out"] == (STATES.kind == left_out).mean()
