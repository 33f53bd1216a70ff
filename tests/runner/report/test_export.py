from xml.etree import ElementTree

import docx
import openpyxl
import pytest

from ksweep.report.blocks import Cell, Figure, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.render import images, workbook
from ksweep.report.render.export import export_files
from ksweep.report.render.word.grid import column_groups
from ksweep.result.writer import write_export


@pytest.fixture(scope="module")
def exported(odd, odd_table, tmp_path_factory):
    target = tmp_path_factory.mktemp("导出")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(images, "has_chinese_font", lambda: True)
        write_export(target, export_files(odd, odd_table.set_index("id").assign(remark="=A1")))
    return target


def visible(texts):
    return [text.replace("\x07", "\ufffd") for text in texts]


def test_every_figure_is_an_svg_and_a_png(exported, odd, blocks_of):
    keys = [key for key, block in blocks_of(odd).items() if isinstance(block, Figure)]
    assert sorted(file.name for file in (exported / "figures").iterdir()) == sorted(
        f"{key}.{kind}" for key in keys for kind in ("png", "svg")
    )
    texts = {text.strip() for text in ElementTree.parse(exported / "figures" / "dendrogram.svg").getroot().itertext()}
    assert texts >= {"</script>", "<b>x</b>", "constructor", "if", "bell\ufffd", "\\'\""}


def test_the_map_and_the_solid_view_are_exported(countries, blocks_of):
    blocks = blocks_of(countries)
    for key in ("map", "scatter-3d"):
        drawn = images.svg(blocks[key])
        assert drawn.count("<path") > 167 and "No Help Needed" in drawn and "NaN" not in drawn


def test_the_workbook_has_the_rows_and_every_table_as_text_and_numbers(exported, odd, odd_table, blocks_of):
    book = openpyxl.load_workbook(exported / "tables.xlsx")
    columns = {head: values for head, *values in book["Rows"].iter_cols(values_only=True)}
    assert columns["id"] == visible(odd_table["id"])
    assert columns["Cluster"] == list(odd.labels[odd.results.chosen])
    assert columns["GDP.pc"] == pytest.approx(list(odd_table["GDP.pc"])) and columns["remark"] == ["=A1"] * 10
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    titles = {block.title for block in blocks_of(odd).values() if isinstance(block, Table)}
    assert {sheet["A1"].value for sheet in book} >= titles


def test_the_word_file_has_real_tables_and_the_pictures(exported, odd):
    document = docx.Document(exported / "report.docx")
    cells = " ".join(cell.text for table in document.tables for row in table.rows for cell in row.cells)
    assert all(text in cells for text in visible(["</script>", "=1+1", "bell\x07", "健康类"]))
    assert len(document.inline_shapes) == len(list((exported / "figures").glob("*.png")))
    assert document.paragraphs[0].text == "<b>Odd</b>"


def test_rows_beyond_a_sheet_go_on_the_next_and_missing_data_is_said(odd, odd_table, monkeypatch, tmp_path):
    monkeypatch.setattr(workbook, "MOST_ROWS", 6)
    (tmp_path / "book.xlsx").write_bytes(workbook.build(Narrator(odd), [], None))
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    values = [row[3] for name in ("Rows", "Rows 2") for row in book[name].iter_rows(min_row=2, values_only=True)]
    assert values == pytest.approx(list(odd_table["GDP.pc"]))
    assert "data file was not found" in book["Contents"]["A2"].value


def test_without_a_chinese_font_no_boxes_are_drawn(odd, monkeypatch, caplog):
    monkeypatch.setattr(images, "has_chinese_font", lambda: False)
    names = {name.removeprefix("figures/") for name in export_files(odd, None)}
    assert "dendrogram.svg" in names and "dendrogram.png" not in names and "study.png" in names
    assert "Noto Sans CJK SC" in caplog.text


@pytest.mark.parametrize(
    ("naming", "filters"),
    [(["Column"], ()), (["Column", "Category"], ()), (["Pipeline", "Algorithm", Cell("k")], (0, 1, 2))],
)
def test_the_parts_of_a_wide_table_repeat_only_the_columns_that_name_a_row(naming, filters):
    row = [*naming, *map(number, range(10_000, 10_012))]
    groups = column_groups(Table(key="wide", title="", head=row, rows=[row], filters=filters))
    count = len(naming)
    assert [group[:count] for group in groups] == [list(range(count))] * 2
    assert [column for group in groups for column in group[count:]] == list(range(count, len(row)))
