"""The findings, parted into those that bear on the chosen candidate and those that do not."""

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord, FindingRecord
from ksweep_steps.message import Message

_OF_A_WHOLE_PIPELINE = (
    "dominant_column",
    "constant_column",
    "scaled_after_turning",
    "opposed_indicators",
    "low_kmo",
    "heywood_case",
)


def _bears_on_chosen(narrator: Narrator, finding: FindingRecord) -> bool:
    if finding.args.get("name") in narrator.candidates:
        return bool(finding.args["name"] == narrator.chosen.name)
    return finding.pipeline in (None, narrator.chosen.pipeline)


def about_the_answer(narrator: Narrator) -> list[Message]:
    """What the user asked for is not argued down: a finding that has a text CODE_asked is told in those words."""
    messages = []
    for finding in narrator.results.findings:
        if _bears_on_chosen(narrator, finding):
            milder = f"{finding.code}_asked"
            is_softened = narrator.is_asked_for and narrator.has_text(milder)
            messages.append(Message(milder if is_softened else finding.code, finding.args))
    return messages


def about_other_pipelines(narrator: Narrator) -> list[Message]:
    """Or about other candidates of the chosen pipeline."""
    return [finding.to_message() for finding in narrator.results.findings if not _bears_on_chosen(narrator, finding)]


def about_another(narrator: Narrator, candidate: CandidateRecord) -> list[Message]:
    """Those that name a candidate which was not chosen, or hold for all of its pipeline."""
    return [
        finding.to_message()
        for finding in narrator.results.findings
        if finding.args.get("name") == candidate.name
        or (finding.pipeline == candidate.pipeline and finding.code in _OF_A_WHOLE_PIPELINE)
    ]
