import numpy as np
import pytest
from scipy import stats

from ksweep_steps.fitting import Stage, fit_step
from ksweep_steps.space import Space
from ksweep_steps.transform.power import Power

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "symmetric": RANDOM.normal(size=200),
    "large": RANDOM.lognormal(size=200) * 1e9,
    "negative": -RANDOM.lognormal(size=200),
    "both signs": RANDOM.exponential(30, 200) - 10,
    "counts": RANDOM.poisson(0.7, 200).astype(float),
    "left tail": 100 - RANDOM.exponential(8, 200),
}


def fitted(*columns):
    return fit_step(Stage(Space(tuple(map(str, range(len(columns)))), np.column_stack(columns))), Power(), 0)


def test_the_powers_and_the_values_are_scipys():
    stage = fitted(*COLUMNS.values())
    for position, column in enumerate(COLUMNS.values()):
        raised, power = stats.yeojohnson(column)
        assert stage.facts.lambdas[position] == pytest.approx(power, abs=1e-5)
        assert stage.space.values[:, position] == pytest.approx(stats.zscore(raised), abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("usual", "rare"), [(0.48, 1), (1e5, 1.001e5)])
def test_an_extreme_power_does_not_round_a_column_to_one_value(sign, usual, rare):
    column = sign * np.repeat([usual, rare], [198, 2]).astype(float)
    assert fitted(column).space.values[:, 0] == pytest.approx(stats.zscore(column))


@pytest.mark.parametrize("size", [1e2, 1e3, 1e6])
def test_the_search_settles_on_large_values_of_both_signs(size):
    columns = (np.random.default_rng(0).exponential(size=(20, 100)) - 0.3) * size
    expected = [stats.yeojohnson_normmax(column) for column in columns]
    assert fitted(*columns).facts.lambdas == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_values_whose_squares_are_out_of_range_still_become_z_scores(size):
    assert fitted(COLUMNS["symmetric"] * size).space.values.std() == pytest.approx(1)
