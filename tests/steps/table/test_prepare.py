import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

from ksweep_steps.errors import StudyError
from ksweep_steps.table.preparing.new_rows import prepare_new, read_new
from ksweep_steps.table.preparing.prepare import rows_of
from ksweep_steps.table.spec import DatasetSpec

PEOPLE = "name,Age,income,kind\na,20,100,x\nb,30,,y\nc,40,400,x\nd,50,1000,None\ne,,,y\n"
ORDERS = "who,day,amount\n007,13/01/2020,10\n008,02/01/2020,5\n007,01/02/2020,30\n009,03/01/2020,-1\n008,04/01/2020,7\n"
BY_CUSTOMER = {
    "filter": ["amount > 0"],
    "aggregate": {
        "by": "who",
        "columns": {
            "spend": "sum(amount)",
            "n": "count()",
            "each": "spend / n",
            "idle": 'days("2020-02-11", max(day))',
        },
    },
}


def left_out(dataset):
    return {group.reason.code: group.rows.tolist() for group in dataset.left_out}


def test_ids_stay_as_written_and_every_row_stays_its_own(prepared):
    dataset = prepared("code,x\nNA,1\n007,2\n007,3\n7,4\n", id="code")
    assert dataset.ids == ["NA", "007", "007", "7"]
    assert dataset.features.values.tolist() == [[1], [2], [3], [4]]


@pytest.mark.parametrize(
    ("head", "cells", "id_name"),
    [
        ("CustomerID", "5 9 2", "CustomerID"),
        ("", "1 2 3", "col1"),
        ("序号", "1 2 3", "序号"),
        ("place", "a b c", "place"),
    ],
)
def test_an_id_is_found_and_never_clustered(prepared, head, cells, id_name):
    dataset = prepared(f"{head},x,y\n" + "".join(f"{cell},{i}.5,7\n" for i, cell in enumerate(cells.split())))
    assert (dataset.id_name, dataset.ids, dataset.features.columns) == (id_name, cells.split(), ("x", "y"))


def test_a_serial_number_beside_the_names_is_not_clustered(prepared):
    dataset = prepared("序号,地区,x\n1,北京,5\n2,天津,3\n3,河北,9\n")
    assert (dataset.id_name, dataset.features.columns) == ("地区", ("x",))


@pytest.mark.parametrize("slip", ["12o", "inf"])
def test_a_slip_among_numbers_names_its_row_and_column(prepared, slip):
    content = f"name,x,y\na,1,5\nb,{slip},6\nc,3,7\n"
    with pytest.raises(StudyError, match=f"'{slip}' in column 'x', line 3"):
        prepared(content)
    assert prepared(content, exclude="x").features.columns == ("y",)
    assert prepared(content, na=slip, missing="drop").used.tolist() == [0, 2]
    assert prepared(content, filter="name != 'b'").features.values.tolist() == [[1, 5], [3, 7]]


def test_a_value_that_would_overflow_is_refused(prepared):
    with pytest.raises(StudyError, match="column 'x', line 3, is too large"):
        prepared("x,y\n1,2\n8.9e307,3\n2,5\n")


def test_a_mostly_empty_column_costs_no_rows(prepared):
    dataset = prepared("x,y,scratch\n1.5,2,9\n3,4,\n5,7,\n8,1,\n")
    assert (len(dataset.used), dataset.features.columns) == (4, ("x", "y"))
    assert "prep_mostly_empty" in [decision.code for decision in dataset.decisions]


def test_an_empty_column_can_be_excluded_in_any_letter_case(prepared):
    assert prepared("x,y,Notes\n1.5,2,\n3,4,\n", exclude="notes").features.columns == ("x", "y")


def test_up_to_a_tenth_of_the_rows_is_dropped_unasked(prepared):
    rows = "x,y\n" + "".join(f"{i}.5,{i * i}\n" for i in range(9))
    assert left_out(prepared(rows + "1,\n")) == {"row_incomplete": [9]}
    with pytest.raises(StudyError, match=r"2 of 11 rows.*y \(2\).*drop, mean, median, knn or zero"):
        prepared(rows + "1,\n2,\n")


@pytest.mark.parametrize(("method", "value"), [("mean", 500), ("median", 400)])
def test_gaps_are_filled_but_a_row_without_measurements_is_not(prepared, method, value):
    dataset = prepared(PEOPLE, missing=method)
    assert dataset.features.values.tolist() == [[20, 100], [30, value], [40, 400], [50, 1000]]
    assert left_out(dataset) == {"row_no_values": [4]}


