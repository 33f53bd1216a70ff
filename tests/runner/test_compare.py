import numpy as np
import pytest

import ksweep
from ksweep.result.compare import movement
from studies import CASES, blobs, quick_command, run

COUNTRIES = 30
PANEL = blobs(4 * COUNTRIES).assign(
    country=np.tile([f"c{i}" for i in range(COUNTRIES)], 4), year=np.repeat([1, 2, 3, 4], COUNTRIES)
)
"""A country is in the same cluster in every year."""


def study(data, **dataset):
    return run(data, dataset={"features": ["a", "b", "c"]} | dataset, k=3).files


@pytest.mark.parametrize(
    ("first", "second", "years_in_common"),
    [("year == 1", "year == 4", 1), ("year <= 2", "year >= 3", 2), ("year <= 3", "year >= 3", 1), ([], "year == 2", 1)],
)
def test_ids_are_matched_after_the_filter(first, second, years_in_common):
    moves = movement(*(study(PANEL, id="country", filter=condition) for condition in (first, second)))
    assert (moves.common, moves.moved_count) == (years_in_common * COUNTRIES, 0)


def test_blank_ids_are_matched_within_one_table_only(tmp_path, capsys):
    ksweep.run(CASES / "blank-ids/s.yaml", out=tmp_path / "a", report=False)
    printed = quick_command(capsys, "compare", tmp_path / "a", tmp_path / "a", "--out", tmp_path)
    assert "0 of 60 common rows moved" in printed.out
    data = blobs(60).assign(name=[""] * 10 + [f"r{i}" for i in range(50)])
    moves = movement(study(data, id="name"), study(data[::-1], id="name"))
    assert (moves.common, moves.moved_count, moves.only_first) == (50, 0, 10)


def test_runs_with_no_common_row_say_so(tmp_path, capsys):
    for name in "ab":
        data = blobs(30).assign(name=[f"{name}{i}" for i in range(30)])
        spec = {"dataset": {"id": "name"}, "cluster": ["kmeans"], "k": 2, "evidence": {"resamples": 0, "null_draws": 0}}
        ksweep.run(spec, data, out=tmp_path / name, report=False)
    printed = quick_command(capsys, "compare", tmp_path / "a", tmp_path / "b", "--out", tmp_path)
    assert "no row in common" in printed.out


@pytest.mark.parametrize("other_id", [[], ["country", "year"]])
def test_one_table_under_two_ids_is_matched_by_line(other_id):
    moves = movement(study(PANEL, id="country"), study(PANEL, id=other_id))
    assert (moves.common, moves.moved_count, moves.by_id) == (len(PANEL), 0, False)
