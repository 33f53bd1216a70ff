"""Tables that a draft could misjudge, and files that are awkward to read. Each is run with no spec."""

import gzip
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import ksweep
from ksweep.spec import load, yaml_text
from ksweep_steps.table.preparing.prepare import prepare
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.spec import Reading
from studies import CASES, NO_EVIDENCE, command, quick_command, run

ABC = ["a", "b", "c"]
MARKS = ["math_score", "reading_score", "writing_score", "science_score", "study_hours"]


def drafted(file, answers=()):
    """The dataset of `ksweep run FILE`."""
    spec = load.from_file(CASES / file, answers=answers).spec.dataset
    return prepare(read_table(CASES / file, spec), spec)


def rows_of(dataset):
    return pd.DataFrame(dataset.features.values, dataset.ids_of(dataset.used), dataset.features.columns)


def recommended(file, **changes):
    spec = yaml_text.Document(load.from_file(CASES / file).text).value
    return ksweep.run(spec | {"evidence": NO_EVIDENCE} | changes, CASES / file, report=False)


@pytest.mark.parametrize(
    ("file", "rows", "id_name", "features"),
    [
        ("false-questionnaire/countries.csv", 150, "country", ["life_exp", "gdp"]),
        ("false-transpose/feature.csv", 40, "Feature", ["usage", "cost", "rating", "bugs"]),
        ("firm-called-total/oil_last.csv", 12, "company", ["mass", "mix", "mode"]),
        ("ranks-as-keys/allranks.csv", 60, "country", ["health", "education", "safety", "economy"]),
        ("ranks-as-keys/ranks.csv", 60, "country", ["health", "education", "safety", "mass", "mix"]),
        ("total-wrong-way/gdp.csv", 60, "country", ["births", "deaths", "growth", "income"]),
        ("species-as-questionnaire/t.csv", 24, "plot", list(pd.read_csv(CASES / "species-as-questionnaire/t.csv"))[1:]),
        ("weight-column/t.csv", 300, "respondent", list(pd.read_csv(CASES / "weight-column/t.csv"))[1:-1]),
        ("weight-column/freq.csv", 32, "row", list("ABCDE")),
        ("traded-players/t.csv", 100, "Player", ["G", "MP", "PTS", "AST", "TRB"]),
        ("id-partly-numbers/t.csv", 35, "采样点", ["x1", "x2", "x3"]),
        ("dates-lose-names/t.xlsx", 30, "日期", [f"股票{stem}" for stem in "甲乙丙丁戊己庚辛"]),
        ("unseen-panel/games.csv", 528, "Player Date", ["MP", "PTS", "AST", "TRB"]),
        ("unseen-panel/firms.xlsx", 288, "Stkcd Typrep Accper", ["B001", "B002", "B003", "B004"]),
        ("three-row-header/annex.xlsx", 45, "Country", ["Welfare index", "Life span", "Schooling", "Income per head"]),
        (
            "three-row-header/annex-no-rank.xlsx",
            45,
            "Country",
            ["Welfare index", "Life span", "Schooling", "Income per head"],
        ),
        (
            "three-row-header/yearbook.xlsx",
            20,
            "地    区",
            ["城 镇 男", "城 镇 女", "乡 村 男", "乡 村 女", "平均每户就业人数"],
        ),
        ("stacked-tables/repeated-header.csv", 60, "Player", ["G", "MP", "PTS", "AST"]),
        ("stacked-tables/two-blocks.xlsx", 30, "样品", [f"成分{stem}(mg/L)" for stem in "甲乙丙丁戊己庚辛"]),
        ("metadata-below/t.csv", 40, "Country Name", ["Income [A.B]", "Life span [C.D]", "Forest [E.F]"]),
        ("metadata-below/plain.csv", 40, "Country Name", ["Income [A.B]", "Life span [C.D]", "Forest [E.F]"]),
        *((f"downloads/{name}.zip", 60, "row", ABC) for name in ("dot", "gbk_names", "owid", "wb_databank")),
        *((f"coded-files/{name}", 60, "row", ABC) for name in ("float_date.dta", "other_dates.dta", "moyr.sav")),
        *((f"coded-files/{name}", 60, "row", ABC) for name in ("weight.sav", "filter.sav")),
        ("r-files/cbind_dup.rds", 60, "row", ["x", "y", "x (2)", "w"]),
        ("r-files/scalecol.rds", 50, "col1", ["Murder", "Assault", "UrbanPop", "Rape"]),
        ("r-files/ws_fun.RData", 150, "row", ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]),
    ],
)
def test_every_measurement_and_row_is_clustered_and_nothing_else(file, rows, id_name, features):
    dataset = drafted(file)
    assert (dataset.rows, len(dataset.used), dataset.id_name) == (rows, rows, id_name)
    assert list(dataset.features.columns) == features


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("reshape-drops-columns/loans.csv", "fico: mean(fico)"),
        ("reshape-drops-columns/stock.csv", "would lose quantity, margin, weight"),
        ("descriptor-among-samples/compounds.xlsx", "exclude: [分子量]"),
        ("stacked-tables/blocks.xlsx", "3 tables, one below another. Their blocks have headers on rows 10, 30, 50"),
        ("zip-licence/lic.zip", "licenses_by_state.csv, totals_2019.csv"),
    ],
)
def test_a_doubt_about_the_rows_is_a_question(file, said, capsys):
    assert said in quick_command(capsys, "run", CASES / file, code=2).err


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("orders-blank-price/ord_blank.csv", "filled 173 missing cell(s) for monetary"),
        ("orders-wrong-amount/ord_rep.csv", "Not summed up: sales_rep"),
        ("traded-players/t.csv", "20 row(s) repeat an earlier id"),
        ("weight-column/freq.csv", "neither clustered nor applied, so every row counts once: Freq"),
        ("coded-files/weight.sav", "every row counts once: pond"),
        ("coded-files/filter.sav", "filter_$, under which 33 row(s) were not selected"),
        ("downloads/formulas.xlsx", "formulas with no stored value, so those cells are empty: ratio"),
        ("descriptor-among-samples/counts.txt", "not used: Start, End, Length"),
    ],
)
def test_the_command_says_what_it_did(file, said, capsys, tmp_path):
    assert said in quick_command(capsys, "run", CASES / file, "--out", tmp_path, "--no-report").out


