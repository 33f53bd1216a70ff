"""What the clusters are: their sizes, their profiles in the table's own units, and their members."""

from collections.abc import Iterator
from functools import partial

from ksweep.report.blocks import Block, Heading, Text, Varying
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.sections.clusters import boxes, categories, differences, indices, members, overview, profiles
from ksweep.result.schema.results import CandidateRecord


def _blocks_for(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    if not candidate.k:
        yield Text(narrator.text("undefined_all_noise"))
        return
    yield overview.opening(narrator, candidate)
    yield from overview.if_not_chosen(narrator, candidate)
    yield overview.sizes(narrator, candidate)
    yield overview.at_a_glance(narrator, candidate)

    if narrator.details_of(candidate).contrasts:
        yield Heading(narrator.text("profiles"))
        yield from indices.means(narrator, candidate)
        yield profiles.means(narrator, candidate)
        if candidate.k > 1:
            yield profiles.contrasts(narrator, candidate)
            yield boxes.figure(narrator, candidate)
        yield profiles.medians(narrator, candidate)
        yield profiles.standard_deviations(narrator, candidate)
    yield from categories.shares(narrator, candidate)
    yield from categories.known_classes(narrator, candidate)
    yield from differences.tests(narrator, candidate)
    yield from differences.anova(narrator, candidate)

    yield Heading(narrator.text("members"))
    yield from members.by_cluster(narrator, candidate)
    yield members.by_row(narrator, candidate)


def blocks(narrator: Narrator) -> Iterator[Block]:
    yield Varying(partial(_blocks_for, narrator))


SECTION = Section(key="clusters", position=20, blocks=blocks, switched=True)
