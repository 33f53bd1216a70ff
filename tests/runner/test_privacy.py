"""What a result folder may hold when it is sent on."""

import base64
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import yaml

import ksweep
from ksweep import StudyError
from ksweep.report.render import images
from ksweep.result import privacy, writer
from studies import CASES, NO_EVIDENCE, ROOT, blobs, quick_command

PATIENTS = CASES / "export-leak/p.csv"
SHAPE = {"properties": {"name": "5001"}, "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1]]]}}


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing is slow, and shows only what the page holds too."""
    monkeypatch.setattr(images, "svg", lambda figure: "<svg/>")
    monkeypatch.setattr(images, "lacks_font", lambda svg: True)


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "SECRET USER"
    folder.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder))
    return folder


def text_of(file):
    """With what is compressed within it."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            return " ".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    text = file.read_bytes().decode(errors="replace")
    if file.name == "report.html":
        text += zlib.decompress(base64.b64decode(max(re.findall("[A-Za-z0-9+/=]{2000,}", text), key=len))).decode()
    return text


def holding(folder, pattern):
    return {file.name for file in folder.rglob("*") if file.is_file() and re.search(pattern, text_of(file))}


def workbook_rows(folder):
    head, *rows = openpyxl.load_workbook(folder / "tables.xlsx")["Rows"].iter_rows(values_only=True)
    return pd.DataFrame(rows, columns=head)


def test_no_file_holds_an_unused_column_or_the_home_folder(home, tmp_path, capsys):
    shutil.copy(PATIENTS, home)
    (home / "shapes.json").write_text(json.dumps({"features": [SHAPE]}), encoding="utf-8")
    dataset = {"path": str(home / "p.csv"), "id": "patient_id", "features": ["a", "b"], "exclude": ["email"]}
    spec = {"dataset": dataset, "k": 2, "evidence": NO_EVIDENCE, "report": {"map": str(home / "shapes.json")}}
    (home / "s.yaml").write_text(yaml.safe_dump(spec, width=20) + f"# was {home / 'old.csv'}\n", encoding="utf-8")
    (home / "broken.yaml").write_text(f"dataset: {{path: '{home / 'gone.csv'}'}}", encoding="utf-8")
    out = tmp_path / "out"
    quick_command(capsys, "run", home / "s.yaml", home / "broken.yaml", "--out", out, code=2)
    ksweep.run(spec, out=out / "python/s")
    quick_command(capsys, "compare", out / "s", out / "python/s", "--out", out)
    quick_command(capsys, "export", out / "s")
    assert holding(out, "SECRET") == set()
    assert holding(out, r"gone\.csv") == {"index.html"}
    assert yaml.safe_load(ksweep.load(out / "s").files.run.spec)["dataset"] == dataset | {"path": "p.csv"}

    quick_command(capsys, "export", out / "s", "--whole-table")
    assert workbook_rows(out / "s/export").email.tolist() == pd.read_csv(PATIENTS).email.tolist()
    (home / "p.csv").unlink()
    assert "--data" in quick_command(capsys, "export", out / "s", "--whole-table", code=2).err


def test_rows_that_fail_a_filter_are_counted_and_not_named(tmp_path):
    table = pd.read_csv(PATIENTS)
    failed = table.hiv != "SECRETNEG"
    names = "|".join(rf"{name}\b" for name in table.name[failed])
    ksweep.run(CASES / "export-leak/filter.yaml", out=tmp_path).export(tmp_path / "export")
    assert holding(tmp_path, names) == set()
    assert [group.count for group in ksweep.load(tmp_path).files.table_details.ledger.left_out] == [failed.sum()]
    assert workbook_rows(tmp_path / "export").a.isna().tolist() == failed.tolist()


def test_filtered_rows_are_named_on_request(tmp_path):
    spec = yaml.safe_load((CASES / "export-leak/filter.yaml").read_text(encoding="utf-8"))
    result = ksweep.run(spec | {"report": {"filtered_ids": True}}, PATIENTS, report=False)
    assert result.labels.index.tolist() == pd.read_csv(PATIENTS).name.tolist()


def test_the_export_of_an_older_folder_does_not_name_its_filtered_rows(tmp_path):
    table = pd.read_csv(PATIENTS)
    names = "|".join(rf"{name}\b" for name in table.name[table.hiv != "SECRETNEG"])
    ksweep.load(ROOT / "tests/data/format-1-filtered").export(tmp_path, PATIENTS)
    assert holding(tmp_path, names) == set() and holding(tmp_path, table.name[table.hiv == "SECRETNEG"].iloc[0])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("data/t.csv", "data/t.csv"),
        ("../data/t.csv", "../data/t.csv"),
        ("/srv/clients/t.csv", "t.csv"),
        ("~li/t.csv", "t.csv"),
        ("../../home/li/t.csv", "t.csv"),
        ("../SECRET USER/t.csv", "t.csv"),
        ("D:\\作业\\李 明\\表.csv", "表.csv"),
        ("\\\\server\\li\\t.csv", "t.csv"),
    ],
)
@pytest.mark.parametrize("style", [None, "'", '"', ">"])
def test_a_path_in_the_spec_keeps_only_what_is_safe(home, written, shown, style):
    text = "title: 聚类\t# 一\n" + yaml.safe_dump({"path": written, "k": "3"}, default_style=style, sort_keys=False)
    cleaned = privacy.shareable_spec(text, [written]).replace("\t", " ")
    assert yaml.safe_load(cleaned) == {"title": "聚类", "path": shown, "k": "3"}