def test_one_of_several_blocks_is_read_by_its_header():
    sheet = pd.read_excel(CASES / "stacked-tables/blocks.xlsx", header=None, engine="openpyxl")
    result = run(CASES / "stacked-tables/blocks.xlsx", dataset={"header_row": 30}, pipelines={"raw": []}, k=2)
    assert result.coordinates.to_numpy().tolist() == sheet.iloc[30:42, 1:].to_numpy().tolist()


@pytest.mark.parametrize("name", ["line", "paid", "paytype", "rep", "total"])
def test_money_spent_is_the_amount_or_the_quantity_times_the_price(name):
    file = f"orders-wrong-amount/ord_{name}.csv"
    lines = pd.read_csv(CASES / file)
    paid = lines.amount if "amount" in lines else lines.quantity * lines.unit_price
    assert rows_of(drafted(file)).monetary.to_dict() == pytest.approx(paid.groupby(lines.customer_id).sum().to_dict())


def test_excels_day_numbers_are_dates():
    by_number = rows_of(drafted("orders-serial-date/ord_serial.csv"))
    pd.testing.assert_frame_equal(by_number, rows_of(drafted("orders-wrong-amount/ord_rep.csv")))


def test_a_blank_price_is_not_nothing():
    lines = pd.read_csv(CASES / "orders-blank-price/ord_blank.csv")
    paid = lines.quantity * lines.unit_price.fillna(lines.unit_price.median())
    monetary = rows_of(drafted("orders-blank-price/ord_blank.csv")).monetary
    assert monetary.to_dict() == pytest.approx(paid.groupby(lines.customer_id).sum().to_dict())


