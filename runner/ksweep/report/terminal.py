"""The words of a report, as a terminal wants them."""

from collections.abc import Iterator

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, Heading, Text
from ksweep.report.brief import ledger
from ksweep.report.narrator import Narrator
from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.names import listing
lazy from ksweep.result.compare import Movement

_MOST_IDS = 5
_MOST_COLUMNS = 200


class TerminalNarrator(Narrator):
    """It calls a candidate by the name that results.json and labels.csv give it."""

    def label(self, candidate: CandidateRecord, full: bool = False) -> str:
        return candidate.name

    def pipeline(self, name: str) -> str:
        """As the spec has it."""
        return name

    def on_the_table(self) -> list[str]:
        """How it was read, what became of its rows and cells, and which numbers were not used."""
        table = self.files.table_details
        entries = [entry for entry in [*table.ledger.rows, *table.ledger.cells] if entry.fate != "used"]
        lines = self.messages(table.decisions)
        for entry in entries:
            lines.append(
                self.with_aside(ledger.sentence(self, entry, _MOST_IDS), [f"`{entry.key}`"] if entry.key else [])
            )
        return list(dict.fromkeys(filter(None, [*lines, ledger.unused_numbers(self, _MOST_COLUMNS)])))

    def _size(self) -> str:
        size = self.results.dataset
        parts = [
            self.text("terminal_rows", used=size.rows_used, rows=size.rows),
            self.text(f"terminal_{size.matrix or 'features'}", count=len(size.features)),
            self.text("terminal_candidates", count=len(self.candidates)),
        ]
        return self.text("comma").join(filter(None, parts))

    def _reproduction(self) -> Iterator[Block]:
        figures = self.results.expect
        missed = [outcome for outcome in figures if not outcome.met]
        if figures:
            yield Heading(self.text("published_met", count=len(figures) - len(missed), total=len(figures)))
        for one in missed:
            ours = self.text("terminal_nothing") if one.reproduced is None else f"{one.reproduced:.7g}"
            yield Text(
                "- "
                + self.text(
                    "terminal_missed", figure=one.figure, subject=one.subject, published=one.published, ours=ours
                )
            )

    def blocks(self) -> Iterator[Block]:
        """The finished study in a screenful of text."""
        run = self.files.run
        yield Heading(run.title)
        yield Text(self._size())
        yield from (Text(f"  {line}") for line in self.on_the_table())
        for analysis in analyses_of(self):
            yield from analysis.terminal(self)
        yield from self._reproduction()
        work = run.steps
        yield Heading(
            self.text("terminal_work", computed=work.computed, cached=work.cached, seconds=run.timings["total"])
        )

    def changes(self, before: ResultFiles, moves: Movement) -> list[str]:
        """What an edit did, under --watch."""
        computed = self.files.run.computed
        old = before.results.verdict.best
        new = self.results.verdict.best
        return [
            self.text("terminal_recomputed", steps=listing(computed) if computed else self.text("terminal_no_step")),
            self.text("terminal_same_best" if old == new else "terminal_new_best", old=old, new=new),
            self.text("terminal_moved", moved=moves.moved_count, rows=moves.common),
        ]
