"""Resampling the leaders until the rule's decision rests on measured stability alone."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum

from ksweep_steps.verdict.rule import Assessment, Decision, Flaw, decide


class Depth(IntEnum):
    """How often a candidate is resampled."""

    LEADER = 1
    FINALIST = 2
    WINNER = 3


Resampler = Callable[[list[str], Depth], Mapping[str, float]]
"""The stability of each named candidate's weakest cluster. Those that are not resampled are left out."""


class Race:
    """Resampling can only lower a candidate's score, so those that are behind without it never need it."""

    def __init__(self, assessments: Iterable[Assessment], resample: Resampler) -> None:
        self.assessments = {assessment.name: assessment for assessment in assessments}
        self.depths: dict[str, Depth] = {}
        self._resample = resample

    def check(self, assessments: Sequence[Assessment], depth: Depth) -> bool:
        """Resamples those that have not been so often. Tells whether that changed any.

        All are compared on the same first resamples. Later ones count only if they show a new flaw, or clear
        the winner of one.
        """
        names = dict.fromkeys(assessment.name for assessment in assessments)
        due = [name for name in names if self.depths.get(name, 0) < depth]
        if not due:
            return False
        has_changed = depth > Depth.LEADER and self.check(assessments, Depth.LEADER)
        self.depths |= dict.fromkeys(due, depth)
        for name, stability in self._resample(due, depth).items():
            measured = replace(self.assessments[name], stability=stability)
            more_flaws = len(measured.flaws) - len(self.assessments[name].flaws)
            if depth is Depth.LEADER or more_flaws > 0 or (depth is Depth.WINNER and more_flaws < 0):
                self.assessments[name] = measured
                has_changed = True
        return has_changed

    def settle(self, names: Collection[str], depth: Depth) -> Decision:
        """The decision among these, once its winner has held at this depth."""
        while True:
            assessments = [self.assessments[name] for name in names]
            decision = decide(assessments)
            if all(assessment.name in self.depths for assessment in decision.rests_on):
                if not self.check([decision.winner], depth):
                    return decision
                continue
            # One method's k are cheaper together, so the more leaders have failed, the more are tried at once.
            failed = sum(
                Flaw.UNSTABLE in assessment.flaws or Flaw.SHIFTING in assessment.flaws for assessment in assessments
            )
            self.check([*decision.rests_on, *decision.field[:failed]], Depth.LEADER)

    def holds(self, assessment: Assessment) -> bool:
        """Whether it has no grave flaw, even when it is resampled as a finalist."""
        for depth in (Depth.LEADER, Depth.FINALIST):
            if not self.assessments[assessment.name].grave_flaws:
                self.check([assessment], depth)
        return not self.assessments[assessment.name].grave_flaws
