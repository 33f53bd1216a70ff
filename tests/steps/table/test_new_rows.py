import datetime as dt
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from ksweep.result.migrations import migrate
from ksweep_steps.errors import StudyError
from ksweep_steps.table.preparing.new_rows import prepare_new, read_new
from ksweep_steps.table.spec import Reading


def scored(dataset, path, as_of=None, **reading):
    recipe = json.loads(json.dumps(dataset.recipe, allow_nan=False))
    return prepare_new(read_new(path, recipe, Reading(**reading)), recipe, as_of, any_span=True)[1]


def notices(dataset):
    return {decision.code: decision.args for decision in dataset.told}


@pytest.mark.parametrize(
    ("spec", "table", "keys"),
    [
        ("predict-own-file/enc.yaml", "predict-own-file/c2.csv", {}),
        ("predict-own-file/merged.yaml", "predict-own-file/m.csv", {}),
        ("percent/pct.csv", "percent/pct.xlsx", {}),
        ("percent/pct.xlsx", "percent/pct.csv", {}),
        ("second-header-row/two_hdr_years.csv", "second-header-row/m_years.xlsx", {}),
        ("orders/s.yaml", "orders/t.csv", {}),
        ("predict-filter/s.yaml", "predict-filter/o.csv", {}),
        ("label-row/t.csv", None, {}),
        ("orange-three-rows/t.tab", None, {}),
        ("qualtrics-importid-names/t.csv", None, {"missing": "mean"}),
        ("sav-nominal-code/gbk.sav", None, {"encoding": "gbk"}),
        ("sav-nominal-code/t.sav", None, {"features": ["age", "province"], "filter": "sex == 1"}),
    ],
)
def test_a_study_s_own_table_gives_its_features(study, case, spec, table, keys):
    dataset = study(spec, **keys)
    again = scored(dataset, case(table or spec))
    assert (again.ids, again.features.values.tolist()) == (dataset.ids, dataset.features.values.tolist())


def test_recipes_of_the_first_release_give_the_features_they_gave(case):
    stored = json.loads(case("../recipes-0.1.0.json").read_text(encoding="utf-8"))
    for name, old in stored.items():
        migrate("model.json", {"format": 1, "recipe": old["recipe"]})
        _, dataset = prepare_new(read_new(case(name), old["recipe"]), old["recipe"])
        assert len(dataset.used) == old["rows"], name
        np.testing.assert_allclose(dataset.features.values.sum(axis=0), old["sums"], err_msg=name)
        assert ("read_old_percent" in notices(dataset)) == (name == "percent/pct.xlsx")


def test_stated_settings_apply_only_where_they_fit(prepared, save):
    own = "Made by: us\nunits: kg: cm\ncity:x:y\nŁódź:1,250:4\nEly:2,500:5\n".encode("cp1250")
    dataset = prepared(own, encoding="cp1250", delimiter=":", decimal=",", header_row=3)
    for content in (
        own,
        "y,x,city\n4,1.25,Łódź\n5,2.5,Ely\n",
        "city\tx\ty\nŁódź\t1.250\t4\nEly\t2.500\t5".encode("utf-16"),
    ):
        rows = scored(dataset, save(content, "new.csv"))
        assert (rows.ids, rows.features.values.tolist()) == (["Łódź", "Ely"], [[1.25, 4], [2.5, 5]])


def test_the_study_s_sheet_is_found_again(tmp_path, study):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name, values in {"first": [1.5, 2, 3], "second": [7.5, 8, 9]}.items():
            pd.DataFrame({"x": values}).to_excel(writer, sheet_name=name, index=False)
    dataset = study(tmp_path / "book.xlsx", sheet="2")
    assert scored(dataset, tmp_path / "book.xlsx").features.values[0, 0] == 7.5
    assert scored(dataset, tmp_path / "book.xlsx", sheet="first").features.values[0, 0] == 1.5


def test_codes_and_labels_are_the_same_categories(study, case, save):
    dataset = study("sav-nominal-code/t.sav", features=["age", "province"])
    for labelled in (False, True):
        frame, _ = pyreadstat.read_sav(case("sav-nominal-code/t.sav"), apply_value_formats=labelled)
        rows = scored(dataset, save(frame.to_csv(index=False)))
        assert rows.features.values.tolist() == dataset.features.values.tolist()


