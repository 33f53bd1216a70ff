"""A result folder of any format opens whole. The stored ones are never made again."""

import pandas as pd
import pytest

import ksweep
from ksweep.report.render.page import render
from ksweep.result.schema import FORMAT
from studies import CASES, ROOT

DATA = ROOT / "tests/data"


def test_each_format_is_stored():
    stored = {ksweep.load(folder).results["format"] for folder in DATA.glob("format-*")}
    assert stored == set(range(1, FORMAT + 1))


@pytest.mark.parametrize(
    "folder, words",
    [
        ("format-1", "silhouette"),
        ("format-1-filtered", "half the mean adjusted Rand index"),
        ("format-2", "three best candidates"),
    ],
)
def test_the_page_tells_the_rule_that_was_used(folder, words):
    page = render(ksweep.load(DATA / folder).files)
    assert words in page
    assert ("three best candidates" in page) == (folder == "format-2")


def test_format_2_predicts_its_own_rows_and_exports(tmp_path):
    result = ksweep.load(DATA / "format-2")
    table = CASES / "total-wrong-way/gdp.csv"
    members = pd.read_csv(DATA / "format-2/members.csv", index_col="country").cluster.dropna()
    assigned = result.predict(table).set_index("country").cluster
    assert assigned[members.index].tolist() == members.tolist()
    result.export(tmp_path, table)
    assert (tmp_path / "report.docx").is_file()
