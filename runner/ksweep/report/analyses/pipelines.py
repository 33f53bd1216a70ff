"""The pipelines as a result in themselves, in a study without clusters."""

from collections.abc import Iterator

from ksweep.report.analyses.base import Presenter, findings
from ksweep.report.blocks import Block, Heading
from ksweep.report.narrator import Narrator
lazy from ksweep.report.sections.across_pipelines import tables
lazy from ksweep.report.sections.comparison import published
lazy from ksweep.report.steps import space, steps_of

_MOST_ON_THE_PAGE = 4
_MOST_IN_TERMINAL = 6


class PipelinesAlone(Presenter):
    kind = "pipelines"
    section = "reductions"

    def answer(self, narrator: Narrator) -> Iterator[Block]:
        for step in steps_of(narrator, *list(narrator.results.pipelines)[:_MOST_ON_THE_PAGE]):
            yield from step.answer()

    def results(self, narrator: Narrator) -> Iterator[Block]:
        return published.blocks(narrator)

    def in_method_section(self, narrator: Narrator) -> Iterator[Block]:
        return tables.fidelity(narrator)

    def terminal(self, narrator: Narrator) -> Iterator[Block]:
        if narrator.results.analyses and not steps_of(narrator, *narrator.results.pipelines):
            yield from findings(narrator)
            return
        for name, pipeline in list(narrator.results.pipelines.items())[:_MOST_IN_TERMINAL]:
            yield Heading(narrator.text("terminal_pipeline", pipeline=name, count=len(pipeline.columns)))
            for step in steps_of(narrator, name):
                yield from step.terminal()
            if space.is_untold(narrator, name):
                yield from space.in_brief(narrator, name)
        yield Heading(narrator.text("terminal_places" if narrator.results.dataset.matrix else "terminal_scores"))
        yield from findings(narrator)
