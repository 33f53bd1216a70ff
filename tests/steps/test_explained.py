"""The share of a column's variation that lies between groups."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency, f_oneway

from ksweep_steps.describe import explained


@pytest.mark.parametrize("unit", [1, 1e-200])
def test_eta_squared_follows_from_the_f_of_an_anova(unit):
    groups = np.repeat([0, 2, 3], 10)
    column = np.random.default_rng(0).normal(groups)
    f = f_oneway(*column.reshape(3, 10)).statistic
    assert explained.of_numbers(column * unit, groups) == pytest.approx(2 * f / (2 * f + 27))


def test_tau_of_two_categories_is_chi_squared_over_n():
    counts = np.array([[8, 2], [3, 7]])
    groups = np.repeat([0, 0, 1, 1], counts.ravel())
    codes = np.repeat([0.0, 1, 0, 1], counts.ravel())
    chi2 = chi2_contingency(counts, correction=False).statistic
    assert explained.of_categories(codes, groups) == pytest.approx(chi2 / 20)


def test_nothing_of_a_constant_column_is_explained():
    assert explained.of_numbers(np.full(6, 0.1), np.arange(6) % 2) == 0
