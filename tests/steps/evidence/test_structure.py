"""The test for clusters on categories and small tables, and the null tables behind it."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression
from sklearn.decomposition import PCA

from ksweep_steps import threads
from ksweep_steps.evidence import latent
from ksweep_steps.evidence.null_model import NullModel
from ksweep_steps.evidence.structure import draw_nulls
from ksweep_steps.fitting import Stage, fit_step, refit_steps
from ksweep_steps.kernels.one_mode import one_mode
from ksweep_steps.kernels.valleys import between_centres
from ksweep_steps.space import Space
from ksweep_steps.transform.pca import Pca
from ksweep_steps.transform.scale import Scale
from studies import blobs, frame, run

NAMES = np.array(["low", "middle", "high", "extreme"])


def one_factor(seed, rows, columns, correlation):
    random = np.random.default_rng(seed)
    shared = np.sqrt(correlation) * random.normal(size=(rows, 1))
    return shared + np.sqrt(1 - correlation) * random.normal(size=(rows, columns))


def is_clustered(data, step="famd"):
    spec = {"dataset": {"id": [], "features": list(data)}, "pipelines": {"p": [step]}, "k": 2}
    return run(data, evidence={"resamples": 0, "null_draws": 39}, **spec).verdict.structure


def test_the_correlation_of_two_halves_is_sheppards():
    """Variables that are cut at their medians correlate at 2 / pi * arcsin(rho)."""
    halves = np.repeat([[0, 0], [1, 1], [0, 1], [1, 0]], [3500, 3500, 1500, 1500], axis=0).astype(float)
    loadings = latent.factors(halves).loadings
    assert (loadings.T @ loadings)[0, 1] == pytest.approx(np.sin(np.pi / 2 * 0.4), abs=1e-3)


def test_null_tables_keep_the_association_of_categories_in_any_order():
    codes = np.array([2, 0, 3, 1])[np.searchsorted([-0.8, 0, 1], one_factor(0, 1000, 3, 0.7))]
    space = Space(tuple("abc"), codes.astype(float), dict.fromkeys("abc", tuple("wxyz")))
    assert all(order.tolist() in ([2, 0, 3, 1], [1, 3, 0, 2]) for order in latent.category_orders(space).values())
    drawn = NullModel(space).draw(np.random.default_rng(0)).values
    real, null = (pd.crosstab(table[:, 0], table[:, 1], normalize=True).to_numpy() for table in (codes, drawn))
    assert null == pytest.approx(real, abs=0.03)


def test_one_mode_is_two_isotonic_regressions():
    values = np.sort(blobs(100, 2, k=2).a.to_numpy())
    gaps = np.diff(values)
    fits = [
        np.append(isotonic_regression(gaps[:mode], increasing=False).x, isotonic_regression(gaps[mode:]).x)
        for mode in range(1, len(gaps))
    ]
    assert any(np.allclose(np.diff(one_mode(values)), fit) for fit in fits)


def test_an_even_cloud_has_no_valley_however_many_rows():
    points = np.random.default_rng(0).uniform(-2, 2, (50_000, 2))
    angles = np.arange(6) * np.pi / 3
    honeycomb = np.vstack([[0, 0], np.column_stack([np.cos(angles), np.sin(angles)])])
    assert between_centres(points, honeycomb) < 3
    assert between_centres(points[np.abs(points[:, 0] - 0.5) > 0.1], honeycomb) > 8


@pytest.mark.parametrize("correlation", [0, 0.6])
def test_categories_of_one_population_are_seldom_called_clustered(correlation):
    tables = [frame(NAMES[np.searchsorted([-0.5, 0.3, 1], one_factor(seed, 200, 8, correlation))]) for seed in range(8)]
    assert [is_clustered(table) for table in tables].count(False) >= 7


@pytest.mark.parametrize("correlation", [0, 0.3])
def test_wide_tables_of_one_population_are_seldom_called_clustered(correlation):
    tables = [pd.DataFrame(one_factor(seed, 50, 150, correlation)).add_prefix("x") for seed in range(5)]
    assert [is_clustered(table, "scale") for table in tables].count(False) >= 4


def test_latent_classes_are_called_clustered():
    yes = (np.arange(200) % 2 == 0)[:, None] ^ (np.random.default_rng(0).random((200, 10)) < 0.15)
    assert is_clustered(frame(np.where(yes, "u", "v")))


@pytest.mark.parametrize("seed", range(3))
def test_forty_rows_in_two_far_groups_are_called_clustered(seed):
    random = np.random.default_rng(seed)
    assert is_clustered(frame(random.normal(size=(40, 12)) + 3 * (np.arange(40) % 2)[:, None]))


@pytest.mark.parametrize("name", ["flea", "votes"])
def test_real_groups_are_called_clustered(shared, name):
    assert is_clustered(pd.read_csv(shared / f"real-tables/{name}.csv"))


def test_a_pipelines_null_tables_do_not_depend_on_the_other_pipelines_or_on_threads():
    model = NullModel(Space(tuple("abcdefgh"), one_factor(0, 400, 8, 0.4)))
    reduced = [Scale(), Pca(components=3)]
    with threads.limited(1):
        (alone,) = draw_nulls(model, 0, range(5), [reduced])
    with threads.limited(3):
        _, together = draw_nulls(model, 0, range(5), [[Scale(default="minmax")], reduced])
    assert [draw.r2.tolist() for draw in together.draws] == [draw.r2.tolist() for draw in alone.draws]


@pytest.mark.parametrize("options", [{"components": 5}, {"variance": 0.8}, {"components": 4, "whiten": True}])
def test_a_refitted_wide_table_has_scikit_learns_components(options):
    values = one_factor(0, 20, 90, 0.3)
    space = Space(tuple(map(str, range(90))), values)
    refitted = refit_steps(space, [Pca(**options).rough(space, len(space))], 0)
    expected = PCA(options.get("components") or options["variance"], whiten="whiten" in options).fit_transform(values)
    assert np.abs(refitted.values) == pytest.approx(np.abs(expected))


def test_a_refit_keeps_the_signs_that_the_correlation_distance_depends_on():
    space = Space(tuple(map(str, range(90))), one_factor(0, 20, 90, 0.3))
    fitted = fit_step(Stage(space), Pca(components=5), 0).space
    assert refit_steps(space, [Pca(components=5)], 0, "correlation").values == pytest.approx(fitted.values)
