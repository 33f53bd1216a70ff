import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ksweep_steps.errors import StudyError
from ksweep_steps.table import limits
from ksweep_steps.table.reading.read import builtin_table, read_table, table_from_frame
from ksweep_steps.table.spec import Reading

HEAD, BODY = "name,x,y\n", "Ann Lee,1.5,10\nBo,-2.25,2000\nCy,3,30\nDi,4.125,45\n"
CLEAN = HEAD + BODY
VALUES = {"name": ["Ann Lee", "Bo", "Cy", "Di"], "x": [1.5, -2.25, 3, 4.125], "y": [10, 2000, 30, 45]}
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def cells(table):
    return table.frame.to_dict("list")


def codes(table):
    return [decision.code for decision in table.decisions]


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "thousands commas": CLEAN.replace("2000", '"2,000"'),
    "thousands spaces": CLEAN.replace("2000", "2\xa0000"),
    "currency": CLEAN.replace("1.5", "$1.50 ").replace("-2.25", "($2.25)"),
    "full-width": CLEAN.replace("1.5", "１．５").replace("-", "−"),
    "padded": CLEAN.replace(",", " , ").replace("Ann Lee", '"Ann Lee"'),
    "aligned": CLEAN.replace("Ann Lee", '"Ann Lee"').replace(",", "   "),
    "aligned with decimal commas": CLEAN.replace("Ann Lee", '"Ann Lee"').replace(",", " ").replace(".", ","),
    "blank rows": "\n" + CLEAN.replace("\nBo", "\n\n,,\n  \nBo") + ",,\n\n",
    "blank column": CLEAN.replace("\n", ",\n"),
    "separator after data only": HEAD + BODY.replace("\n", ",\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Survey of 2020,,\n" + CLEAN,
    "export details": "Source,Office\nRows,4\n\n" + CLEAN,
    "comments": "# made by a logger\n# a, b, c, d\n" + CLEAN,
    "units": HEAD + ",(kg),(cm)\n" + BODY,
    "dashes": HEAD + ",-,-\n" + BODY,
    "group names": "who,size,size\n" + CLEAN,
    "notes": CLEAN + "\nSource: the office, 2020\n注：估计值,,\n",
    "total": CLEAN + "Total,6.375,2085\n",
    "total and average": CLEAN + "合 计,6.375,2085\nAverage,1.59,521\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    assert cells(read(SAVED[way])) == VALUES


@pytest.mark.parametrize(
    ("encoding", "name", "place"), [("gbk", "地区", "北京"), ("cp1252", "País", "España"), ("utf-8", "地区", "Zürich")]
)
def test_encodings(read, encoding, name, place):
    assert cells(read(f"{name},x\n{place},1\nb,2\n".encode(encoding))) == {name: [place, "b"], "x": [1, 2]}


def test_a_stated_encoding_is_used_or_refused_with_the_line(read):
    content = "name,x\na,1\nКиев,2\n".encode("cp1251")
    assert cells(read(content, encoding="cp1251"))["name"] == ["a", "Киев"]
    with pytest.raises(StudyError, match="The encoding is not utf-8: line 3"):
        read(content, encoding="utf-8")


@reusing_files
@given(st.text(st.characters(categories=["L", "So"], min_codepoint=0xA1), min_size=1, max_size=3), st.integers(0, 3000))
def test_valid_utf8_is_never_garbled(read, word, rows_before):
    table = read("name,x\n" + "a,1.5\n" * rows_before + f"b{word}b,2\n")
    assert table.columns["name"].text[-1].as_py() == unicodedata.normalize("NFC", f"b{word}b")


def test_utf8_with_a_stray_byte_opens_or_names_its_line(read):
    assert cells(read("x,note\n1,it’s\n".encode() + b"2,b\xa0c\n"))["x"] == [1, 2]
    with pytest.raises(StudyError, match="The encoding is not utf-8: line 3"):
        read("x,note\n1,“a”\n".encode() + b"2,b\xa0c\n")


@reusing_files
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5), st.sampled_from(".,"))
def test_floats_are_correctly_rounded(read, values, mark):
    text = "name;x\n" + "".join(f"r{i};{value!r}\n".replace(".", mark) for i, value in enumerate(values))
    assert read(text, decimal=mark).columns["x"].values.tolist() == values


def test_a_comma_is_decided_by_the_rest_of_its_column(read):
    table = read('name,share,area\na,"0,232","652,230"\nb,"1,188","2,381,741"\n')
    assert cells(table) == {"name": ["a", "b"], "share": [0.232, 1.188], "area": [652230, 2381741]}


