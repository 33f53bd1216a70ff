"""ANOVA, Kruskal-Wallis and χ² by cluster, against SciPy. tests/test_coursework.py has R's values."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ksweep
from ksweep_steps.describe import differences
from ksweep_steps.space import Space

QUICK = {"evidence": {"resamples": 0, "null_draws": 0}}


def test_ties_gaps_noise_and_an_empty_cluster():
    random = np.random.default_rng(0)
    labels = random.choice([0, 1, 2, 4], 80)
    values = np.column_stack([random.integers(0, 6, 80) + labels, random.integers(0, 3, 80), np.ones(80)])
    values[:7] = np.nan
    space = Space(("number", "kind", "constant"), values, {"kind": ("a", "b", "c", "unused")})
    anova, ranks, chi2 = differences.Tester(space).differences(labels)

    rows = pd.DataFrame(values, columns=space.columns).assign(label=labels).dropna().query("label > 0")
    groups = [group for _, group in rows.groupby("label").number]
    crossed = stats.chi2_contingency(pd.crosstab(rows.label, rows.kind), correction=False)
    for ours, theirs in [(anova, stats.f_oneway(*groups)), (ranks, stats.kruskal(*groups)), (chi2, crossed)]:
        assert [ours.statistic, ours.p] == pytest.approx([theirs.statistic, theirs.pvalue])
    assert chi2.df == [crossed.dof]


def test_features_are_tested_only_between_given_classes():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc")).assign(
        kind=list("xyz") * 10
    )
    spec = {"dataset": {"features": ["a", "b"], "describe": ["c"]}, "cluster": ["kmeans", {"given": "kind"}], "k": 3}
    fitted, given = ksweep.run(spec | QUICK, table, report=False).files.results.candidates
    assert {test.column for test in fitted.tests} == {"c"} and not fitted.anova
    assert {test.column for test in given.tests} == {"a", "b", "c"}
