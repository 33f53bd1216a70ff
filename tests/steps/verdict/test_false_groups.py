"""Tables of one population whose rows bunch together for other reasons."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from studies import blobs, frame, run


def structure(data, **dataset):
    return run(data, dataset=dataset, k=3, evidence={"resamples": 0, "null_draws": 39}).verdict.structure


def dated(data):
    return data.assign(day=pd.date_range("2020-01-01", periods=len(data)).strftime("%Y-%m-%d"))


@pytest.mark.parametrize("seed", range(3))
def test_means_of_ratings_with_some_items_skipped(seed):
    random = np.random.default_rng(seed)
    ratings = np.rint(4 + random.normal(size=(1000, 4, 1)) + random.normal(size=(1000, 4, 5))).clip(1, 6)
    ratings[random.random(ratings.shape) < 0.03] = np.nan
    assert structure(frame(np.nanmean(ratings, axis=2))) is False


@pytest.mark.parametrize("rows", [30, 120, 500])
def test_random_walks(rows):
    walks = frame(np.random.default_rng(rows).normal(size=(rows, 5)).cumsum(axis=0))
    assert not structure(dated(walks).sample(frac=1, random_state=0), id="day")
    assert not structure(walks.iloc[:120].assign(year=lambda own: 1900 + own.index), id="year")


def test_dates_alone_do_not_hide_groups():
    assert structure(dated(blobs(300).sample(frac=1, random_state=0)), id="day") is True


def test_units_that_repeat():
    units = blobs(12, 4, apart=0).assign(name=list("ABCDEFGHIJKL")).set_index("name")
    rows = units.loc[units.index.repeat(15)] + np.random.default_rng(0).normal(0, 0.05, (180, 4))
    assert structure(rows.reset_index(drop=True)) is True
    assert structure(rows.reset_index(), id="name") is False


def test_a_grid_of_answer_patterns():
    assert structure(frame(list(product([0, 1], repeat=5)))) is None