def test_knn_matches_scikit_learn_on_standardised_columns(prepared):
    values = np.random.default_rng(0).normal(size=(40, 3)) * [1, 1000, 5]
    values[[3, 8, 20], [0, 1, 2]] = np.nan
    dataset = prepared("a,b,c\n" + "".join(",".join(map(repr, row)) + "\n" for row in values.tolist()), missing="knn")
    scaler = StandardScaler().fit(values)
    expected = scaler.inverse_transform(KNNImputer().fit_transform(scaler.transform(values)))
    np.testing.assert_allclose(dataset.features.values, expected, rtol=1e-10)


def test_roles_and_categories(prepared):
    content = "name,x,size,zone,class,age,given\na,1,S,10,2,,1\nb,2,L,9,1,30,1\nc,4,S,10.0,2,40,2\n"
    keys = {"features": [" X", "size", "zone"], "categorical": "zone", "truth": "class", "describe": "AGE"}
    dataset = prepared(content, also=["Given"], **keys)
    assert dataset.features.levels == {"size": ("L", "S"), "zone": ("9", "10")}
    assert dataset.features.values.tolist() == [[1, 1, 1], [2, 0, 0], [4, 1, 1]]
    assert (dataset.extras.columns, dataset.extras.levels) == (("age", "class", "given"), {"class": ("1", "2")})
    np.testing.assert_array_equal(dataset.extras.values, [[np.nan, 1, 1], [30, 0, 1], [40, 1, 2]])
    assert [c.role for c in dataset.ledger.columns] == ["id", *["feature"] * 3, "truth", "describe", "left out"]


def test_all_faults_are_told_at_once(prepared):
    keys = {"derive": {"ratio": "incme / Age"}, "filter": "Age >", "features": ["ratio", "Aeg"], "describe": "knd"}
    with pytest.raises(StudyError, match="Did you mean 'income'") as caught:
        prepared(PEOPLE, also=["labels"], **keys)
    places = [("derive", "ratio"), ("filter", 0), ("features", "Aeg"), ("describe", "knd"), ("also", "labels")]
    assert [problem.where for problem in caught.value.problems] == places


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"filter": "Age > 99"}, "No row passes"),
        ({"filter": "Age"}, "not a condition"),
        ({"filter": "Age == 20"}, "at least two rows"),
        ({"exclude": ["Age", "income"]}, "No column of numbers"),
        ({"features": "Age", "describe": "age"}, "both `features` and `describe`"),
    ],
)
def test_a_spec_that_leaves_nothing_to_do(prepared, keys, told):
    with pytest.raises(StudyError, match=told):
        prepared(PEOPLE, **keys)


def test_filtered_rows_keep_their_place(prepared, read):
    keys = {"derive": {"double": "2 * Age"}, "filter": "Age >= 30", "features": "double"}
    dataset = prepared(PEOPLE, **keys)
    assert (dataset.rows, dataset.used.tolist()) == (5, [1, 2, 3])
    assert left_out(dataset) == {"row_filtered": [0], "row_undecided": [4]}
    np.testing.assert_array_equal(rows_of(read(PEOPLE), DatasetSpec(**keys))["double"], [40, 60, 80, 100, np.nan])


def test_aggregate(prepared):
    dataset = prepared(ORDERS, **BY_CUSTOMER)
    assert (dataset.ids, dataset.features.columns) == (["007", "008"], ("spend", "n", "each", "idle"))
    assert dataset.features.values.tolist() == [[40, 2, 20, 10], [12, 2, 6, 38]]
    assert left_out(prepared(ORDERS, **BY_CUSTOMER | {"filter": "n > 1"})) == {"row_filtered": [2]}
    with pytest.raises(StudyError, match="Summarise it"):
        prepared(ORDERS, aggregate={"by": "who", "columns": {"spend": "amount"}})


@pytest.fixture
def new(save):
    def new(dataset, content):
        recipe = json.loads(json.dumps(dataset.recipe, allow_nan=False))
        return prepare_new(read_new(save(content, "new.csv"), recipe), recipe, any_span=True)[1]

    return new