@pytest.mark.parametrize("content", ['name,x\na,12\nb,"652,230"\n', "name;x\na;12\nb;652.230\n"])
def test_an_ambiguous_mark_asks_for_decimal(read, content):
    with pytest.raises(StudyError, match=r"'652.230' in column 'x', line 3.*`decimal"):
        read(content)
    assert {cells(read(content, decimal=mark))["x"][1] for mark in ".,"} == {652.23, 652230}


def test_a_percentage_among_fractions_is_not_taken_at_face_value(read):
    assert cells(read("name,x\na,58.1%\nb,2%\nc,0\n"))["x"] == [58.1, 2, 0]
    assert read("name,x\na,0.5\nb,2%\nc,0.25\n").columns["x"].unreadable.tolist() == [1]


def test_marks_for_a_missing_value(read):
    table = read("x,school,zone\n1,None,NA\n#DIV/0!,NA,EU\n-,High,AF\n-999.0,High,EU\nn/a,Low,AF\n", na=["-999"])
    assert {name: column.absent.tolist() for name, column in table.columns.items()} == {
        "x": [False, True, True, True, True],
        "school": [False, True, False, False, False],
        "zone": [False] * 5,
    }


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (CLEAN.replace("Bo", "Congo, Rep."), 3),
        (CLEAN.replace("Ann Lee", "Congo, Rep."), 2),
        (CLEAN.replace("Bo,-2.25,2000", "Congo, Rep.,1,"), 3),
        (CLEAN.replace("Di,4.125,45", "Di,4"), 5),
        (CLEAN.replace("Ann Lee", '"Ann\nLee"').replace("Cy,3", "Cy,3,5"), 5),
        (CLEAN.replace("Bo", '"Bo'), 3),
        ("x,y\n1,5,2,5\n3,5,4,5\n5,5,6,1\n", 1),
        ("x\n1,5\n3,5\n5,5\n", 1),
    ],
)
def test_columns_never_shift(read, content, line):
    with pytest.raises(StudyError, match=f"[Ll]ine {line} "):
        read(content)


@pytest.mark.parametrize("above", ["", "A title\n\n"])
def test_without_a_header_the_first_row_is_kept(read, above):
    table = read(above + BODY)
    assert cells(table) == dict(zip(["col1", "col2", "col3"], VALUES.values(), strict=True))
    assert "read_no_header" in codes(table)


def test_a_slip_or_a_gap_in_the_first_row_does_not_make_it_a_header(read):
    assert len(read(BODY.replace("1.5", "1.5o"))) == len(read(BODY.replace("1.5", "NA"))) == 4


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("place,2019,2020\n", ["place", "2019", "2020"]),
        (",x,y\n", ["col1", "x", "y"]),
        ("NO,010,健康类\n", ["NO", "010", "健康类"]),
        ("on,GDP.pc,a[1]\n", ["on", "GDP.pc", "a[1]"]),
        ("place,2019,2020\n,mean,mean\n", ["place", "2019", "2020"]),
    ],
)
def test_unusual_names(read, head, names):
    assert cells(read(head + BODY)) == dict(zip(names, VALUES.values(), strict=True))


def test_wavelengths_are_a_header(read):
    assert list(read("nm,400.5,402,410\na,0.1,0.5,0.2\nb,0.3,0.1,0.9\n").columns) == ["nm", "400.5", "402", "410"]


def test_a_first_row_of_placeholders_is_not_taken_for_units(read):
    assert read(HEAD + "Al,pending,pending\n" + BODY).columns["x"].unreadable.tolist() == [0]


def test_merged_cells_above_tell_repeated_names_apart(read):
    table = read("place,men,,women,\n,old,young,old,young\na,1,2,3,4\nb,5,6,7,9\n")
    assert list(table.columns) == ["place", "men old", "men young", "women old", "women young"]


def test_row_names_as_r_writes_them(read):
    assert cells(read('"x" "y"\n"a" 1 2\n"b" 3 4\n')) == {"col1": ["a", "b"], "x": [1, 3], "y": [2, 4]}


def test_columns_lined_up_with_runs_of_tabs(read):
    assert cells(read("1.5\t2\n3.5\t\t4\n5\t6\n")) == {"col1": [1.5, 3.5, 5], "col2": [2, 4, 6]}


def test_an_ambiguous_header_asks_for_header_row(read):
    with pytest.raises(StudyError, match=r"line 1 and line 2.*`header_row`"):
        read("姓名,身高,体重\n" + CLEAN)
    assert cells(read("姓名,身高,体重\n" + CLEAN, header_row=2)) == VALUES
    answers = "1,2,3\n2,2,1\n3,1,2\n"
    with pytest.raises(StudyError, match="`header_row`"):
        read(answers)
    assert [len(read(answers, header_row=row)) for row in ("none", 1)] == [3, 2]


