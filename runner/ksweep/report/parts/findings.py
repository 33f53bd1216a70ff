"""The findings, parted into those that bear on the chosen candidate and those that do not."""

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import FindingRecord
from ksweep_steps.message import Message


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
