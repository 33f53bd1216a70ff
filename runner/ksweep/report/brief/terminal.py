"""The words of a report, as a terminal wants them."""

from ksweep.report.brief import Brief, brief, ledger
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord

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

    def brief(self) -> Brief:
        return brief(self)
