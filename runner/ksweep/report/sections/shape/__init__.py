"""How a candidate divides its space: the scatter, the silhouettes, and the tree or the distances behind it."""

from collections.abc import Iterator
from functools import partial

from ksweep.report.blocks import Block, Varying
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.parts import chosen_plots, matrix
from ksweep.report.sections.shape import k_distance, scatter, silhouettes, tree
from ksweep.result.schema.results import CandidateRecord


def _blocks_for(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    yield from scatter.blocks(narrator, candidate)
    yield from chosen_plots.figures(narrator, candidate)
    yield from silhouettes.blocks(narrator, candidate)
    yield from tree.blocks(narrator, candidate)
    yield from k_distance.blocks(narrator, candidate)
    if candidate is narrator.chosen:
        yield from matrix.distances(narrator)


def blocks(narrator: Narrator) -> Iterator[Block]:
    yield Varying(partial(_blocks_for, narrator))


SECTION = Section(key="shape", position=40, blocks=blocks, switched=True)
