"""report.html: one file that works offline.

The chosen candidate's text and tables are plain HTML. The charts, and the other candidates' share of the page, travel
compressed beside it.
"""

import base64
import json
import zlib
from itertools import groupby
from typing import Any

from markupsafe import Markup

from ksweep.report import charts, outline
from ksweep.report.blocks import Block, Candidate, Figure, Members, Shared
from ksweep.report.context import Context
from ksweep.report.render.markup import fill
from ksweep.report.sections.answer import scope
from ksweep.result.files import ResultFiles


class _Packer:
    """Turns blocks into HTML, and into the data that the page's script needs to bring them to life."""

    def __init__(self, c: Context) -> None:
        self.c = c
        self.pool: dict[Shared, int] = {}

    def encode(self, value: Any) -> str:
        def refer(shared: Shared) -> dict[str, int]:
            return {"$": self.pool.setdefault(shared, len(self.pool))}

        return json.dumps(value, default=refer, separators=(",", ":"))

    def part(self, blocks: list[Block]) -> dict[str, Any]:
        live: list[Any] = []
        for block in blocks:
            if isinstance(block, Figure):
                live += block.panels
            elif isinstance(block, Members):
                live.append(block.columns)
        return {"html": fill("part.html", blocks=blocks, t=self.c.t), "live": live}


def _switch(c: Context, item: Candidate) -> dict[str, Any]:
    return {"pipeline": item["pipeline"], "algorithm": c.method(item["method"]), "k": str(item["k"])}


def render(stored: ResultFiles) -> str:
    c = Context(stored)
    packer, sections = _Packer(c), outline.sections(c)
    varying = [section for section in sections if section.key in outline.SWITCHED]
    shown = {section.key: packer.part(list(section.fixed(c.chosen))) for section in sections}
    variants = [
        {s.key: shown[s.key] if item is c.chosen else packer.part(list(s.fixed(item))) for s in varying}
        for item in c.candidates.values()
    ]
    cargo: dict[str, Any] = {
        "config": charts.CONFIG,
        "first": packer.encode({key: part["live"] for key, part in shown.items()}),
        "chosen": list(c.candidates).index(c.chosen["name"]),
        # As text, so that only the candidate on show is ever parsed.
        "candidates": [
            _switch(c, item) | {"parts": packer.encode(parts)}
            for item, parts in zip(c.candidates.values(), variants, strict=True)
        ],
    }
    cargo["pool"] = [shared.values for shared in packer.pool]
    return fill(
        "report.html",
        title=stored.old_run["title"],
        language=c.language,
        t=c.t,
        scope=scope(c),
        sections=sections,
        runs=[(varies, list(run)) for varies, run in groupby(sections, lambda section: section in varying)],
        html={key: Markup(part["html"]) for key, part in shown.items()},
        switchable=len(c.candidates) > 1,
        cargo=Markup(base64.b64encode(zlib.compress(packer.encode(cargo).encode(), 4)).decode()),
    )
