"""The report to take away: every figure as SVG and PNG, a workbook and a Word file."""

import logging
from typing import TYPE_CHECKING

from ksweep.report import outline
from ksweep.report.blocks import Block, Figure, Heading, Members, Table
from ksweep.report.context import Context
from ksweep.report.render import images, word, workbook
from ksweep.result.files import ResultFiles

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("ksweep")


def _chapters(c: Context) -> list[tuple[str, list[Block]]]:
    """The sections for the chosen candidate, with the look-up tables moved to an appendix."""
    chapters, appendix = [], list[Block]()
    for i, section in enumerate(outline.sections(c), 1):
        body: list[Block] = []
        for block in section.fixed(c.chosen):
            if isinstance(block, Members) or (isinstance(block, Table) and block.folded and block.key != "members"):
                appendix += [block] if isinstance(block, Table) else []
            else:
                body.append(block)
        # A heading may have lost all that stood under it.
        following = [*body[1:], Heading("")]
        body = [
            a for a, b in zip(body, following, strict=True) if not (isinstance(a, Heading) and isinstance(b, Heading))
        ]
        chapters.append((f"{i}  {section.title}", body))
    return [*chapters, (c.t("appendix"), appendix)]


def export_files(stored: ResultFiles, rows: "pd.DataFrame | None") -> dict[str, bytes]:
    c = Context(stored)
    chapters = _chapters(c)
    blocks = [block for _, body in chapters for block in body]
    drawn = {block.key: images.svg(block) for block in blocks if isinstance(block, Figure)}
    pictures = {key: images.png(svg) for key, svg in drawn.items() if not images.lacks_font(svg)}
    if lacking := len(drawn) - len(pictures):
        advice = "%d figure(s) hold Chinese text, and no installed font has it, so they are SVG only. Install %s."
        log.warning(advice, lacking, images.FONT_NEEDED)
    return {
        "report.docx": word.build(c, chapters, pictures),
        "tables.xlsx": workbook.build(c, [block for block in blocks if isinstance(block, Table)], rows),
        **{f"figures/{key}.svg": svg.encode() for key, svg in drawn.items()},
        **{f"figures/{key}.png": png for key, png in pictures.items()},
    }
