"""One table gives the same values from every format."""

import bz2
import csv
import datetime as dt
import gzip
import io
import pickle
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from odf import opendocument
from odf import table as ods
from odf.text import P

from ksweep_steps.errors import StudyError
from ksweep_steps.table import limits
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.spec import Reading

R_FILES = Path(__file__).parents[2] / "data" / "r-files"


def generated(seed, rows):
    """Each trouble starts in the last tenth of the rows, where a look at the first ones would miss it."""
    rng = np.random.default_rng(seed)
    late = np.arange(rows) >= 0.9 * rows
    return pd.DataFrame(
        {
            "key": [str(10**17 + row) if is_late else str(1000 + row) for row, is_late in enumerate(late)],
            "code": [f"0{row}" if is_late else str(row + 1) for row, is_late in enumerate(late)],
            "town": np.where(late, rng.choice(["北京", 'The "Old", Town'], rows), rng.choice(["Ely", "A b"], rows)),
            "whole": np.where(late, 0.5, 0) + rng.integers(-999, 999, rows),
            "gaps": np.where(late, np.nan, rng.normal(size=rows).round(6)),
            "fine": [float(f"{value:.14e}") for value in rng.lognormal(0, 8, rows)],
        }
    )


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_arff(frame, path):
    kinds = "".join(f"@attribute {name} {'real' if frame[name].dtype == float else 'string'}\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, quotechar="'", na_rep="?", quoting=csv.QUOTE_MINIMAL)
    path.write_text(f"% a comment\n@relation t\n{kinds}@data\n{rows}", encoding="utf-8", newline="")


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("t")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, None if pd.isna(cell) else cell)
    book.save(path)


TEXT_WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "quoted": lambda frame, path: frame.to_csv(path, index=False, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "german": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig"),
    "gbk": lambda frame, path: frame.to_csv(path, index=False, encoding="gbk", na_rep="NA"),
    "utf-16": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "note below": lambda frame, path: path.write_bytes(f"{frame.to_csv(index=False)}Source: made up\n".encode()),
    "gz": lambda frame, path: frame.to_csv(path, index=False, compression={"method": "gzip", "compresslevel": 1}),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
WRITERS = TEXT_WRITERS | {
    "zip": lambda frame, path: path.write_bytes(zipped({"t.csv": frame.to_csv(index=False), "README.txt": "Hello"})),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "xls": write_xls,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(path, frame.astype(dict.fromkeys(["key", "code", "town"], object))),
    "arff": write_arff,
}


def check_reads_back(frame, write, path):
    write(frame, path)
    pd.testing.assert_frame_equal(read_table(path, Reading()).frame, frame, check_exact=True, check_dtype=False)


@pytest.mark.parametrize("way", WRITERS)
@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 10**6), rows=st.sampled_from([12, 260]))
def test_a_generated_table_reads_the_same_from_every_format(tmp_path, way, seed, rows):
    check_reads_back(generated(seed, rows), WRITERS[way], tmp_path / f"table.{way}")


@pytest.fixture(scope="module")
def large():
    """Longer than every sample that the reader takes, and than one of Arrow's blocks."""
    return generated(0, 100_000)


@pytest.mark.parametrize("way", TEXT_WRITERS)
def test_so_does_a_large_one(tmp_path, large, way):
    check_reads_back(large, TEXT_WRITERS[way], tmp_path / "table")


SHOWN = "id,share,stay,zone\n007,7%,26:00:30,North\n012,58.1%,0:30:00,North\n130,1.234%,1:00:00,South\n"
STORED = [[7, 0.07, 93630], [12, 0.581, 1800], [130, 0.01234, 3600]]
FORMATS = ["000", "0.0%", "[h]:mm:ss"]


def shown_in_xlsx(path):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    sheet = book.create_sheet("Data")
    sheet.append(["id", "share", "stay", "zone"])
    for (code, share, seconds), zone in zip(STORED, ["North", None, "South"], strict=True):
        sheet.append([code, share, dt.timedelta(seconds=seconds), zone])
        for cell, code in zip(sheet[sheet.max_row], FORMATS, strict=False):
            cell.number_format = code
    sheet.merge_cells("D2:D3")
    sheet.row_dimensions[3].hidden = True
    book.save(path)


def shown_in_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for column, name in enumerate(["id", "share", "stay", "zone"]):
        sheet.write(0, column, name)
    for row, (code, share, seconds) in enumerate(STORED, 1):
        for column, value in enumerate([code, share, seconds / 86400]):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=FORMATS[column]))
    sheet.write_merge(1, 2, 3, 3, "North")
    sheet.write(3, 3, "South")
    sheet.row(2).hidden = True
    book.save(path)


def shown_in_ods(path):
    def cell(text, **attributes):
        element = ods.TableCell(**({"valuetype": "string"} | attributes))
        element.addElement(P(text=text))
        return element

    rows = [[cell(name) for name in ["id", "share", "stay", "zone"]]]
    zones = [cell("North", numberrowsspanned=2), ods.CoveredTableCell(), cell("South")]
    for (code, share, seconds), zone in zip(STORED, zones, strict=True):
        stay = cell(
            "", valuetype="time", timevalue=f"PT{seconds // 3600:02}H{seconds // 60 % 60:02}M{seconds % 60:02}S"
        )
        percent = cell("", valuetype="percentage", value=share)
        rows.append([cell(f"{code:03}", valuetype="float", value=code), percent, stay, zone])
    sheet = ods.Table(name="Data")
    for position, cells in enumerate(rows):
        row = ods.TableRow(visibility="collapse" if position == 2 else "visible")
        for element in cells:
            row.addElement(element)
        sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.mark.parametrize("write", [shown_in_xlsx, shown_in_xls, shown_in_ods])
