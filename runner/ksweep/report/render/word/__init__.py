"""The Word file, with real headings, captions and three-line tables."""

import io
import re
import struct
from dataclasses import replace

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm
from docx.text.paragraph import Paragraph

from ksweep.report import charts
from ksweep.report.blocks import (
    Block,
    Cell,
    Figure,
    Formula,
    Heading,
    Points,
    Table,
    Text,
    Tiles,
    cell,
    printable,
)
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Chapter
from ksweep.report.paper.author import Author as Author
from ksweep.report.paper.whole import Paper
from ksweep.report.paper.whole import write_paper as write_paper
from ksweep.report.render import images
from ksweep.report.render.word import formula
from ksweep.report.render.word.elements import add_field, bookmark, bookmarked
from ksweep.report.render.word.grid import add_grid, column_groups
from ksweep.report.render.word.styles import CODE_FONT, TEXT_WIDTH, new_document, new_paper, set_language

_TALL_PANEL = 520
"""In pixels. A taller panel has a line for each of many names, which could not be read if it were made small."""
_TALLEST_PICTURE = {"Normal": 21.0, "Body Text": 8.5}
"""In centimetres, by the style of the running text. In the paper, a taller one would leave half a page empty."""
_PNG_SIZE = slice(16, 24)
"""Where a PNG file has its width and height."""
_HYPHEN_FOR_MINUS = re.compile(r"(?<= )-(?=\d+\.\d)")
"""A line could break after it."""
_MOST_ROWS = 150
_TEXT_STYLES = {"note": "Note", "code": "Code"}


def _picture_width(png: bytes, tallest: float) -> float:
    """In centimetres: its natural size, if the page has room for that."""
    width, height = struct.unpack(">II", png[_PNG_SIZE])
    natural = TEXT_WIDTH * width / images.SCALE / (0.9 * charts.WIDTH)
    return min(natural, TEXT_WIDTH, tallest * width / height)


def _mark(kind: str, number: int) -> int:
    """A caption's own number among the bookmarks."""
    return 2 * number + (kind == "table")