def test_a_filter_is_never_skipped(study, case):
    with pytest.raises(StudyError, match="the new rows lack status"):
        scored(study("predict-filter/s.yaml"), case("predict-filter/new.csv"))


def test_filled_values_are_noted(study, case):
    rows = scored(study("predict-silent/s.yaml"), case("predict-silent/empty.csv"))
    assert [(note.text.args, len(note.rows)) for note in rows.row_notes] == [({"columns": ["rate"]}, 200)]
    assert notices(rows)["prep_filled_mean"]["cells"] == 200


def test_no_row_is_taken_for_a_label_or_a_note(study, case, prepared, save):
    with pytest.raises(StudyError, match="'pending' in column 'rate', line 2"):
        scored(study("predict-silent/s.yaml"), case("predict-silent/three.csv"))
    dataset = prepared("id,a,b,c,d\nAnn,1,2,3,5\nBo,4,1,1,2\n")
    for content in ("Cy,tbd,late,soon,lost\nDi,1,2,3,4\nEd,2,2,1,1\n", "r1,1,2,3,4\nr2,2,2,1,1\nr3,late,,,\n"):
        with pytest.raises(StudyError, match="'late' in column"):
            scored(dataset, save("id,a,b,c,d\n" + content))


def test_a_decimal_mark_is_not_carried_to_a_file_of_another_kind(study, case):
    dataset = study("predict-silent/e.yaml")
    with pytest.raises(StudyError, match=r"'5\.123'.*`decimal"):
        scored(dataset, case("predict-silent/de.csv"))
    assert scored(dataset, case("predict-silent/de.csv"), decimal=",").features.values[:, 0].tolist() == [5123, 1480]


def test_a_table_that_holds_the_features_is_taken(study, case, prepared, save):
    rows = scored(study("orders/s.yaml"), case("orders/summed.csv"))
    assert (rows.ids, rows.features.values.tolist()) == (["9001", "9002"], [[3, 25, 1400], [200, 1, 20]])

    dataset = study("predict-filter/s.yaml", filter=['status == "paid"', "n > 1"])
    rows = scored(dataset, save("cust,n,spend\na,1,10\nb,4,80\n"))
    assert (rows.used.tolist(), notices(rows)["prep_filter_before_sums"]) == ([1], {"condition": 'status == "paid"'})

    dataset = prepared("x,y\n1,2\n3,5\n", derive={"ratio": "x / y"}, features="ratio")
    assert scored(dataset, save("ratio\n0.25\n")).features.values.tolist() == [[0.25]]
    dataset = prepared("x,y\n1,2\n3,5\n", derive={"x": "x / y"}, features="x")
    with pytest.raises(StudyError, match="lack these columns: y"):
        scored(dataset, save("x\n4\n"))


@pytest.mark.parametrize("as_of", [None, dt.date(2025, 3, 1), dt.date(2025, 1, 5)])
def test_next_month_s_orders(study, case, as_of):
    orders = pd.read_csv(case("orders/later.csv"), parse_dates=["date"])
    reference = pd.Timestamp(as_of) if as_of else orders["date"].max() + pd.Timedelta(days=1)
    recency = (reference - orders.groupby("customer", sort=False)["date"].max()).dt.days
    rows = scored(study("orders/s.yaml"), case("orders/later.csv"), as_of)
    assert rows.features.values[:, 0].tolist() == recency.tolist()
    assert notices(rows)["prep_reference_set" if as_of else "prep_reference_moved"]["new"] == str(reference.date())
    assert ("prep_reference_passed" in notices(rows)) == (recency.min() < 0)


def test_the_reference_date_also_moves_in_a_filter(prepared, save):
    keys = {"derive": {"age": 'date("2020-02-01") - day'}, "filter": 'day < "2020-02-01"', "features": "age"}
    dataset = prepared("day,x\n2020-01-30,1\n2020-01-22,2\n2020-02-09,3\n", **keys)
    new = save("day\n2020-02-20\n2020-03-05\n")
    assert scored(dataset, new, dt.date(2020, 3, 1)).features.values.tolist() == [[10]]
    with pytest.raises(StudyError, match="no reference date"):
        scored(prepared("x\n1.5\n2\n"), save("x\n3\n"), dt.date(2020, 3, 1))
