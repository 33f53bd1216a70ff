"""report.html: one file that works offline.

The chosen candidate's text and tables are plain HTML. The charts, and the other candidates' share of the page, travel
compressed beside it.
"""

from collections.abc import Iterable
from itertools import groupby

from markupsafe import Markup

from ksweep.report import charts, colours, outline
from ksweep.report.analyses import lead_of
from ksweep.report.blocks import Block, Figure, Flows, Members, Paths, Table
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Chapter
from ksweep.report.render.markup import block_html, fill
from ksweep.report.render.page_data import Address, PageData
from ksweep.report.undrawn_rows import UndrawnRows, undrawn_rows
from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.texts import catalogue

_SCRIPT_WORDS = "page_"
"""The texts that the script says begin with this."""


def _live(blocks: Iterable[Block]) -> list[object]:
    """What the script needs for each element of the class `live` in these blocks, in order."""
    live: list[object] = []
    for block in blocks:
        if isinstance(block, Figure):
            live.extend(block.panels)
        elif isinstance(block, Members):
            live.append({"figures": block.columns, "filled": block.filled})
        elif isinstance(block, Paths):
            live.append(None)
        elif isinstance(block, Flows):
            live.append(block.opening)
    return live


def _add_block(page_data: PageData, narrator: Narrator, block: Block) -> Address:
    group = block.key if isinstance(block, Table | Figure) else type(block).__name__
    return page_data.add(group, {"html": block_html(block, narrator.text), "live": _live([block])})


def _clusters(narrator: Narrator, candidate: CandidateRecord) -> list[dict[str, object]]:
    """By label, so that 0 is noise."""
    described = zip(narrator.names(candidate), narrator.titles(candidate), narrator.palette(candidate), strict=True)
    return [
        {"label": label, "name": name, "title": title, "colour": colour, "ink": colours.ink_on(colour)}
        for label, (name, title, colour) in enumerate(described)
    ]


def _candidate(
    page_data: PageData, narrator: Narrator, candidate: CandidateRecord, chapters: list[Chapter], undrawn: UndrawnRows
) -> dict[str, object]:
    labels = [page_data.add_pooled("labels", narrator.pooled_labels(candidate))]
    if candidate.name in undrawn.labels:
        labels.append(page_data.add("labels of undrawn rows", undrawn.labels[candidate.name]))
    parts = {
        chapter.key: [_add_block(page_data, narrator, block) for block in chapter.blocks_for(narrator, candidate)]
        for chapter in chapters
        if chapter.switched
    }
    return {
        "name": candidate.name,
        "label": narrator.label(candidate),
        "pipeline": narrator.pipeline(candidate.pipeline),
        "algorithm": narrator.method(candidate.method),
        "k": str(candidate.k) if candidate.k else narrator.text("all_noise"),
        "noise": candidate.noise,
        "sizes": [candidate.noise, *candidate.sizes],
        "clusters": _clusters(narrator, candidate),
        "labels": labels,
        "parts": parts,
    }


def _rows(narrator: Narrator, undrawn: UndrawnRows) -> dict[str, object]:
    """The rows that the search knows, and what it says of those that it does not."""
    dataset = narrator.results.dataset
    left_out = narrator.details.dataset.ledger.left_out
    unnamed = sum(group.count - len(group.names) for group in left_out)
    unlisted = []
    if len(narrator.ids) + len(undrawn.ids) < dataset.rows_used:
        unlisted.append(narrator.text("search_sample", shown=len(narrator.ids), total=dataset.rows_used))
    if unnamed:
        unlisted.append(narrator.text("search_left_out", count=unnamed))
    return {
        "drawn": narrator.pooled_ids(),
        "others": undrawn.ids,
        "total": dataset.rows_used,
        "leftOut": [{"reason": narrator.message(group.reason), "ids": group.names} for group in left_out],
        "unlisted": unlisted,
        "periods": narrator.details.panel.periods if narrator.details.panel else [],
    }


def _page_data(narrator: Narrator, chapters: list[Chapter], shown: dict[str, list[Block]]) -> str:
    """`shown` holds each chapter's blocks for the chosen candidate, by key."""
    page_data = PageData()
    undrawn = undrawn_rows(narrator)
    page_data.add_pooled("ids", narrator.pooled_ids())
    candidates = [_candidate(page_data, narrator, one, chapters, undrawn) for one in narrator.results.candidates]
    texts = catalogue(narrator.language)
    words = {code.removeprefix(_SCRIPT_WORDS): texts[code] for code in texts if code.startswith(_SCRIPT_WORDS)}
    places: dict[str | None, int] = {name: place for place, name in enumerate(narrator.candidates)}
    manifest = {
        "config": charts.CONFIG,
        "words": words | {code: texts[code] for code in ("comma", "semicolon")},
        "rows": _rows(narrator, undrawn),
        "first": {key: page_data.add("first", _live(blocks)) for key, blocks in shown.items()},
        "chosen": places.get(narrator.results.chosen),
        "candidates": candidates,
    }
    return page_data.packed(manifest)


def render(files: ResultFiles) -> str:
    """The whole of report.html."""
    narrator = Narrator(files)
    chapters = outline.chapters(narrator)
    shown = {chapter.key: list(chapter.blocks_for(narrator)) for chapter in chapters}
    return fill(
        "report.html",
        title=files.run.title,
        language=narrator.language,
        text=narrator.text,
        scope=narrator.scope(),
        chapters=chapters,
        groups=[(switched, list(group)) for switched, group in groupby(chapters, lambda chapter: chapter.switched)],
        shown=shown,
        switchable=len(narrator.candidates) > 1,
        page_data=Markup(_page_data(narrator, chapters, shown)),
    )


def summary_html(files: ResultFiles) -> str:
    """The first screen, as a fragment for a notebook."""
    narrator = Narrator(files)
    lead = lead_of(narrator)
    every = [*lead.answer(narrator), *lead.cautions(narrator)]
    blocks = [block for block in every if not isinstance(block, Figure)]  # a fragment has no script to draw them
    return fill("summary.html", title=files.run.title, scope=narrator.scope(), blocks=blocks, text=narrator.text)
