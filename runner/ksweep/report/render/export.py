"""The report to take away: every figure as SVG and PNG, a workbook, a Word file and the paper."""

import logging
from itertools import pairwise

lazy import pandas as pd

from ksweep.report import outline
from ksweep.report.blocks import Block, Figure, Flows, Heading, Members, Paths, Table
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Chapter
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from ksweep.report.render import images, word, workbook
from ksweep.result.files import ResultFiles

log = logging.getLogger("ksweep")
_MOST_ROWS_IN_TEXT = 20


def _is_for_appendix(block: Block) -> bool:
    """A look-up table. The members are folded only because the page has a better list of them."""
    if not isinstance(block, Table) or block.key == "members":
        return False
    scrolls_on_the_page = bool(block.filters) and len(block.rows) > _MOST_ROWS_IN_TEXT
    return block.folded or scrolls_on_the_page


def _without_empty_headings(blocks: list[Block]) -> list[Block]:
    end = Heading("")
    return [
        block
        for block, following in pairwise([*blocks, end])
        if not (isinstance(block, Heading) and isinstance(following, Heading))
    ]


def _printed_chapters(narrator: Narrator) -> list[Chapter]:
    """Numbered, for the chosen candidate, and with the look-up tables moved to an appendix."""
    chapters = []
    appendix: list[Block] = []
    for position, chapter in enumerate(outline.chapters(narrator, whole=True), 1):
        body: list[Block] = []
        for block in chapter.blocks_for(narrator):
            if _is_for_appendix(block):
                appendix.append(block)
            elif not isinstance(block, Members | Flows | Paths):
                body.append(block)
        title = f"{position}  {chapter.title}"
        chapters.append(Chapter(key=chapter.key, title=title, blocks=_without_empty_headings(body)))
    return [*chapters, Chapter(key="appendix", title=narrator.text("appendix"), blocks=appendix)]


def _paper(files: ResultFiles, drawn: dict[str, bytes]) -> bytes:
    """`drawn` holds the PNG of each SVG that the report has already."""
    author = Author(files)
    written = write_paper(author)
    figures = [block for chapter in written.chapters for block in chapter.blocks if isinstance(block, Figure)]
    svgs = {figure.key: images.svg(figure) for figure in figures}
    pngs = {key: drawn.get(svg) or images.png(svg) for key, svg in svgs.items() if not images.lacks_font(svg)}
    return word.build_paper(author, written, pngs)


def export_files(files: ResultFiles, rows: pd.DataFrame | None) -> dict[str, bytes]:
    """The content of each file of an export, by its path within the export's folder.

    `rows` are the table's own, in the order of labels.csv; None if the data file is gone.
    """
    narrator = Narrator(files)
    chapters = _printed_chapters(narrator)
    blocks = [block for chapter in chapters for block in chapter.blocks]
    tables = [block for block in blocks if isinstance(block, Table)]
    svgs = {block.key: images.svg(block) for block in blocks if isinstance(block, Figure)}
    pngs = {key: images.png(svg) for key, svg in svgs.items() if not images.lacks_font(svg)}
    if len(pngs) < len(svgs):
        advice = "%d figure(s) hold Chinese text, and no installed font has it, so they are SVG only. Install %s."
        log.warning(advice, len(svgs) - len(pngs), images.FONT_NEEDED)
    return {
        "report.docx": word.build(narrator, chapters, pngs),
        "paper.docx": _paper(files, {svgs[key]: png for key, png in pngs.items()}),
        "tables.xlsx": workbook.build(narrator, tables, rows),
        **{f"figures/{key}.svg": svg.encode() for key, svg in svgs.items()},
        **{f"figures/{key}.png": png for key, png in pngs.items()},
    }