def test_returns_are_subtracted(tmp_path):
    lines = pd.read_csv(CASES / "orders-wrong-amount/ord_rep.csv")
    large = [["X1", "C999", "2024-03-01", 101, 80_995, 2.08], ["X1", "C999", "2024-03-01", 101, 1, 2.9]]
    returned = [["X2", "C999", "2024-03-05", 101, -80_995, 2.08]]
    pd.concat([lines, pd.DataFrame(large + returned, columns=lines.columns)]).to_csv(tmp_path / "t.csv", index=False)
    days = (pd.Timestamp("2024-10-27") - pd.Timestamp("2024-03-01")).days
    assert rows_of(drafted(tmp_path / "t.csv")).loc["C999"].tolist() == pytest.approx([days, 1, 2.9])


def test_sums_that_cancel_are_zero():
    labels = ksweep.run(CASES / "sums-that-cancel/s.yaml", report=False).labels
    assert labels.dropna().index.tolist() == list("bcdefgh")


@pytest.mark.parametrize("name", ["students", "students4", "churn"])
def test_random_flags_do_not_displace_the_measurements(name):
    result = recommended(f"false-questionnaire/{name}.csv")
    measurements = MARKS if "students" in name else ["age", "income", "total_spend", "credit_score"]
    assert set(measurements) <= set(result.files.results.pipelines[result.files.results.candidate().pipeline].clustered)


def test_a_gap_is_filled_from_its_own_variable():
    rates = pd.read_csv(CASES / "transposed-fill/t.csv", index_col=0).loc["失业率(%)"]
    result = ksweep.run(CASES / "transposed-fill/s.yaml", report=False)
    assert result.coordinates["raw/失业率(%)"].tolist() == pytest.approx(rates.fillna(rates.median()).tolist())


def test_blanks_are_zeros_where_the_rows_add_up_without_them():
    glass = pd.read_csv(CASES / "blank-means-zero/t.csv", index_col=0).drop(columns="kind")
    assert rows_of(drafted("blank-means-zero/t.csv")).to_dict() == glass.fillna(0).to_dict()


def test_a_question_that_few_were_asked_is_not_filled(shared):
    features = drafted(shared / "segments/nonvoters.csv").features.columns
    assert "Q21" in features and not {"Q22", "weight"} & set(features)


@pytest.mark.parametrize("file", ["tick-all-that-apply/t.csv", "two-sided-tails/t.xlsx", "counts-by-size/t.csv"])
def test_the_planted_groups_are_recommended(file):
    classes = pd.read_csv(CASES / file) if file.endswith("csv") else pd.read_excel(CASES / file, engine="openpyxl")
    result = recommended(file)
    assert adjusted_rand_score(classes["class"], result.labels[result.chosen]) > 0.95


def test_a_name_with_a_line_break_prints_on_one_line(capsys, tmp_path):
    spec = tmp_path / "s.yaml"
    spec.write_text("dataset: {exclude: 收入*}\nk: 3\nevidence: {resamples: 0, null_draws: 0}", encoding="utf-8")
    printed = quick_command(capsys, "run", spec, "--data", CASES / "two-sided-tails/t.xlsx", "--out", tmp_path / "out")
    assert "收入增长率 [报告期] 年报 [单位] %" in printed.out and "\n[报告期]" not in printed.out


def test_dates_in_any_format_of_stata_or_spss():
    stata = read_table(CASES / "coded-files/other_dates.dta", Reading()).frame.iloc[0]
    # By Stata's definitions, for 21547 and 6369 days, 703 months and 229 quarters after the start of 1960.
    assert stata[["visit", "imported", "month", "quarter"]].tolist() == [
        "2018-12-29",
        "1977-06-09",
        "2018-08-01",
        "2017-04-01",
    ]
    spss = read_table(CASES / "coded-files/moyr.sav", Reading()).frame
    assert pd.to_datetime(spss.MOYR_).dt.year.between(1990, 2030).all()


