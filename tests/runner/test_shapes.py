"""Whole studies of tables that are not one row for each thing, with no spec."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import ksweep
from ksweep.report import outline
from ksweep.report.narrator import Narrator
from ksweep.result import maps
from ksweep.result.compare import movement
from ksweep.spec import load, yaml_text
from ksweep_steps.evidence import stability
from studies import CASES, codes, quick_command, run

STATES = ["Murder", "Assault", "UrbanPop", "Rape"]
COUNTRIES = ["France", "Kenya", "Peru", "Japan", "Chad", "Spain", "Nepal", "Chile"]


def drafted(case, **changes):
    """The study of `ksweep run FILE`, with k-means alone."""
    dataset = yaml_text.Document(load.from_file(CASES / case).text).value["dataset"]
    return run(CASES / case, **{"dataset": dataset, "k": [2, 3]} | changes)


@pytest.mark.parametrize(
    ("case", "rows", "first_id", "features"),
    [
        ("long-format/t.csv", 36, "Land Aa", ["Employment", "Income", "Life expectancy", "Rooms"]),
        ("panel-loses-names/t.csv", 102, "Land Aa 2020", ["poverty", "spend", "school"]),
        (
            "orders/t.csv",
            pd.read_csv(CASES / "orders/t.csv").customer.nunique(),
            "7109",
            ["recency", "frequency", "monetary"],
        ),
        (
            "likert-words/t.csv",
            90,
            pd.read_csv(CASES / "likert-words/t.csv").iloc[0, 0],
            list(pd.read_csv(CASES / "likert-words/t.csv"))[1:],
        ),
        ("binary-items/t.csv", 60, "u000", [*(f"uses_{letter}" for letter in "abcdefgh"), "kind", "age", "income"]),
        ("uid-clustered/t.csv", 30, "500100", ["a", "b", "c"]),
        ("serial-restart-clustered/t.csv", 30, "1", ["甲", "乙", "丙"]),
        ("total-column/t.csv", 20, "Land Aa", ["run", "jump", "throw", "swim", "ride"]),
        ("subtotal-rows/t.csv", 18, "Land Aa", ["output", "jobs", "exports"]),
        ("subtotal-rows/regions.csv", 50, "Alabama", STATES),
        ("subtotal-rows/mean_min_max.csv", 50, "Alabama", STATES),
        ("subtotal-rows/us_avg.csv", 50, "Alabama", STATES),
    ],
)
def test_the_draft_clusters_what_the_owner_meant(case, rows, first_id, features):
    result = drafted(case, pipelines={"p": ["onehot"] if "binary" in case else ["scale"]})
    labels = result.labels[result.chosen].dropna()
    assert (len(labels), labels.index[0], result.results["dataset"]["features"]) == (rows, first_id, features)
    assert not codes(result) & {"key_column", "total_column", "summary_row"}


@pytest.mark.parametrize(
    ("case", "code"),
    [("serial-restart-clustered", "key_column"), ("total-column", "total_column"), ("subtotal-rows", "summary_row")],
)
def test_a_spec_written_by_hand_gets_a_finding(case, code):
    assert code in codes(run(CASES / case / "t.csv", k=2))


def test_the_command_says_what_it_saw(tmp_path, capsys):
    printed = quick_command(capsys, "run", CASES / "subtotal-rows/t.csv", "--out", tmp_path / "out")
    assert "sum up other rows: Northern federal district, Southern federal district, World" in printed.err


def test_one_cloud_of_units_is_a_continuum_but_true_groups_are_found():
    evidence = {"null_draws": 39, "resamples": 0}
    assert drafted("panel-one-cloud/t.csv", evidence=evidence).results["verdict"]["structure"] is False
    frame = pd.read_csv(CASES / "panel-one-cloud/t.csv")
    frame["a"] += 8 * (pd.factorize(frame.country)[0] % 2)
    result = run(frame, dataset={"id": "country", "period": "year"}, k=2, evidence=evidence)
    assert result.results["verdict"]["structure"] is True


def test_the_gap_around_a_few_units_wins_nothing():
    result = drafted(
        "panel-one-cloud/t.csv", pipelines={"p": [{"scale": "minmax"}]}, cluster=["kmeans", "spectral"], k=[2, 8]
    )
    assert min(result.profile["size"]) > 100


def test_resampling_draws_whole_units(monkeypatch):
    sizes = []
    refit = stability.refit_steps

    def noting_refit(space, *rest):
        sizes.append(len(space))
        return refit(space, *rest)

    monkeypatch.setattr(stability, "refit_steps", noting_refit)
    drafted("panel-one-cloud/t.csv", k=2, evidence={"null_draws": 0, "resamples": 8})
    assert sizes and all(size % 12 == 0 and size < 1704 for size in sizes)


def test_drafted_orders_take_another_reference_date():
    result = drafted("orders/t.csv")
    then = result.predict(CASES / "orders/t.csv")
    later = result.predict(CASES / "orders/t.csv", as_of="2025-01-09")
    assert (later.recency - then.recency).unique().tolist() == [10]


@pytest.fixture
def moving():
    """Half of the countries are rich. Kenya becomes so in 2021; Chad is so in that year alone."""
    frame = pd.DataFrame([(name, year) for year in (2022, 2020, 2021) for name in COUNTRIES], columns=["land", "year"])
    rich = frame.land.isin(["France", "Japan", "Spain", "Chile"])
    rich |= ((frame.land == "Kenya") & (frame.year > 2020)) | ((frame.land == "Chad") & (frame.year == 2021))
    noise = np.random.default_rng(0).normal(size=(2, len(frame)))
    return frame.assign(a=20 * rich + noise[0], b=20 * rich + noise[1])


def test_the_report_shows_transitions_movers_and_the_map_of_one_period(moving):
    report = {"map": "world", "map_period": 2021}
    result = run(moving, dataset={"id": "land", "period": "year"}, k=2, report=report)
    narrator = Narrator(result.files)
    chapters = outline.chapters(narrator)
    blocks = [block for chapter in chapters for block in chapter.blocks_for(narrator)]
    by_key = {getattr(block, "key", None): block for block in blocks}
    assert [[cell.value for cell in row[1:3]] for row in by_key["transitions"].rows] == [[9, 1], [2, 4]]
    paths = [(row[0], row[-1]) for row in by_key["movers"].rows]
    assert paths == [("Kenya", "2 (2020) → 1 (2021)"), ("Chad", "2 (2020) → 1 (2021) → 2 (2022)")]
    assert "2021" in by_key["map"].title
    drawn = maps.place(result.files).rows.values()
    assert sorted(result.files.details.rows.ids[row] for row in drawn) == sorted(f"{name} 2021" for name in COUNTRIES)
    with pytest.raises(ksweep.StudyError, match="no period '1999'"):
        run(moving, dataset={"id": "land", "period": "year"}, k=2, report=report | {"map_period": 1999})


@pytest.mark.parametrize("long", [False, True])
def test_a_panel_predicts_exports_and_compares(long, moving, tmp_path):
    dataset = {"id": "land", "period": "year"}
    frame = moving
    if long:
        frame = moving.melt(["land", "year"], var_name="what")
        dataset["pivot"] = {"names": "what", "values": "value"}
    result = run(frame, dataset=dataset, k=2)
    labels = result.labels[result.chosen].tolist()
    assert result.predict(frame).cluster.tolist() == labels
    assert result.predict(frame[frame.year == 2022].drop(columns="year")).cluster.tolist() == labels[:8]

    (workbook,) = [file for file in result.export(tmp_path) if file.suffix == ".xlsx"]
    rows = [row for sheet in openpyxl.load_workbook(workbook) for row in sheet.iter_rows(values_only=True)]
    assert any("Chad 2021" in row and pytest.approx(moving.a[20]) in row for row in rows)

    assert movement(result.files, run(frame[::-1], dataset=dataset, k=2).files).common == 24
    first, last = (run(frame, dataset=dataset | {"filter": f"year == {year}"}, k=2) for year in (2020, 2022))
    moves = movement(first.files, last.files)
    assert (moves.common, [name for name, *_ in moves.moved]) == (8, ["Kenya"])
