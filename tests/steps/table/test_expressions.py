import math

import numpy as np
import pytest

from ksweep_steps.errors import StudyError
from ksweep_steps.shapes import wording
from ksweep_steps.table.expression import Expression
from ksweep_steps.table.preparing.prepare import rows_of
from ksweep_steps.table.spec import DatasetSpec

TABLE = """code,x,Income (k$),收入,kind,start,end,vague
007,1,10,4,a,13/01/2020,2020-01-20,01/02/2020
008,4,,9,b,01/03/2020,2020/3/2 10:00,03/04/2020
009,0,30,16,NA,,2020年3月5日,05/06/2020
"""
NAN = math.nan


@pytest.fixture
def derive(read):
    return lambda text: rows_of(read(TABLE), DatasetSpec(derive={"new": text}), whole=True)["new"].to_numpy(float)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x + 2 * 收入 ** 0.5", [3, 2, 8]),
        ("`income (k$)` / X", [10, NAN, NAN]),
        ("log(x)", [0, math.log(4), NAN]),
        ("round(x / 3, 1)", [0.3, 1.3, 0]),
        ("round(x * 99000, -5) == 100000", [1, 0, 0]),
        ("max(x, 2)", [2, 4, 2]),
        ("fill(`Income (k$)`, 0) + missing(kind)", [10, 0, 31]),
        ("0 < x <= 1", [1, 0, 0]),
        ("`Income (k$)` > 15", [0, NAN, 1]),
        ("`Income (k$)` > 15 or x == 4", [0, 1, 1]),
        ("not (`Income (k$)` > 5 and x < 1)", [1, 1, 0]),
        ("kind in ['a', 'NA']", [1, 0, 1]),
        ("x not in (1, 4)", [0, 0, 1]),
        ("code == '007'", [1, 0, 0]),
        ("x if kind == 'b' else -1", [-1, 4, -1]),
        ("days(end, start)", [7, 1, NAN]),
        ("date(end) - '2020-01-01'", [19, 61, 64]),
        ("end >= '2020-03-02'", [0, 1, 1]),
        ("month(date(vague, '%m/%d/%Y')) + year(end)", [2021, 2023, 2025]),
        ("9**9**9", [NAN] * 3),
    ],
)
def test_values(derive, text, expected):
    np.testing.assert_allclose(derive(text), expected)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("__import__('os')", "no function"),
        ("x.real", "cannot be used"),
        ("[x for x in x]", "cannot be used"),
        ("(lambda: 1)()", "cannot be used"),
        ("1 << 10**9", "cannot be used"),
        ("'a' * 10**9", "A number is needed"),
        ("x = 1", "not an expression"),
        ("log（x）", "plain ones"),
        ("-" * 1900 + "1", "expression"),
        ("x+" * 2000 + "x", "at most 2,000"),
        ("lg(x)", "Did you mean 'log'"),
        ("log(x, 2)", "takes 1"),
        ("kind + 1", "'a' in column 'kind', line 2"),
        ("sum(x)", "under `aggregate`"),
        ("year(vague)", "day or the month first"),
        ("year(kind)", "'a' in column 'kind' is not a date"),
        ("date(end, '%Q')", "not a date format"),
        ("x if x else kind", "must be alike"),
    ],
    ids=lambda text: text[:20],
)
def test_faults(derive, text, told):
    with pytest.raises(StudyError, match=told) as caught:
        derive(text)
    assert caught.value.problems[0].where == ("derive", "new")


@pytest.mark.parametrize(("form", "months"), [("%d/%m/%Y", [2, 4]), ("%m/%d/%Y", [1, 3]), ("%d/%m/%Y %H:%M", [2, 4])])
def test_a_stated_format_need_not_cover_the_time_of_day(prepared, form, months):
    content = "x,at\n1,01/02/2020 10:00\n2,03/04/2020 9:30\n"
    dataset = prepared(content, derive={"m": f"month(date(at, '{form}'))"}, features="m")
    assert dataset.features.values.ravel().tolist() == months


@pytest.mark.parametrize("cell", ["total\\", 'the "rest"', 'a\\"b', "it's `odd`", "合计", "a\u2028b", "a\x85b"])
def test_any_cell_can_be_quoted(cell):
    assert Expression(f"name != {wording.text(cell)}").texts == [cell]