@pytest.mark.parametrize(
    ("file", "folder", "expected"),
    [
        ("/home/li/work/t.csv", "/home/li/work/outputs/s", "../../t.csv"),
        ("/home/li/t.csv", "/home/wang/out", None),
        ("/mnt/c/Users/li/t.csv", "/mnt/c/out", None),
        ("/data/clients/t.csv", "/srv/out", None),
    ],
)
def test_a_route_never_enters_a_home_folder(file, folder, expected):
    assert privacy.route(Path(file), Path(folder)) == expected


def test_an_error_loses_anyones_home_folder():
    text = "C:\\Users\\Li Ming\\s.yaml:1: The data file /Users/li/a/t.csv cannot be read"
    assert privacy.without_homes(text) == "~\\s.yaml:1: The data file ~/a/t.csv cannot be read"


@pytest.fixture
def saved(tmp_path):
    blobs(60).rename(index="r{}".format).to_csv(tmp_path / "t.csv", index_label="id")
    ksweep.run({"k": 3, "evidence": NO_EVIDENCE}, tmp_path / "t.csv", out=tmp_path / "out", report=False)
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["members.csv", "labels.csv"])
@pytest.mark.parametrize("edit", [sorted, lambda lines: lines[:30]])
def test_a_sorted_or_cut_file_is_refused(saved, name, edit):
    head, *lines = (saved / name).read_bytes().splitlines(keepends=True)
    (saved / name).write_bytes(b"".join([head, *edit(lines)]))
    with pytest.raises(StudyError, match=f"{name} in .* has been changed since the run"):
        ksweep.load(saved).export(saved / "export")
    assert not (saved / "export").exists()


def test_the_table_is_joined_by_id(saved):
    record = json.loads((saved / "run.json").read_bytes())
    for name in ("members.csv", "labels.csv"):
        head, *lines = (saved / name).read_bytes().splitlines(keepends=True)
        (saved / name).write_bytes(b"".join([head, *reversed(lines)]))
        record["files"][name] = writer.sha256((saved / name).read_bytes())
    (saved / "run.json").write_text(json.dumps(record), encoding="utf-8")
    ksweep.load(saved).export(saved / "export")
    rows = workbook_rows(saved / "export")
    assert rows.id[0] == "r59" and rows.a.tolist() == pytest.approx(blobs(60).a[::-1].tolist())


def test_an_id_of_several_columns_and_given_labels_reach_the_workbook(tmp_path):
    data = blobs(30).assign(year=[2020, 2021] * 15, town=[f"t{i // 2}" for i in range(30)], old=[1, 2, 3] * 10, x=1)
    dataset = {"id": ["town", "year"], "features": ["a", "b"]}
    ksweep.run({"dataset": dataset, "cluster": {"given": "old"}, "evidence": NO_EVIDENCE}, data).export(tmp_path)
    rows = workbook_rows(tmp_path)
    assert rows.old.tolist() == data.old.tolist() and not {"c", "x"} & set(rows)


def test_a_folder_that_went_through_git_on_windows_still_opens(saved):
    before = ksweep.load(saved).labels
    for file in saved.glob("[!.]*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert ksweep.load(saved).labels.equals(before)


def test_an_export_keeps_off_another_studys(saved, tmp_path):
    for _ in range(2):
        ksweep.load(saved).export(tmp_path / "paper")
    other = ksweep.run({"title": "Other", "k": 2, "evidence": NO_EVIDENCE}, blobs(), report=False)
    with pytest.raises(StudyError, match="export of another study"):
        other.export(tmp_path / "paper")
