"""The candidates against each other, against resampling, against chance, and against published figures."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ksweep.report.blocks import Block, Heading
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.sections.comparison import (
    candidates,
    curves,
    finalists,
    published,
    reasons,
    rules,
    stability,
    structure,
)


def _under(heading: str, *parts: Iterable[Block]) -> list[Block]:
    """The parts under a heading, or nothing if they are all empty."""
    body = list(chain(*parts))
    return [Heading(heading), *body] if body else []


def blocks(narrator: Narrator) -> Iterator[Block]:
    yield from reasons.blocks(narrator)
    yield from _under(narrator.text("how_many"), curves.blocks(narrator), rules.blocks(narrator))
    yield from _under(narrator.text("all_candidates"), candidates.blocks(narrator))
    yield from _under(narrator.text("finalists"), finalists.blocks(narrator))
    yield from _under(narrator.text("robustness"), stability.blocks(narrator), structure.blocks(narrator))
    yield from _under(narrator.text("reproduction"), published.blocks(narrator))


SECTION = Section(key="comparison", position=50, blocks=blocks)
