import io

import numpy as np
import pandas as pd
import pytest

import ksweep
from ksweep import StudyError
from studies import CASES, NO_EVIDENCE, blobs, quick_command, run

SILENT = CASES / "predict-silent"
ORDERS = CASES / "orders"
RFM = {
    "derive": {"amount": "quantity * price"},
    "aggregate": {
        "by": "customer",
        "columns": {
            "recency": 'days("2025-01-01", max(date))',
            "frequency": "distinct(invoice)",
            "monetary": "sum(amount)",
        },
    },
}


@pytest.fixture
def saved(tmp_path):
    def perform(spec, data=None):
        ksweep.run(spec, data, out=tmp_path / "out", report=False)
        return tmp_path / "out"

    return perform


@pytest.fixture
def orders(saved):
    spec = {"dataset": RFM, "pipelines": {"logged": ["log", "scale"]}, "k": 4, "evidence": NO_EVIDENCE}
    return saved(spec, ORDERS / "t.csv")


def rows_in(printed):
    return pd.read_csv(io.StringIO(printed.out), keep_default_na=False)


@pytest.mark.parametrize(
    ("spec", "table"),
    [
        ("predict-own-file/enc.yaml", "predict-own-file/c2.csv"),
        ("predict-own-file/merged.yaml", "predict-own-file/m.csv"),
        ("predict-filter/s.yaml", "predict-filter/o.csv"),
        ("percent/s.yaml", "percent/pct.csv"),
        ("percent/s.yaml", "percent/pct.xlsx"),
    ],
)
def test_a_study_predicts_its_own_table(saved, spec, table):
    result = ksweep.load(saved(CASES / spec))
    assigned = result.predict(CASES / table)
    assert assigned.cluster.tolist() == result.labels[result.chosen].tolist()
    assert not assigned.far_outside.any()


def test_a_filter_is_never_skipped(saved, capsys):
    folder = saved(CASES / "predict-filter/s.yaml")
    printed = quick_command(capsys, "predict", folder, CASES / "predict-filter/new.csv", code=2)
    assert "status" in printed.err and not printed.out


def test_filled_values_are_noted_in_the_terminal_in_python_and_on_each_row(saved, capsys, caplog):
    folder = saved(SILENT / "s.yaml")
    notice = "Filled 200 missing cell(s) in 200 row(s) with the variable's mean: rate."
    assert notice in ksweep.load(folder).predict(SILENT / "empty.csv").attrs["notices"]
    assert notice in caplog.text
    printed = quick_command(capsys, "predict", folder, SILENT / "empty.csv")
    assert notice in printed.err and set(rows_in(printed).note) == {"filled in: rate"}


def test_a_row_of_words_is_not_lost_unsaid(saved):
    with pytest.raises(StudyError, match="pending"):
        ksweep.load(saved(SILENT / "s.yaml")).predict(SILENT / "three.csv")


def test_an_unclear_decimal_mark_is_asked_for(saved, capsys):
    words = ["predict", saved(SILENT / "e.yaml"), SILENT / "de.csv"]
    assert "--decimal" in quick_command(capsys, *words, code=2).err
    assert rows_in(quick_command(capsys, *words, "--decimal", ",")).income.tolist() == [5123, 1480]


COLUMNS = {
    "positive": lambda random, rows: random.normal(50, 10, rows),
    "centred": lambda random, rows: random.normal(0, 10, rows),
    "skewed": lambda random, rows: random.lognormal(3, 2, rows),
    "mostly zero": lambda random, rows: random.uniform(1, 9, rows) * (random.random(rows) < 0.15),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_on_another_scale_is_flagged_and_a_fresh_sample_is_not(kind):
    random = np.random.default_rng(0)

    def sample(rows):
        return blobs(rows).assign(x=COLUMNS[kind](random, rows))

    result = run(sample(200), k=2)
    for rows in (1, 3, 12, 200):
        assert "another scale" not in " ".join(result.predict(sample(rows)).attrs["notices"])
    for factor, word in [(0.001, "smaller"), (100, "larger")]:
        new = sample(200)
        assigned = result.predict(new.assign(x=new.x * factor))
        (notice,) = [notice for notice in assigned.attrs["notices"] if "another scale" in notice]
        assert notice.startswith("x ") and word in notice
        assert assigned.far_outside.all() and assigned.note.str.contains("another scale").all()


def test_one_row_on_another_scale_is_flagged():
    data = blobs() + 50
    assigned = run(data, k=3).predict(data.head(1).assign(b=0.05))
    assert "b may be on another scale" in assigned.note[0]


def test_later_orders_are_scored_up_to_a_later_date(orders, capsys):
    last_order = pd.read_csv(ORDERS / "later.csv", parse_dates=["date"]).groupby("customer", sort=False).date.max()
    printed = quick_command(capsys, "predict", orders, ORDERS / "later.csv", "--any-span", "--as-of", "2025-02-01")
    assert rows_in(printed).recency.tolist() == (pd.Timestamp("2025-02-01") - last_order).dt.days.tolist()
    assert "Assigned 18 of 18" in printed.err
    printed = quick_command(capsys, "predict", orders, ORDERS / "later.csv", "--any-span")
    assert "Assigned 18 of 18" in printed.err and "reference date" in printed.err
    assert "not a date" in quick_command(capsys, "predict", orders, ORDERS / "later.csv", "--as-of", "1/2", code=2).err


def test_sums_over_another_span_of_time_are_refused(orders, capsys, tmp_path):
    lines = pd.read_csv(ORDERS / "t.csv")
    for months, code in [(3, 2), (11, 0)]:
        lines[pd.to_datetime(lines.date).dt.month > 12 - months].to_csv(tmp_path / "new.csv", index=False)
        printed = quick_command(capsys, "predict", orders, tmp_path / "new.csv", code=code)
        assert ("90 days (2024-10-01 to 2024-12-29), but the study summed up 364" in printed.err) == bool(code)


def test_a_table_that_already_holds_the_features_is_taken(orders):
    result = ksweep.load(orders)
    features = pd.read_csv(ORDERS / "summed.csv", index_col=0)
    assert result.predict(ORDERS / "summed.csv").cluster.tolist() == result.pipeline.predict(features).tolist()


def test_assigning_no_row_exits_2_with_the_reason_and_writes_nothing(orders, capsys, tmp_path):
    out = tmp_path / "new.csv"
    printed = quick_command(
        capsys, "predict", orders, ORDERS / "later.csv", "--any-span", "--as-of", "2024-06-01", "--out", out, code=2
    )
    assert "Did not assign 18 row(s)" in printed.err and "log" in printed.err and not out.exists()
