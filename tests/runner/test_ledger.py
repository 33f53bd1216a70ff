"""Every column and row of a file has a fate, and the reader is told."""

import contextlib
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ksweep
from ksweep.api import TerminalNarrator
from ksweep.report.brief import ledger
from ksweep.report.narrator import Narrator
from ksweep.spec import load, yaml_text
from ksweep.study import source
from studies import CASES, NO_EVIDENCE, blobs, run

TRAPS = [
    *("id", "rank", "Total", "year", "weight", "code", "type", "age", "income", "score", "Feature", "value", "amount"),
    *(
        "line",
        "class",
        "lat",
        "Freq",
        "date",
        "customer",
        "Q1",
        "index",
        "price",
        "序号",
        "总分",
        "排名",
        "性别",
        "mean",
    ),
]
MEASUREMENTS = {
    "normal": lambda random, rows: random.normal(50, 9, rows).round(2),
    "skewed": lambda random, rows: random.lognormal(3, 1, rows).round(3),
    "share": lambda random, rows: random.random(rows).round(3),
    "count": lambda random, rows: random.poisson(40, rows),
    "age": lambda random, rows: random.integers(18, 50, rows),
}
OTHERS = {
    "serial": lambda random, rows: np.arange(rows) + 1,
    "ranking": lambda random, rows: random.permutation(rows) + 1,
    "rating": lambda random, rows: random.integers(1, 6, rows),
    "flag": lambda random, rows: random.integers(2, size=rows),
    "year": lambda random, rows: random.integers(2015, 2020, rows),
    "constant": lambda random, rows: np.ones(rows),
    "sparse": lambda random, rows: np.where(random.random(rows) < 0.8, np.nan, random.random(rows)),
    "category": lambda random, rows: random.choice(list("abcde"), rows),
    "key": lambda random, rows: [f"k{key}" for key in random.integers(rows // 4, size=rows)],
    "date": lambda random, rows: pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=rows), "D"),
}


@st.composite
def tables(draw):
    """A table under awkward names, and which of its columns are measurements."""
    kinds = draw(st.lists(st.sampled_from(list(MEASUREMENTS)), min_size=2, max_size=4))
    kinds = draw(st.permutations(kinds + draw(st.lists(st.sampled_from(list(OTHERS)), max_size=8))))
    names = draw(st.lists(st.sampled_from(TRAPS), min_size=len(kinds), max_size=len(kinds), unique=True))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    rows = draw(st.integers(60, 150))
    frame = pd.DataFrame(
        {name: (MEASUREMENTS | OTHERS)[kind](random, rows) for name, kind in zip(names, kinds, strict=True)}
    )
    return frame, [name for name, kind in zip(names, kinds, strict=True) if kind in MEASUREMENTS]


def drafted_run(frame, folder):
    """The drafted study with k-means alone. None if the draft asks."""
    frame.to_csv(folder / "t.csv", index=False)
    try:
        spec = yaml_text.Document(load.from_file(folder / "t.csv").text).value
    except ksweep.StudyError as error:
        assert "?" in str(error)
        return None
    return ksweep.run(spec | {"cluster": "kmeans", "k": 2, "evidence": NO_EVIDENCE}, folder / "t.csv", report=False)


@settings(max_examples=60)
@given(tables())
def test_each_column_of_numbers_is_used_or_named(tmp_path_factory, table):
    frame, _ = table
    result = drafted_run(frame, tmp_path_factory.mktemp("table"))
    if result is None:
        return
    results = result.files.results
    entries = result.files.table_details.ledger.columns
    assert set(frame) <= {column.name for column in entries}
    used = {
        *results.pipelines[results.candidate().pipeline].clustered,
        *(own.name for own in entries if own.role == "source"),
    }
    printed = " ".join(TerminalNarrator(result.files).on_the_table())
    for name in set(frame.select_dtypes("number")) - used:
        assert re.search(rf"[ ]{name}[ ,.]", printed), name


@settings(max_examples=60)
@given(tables())
def test_no_name_drops_a_measurement(tmp_path_factory, table):
    frame, measurements = table
    result = drafted_run(frame, tmp_path_factory.mktemp("table"))
    if result is None:
        return
    kept = {column.name for column in result.files.table_details.ledger.columns if column.role in ("feature", "source")}
    assert set(measurements) <= kept


TEXT_FILES = sorted(file.relative_to(CASES).as_posix() for file in CASES.glob("*/*.csv"))


def test_the_rows_of_a_file_add_up():
    counted = 0
    for file in TEXT_FILES:
        with contextlib.suppress(ksweep.StudyError):
            spec = load.from_file(CASES / file).spec.dataset
            if not spec.keeps_its_rows or "metadata" in file:  # whose last cell spans three lines
                continue
            entries = source.load(source.of_file(CASES / file), spec, []).ledger.rows
            last = next(place for place, entry in enumerate(entries, 1) if entry.fate in ("summed", "pivoted", "used"))
            lines = [line for line in (CASES / file).read_bytes().splitlines() if line.strip(b",; \t")]
            assert sum(entry.count for entry in entries[:last]) == len(lines), file
            counted += 1
    assert counted > 60


def test_reshaping_accounts_for_the_columns_and_rows_that_it_does_not_pass_on():
    lines = pd.DataFrame({"who": [*"aabbcc", "", "d"], "paid": [1, 2, 4, None, 9, 7, 5, -1], "tax": 0.5, "n": 2})
    dataset = {"derive": {"net": "paid * n"}, "filter": "not paid < 0 or missing(paid)"}
    result = run(lines, dataset=dataset | {"aggregate": {"by": "who", "columns": {"spend": "sum(net)"}}}, k=2)
    book = result.files.table_details.ledger
    roles = {"who": "id", "spend": "feature", "paid": "source", "tax": "left out", "n": "source", "net": "source"}
    assert {column.name: column.role for column in book.columns} == roles
    fates = [("left out", 1), ("left out", 1), ("summed", 6), ("used", 3), ("not summed", 1)]
    assert [(entry.fate, entry.count) for entry in [*book.rows, *book.cells]] == fates


@pytest.mark.parametrize("clusters", ["kmeans", []])
def test_the_first_screen_says_it_in_two_lines(clusters):
    table = blobs(30, 4).assign(name=[f"p{row}" for row in range(30)])
    table.loc[3, "a"] = None
    dataset = {"exclude": "d", "missing": "mean", "filter": 'name != "p0"'}
    result = ksweep.run(
        {"dataset": dataset, "pipelines": {"p": ["pca"]}, "cluster": clusters, "evidence": NO_EVIDENCE}, table
    )
    lines = ledger.lines(Narrator(result.files))
    assert lines == [
        "Numbers that were not used: d (`features` adds one).",
        "Left out 1 row(s) (`filter`). Filled 1 empty cell(s): a (`missing`).",
    ]
    assert "Numbers that were not used: d" in result._repr_html_()


def test_a_run_with_no_spec_shows_the_drafts_own_reasons():
    result = ksweep.run(CASES / "total-column/t.csv", report=False)
    reasons = [column.reason.code for column in ledger.columns(Narrator(result.files))]
    assert "role_total" in reasons and "role_describe" not in reasons