def test_a_sheet_reads_as_it_is_shown(tmp_path, read, write):
    write(tmp_path / "book")
    table = read_table(tmp_path / "book", Reading())
    expected = {
        "id": ["007", "012", "130"],
        "share": [7, 58.1, 1.234],
        "stay": [93630, 1800, 3600],
        "zone": ["North", "North", "South"],
    }
    assert table.frame.to_dict("list") == read(SHOWN).frame.to_dict("list") == expected
    assert "read_hidden_rows" in [decision.code for decision in table.decisions]


def test_durations_percentages_and_labels_of_statistical_programs(tmp_path):
    frame = pd.DataFrame({"stay": [93630.0, 1800], "share": [0.07, 0.581]})
    pyreadstat.write_xport(frame, tmp_path / "sas", variable_format={"stay": "TIME8.", "share": "PERCENT8.1"})
    assert read_table(tmp_path / "sas", Reading()).frame.to_dict("list") == {"stay": [93630, 1800], "share": [7, 58.1]}

    answers = pd.DataFrame(
        {"sex": [2, 1, 1], "a": [1, 2, 3], "b": [3, 1, 1], "c": [2, 2, 1], "h": np.float32([24.7, 1, 2])}
    )
    scale = {1: "no", 2: "so-so", 3: "yes"}
    labels = {"sex": {1: "man", 2: "woman"}, "a": scale, "b": scale, "c": scale}
    answers.to_stata(tmp_path / "stata", write_index=False, value_labels=labels)
    assert read_table(tmp_path / "stata", Reading()).frame.iloc[0].tolist() == ["woman", 1, 3, 2, 24.7]


def test_a_portable_spss_file(tmp_path):
    frame = pd.DataFrame({"NAME": ["a", "b"], "X": [1.5, 20]})
    check_reads_back(frame, pyreadstat.write_por, tmp_path / "table")


def test_the_types_of_r():
    table = read_table(R_FILES / "people.rds", Reading())
    assert {name: column.labels.to_pylist() for name, column in table.columns.items()} == {
        "town": ["Łódź", "北京", None, "Ely"],
        "zone": ["10", "20", "10", None],
        "visits": ["3", None, "7", "1"],
        "joined": ["2024-01-31", None, "1969-12-31", "2000-02-29"],
        "seen": [f"2024-06-01 00:30:0{second}" for second in range(4)],
        "stay": ["01:30:00", "26:00:00", None, "00:00:00"],
    }
    assert [name for name, column in table.columns.items() if column.numeric] == ["visits", "stay"]


def test_an_r_workspace_with_several_tables():
    with pytest.raises(StudyError, match="2 tables: arrests, cars"):
        read_table(R_FILES / "two.RData", Reading())
    first_rows = [read_table(R_FILES / "two.RData", Reading(sheet=name)).frame.iloc[0] for name in ("arrests", "cars")]
    assert [row.tolist() for row in first_rows] == [["Alabama", 13.2, 236, 58, 21.2], ["Mazda RX4", 21, 6]]
    with pytest.raises(StudyError, match="no data frame"):
        read_table(R_FILES / "list.rds", Reading())


def test_arff_categories_quotes_and_comments(read):
    head = "@RELATION t\n@ATTRIBUTE 'the name' string\n@attribute x real\n@attribute class{1,2}\n@DATA\n"
    table = read(head + "'O\\'Neil, A', 1.5, 2\n% gone\n\nBo,?,1 % why\n")
    assert table.frame.fillna(0).to_dict("list") == {
        "the name": ["O'Neil, A", "Bo"],
        "x": [1.5, 0],
        "class": ["2", "1"],
    }
    with pytest.raises(StudyError, match="Line 7 has 2 cells"):
        read(head + "a,1,2\nb,1\n")
    with pytest.raises(StudyError, match="sparse"):
        read(head + "{1 2}\n")


def test_other_formats_are_refused_by_name(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2]})
    frame.to_feather(tmp_path / "Feather")
    frame.to_json(tmp_path / "JSON")
    frame.to_html(tmp_path / "HTML")
    frame.to_csv(tmp_path / "tar", compression="tar")
    docx.Document().save(tmp_path / "Word")
    (tmp_path / "Python pickle").write_bytes(pickle.dumps(frame))
    (tmp_path / "PDF").write_bytes(b"%PDF-1.7\n")
    with (tmp_path / "NumPy").open("wb") as file:
        np.save(file, frame)
    with closing(sqlite3.connect(tmp_path / "SQLite")) as database:
        frame.to_sql("t", database)
    for path in tmp_path.iterdir():
        with pytest.raises(StudyError, match=f"format is {path.name}"):
            read_table(path, Reading())


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda content: zipped({"t.csv": content})])
def test_the_size_limit_holds_for_what_is_unpacked(read, monkeypatch, pack):
    packed = pack(b"x,y\n" + b"1.5,2\n" * 1000)
    assert len(read(packed)) == 1000
    with pytest.raises(StudyError, match="damaged"):
        read(packed[:-20])
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    with pytest.raises(StudyError, match="the limit is"):
        read(packed)


def test_an_archive_must_hold_one_table(read):
    both = zipped({"a.csv": "x\n1\n", "b.csv": "x\n2\n", "terms.txt": "Use these figures as you please."})
    with pytest.raises(StudyError, match=r"2 tables: a\.csv, b\.csv"):
        read(both)
    assert read(both, sheet="b").frame.x.tolist() == [2]
    with pytest.raises(StudyError, match="archives within archives"):
        read(gzip.compress(gzip.compress(gzip.compress(b"x\n1\n"))))
