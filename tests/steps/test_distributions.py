import numpy as np
import pytest
from scipy import stats

from ksweep_steps.describe.distributions import distributions
from ksweep_steps.space import Space


def skew_of(column):
    return distributions(Space(("a",), column[:, None]), 0)["a"].skew


@pytest.mark.parametrize("unit", [1e-120, 1, 1e120])
def test_the_skewness_is_scipys_in_any_unit(unit):
    column = np.random.default_rng(0).exponential(size=50)
    assert skew_of(column * unit) == pytest.approx(stats.skew(column))


@pytest.mark.parametrize("value", [0.1, 0.7, 1.0])
def test_a_constant_column_has_no_skewness(value):
    assert np.isnan(skew_of(np.full(30, value)))
