"""`pivot`, `period`, `recode` and patterns, as a spec written by hand has them."""

import numpy as np
import pandas as pd
import pytest

from ksweep_steps.errors import StudyError
from ksweep_steps.names import expand
from ksweep_steps.table.preparing.new_rows import prepare_new
from ksweep_steps.table.preparing.prepare import prepare
from ksweep_steps.table.reading.read import table_from_frame
from ksweep_steps.table.spec import DatasetSpec, Reading

LONG = pd.DataFrame(
    {"land": list("AABBCC"), "what": ["gdp", "people"] * 3, "n": [10, 2, 30, 3, 80, 4], "area": [7, 7, 8, 8, 9, 9]}
)
PIVOT = {"id": "land", "pivot": {"names": "what", "values": "n"}}
ITEMS = pd.DataFrame({"Q1": [1, 2, 5], "age": [30, 40, 55], "Q2": [3, np.nan, 4], "Q3": [2, 4, 3]})


def prepared(frame, **keys):
    return prepare(table_from_frame(frame, Reading()), DatasetSpec(**keys))


def values(dataset):
    return dict(zip(dataset.features.columns, dataset.features.values.T.tolist(), strict=True))


def new_values(study, frame):
    return values(prepare_new(table_from_frame(frame, Reading()), study.recipe)[1])


def test_expressions_go_before_or_after_the_pivot_by_the_columns_that_they_name():
    study = prepared(LONG, **PIVOT, derive={"n": "n * 2", "each": "gdp / people"}, filter=["each > 6", 'what != "x"'])
    assert study.ids_of(study.used) == ["B", "C"]
    assert values(study) == {"gdp": [60, 160], "people": [6, 8], "each": [10, 20]}


def test_new_rows_of_a_pivoted_study_may_be_long_or_wide():
    study = prepared(LONG, **PIVOT, derive={"each": "gdp / people"})
    wide = pd.DataFrame({"land": ["C"], "people": [4], "gdp": [80]})
    assert new_values(study, LONG[4:]) == new_values(study, wide) == {"gdp": [80], "people": [4], "each": [20]}


def test_a_total_that_the_filter_leaves_out_is_not_said_to_be_kept():
    frame = pd.DataFrame({"name": ["a", "b", "c", "Subtotal"], "x": [1, 2, 4, 5], "y": [7, 3, 9, 2]})
    for conditions, is_told in [([], True), (['name != "Subtotal"'], False)]:
        codes = [decision.code for decision in prepared(frame, filter=conditions).decisions]
        assert ("read_total_kept" in codes) == is_told


def test_an_indicator_without_any_duration_is_left_out():
    frame = LONG.assign(n=["1:00:00", None, "2:00:00", None, "3:00:00", None])
    assert values(prepared(frame, **PIVOT)) == {"gdp": [3600, 7200, 10800]}


def test_sums_can_be_pivoted():
    sums = {"by": ["land", "what"], "columns": {"n": "sum(n)"}}
    assert values(prepared(pd.concat([LONG, LONG]), **PIVOT, aggregate=sums))["gdp"] == [20, 60, 160]


@pytest.mark.parametrize(
    ("frame", "keys", "fault"),
    [
        (pd.concat([LONG, LONG.assign(n=1, area=0)]), PIVOT, "two values for A, gdp.*differ in area"),
        (LONG.assign(n=[1, 2, "3o", 4, 5, 6]), PIVOT, "'3o' in column 'n', row 3"),
        (LONG.replace("gdp", "land"), PIVOT, "second column named 'land'"),
        (LONG, PIVOT | {"id": "what"}, "must be different columns"),
        (LONG.assign(year=[1, 2, 1, 1, 1, 2]), {"id": "land", "period": "year"}, "B 1 comes again in row 4"),
        (LONG.assign(year=[1, 2, 1, None, 1, 2]), {"id": "land", "period": "year"}, "'year' is empty in row 4"),
        (
            LONG,
            {"recode": [{"columns": "what", "key": {"gdp": 1}}]},
            "'people' in column 'what', row 2, is not in the key",
        ),
        (ITEMS, {"features": ["Z*"]}, "no column 'Z\\*'"),
    ],
)
def test_faults_name_their_cause(frame, keys, fault):
    with pytest.raises(StudyError, match=fault):
        prepared(frame, **keys)


@pytest.mark.parametrize(
    "periods",
    [
        [9, 10, 11],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["Q4 19", "Q1 20", "Q2 20"],
        ["31/12/2019", "15/01/2020", "01/02/2020"],
        ["Jan", "Feb", "Mar"],
        ["Jan 19", "Feb 02", "Feb 16"],
        ["Nov-99", "Dec-99", "Jan-00"],
        ["2020Jan", "2020Feb", "2020Mar"],
        ["2020_Jan", "2020_Feb", "2020_Mar"],
    ],
)
def test_periods_are_put_in_order(periods):
    frame = LONG.assign(land=list("AAABBB"), when=periods[::-1] * 2)
    assert prepared(frame, id="land", period="when").panel.periods == list(map(str, periods))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["q*"], ["Q*"]),
        (["A*"], ["A1", "A2", "a[3]?"]),
        (["a[3]*"], ["a[3]?"]),
        (["A2..Q1"], ["A2", "GDP..pc", "Q1"]),
        (["GDP..pc"], ["GDP..pc"]),
        (["GDP..pc..Q1"], ["GDP..pc", "Q1"]),
        (["A1..A2", "A1"], ["A2", "A1"]),
    ],
)
def test_patterns_and_ranges(names, expected):
    expanded = expand(names, ["A1", "A2", "GDP..pc", "Q1", "Q*", "a[3]?"])
    assert list(map(str.lower, expanded)) == list(map(str.lower, expected))


def test_a_pattern_yields_to_an_exact_name_under_another_key():
    assert list(values(prepared(ITEMS, features=["Q1..Q3"], exclude=["Q2"], describe=["age"]))) == ["Q1", "Q3"]
    assert list(values(prepared(ITEMS, features=["Q1", "age"], exclude=["Q*"]))) == ["Q1", "age"]


def test_means_and_sums_across_columns_keep_their_columns_in_new_rows():
    derive = {
        "Qm": "mean(Q*)",
        "Qs": "fill(sum(Q*), 0)",
        "r": "sum(`Q2`..Q3, 1) if Q1 != 2 else -1",
        "one": "mean(ag*)",
    }
    study = prepared(ITEMS, derive=derive, features=list(derive))
    expected = {"Qm": [2, 3, 4], "Qs": [6, 0, 12], "r": [6, -1, 8], "one": [30, 40, 55]}
    assert values(study) == expected
    assert new_values(study, ITEMS[["Q3", "age", "Q1", "Q2"]].assign(Q9=7)) == expected


def test_new_rows_may_have_the_words_or_their_numbers():
    recode = [{"columns": ["a", "b"], "key": {"None": 0, "Some": 1, "All": 2}, "missing": ["Unsure"]}]
    study = prepared(
        pd.DataFrame({"a": ["None", "all ", "Some"], "b": ["Some", "All", "unsure"]}), recode=recode, missing="drop"
    )
    assert values(study) == {"a": [0, 2], "b": [1, 2]}
    assert new_values(study, pd.DataFrame({"a": [2], "b": ["None"]})) == {"a": [2], "b": [0]}
