import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ksweep_steps.describe import drift
from studies import quick_command, run

CENTRES = np.array([[0, 0], [10, 0], [0, 10]])
EVEN = [200, 200, 200]


def customers(sizes=EVEN, seed=0):
    groups = np.repeat([0, 1, 2], sizes)
    values = CENTRES[groups] + np.random.default_rng(seed).normal(size=(len(groups), 2))
    return pd.DataFrame(values, columns=["spend", "visits"]).assign(who=[f"{row:04}" for row in range(len(groups))])


@pytest.fixture
def tracked(tmp_path, capsys):
    """Gives the page for later tables, which are given by name."""

    def track(study=None, language="en", dataset=None, **tables):
        data = customers() if study is None else study
        dataset = {"id": "who", "features": ["spend", "visits"]} | (dataset or {})
        run(data, dataset=dataset, k=3, report={"language": language}).save(tmp_path / "result")
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        quick_command(capsys, "track", tmp_path / "result", *(tmp_path / f"{name}.csv" for name in tables))
        return (tmp_path / "result/track.html").read_text(encoding="utf-8")

    return track


def test_the_index_is_the_two_divergences_of_the_bins_shares():
    before = np.array([50, 30, 20])
    after = np.array([10, 20, 30])
    found = drift.shift(np.repeat([0, 1, 2], before), np.ones(100), np.repeat([0, 1, 2], after))
    expected = stats.entropy(before + 0.5, after + 0.5) + stats.entropy(after + 0.5, before + 0.5)
    assert found.stability_index == pytest.approx(expected)
    assert found.p == pytest.approx(stats.chi2.sf(expected / (1 / 100 + 1 / 60), 2))


@pytest.mark.parametrize("ones", [3, 97])
def test_a_column_of_nearly_one_value_still_has_two_bins(ones):
    assert drift.bin_edges(np.repeat([0.0, 1.0], [100 - ones, ones])).tolist() == [0.5]


def test_fresh_rows_of_the_same_kind_need_no_refit(tracked):
    page = tracked(may=customers(seed=1))
    assert "There is no need to refit: the clusters still describe may. No column has drifted." in page


def test_clusters_that_only_changed_in_size_need_no_refit(tracked):
    page = tracked(may=customers([480, 60, 60], seed=1))
    assert "There is no need to refit" in page
    assert "new sizes account for that" in page
    assert "80.0%" in page


def test_a_shift_within_the_clusters_calls_for_a_refit_and_the_last_file_decides(tracked):
    later = customers(seed=1)
    page = tracked(may=later, june=later.assign(spend=later.spend + 2))
    assert "It is time to refit: the clusters no longer describe june well" in page
    assert "Within the clusters, the values of spend have shifted." in page


def test_a_few_rows_get_no_verdict(tracked):
    assert "may has 9 assigned row(s)" in tracked(may=customers([3, 3, 3]))


def test_rows_are_followed_by_id_in_any_order(tracked):
    later = customers()
    later.loc[[7, 32], "spend"] += 10
    page = tracked(may=later.iloc[:-10][::-1])
    assert "Of the 590 rows that are in both, 2 (0.3%) change cluster. 10 row(s) of the study and 0 of may" in page
    assert ">0032<" in page
    assert ">0033<" not in page


def test_the_units_of_a_panel_are_followed_from_file_to_file(tracked):
    panel = pd.concat([customers(seed=year).assign(year=year) for year in (2020, 2021)])
    later = {f"y{year}": customers(seed=year).assign(year=year) for year in (2022, 2023)}
    assert "Of the 600 rows that are in both, 0 (0.0%)" in tracked(panel, dataset={"period": "year"}, **later)


def test_without_ids_no_row_is_said_to_move(tracked):
    page = tracked(dataset={"id": []}, may=customers()[::-1])
    assert "No row can be followed" in page
    assert "change cluster" not in page


def test_an_id_stays_text_and_the_page_is_in_the_language_of_the_study(tracked):
    study = customers().replace({"who": {"0007": "<b>七</b>"}})
    later = study.copy()
    later.loc[7, "spend"] += 10
    page = tracked(study, "zh", may=later)
    assert "&lt;b&gt;七&lt;/b&gt;" in page
    assert "无需重新聚类" in page


def test_a_file_that_lacks_a_column_is_named_and_nothing_is_written(tmp_path, capsys):
    run(customers(), dataset={"id": "who"}, k=3).save(tmp_path / "result")
    customers().drop(columns="visits").to_csv(tmp_path / "june.csv", index=False)
    said = quick_command(capsys, "track", tmp_path / "result", tmp_path / "june.csv", code=2)
    assert "june.csv" in said.err
    assert "visits" in said.err
    assert not (tmp_path / "result/track.html").exists()