def test_codes_for_no_answer_are_missing_unless_they_are_kept():
    for file, name, lowest, highest in [("no_answer.sav", "inc", 0, 998), ("labelled_gaps.dta", "hours", 0, 200)]:
        values = rows_of(drafted(f"coded-files/{file}"))[name]
        assert values.between(lowest, highest).all()
    kept = read_table(CASES / "coded-files/no_answer.sav", Reading(non_answers="keep"))
    assert kept.frame.inc.max() == 999


def test_r_files_keep_every_value_in_its_place():
    def frame(name):
        return read_table(CASES / "r-files" / name, Reading()).frame

    haven = frame("haven_big.rds")
    assert (haven.income.min() > 0, haven.trust.max(), haven.region[:3].tolist()) == (True, 5, ["N", "W", "S"])
    assert frame("ts_shift.rds").t.tolist() == (1.5 * np.arange(1, 61)).tolist()
    assert frame("addna.rds").f.fillna("").tolist() == ["u", "", "v", "u"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a limit on memory")
@pytest.mark.parametrize("verb", ["run", "inspect"])
def test_running_out_of_memory_is_a_message(verb, tmp_path):
    import resource

    million = gzip.compress(b"1.5,22.25,3,4.125,5\n" * 1_000_000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,b,c,d,e\n") + 50 * million)
    done = command(
        verb,
        "t.csv.gz",
        cwd=tmp_path,
        code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert "out of memory" in done.stderr


def test_an_answer_by_its_number_gives_the_study(capsys, tmp_path):
    file = CASES / "codes-and-blanks/blanks.csv"
    assert "--answer 1\n  missing: zero" in quick_command(capsys, "run", file, code=2).err
    assert "no answer 3" in quick_command(capsys, "init", file, "--answer", 3, code=2).err
    quick_command(capsys, "run", file, "--answer", 1, "--out", tmp_path, "--no-report")
    counts = pd.read_csv(CASES / "species-as-questionnaire/t.csv", index_col=0)
    results = ksweep.load(tmp_path).results
    assert (results["dataset"]["features"], list(results["pipelines"])[-1]) == (list(counts), "shares")


@pytest.mark.parametrize(("answer", "sign"), [(1, 0), (2, -1), (3, 1)])
def test_lines_marked_as_refunds_are_asked_about(answer, sign, tmp_path):
    lines = pd.read_csv(CASES / "orders-wrong-amount/ord_paid.csv").drop(columns="paid")
    lines["kind"] = np.where(lines.index % 10, "Sale", "Refund")
    lines.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(ksweep.StudyError, match="left out, subtracted, or counted"):
        drafted(tmp_path / "t.csv")
    expected = lines.amount.where(lines.kind == "Sale", sign * lines.amount).groupby(lines.customer_id).sum()
    monetary = rows_of(drafted(tmp_path / "t.csv", [answer])).monetary
    assert monetary.to_dict() == pytest.approx(expected[expected > 0].to_dict())


def test_nines_far_beyond_the_values_are_no_values():
    dataset = drafted("codes-and-blanks/codes.csv")
    assert rows_of(dataset).age.max() < 80 and rows_of(dataset).income.min() > 0
    assert [entry.count for entry in dataset.ledger.cells if entry.fate == "emptied"] == [3, 2]


def test_a_studys_codes_for_no_answer_hold_for_new_rows_without_labels():
    result = run(CASES / "coded-files/no_answer.sav", k=2)
    assigned = result.predict(pd.DataFrame({"a": 1.0, "b": 1.0, "kids": 2, "inc": [999, 40]}))
    assert assigned.cluster.isna().tolist() == [True, False]


def test_new_rows_in_long_form_need_not_list_what_is_zero():
    long = pd.read_csv(CASES / "species-as-questionnaire/t.csv").melt("plot").query("value > 0")
    dataset = {"id": "plot", "pivot": {"names": "variable", "values": "value"}, "missing": "zero"}
    result = run(long, dataset=dataset, k=3)
    assert result.predict(long[long["plot"] == "P1"]).cluster.tolist() == [result.labels.loc["P1", result.chosen]]
