"""The Word file, with real headings, captions and three-line tables."""

import io
import struct
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Cell, Chips, Figure, Heading, Points, Table, Text, Tiles, cell, printable
from ksweep.report.context import Context
from ksweep.report.render import images
from ksweep.report.sections.answer import scope

_WIDTH, _TALLEST = 16.6, 21.0
"""In centimetres, on A4."""
_MOST_ROWS, _MOST_COLUMNS = 150, 11
_STYLES = {"Normal": 10.5, "Title": 22, "Heading 1": 15, "Heading 2": 12.5, "Heading 3": 10.5, "Caption": 9.5}


def _child(parent: Any, tag: str, **attributes: object) -> Any:
    parent.append(element := OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()}))
    return element


def _field(paragraph: Any, code: str, shown: object) -> None:
    """A number that Word keeps up to date."""
    _child(paragraph._p, "fldSimple", instr=code).append(paragraph.add_run(str(shown))._r)


def _write(paragraph: Any, x: Cell) -> None:
    if x.cluster is not None:
        paragraph.add_run("■\u00a0").font.color.rgb = RGBColor.from_string(colours.of_cluster(x.cluster)[1:])
    paragraph.add_run(printable(x.written)).bold = x.strong


class _Writer:
    def __init__(self, c: Context, pictures: dict[str, bytes]) -> None:
        self.c, self.pictures, self.document = c, pictures, docx.Document()
        self.counts = {"figure": 0, "table": 0}
        page, styles = self.document.sections[0], self.document.styles
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm((21 - _WIDTH) / 2)
        page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        _field(page.footer.paragraphs[0], "PAGE", 1)
        for name in ("Note", "Cell", "Code"):
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        for name, size in (_STYLES | {"Note": 9, "Cell": 8.5, "Code": 8.5}).items():
            style, properties = styles[name], styles[name].element.get_or_add_rPr()
            properties.get_or_add_rFonts().attrib.clear()  # a theme font would override ours
            style.font.name, style.font.size = "Consolas" if name == "Code" else "Times New Roman", Pt(size)
            style.font.color.rgb = RGBColor(0, 0, 0)
            properties.rFonts.set(qn("w:eastAsia"), "SimHei" if name.startswith(("Title", "Heading")) else "SimSun")
        _child(styles["Normal"].element.rPr, "lang", eastAsia="zh-CN")
        for name, before, after in (("Normal", 0, 6), ("Cell", 2, 2), ("Note", 3, 10), ("Caption", 8, 3)):
            styles[name].paragraph_format.space_before, styles[name].paragraph_format.space_after = (
                Pt(before),
                Pt(after),
            )
        styles["Cell"].paragraph_format.line_spacing = 1

    def paragraph(self, text: str = "", style: str = "Normal") -> Any:
        return self.document.add_paragraph(printable(text), style)

    def caption(self, kind: str, title: str) -> None:
        self.counts[kind] += 1
        paragraph = self.paragraph(f"{self.c.t(kind)} ", "Caption")
        _field(paragraph, f"SEQ {kind.title()}", self.counts[kind])
        paragraph.add_run(f"  {printable(title)}")
        paragraph.paragraph_format.keep_with_next = True

    def grid(self, rows: list[list[Cell]], numeric: Sequence[bool], marked: int | None) -> None:
        table, style = self.document.add_table(len(rows), len(numeric)), self.document.styles["Cell"].style_id
        table.autofit = False
        needs = []
        for head, *body in zip(*rows, strict=True):
            longest_word = max(map(charts.text_width, head.written.split() or [""]))
            needs.append(22 + min(450, max(min(longest_word, 70), *(charts.text_width(x.written) for x in body), 0)))
        # Figures must not wrap, so it is the columns of text that give way.
        fixed = sum(need for need, is_number in zip(needs, numeric, strict=True) if is_number or need < 90)
        give = min(1, max(0.2, (620 - fixed) / max(sum(needs) - fixed, 1)))
        needs = [
            need if is_number or need < 90 else max(80, need * give)
            for need, is_number in zip(needs, numeric, strict=True)
        ]
        widths = [Cm(_WIDTH * need / sum(needs)) for need in needs]
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        short = len(rows) <= 16 and sum(len(x.text) for row in rows for x in row) < 1200  # so it stays on one page
        for i, (row, values) in enumerate(zip(table.rows, rows, strict=True)):
            _child(row._tr.get_or_add_trPr(), "cantSplit")
            if not i:
                _child(row._tr.trPr, "tblHeader")
            for place, x, is_number, width in zip(row.cells, values, numeric, widths, strict=True):
                place.width, paragraph = width, place.paragraphs[0]
                paragraph._p.style = style  # by id: looking the style up for every cell is slow
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
                paragraph.paragraph_format.keep_with_next = i < 2 or short
                _write(paragraph, x._replace(strong=x.strong or not i))
                if lines := {"top": 10, "bottom": 5} if not i else {"bottom": 10} if i == len(rows) - 1 else {}:
                    borders = _child(place._tc.tcPr, "tcBorders")
                    for side, size in lines.items():
                        _child(borders, side, val="single", sz=size, color="000000")
                if i - 1 == marked:
                    _child(place._tc.tcPr, "shd", val="clear", fill="EEF3F8")

    def table(self, table: Table) -> None:
        """A wide table is set in parts, each with the first column."""
        self.caption("table", table.title)
        rows, numeric = [[cell(x) for x in row] for row in (table.head, *table.rows[:_MOST_ROWS])], table.numeric
        keys = 1 if numeric[1:2] != [False] else 3 if len(numeric) > _MOST_COLUMNS else 1
        parts = -(-(len(numeric) - keys) // (_MOST_COLUMNS - keys))
        step = -(-(len(numeric) - keys) // parts)
        cut = self.c.t("table_cut", shown=_MOST_ROWS, total=len(table.rows)) if len(table.rows) > _MOST_ROWS else ""
        for start in range(keys, len(numeric), step):
            shown = [*range(keys), *range(start, min(start + step, len(numeric)))]
            self.grid([[row[j] for j in shown] for row in rows], [numeric[j] for j in shown], table.marked)
            self.paragraph(self.c.sentences(table.note, cut) if start + step >= len(numeric) else "", "Note")

    def figure(self, figure: Figure) -> None:
        paragraph = self.paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        if picture := self.pictures.get(figure.key):
            width, height = struct.unpack(">II", picture[16:24])
            natural = _WIDTH * width / images.SCALE / (0.9 * charts.WIDTH)
            shape = paragraph.add_run().add_picture(
                io.BytesIO(picture), Cm(min(natural, _WIDTH, _TALLEST * width / height))
            )
            shape._inline.attrib.update({"distL": "0", "distR": "0"})
            shape._inline.docPr.set("descr", printable(figure.title))
        else:
            paragraph.add_run(self.c.t("figure_without_font", file=f"figures/{figure.key}.svg"))
        self.caption("figure", figure.title.rstrip(".。"))
        self.paragraph(figure.note, "Note")

    def block(self, block: Block) -> None:
        match block:
            case Heading(text):
                self.paragraph(text, "Heading 2")
            case Text(text, "lead"):
                self.paragraph().add_run(printable(text)).bold = True
            case Text(text, style):
                self.paragraph(text, {"note": "Note", "code": "Code"}.get(style, "Normal"))
            case Points(title, items):
                self.paragraph(title, "Heading 3")
                for item in items:
                    paragraph = self.paragraph(style="List Bullet")
                    for i, piece in enumerate(printable(item).split("`")):
                        paragraph.add_run(piece).font.name = "Consolas" if i % 2 else None
            case Chips(clusters):
                paragraph = self.paragraph()
                for x in clusters:
                    _write(paragraph, x)
                    paragraph.add_run("\u2003 ")
            case Tiles(items):
                self.grid(
                    [[Cell(tile[i], strong=i == 1) for tile in items] for i in range(3)], [False] * len(items), None
                )
                self.paragraph(style="Cell")
            case Table():
                self.table(block)
            case Figure():
                self.figure(block)


def build(c: Context, chapters: list[tuple[str, list[Block]]], pictures: dict[str, bytes]) -> bytes:
    """`pictures` holds each figure's PNG by its key."""
    writer, title = _Writer(c, pictures), printable(c.stored.old_run["title"])
    about = writer.document.core_properties
    about.title, about.author, about.comments = title[:255], "", ""
    writer.paragraph(title, "Title")
    writer.paragraph(scope(c), "Note")
    for heading, blocks in chapters:
        writer.paragraph(heading, "Heading 1")
        for block in blocks:
            writer.block(block)
    writer.document.save(sink := io.BytesIO())
    return sink.getvalue()
