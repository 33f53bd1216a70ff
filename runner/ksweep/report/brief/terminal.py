"""The words of a report, as a terminal wants them."""

from ksweep.report.brief import Brief, brief
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord


class TerminalNarrator(Narrator):
    """It calls a candidate by the name that results.json and labels.csv give it."""

    def label(self, candidate: CandidateRecord, full: bool = False) -> str:
        return candidate.name

    def pipeline(self, name: str) -> str:
        """As the spec has it."""
        return name

    def brief(self) -> Brief:
        return brief(self)
