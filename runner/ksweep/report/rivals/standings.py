"""The pipelines, or the methods, against the best of them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores import agreement
from ksweep_steps.space import Ints
from ksweep_steps.verdict.rule import RULE
from ksweep_steps.verdict.thresholds import ORIGINAL, SAME_PARTITION

Subject = Literal["pipeline", "method"]


class Outcome(StrEnum):
    """How a rival stands to the winner."""

    ALIKE = "alike"
    """It groups the rows in nearly the same way."""
    TOSS_UP = "toss_up"
    BEHIND = "behind"
    PASSED_OVER = "passed_over"
    """It has more merit, and lost on the rule's other grounds."""
    FLAWED = "flawed"


@dataclass(frozen=True)
class Rival:
    candidate: CandidateRecord
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class Standings:
    subject: Subject
    winner: CandidateRecord
    rivals: list[Rival]
    """The nearest first."""

    @property
    def candidates(self) -> list[CandidateRecord]:
        return [self.winner, *(rival.candidate for rival in self.rivals)]

    def those(self, *outcomes: Outcome) -> list[CandidateRecord]:
        return [rival.candidate for rival in self.rivals if rival.outcome in outcomes]

    @property
    def different(self) -> list[Rival]:
        return [rival for rival in self.rivals if rival.outcome is not Outcome.ALIKE]


def merit(candidate: CandidateRecord) -> float:
    return candidate.scores.get("merit") or 0


def _place(candidate: CandidateRecord) -> int:
    return candidate.rank or 0


def labels_of(narrator: Narrator, candidate: CandidateRecord) -> Ints:
    return np.array(narrator.details_of(candidate).labels)


def adjusted_rand(narrator: Narrator, a: CandidateRecord, b: CandidateRecord) -> float:
    """Between finalists it is known for all rows. Between others it is that of the shown rows."""
    finalists = narrator.evidence.finalists
    if a.name in finalists and b.name in finalists:
        return narrator.evidence.agreement[finalists.index(a.name)][finalists.index(b.name)]
    return agreement.adjusted_rand(agreement.cross_table(labels_of(narrator, a), labels_of(narrator, b)))


def common_silhouette(narrator: Narrator, candidate: CandidateRecord) -> float | None:
    """On the table's standardised columns, which favour no pipeline. Only a finalist has one."""
    scores = narrator.evidence.cross_space.get(candidate.name, {}).get(ORIGINAL)
    return scores.silhouette if scores else None


def own_flaws(rival: CandidateRecord, winner: CandidateRecord) -> list[str]:
    """Those that the winner does not share."""
    return [flaw for flaw in rival.flaws if flaw not in winner.flaws] if rival.sound else ["unsound"]


def _outcome(narrator: Narrator, rival: CandidateRecord, winner: CandidateRecord) -> Outcome:
    tied_by_rule = [own.args["other"] for own in narrator.results.choice.messages if own.code == "why_toss_up"]
    margin = merit(winner) - merit(rival)
    if adjusted_rand(narrator, winner, rival) >= SAME_PARTITION:
        return Outcome.ALIKE
    if own_flaws(rival, winner):
        return Outcome.FLAWED
    if abs(margin) < RULE.toss_up or (winner.name == narrator.results.chosen and rival.name in tied_by_rule):
        return Outcome.TOSS_UP
    return Outcome.BEHIND if margin > 0 else Outcome.PASSED_OVER


def _standings(narrator: Narrator, subject: Subject, field: list[CandidateRecord]) -> Standings | None:
    """The chosen one wins, unless it is not in the field, or `choose` left the rule no say in this matter."""
    field = [candidate for candidate in field if candidate.algorithm != "given"]
    if len(field) < 2 or narrator.results.verdict.rule != "stable":
        return None
    chosen = narrator.results.candidate()
    is_imposed = ("algorithm" if subject == "method" else subject) in narrator.results.choice.choose
    winner = chosen if chosen in field and not is_imposed else min(field, key=_place)
    if not winner.sound:
        return None
    rivals = [Rival(own, _outcome(narrator, own, winner)) for own in field if own is not winner]
    rivals.sort(key=lambda rival: (rival.outcome is Outcome.FLAWED, _place(rival.candidate)))
    return Standings(subject=subject, winner=winner, rivals=rivals)


def _best_of_each(candidates: list[CandidateRecord], subject: Subject, lead: CandidateRecord) -> list[CandidateRecord]:
    """At the k of `lead` where there is one, so that like is set against like."""
    best: dict[str, CandidateRecord] = {}
    for candidate in sorted(candidates, key=lambda own: (own is not lead, own.k != lead.k, _place(own))):
        best.setdefault(getattr(candidate, subject), candidate)
    return list(best.values())


def of_pipelines(narrator: Narrator, among: list[CandidateRecord] | None = None) -> Standings | None:
    """By default, of each pipeline's best candidate. None if there is nothing to compare."""
    field = _best_of_each(among, "pipeline", narrator.chosen) if among else narrator.leaders
    return _standings(narrator, "pipeline", field)


def of_methods(narrator: Narrator, among: list[CandidateRecord] | None = None) -> Standings | None:
    """In the chosen pipeline."""
    chosen = narrator.chosen
    within = [own for own in among or narrator.results.candidates if own.pipeline == chosen.pipeline]
    return _standings(narrator, "method", _best_of_each(within, "method", chosen))


def of_both(narrator: Narrator, among: list[CandidateRecord] | None = None) -> list[Standings]:
    return list(filter(None, [of_pipelines(narrator, among), of_methods(narrator, among)]))
