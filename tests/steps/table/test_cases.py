"""Files as people save them, each with its right reading."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from ksweep_steps.errors import StudyError
from ksweep_steps.table.preparing.prepare import rows_of
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.roles.keys import find_id
from ksweep_steps.table.roles.together import guess_roles
from ksweep_steps.table.spec import DatasetSpec, Reading


def notices(dataset):
    return {decision.code: decision.args for decision in dataset.decisions}


def drafted(table, role):
    return [name for name, guess in guess_roles(table, find_id(table)).items() if guess.role == role]


def test_a_percentage_is_the_same_from_a_workbook(study, case):
    written = pd.read_csv(case("percent/pct.csv"))["rate"].str.removesuffix("%").astype(float)
    for name in ("pct.csv", "pct.xlsx"):
        assert study(f"percent/{name}").features.values[:, 0].tolist() == written.tolist()


@pytest.mark.parametrize(("name", "word"), [("t.csv", "Łódź"), ("cp1252.csv", "Temp (°C)")])
def test_one_name_is_shown_as_read(study, name, word):
    assert notices(study(f"utf8-read-as-other/{name}"))["read_spelling"]["name"] == word


def test_the_name_shown_is_never_from_an_unused_column_or_row(prepared):
    content = "id,who,x\nŁódź,Zoë,1\nKöln,Léa,5\nb,Åsa,7\n"
    assert notices(prepared(content, id="id", filter="x > 1"))["read_spelling"]["name"] == "Köln"
    assert "read_spelling" not in notices(prepared(content, id=[]))


@pytest.mark.parametrize(
    ("content", "encoding", "keys"),
    [
        ("城市,收入\n臺北,1\n高雄,2\n", "big5", {"features": "收入"}),
        ("city,x\nКиев,1\nКиев,2\nb,3\n", "cp1251", {"filter": 'city == "Киев"'}),
        ("city,x\nŁódź,1\nEly,2\nb,3\n", "cp1250", {"filter": 'city != "Łódź"'}),
    ],
)
def test_a_wrong_encoding_is_the_first_fault_told(prepared, content, encoding, keys):
    with pytest.raises(StudyError, match=f"^The encoding is wrong.*`encoding: {encoding}`"):
        prepared(content.encode(encoding), **keys)


def test_eurostat_colons_are_missing(case):
    table = read_table(case("eurostat-colon/t.csv"), Reading())
    expected = pd.read_csv(case("eurostat-colon/t.csv"), na_values=":")
    pd.testing.assert_frame_equal(table.frame, expected, check_dtype=False)
    assert (len(table), find_id(table)) == (15, ["geo"])


def test_eurostat_flags(read):
    table = read("unit,geo\\TIME_PERIOD\t2019 \t2020 \nPC,AT\t1.5 e\t2 p\nPC,BE\t: c\t3.25 bp\nPC,CZ\t4 \t7 p\n")
    np.testing.assert_array_equal(table.frame[["2019", "2020"]], [[1.5, 2], [np.nan, 3.25], [4, 7]])
    assert read("form,x\n3 b,1\n4 c,2\n5 b,4\n").columns["form"].values is None
    assert list(read("plant,1 d,2 d\na,1,2\nb,3,5\n").columns) == ["plant", "1 d", "2 d"]


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("hdr_then_colno.csv", ("Murder", "Assault", "UrbanPop", "Rape")),
        ("two_hdr_years.csv", ("Murder 1973", "Murder 1974", "Assault 1973", "Assault 1974")),
        ("m_years.xlsx", ("Murder 1973", "Murder 1974", "Assault 1973", "Assault 1974")),
    ],
)
def test_a_second_header_row_is_no_data(study, name, names):
    dataset = study(f"second-header-row/{name}")
    assert (dataset.rows, dataset.id_name, dataset.features.columns) == (50, "State", names)
    assert dataset.features.values[0].tolist() == [13.2, 236, 58, 21.2]


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("place,x,y,z\n甲,1,2,3\n", "x|y|z"),
        ("place,x,y,z\n1,2,3,4\n", "x|y|z"),
        ("place,x,y,z\n,（1）,（2）,(3)=(1)/(2)\n", "x|y|z"),
        ("place,x,y,z\nYear,2019,2020,2019\n", "x|y|z"),
        ("place,pay,pay,size\n,men,women,\n", "pay men|pay women|size"),
        ("place,pay,,\n,2018,2019,2020\n", "2018|2019|2020"),
    ],
)
def test_other_second_rows(read, head, names):
    table = read(head + "a,5.5,1,9\nb,2,7.5,3\nc,8,4,6\n")
    assert (len(table), list(table.columns)) == (3, ["place", *names.split("|")])


@pytest.mark.parametrize("first", ["d,1,2,3", ",1,2,3", "d,1990,2001,1995"])
def test_a_first_row_that_only_resembles_a_header_stays(read, first):
    assert len(read(f"place,x,y,z\n{first}\na,5.5,1,9\nb,2,7.5,3\nc,8,4,6\n")) == 4


@pytest.mark.parametrize(
    ("name", "rows", "id_name", "features"),
    [
        ("label-row/t.csv", 90, "CASE", "A101 A102 A103 A104 A105"),
        ("orange-three-rows/t.tab", 60, "name", "ma mb mc"),
        ("qualtrics-three-rows/t.csv", 90, "ResponseId", "Q1 Q2 Q3 Q4 Q5"),
        ("qualtrics-importid-names/t.csv", 32, "ResponseId", "S_1 S_2 S_3 S_4 S_5"),
        ("duplicate-headers/t.csv", 20, "name", "a b c"),
        ("sav-nominal-code/t.sav", 90, "name", "q1 q2 q3 q4 q5 age"),
        ("other-formats/geo.parquet", 40, "row", "a b"),
    ],
)
def test_the_measurements_are_found(study, case, name, rows, id_name, features):
    dataset = study(name, missing="drop")
    assert (len(dataset.used), dataset.id_name, list(dataset.features.columns)) == (rows, id_name, features.split())
    assert drafted(read_table(case(name), Reading()), "feature") == features.split()


def test_progress_is_a_measurement_outside_a_survey(read):
    assert drafted(read("task,Progress,cost\na,10.5,3\nb,80,9\nc,45,4\n"), "feature") == ["Progress", "cost"]


def test_repeated_names_are_numbered(read):
    assert list(read("x,x,x (2),x\n1,2,3,4\n5,7,6,9\n").columns) == ["x", "x (3)", "x (2)", "x (4)"]


def test_nominal_variables_are_shown_by_their_labels(study, case):
    codes, _ = pyreadstat.read_sav(case("sav-nominal-code/labels.sav"))
    keys = {"features": ["v2", "v3"], "describe": ["city", "job"]}
    dataset = study("sav-nominal-code/labels.sav", **keys)
    assert dataset.extras.levels["city"] == ("Beijing", "Shanghai", "Wuhan", "Xian", "Harbin")
    for condition in ("sex == 2", 'sex == "female"', "sex > 1"):
        used = study("sav-nominal-code/labels.sav", filter=condition, **keys).used
        assert used.tolist() == np.flatnonzero(codes["sex"] == 2).tolist()


def test_spss_in_another_encoding_than_it_states(study):
    with pytest.raises(StudyError, match=r"^The encoding is not"):
        study("sav-nominal-code/gbk.sav")
    assert study("sav-nominal-code/gbk.sav", encoding="gbk").ids[:3] == ["北京", "天津", "河北"]


def test_workbook_cases(study):
    assert len(study("workbooks/merged.yaml").used) == 10
    assert study("workbooks/zeros.xlsx").ids[:3] == ["000001", "000008", "000015"]
    told = notices(study("workbooks/hidden.xlsx"))
    assert (told["read_hidden_rows"], told["read_hidden_columns"]) == ({"count": 10}, {"count": 1})
    features = study("workbooks/duration.xlsx").features
    assert (features.columns, features.values[0, 2]) == (("a", "c", "duration"), pytest.approx(1.12 * 86400))


@pytest.mark.parametrize("name", ["t.RData", "t.arff", "t.csv.gz", "t.dta", "t.rds", "t.zip"])
def test_other_formats(study, case, name):
    expected = pd.read_csv(case("other-formats/t.csv.gz"))
    dataset = study(f"other-formats/{name}")
    assert dataset.features.values.tolist() == expected[["a", "b", "c"]].to_numpy().tolist()


@pytest.mark.parametrize("later_id", [lambda n: str(10**17 + n), lambda n: f"00{n}"], ids=["long", "zeros"])
def test_ids_that_change_their_form_late_in_a_large_file(prepared, later_id):
    ids = [str(1000 + row % 500) if row < 60_000 else later_id(1000 + row % 500) for row in range(120_000)]
    content = "shop,customer,amount\n" + "".join(f"s{row % 2},{name},{row % 97}.25\n" for row, name in enumerate(ids))
    assert prepared(content, aggregate={"by": "customer", "columns": {"n": "count()"}}).rows == 1000
    by_shop = prepared(content, aggregate={"by": "shop", "columns": {"n": "distinct(customer)"}})
    assert by_shop.features.values.tolist() == [[500], [500]]


def test_a_long_id_is_compared_digit_by_digit(prepared):
    content = "id,x\n100000000000000001,1\n100000000000000002,2\n7,3\n"
    assert prepared(content, id="id", filter="id != 100000000000000002").used.tolist() == [0, 2]


def test_rows_of_gives_unused_columns_only_when_asked(read):
    table = read("id,mail,kind,a,b\nr1,m1,x,1,2\nr2,m2,y,3,5\n")
    spec = DatasetSpec(id="id", features="a", describe="kind", derive={"c": "a + b"})
    assert list(rows_of(table, spec)) == ["id", "kind", "a"]
    assert list(rows_of(table, spec, whole=True)) == ["id", "mail", "kind", "a", "b", "c"]
