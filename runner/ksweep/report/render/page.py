"""report.html: one file that works offline.

The chosen candidate's text and tables are plain HTML. The charts, and the other candidates' share of the page, travel
compressed beside it, as the cargo that `templates/page.js` unpacks.
"""

import base64
import json
import zlib
from itertools import groupby
from typing import TypedDict

from markupsafe import Markup

from ksweep.report import charts, outline
from ksweep.report.blocks import Figure, Members, Pooled
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Chapter
from ksweep.report.render.markup import fill
from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord


class _Part(TypedDict):
    """A chapter for one candidate, as the page's script takes it."""

    html: str
    live: list[object]
    """For each element of the class `live`, in order: a chart, or the columns of the list of members."""


class _Encoder:
    """Writes JSON in which each `Pooled` is a reference to its place in the pool."""

    def __init__(self) -> None:
        self.pool: dict[Pooled, int] = {}

    def _reference(self, pooled: Pooled) -> dict[str, int]:
        return {"$": self.pool.setdefault(pooled, len(self.pool))}

    def encode(self, value: object) -> str:
        return json.dumps(value, default=self._reference, separators=(",", ":"))


def _part(narrator: Narrator, chapter: Chapter, candidate: CandidateRecord | None) -> _Part:
    blocks = list(chapter.blocks_for(candidate))
    live: list[object] = []
    for block in blocks:
        if isinstance(block, Figure):
            live.extend(block.panels)
        elif isinstance(block, Members):
            live.append(block.columns)
    return _Part(html=fill("part.html", blocks=blocks, text=narrator.text), live=live)


def _cargo(narrator: Narrator, chapters: list[Chapter], shown: dict[str, _Part]) -> str:
    """`shown` holds the parts for the chosen candidate, by key."""
    encoder = _Encoder()
    first = encoder.encode({key: part["live"] for key, part in shown.items()})
    candidates = []
    for candidate in narrator.results.candidates:
        parts = {
            chapter.key: shown[chapter.key] if candidate is narrator.chosen else _part(narrator, chapter, candidate)
            for chapter in chapters
            if chapter.switched
        }
        candidates.append(
            {
                "pipeline": candidate.pipeline,
                "algorithm": narrator.method(candidate.method),
                "k": str(candidate.k),
                "parts": encoder.encode(parts),  # as text, so that only the candidate on show is ever parsed
            }
        )
    cargo = {
        "config": charts.CONFIG,
        "first": first,
        "chosen": list(narrator.candidates).index(narrator.chosen.name) if narrator.candidates else None,
        "candidates": candidates,
        "pool": [pooled.values for pooled in encoder.pool],
    }
    compressed = zlib.compress(encoder.encode(cargo).encode(), level=4)
    return base64.b64encode(compressed).decode()


def render(files: ResultFiles) -> str:
    """The whole of report.html."""
    narrator = Narrator(files)
    chapters = outline.chapters(narrator)
    shown = {chapter.key: _part(narrator, chapter, narrator.chosen_if_any) for chapter in chapters}
    return fill(
        "report.html",
        title=files.run.title,
        language=narrator.language,
        text=narrator.text,
        scope=narrator.scope(),
        chapters=chapters,
        groups=[(switched, list(group)) for switched, group in groupby(chapters, lambda chapter: chapter.switched)],
        html={key: Markup(part["html"]) for key, part in shown.items()},
        switchable=len(narrator.candidates) > 1,
        cargo=Markup(_cargo(narrator, chapters, shown)),
    )