def test_merged_group_names_above_the_header(read):
    table = read("序号,地区,收入,,支出,,比重\n,,城镇,农村,城镇,农村,\n1,北京,6,3,4,2,8.5\n2,天津,5,2,3,1,8.4\n")
    assert list(table.columns) == ["序号", "地区", "收入 城镇", "收入 农村", "支出 城镇", "支出 农村", "比重"]


def test_a_row_called_total_can_be_kept(read):
    content = "firm,x,y\nEni,1,5\nShell,4,7\nTotal,5,12\n"
    assert (len(read(content)), len(read(content, totals="keep"))) == (2, 3)


def test_totals_are_dropped_or_pointed_out(read):
    rows = "name,x,y\na,1,7\nb,2,3\nc,4,9\nd,5,2\n"
    assert len(read(rows + ",12,21\n")) == 4
    assert "read_total_kept" in codes(read(rows + "Total,1,8\n"))
    assert [len(read(rows + last)) for last in ("Total,1,8\n", "Total,40,70\n", "全国,3.2,5\n")] == [5, 4, 4]
    assert len(read("grade,x\nAverage,1\nGood,2\nAverage,3\n")) == 3


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, values in sheets.items():
            pd.DataFrame(values).to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def test_twelve_sheets_are_listed(read):
    book = workbook(**{f"Case{i}": {"x": [i, 20.5], "y": [3, 4]} for i in range(1, 13)})
    with pytest.raises(StudyError, match=r"Case1, Case2, .*Case12.*`sheet`"):
        read(book)
    assert cells(read(book, sheet="case6"))["x"] == cells(read(book, sheet=6))["x"] == [6, 20.5]
    with pytest.raises(StudyError, match="no sheet 'Cse6'"):
        read(book, sheet="Cse6")


def test_a_sheet_of_notes_is_no_rival(read):
    assert cells(read(workbook(Notes={"About": ["Made by the office"]}, Data=VALUES))) == VALUES


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (HEAD, "no rows"),
        (bytes(range(256)) * 8, "not a table"),
        (workbook(Data=VALUES)[:900], "cannot be read as a workbook"),
        (b"$FL2 and no more", "cannot be read as SPSS"),
        ("<html>\n<table>", "HTML"),
        ("," * 30_000 + "\n", "20,000 columns"),
    ],
    ids=range(8),
)
def test_bad_files_get_a_message(read, content, told):
    with pytest.raises(StudyError, match=told):
        read(content)


def test_bad_paths_get_a_message(tmp_path, read, monkeypatch):
    for path, told in ((tmp_path, "is not a file"), (tmp_path / "none.csv", "There is no file")):
        with pytest.raises(StudyError, match=told):
            read_table(path, Reading())
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    with pytest.raises(StudyError, match="the limit is"):
        read(CLEAN)


@settings(reusing_files, max_examples=200)
@given(st.lists(st.sampled_from([*',,;\t \n\n\n\r".-%a', "1", "25", "1,234", "NA", "Total", "é"]), max_size=30))
def test_any_text_is_a_table_or_a_message(read, pieces):
    try:
        table = read("".join(pieces))
    except StudyError as error:
        assert str(error)
    else:
        assert table.frame.shape == (len(table), len(table.columns))


def test_rows_know_their_line_among_blank_and_broken_ones(read):
    table = read('A title\n"the\nid",x\n\n"a\nb",1\n5" nail,2\n"Big" Mac,3\n\nNote: none\n')
    assert (table.lines.tolist(), cells(table)["the\nid"]) == ([5, 7, 8], ["a\nb", '5" nail', "Big Mac"])


def test_a_frame_keeps_its_named_index_and_parses_its_text():
    frame = pd.DataFrame({2019: ["1,5", "2"], "y": np.float32([24.7, 1]), "z": [1, "x"]}, index=["a", "b"])
    expected = {"col1": ["a", "b"], "2019": [1.5, 2], "y": [24.7, 1], "z": ["1", "x"]}
    assert cells(table_from_frame(frame, Reading())) == expected
    assert list(table_from_frame(frame.set_axis([5, 9]), Reading()).columns) == ["2019", "y", "z"]


def test_infinity_in_a_frame_is_not_a_number():
    table = table_from_frame(pd.DataFrame({"x": [1, np.inf, np.nan, 2]}), Reading())
    assert table.columns["x"].unreadable.tolist() == [1]


def test_builtin_tables():
    assert builtin_table("iris").frame["species"].value_counts().tolist() == [50, 50, 50]
    assert builtin_table("wine").frame["cultivar"].value_counts().tolist() == [71, 59, 48]
