"""A folder is replaced by its own study only."""

import shutil

import pandas as pd
import pytest
from filelock import FileLock

import ksweep
from ksweep import StudyError
from ksweep.result import folder
from studies import ROOT, blobs, files, quick_command, run, write_study


def test_out_keeps_off_another_studys_results(tmp_path, capsys):
    out = tmp_path / "outputs/a"
    a = write_study(tmp_path, "k: 2", "a.yaml")
    b = write_study(tmp_path, "k: 3", "b.yaml")
    ksweep.run(a, out=out, report=False)
    before = files(out)
    assert "another study (a, on t.csv)" in quick_command(capsys, "run", b, "--out", out, "--no-report", code=2).err
    a.unlink()
    for other in (ksweep.run(b, report=False), run(tmp_path / "t.csv", k=3)):
        with pytest.raises(StudyError, match="another study"):
            other.save(out)
    assert files(out) == before


def test_a_study_replaces_its_own_results_when_edited_renamed_or_moved(tmp_path):
    project = tmp_path / "project"
    ksweep.run(write_study(project, "k: 2"), out=project / "out", report=False)
    ksweep.run(write_study(project, "title: New\nk: 3"), out=project / "out", report=False)
    ksweep.run((project / "study.yaml").rename(project / "b.yaml"), out=project / "out", report=False)
    moved = project.rename(tmp_path / "moved")
    ksweep.run(write_study(moved, "k: 4", "b.yaml"), out=moved / "out", report=False)
    assert ksweep.load(moved / "out").scores.k.tolist() == [4]


def test_a_study_replaces_its_folder_of_format_1(tmp_path):
    shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "out")
    ksweep.run(write_study(tmp_path, "k: 4", "arrests.yaml"), out=tmp_path / "out", report=False)
    assert ksweep.load(tmp_path / "out").scores.k.tolist() == [4]


def test_two_sheets_of_a_workbook_are_two_studies(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for seed, sheet in enumerate("xy"):
            blobs(6, seed=seed).to_excel(book, sheet_name=sheet, index=False)
    ksweep.run(tmp_path / "t.xlsx", sheet="x", out=tmp_path / "out", report=False)
    with pytest.raises(StudyError, match="another study"):
        ksweep.run(tmp_path / "t.xlsx", sheet="y", out=tmp_path / "out", report=False)


def test_a_study_from_python_is_known_by_its_title_and_its_table(tmp_path):
    run(blobs(), k=2).save(tmp_path / "study")
    run(blobs(90).assign(note="x"), k=3, title="Mine").save(tmp_path / "study")
    before = files(tmp_path / "study")
    others = [run(blobs(90), k=2, title="Yours"), run(blobs().add_prefix("x"), k=2)]
    for other in others:
        with pytest.raises(StudyError, match="another study"):
            other.save(tmp_path / "study")
    assert len({other.save(under=tmp_path) for other in others}) == 2
    assert files(tmp_path / "study") == before


def test_the_wait_for_a_lock_ends(tmp_path, monkeypatch):
    result = run(blobs(), k=2)
    result.save(tmp_path)
    monkeypatch.setattr(folder, "_LONGEST_WAIT", 0.05)
    with FileLock(tmp_path / ".ksweep-lock"):
        for action in (result.save, ksweep.load):
            with pytest.raises(StudyError, match="Another ksweep has held"):
                action(tmp_path)