@pytest.mark.parametrize("method", ["mean", "median", "knn"])
def test_one_new_row_is_prepared_as_it_was_in_the_study(prepared, new, method):
    keys = {"derive": {"half": "Age / 2", "who": "name == 'a'"}, "features": ["half", "income", "kind"]}
    dataset = prepared(PEOPLE, missing=method, describe="who", path="secret.csv", **keys)
    assert "secret" not in json.dumps(dataset.recipe)
    for row, line in enumerate(["x;100;20", "y;;30", "x;400;40", "None;1000;50"]):
        features = new(dataset, f"KIND;income;age\n{line}\n").features
        assert (features.columns, features.levels) == (dataset.features.columns, dataset.features.levels)
        assert features.values.tolist() == [dataset.features.values[row].tolist()]


def test_new_rows_that_cannot_be_used(prepared, new):
    dataset = prepared(PEOPLE, features=["Age", "income", "kind"], filter="Age < 60", missing="drop")
    rows = new(dataset, "Age,income,kind\n70,1,x\n20,,x\n20,5,unheard of\n")
    assert left_out(rows) == {"row_filtered": [0], "row_incomplete": [1]}
    assert rows.features.values.tolist() == [[20, 5, -1]]
    with pytest.raises(StudyError, match="'12o' in column 'Age', line 2"):
        new(dataset, "Age,income,kind\n12o,1,x\n")
    with pytest.raises(StudyError, match="lack these columns: income"):
        new(prepared(PEOPLE, derive={"r": "income / Age"}, features="r", missing="drop"), "Age\n3\n")


def test_the_recipe_settles_what_one_row_leaves_open(prepared, new):
    assert new(prepared("x;y\n1,5;2\n3;4\n"), "x;y\n1,234;2\n").features.values.tolist() == [[1.234, 2]]
    assert new(prepared("name,1,2\na,1,5\nb,2,2\n"), "2,1\n3,4\n").features.values.tolist() == [[4, 3]]
    assert new(prepared("a,1.5,7\nb,2,3\n"), "c,4,5\n").features.values.tolist() == [[4, 5]]
    rows = new(prepared(ORDERS, **BY_CUSTOMER), "who,day,amount\n010,01/02/2020,3\n")
    assert (rows.ids, rows.features.values.tolist()) == (["010"], [[3, 1, 3, 10]])


def test_a_damaged_recipe_is_refused(prepared, read):
    recipe = prepared(PEOPLE, missing="mean").recipe
    for damaged in ({}, recipe | {"filling": {"centres": [1]}}):
        with pytest.raises(StudyError, match="damaged"):
            prepare_new(read(PEOPLE), damaged)


def test_blanks_may_mean_zero(prepared, new):
    dataset = prepared("x,rare\n1,\n2,\n,7\n4,\n", missing="zero")
    assert dataset.features.values.tolist() == [[1, 0], [2, 0], [0, 7], [4, 0]]
    assert new(dataset, "x,rare\n5,\n").features.values.tolist() == [[5, 0]]


def test_a_coded_variable_may_be_taken_as_numbers(study, case):
    codes, _ = pyreadstat.read_sav(case("sav-nominal-code/t.sav"))
    dataset = study("sav-nominal-code/t.sav", numeric="province", features="province")
    assert (dataset.features.levels, dataset.features.values[:, 0].tolist()) == ({}, codes.province.tolist())
    with pytest.raises(StudyError, match="use `recode`"):
        study("likert-words/t.csv", numeric="I like thing A")


@pytest.mark.parametrize("separator", [";", ", ", "、", "┋"])
def test_ticked_options_get_a_column_each(separator, prepared, new):
    answers = pd.Series(["Bus;Train", "Train", None, "Walk;Bus;Train"])
    content = pd.DataFrame({"n": [5, 1, 2, 9], "Q7": answers.str.replace(";", separator)}).to_csv(index=False)
    dataset = prepared(content, split="Q7", features="Q7")
    assert dataset.features.columns == ("Q7 [Bus]", "Q7 [Train]", "Q7 [Walk]")
    assert dataset.features.values.tolist() == answers.str.get_dummies(";").to_numpy().tolist()
    later = new(dataset, f'q7,n\n"walk{separator}Boat",1\n')
    assert later.features.values.tolist() == [[0, 0, 1]]
    assert [str(told.args["options"]) for told in later.told if told.code == "prep_unknown_options"] == ["Boat"]
