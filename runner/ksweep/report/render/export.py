"""The report to take away: every figure as SVG and PNG, a workbook and a Word file."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ksweep.report import outline
from ksweep.report.blocks import Block, Figure, Heading, Members, Table
from ksweep.report.context import Context
from ksweep.report.render import images, word, workbook
from ksweep.result import folder
from ksweep.result.files import ResultFiles
from ksweep_steps.errors import StudyError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("ksweep")
_RECORD = ".ksweep-export.json"
"""The hash of each file that an export wrote."""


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


def _files(stored: ResultFiles, rows: "pd.DataFrame | None") -> dict[str, bytes]:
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


def _recorded(target: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((target / _RECORD).read_bytes()))
    return {}


def _replace(file: Path, content: bytes) -> None:
    """Whole or not at all, and never through a link."""
    part = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        with part.open("xb") as stream:
            stream.write(content)
        part.replace(file)
    finally:
        part.unlink(missing_ok=True)


def _write(target: Path, files: dict[str, bytes]) -> None:
    ours = _recorded(target)
    # Names come from the folder, not from the record, so a record cannot point elsewhere.
    figures = [f"figures/{file.name}" for file in (target / "figures").glob("*") if f"figures/{file.name}" in ours]
    present = {n: folder.sha256((target / n).read_bytes()) for n in [*files, *figures] if os.path.lexists(target / n)}
    hashes = {name: folder.sha256(content) for name, content in files.items()}
    changed = [name for name in files if present.get(name) != hashes[name]]
    for name in (name for name in changed if name in present):
        if name not in ours:
            raise StudyError(f"{target / name} was not written by ksweep, so it stays. Move it, or give another --out.")
        (target / name).open("r+b").close()  # Windows refuses now, before anything has changed
    (target / "figures").mkdir(parents=True, exist_ok=True)
    try:
        for name in changed:
            if name in present and present[name] != ours[name]:
                log.warning("You had edited %s; your version is kept as %s", name, folder.set_aside(target / name))
            _replace(target / name, files[name])
            present[name] = ours[name] = hashes[name]
        for name in figures:
            if name not in files and present[name] == ours.pop(name):
                (target / name).unlink()
    finally:
        whole = {name: digest for name, digest in hashes.items() if present.get(name) == digest}
        _replace(target / _RECORD, json.dumps(ours | whole, indent=1).encode())


def export(stored: ResultFiles, target: Path, rows: "pd.DataFrame | None") -> list[Path]:
    """`rows` are the table's own, in the order of labels.csv; None if the data file is gone."""
    files = _files(stored, rows)
    try:
        _write(target, files)
    except OSError as error:
        raise folder.explain(error, target) from None
    return [target / name for name in files]