class _Writer:
    def __init__(
        self, narrator: Narrator, document: Document, pictures: dict[str, bytes], body: str = "Normal"
    ) -> None:
        """`body` is the style of running text."""
        self.body = body
        self.tallest = _TALLEST_PICTURE[body]
        self.narrator = narrator
        self.document = document
        self.pictures = pictures
        self.counts = {"figure": 0, "table": 0}

    def paragraph(self, text: str = "", style: str = "Normal") -> Paragraph:
        return self.document.add_paragraph(printable(text), style)

    def caption(self, kind: str, title: str, *, keeps_with_next: bool = True) -> None:
        self.counts[kind] += 1
        paragraph = self.paragraph(style="Caption")
        with bookmarked(paragraph, _mark(kind, self.counts[kind])):
            paragraph.add_run(f"{self.narrator.text(kind)} ")
            add_field(paragraph, f"SEQ {kind.title()}", self.counts[kind])
        paragraph.add_run(f"  {printable(title)}")
        paragraph.paragraph_format.keep_with_next = keeps_with_next

    def running_text(self, text: str, style: str) -> None:
        """Each mention of a table or a figure is a reference to its caption."""
        paragraph = self.paragraph(style=style)
        kinds = {self.narrator.text(kind): kind for kind in self.counts}
        for i, piece in enumerate(re.split(f"((?:{'|'.join(kinds)})\u00a0[0-9]+)", printable(text))):
            if i % 2:
                word, _, number = piece.partition("\u00a0")
                add_field(paragraph, f"REF {bookmark(_mark(kinds[word], int(number)))} \\h", piece)
            elif piece:
                paragraph.add_run(_HYPHEN_FOR_MINUS.sub("−", piece))

    def table(self, table: Table) -> None:
        """A wide table is set in parts, and a long one is cut."""
        self.caption("table", table.title)
        shown = replace(table, rows=table.rows[:_MOST_ROWS])
        rows = [[cell(entry) for entry in row] for row in (shown.head, *shown.rows)]
        note = table.note
        if len(table.rows) > _MOST_ROWS:
            cut = self.narrator.text("table_cut", shown=_MOST_ROWS, total=len(table.rows))
            note = self.narrator.sentences(note, cut)
        numeric = shown.numeric
        groups = column_groups(shown)
        for columns in groups:
            part = [[row[j] for j in columns] for row in rows]
            add_grid(self.document, part, [numeric[j] for j in columns], table.marked)
            self.paragraph(note if columns is groups[-1] else "", "Note")

    def figure(self, figure: Figure) -> None:
        paragraph = self.paragraph()
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = True
        png = self.pictures.get(figure.key)
        is_long_list = any(panel["height"] > _TALL_PANEL for panel in figure.panels)
        tallest = _TALLEST_PICTURE["Normal"] if is_long_list else self.tallest
        if png:
            picture = paragraph.add_run().add_picture(io.BytesIO(png), Cm(_picture_width(png, tallest)))
            picture._inline.attrib.update({"distL": "0", "distR": "0"})
            picture._inline.docPr.set("descr", printable(figure.title))
        else:
            paragraph.add_run(self.narrator.text("figure_without_font", file=f"figures/{figure.key}.svg"))
        self.caption("figure", figure.title.rstrip(".。"), keeps_with_next=bool(figure.note))
        if figure.note:
            self.paragraph(figure.note, "Note")

    def points(self, points: Points) -> None:
        self.paragraph(points.title, "Heading 3")
        for item in points.items:
            paragraph = self.paragraph(style="List Bullet")
            for i, piece in enumerate(printable(item).split("`")):
                is_code = i % 2 == 1
                paragraph.add_run(piece).font.name = CODE_FONT if is_code else None

    def tiles(self, tiles: Tiles) -> None:
        rows = [
            [Cell(tile.label) for tile in tiles.items],
            [Cell(tile.value, strong=True) for tile in tiles.items],
            [Cell(tile.note) for tile in tiles.items],
        ]
        add_grid(self.document, rows, numeric=[False] * len(tiles.items))
        self.paragraph(style="Cell")

    def with_symbols(self, text: str) -> None:
        paragraph = self.paragraph(style=self.body)
        for i, piece in enumerate(re.split("⟪(.*?)⟫", printable(text))):
            if i % 2:
                paragraph._p.append(formula.inline(piece))
            else:
                paragraph.add_run(piece)

    def chapters(self, chapters: list[Chapter]) -> None:
        for chapter in chapters:
            self.paragraph(chapter.title, "Heading 1")
            for block in chapter.blocks:
                self.block(block)

    def content(self) -> bytes:
        set_language(self.document, self.narrator.language)
        sink = io.BytesIO()
        self.document.save(sink)
        return sink.getvalue()

    def block(self, block: Block) -> None:
        match block:
            case Heading(text):
                self.paragraph(text, "Heading 2")
            case Text(text, "lead"):
                self.paragraph().add_run(printable(text)).bold = True
            case Text(text, "symbols"):
                self.with_symbols(text)
            case Text(text, style):
                self.running_text(text, _TEXT_STYLES.get(style, self.body))
            case Formula(source):
                self.document.paragraphs[-1].paragraph_format.keep_with_next = True
                self.paragraph()._p.append(formula.displayed(source))
            case Points():
                self.points(block)
            case Tiles():
                self.tiles(block)
            case Table():
                self.table(block)
            case Figure():
                self.figure(block)


def build(narrator: Narrator, chapters: list[Chapter], pictures: dict[str, bytes]) -> bytes:
    """The content of report.docx. `pictures` holds each figure's PNG by its key."""
    title = printable(narrator.files.run.title)
    document = new_document(title)
    writer = _Writer(narrator, document, pictures)
    writer.paragraph(title, "Title")
    writer.paragraph(narrator.scope(), "Note")
    writer.chapters(chapters)
    return writer.content()


def build_paper(narrator: Narrator, paper: Paper, pictures: dict[str, bytes]) -> bytes:
    """The content of paper.docx. `pictures` holds each figure's PNG by its key."""
    title = printable(narrator.files.run.title)
    writer = _Writer(narrator, new_paper(title, indented=narrator.language == "zh"), pictures, body="Body Text")
    writer.paragraph(title, "Title")
    for label, text in paper.front.items():
        paragraph = writer.paragraph(style="Abstract")
        paragraph.add_run(label).bold = True
        paragraph.add_run(printable(text))
    writer.chapters(paper.chapters)
    if paper.references:
        writer.paragraph(narrator.text("paper_references"), "Heading 1")
    for reference in paper.references:
        writer.paragraph(reference, "Reference")
    return writer.content()
