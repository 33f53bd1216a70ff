"""Correlations with their tests."""

from collections.abc import Iterator
from itertools import combinations

from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.blocks import Block, Cell, number, p_is, p_value
from ksweep.report.narrator import Narrator
from ksweep.report.parts.tables import by_columns
from ksweep_steps.analyses.correlations import CorrelationsRecord
from ksweep_steps.verdict.thresholds import LEVEL


class CorrelationsPresenter(RecordPresenter[CorrelationsRecord]):
    kind = "correlations"
    record_type = CorrelationsRecord
    is_about_the_data = True

    def sentences(self, narrator: Narrator) -> list[str]:
        record = self.record(narrator)
        names = narrator.labels.each(record.variables)
        pairs = list(combinations(range(len(names)), 2))
        a, b = max(pairs, key=lambda pair: abs(record.r[pair[0]][pair[1]]))
        count = sum(record.p[one][other] <= LEVEL for one, other in pairs)
        strongest = {"a": names[a], "b": names[b], "r": record.r[a][b], "p": p_is(record.p[a][b])}
        return [
            narrator.text("correlations_found", name=record.method.title(), count=count, total=len(pairs), **strongest)
        ]

    def results(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        names = narrator.labels.each(record.variables)

        def entry(down: int, across: int) -> Cell:
            if down > across:
                return number(record.r[down][across], 3, strong=record.p[down][across] <= LEVEL)
            return p_value(record.p[down][across]) if down < across else number(None)

        columns = [(name, [entry(down, across) for down in range(len(names))]) for across, name in enumerate(names)]
        title = narrator.text("correlations_title", name=record.method.title())
        yield by_columns(
            self.section, title, [(narrator.text("column"), names), *columns], narrator.text("correlations_note")
        )
