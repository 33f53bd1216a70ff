"""Fits and scores a study's candidates."""

from dataclasses import dataclass

from ksweep.engine.engine import Engine
from ksweep.study.analysis import Fitted
from ksweep.study.planned import PlannedCandidate
from ksweep_steps.candidate import Candidate
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.fitting import SharedWork, memberships_of
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.dataset import Dataset

Skips = dict[PlannedCandidate, Message]
"""Candidates that are not computed, each with the reason."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fits(Fitted):
    planned: dict[Candidate, PlannedCandidate]
    """Each candidate with its nodes, in the spec's order."""
    skipped: Skips
    trees: dict[tuple[str, str], SharedWork]
    """By pipeline and method."""

    @property
    def candidates(self) -> list[Candidate]:
        return list(self.planned)

    def memberships(self, candidate: Candidate, rows: Ints | slice = slice(None)) -> Floats | None:
        """Rows by clusters, or None if its algorithm gives none."""
        return memberships_of(candidate.clustering, candidate.algorithm, self.pipelines[candidate.pipeline].space, rows)


def _scored(dataset: Dataset, engine: Engine, fitted: list[PlannedCandidate]) -> dict[Candidate, PlannedCandidate]:
    engine.run(node for planned in fitted for node in (planned.scores, planned.truth) if node)
    matrix = dataset.features.matrix
    scored = {}
    for planned in fitted:
        candidate = Candidate(
            name=planned.name,
            pipeline=planned.pipeline.name,
            method=planned.method.name,
            algorithm=planned.method.algorithm,
            clustering=engine[planned.fit],
            scores=engine[planned.scores],
            truth=engine[planned.truth] if planned.truth else None,
            of_variables=matrix is not None and matrix.of_variables,
        )
        scored[candidate] = planned
    return scored


def fit(candidates: list[PlannedCandidate], skips: Skips, engine: Engine, start: Fitted) -> Fits:
    """Raises StudyError if no candidate can be computed."""
    wanted = [candidate for candidate in candidates if candidate not in skips]
    engine.run(candidate.fit for candidate in wanted)
    failed = {candidate: engine[candidate.fit] for candidate in wanted if isinstance(engine[candidate.fit], Message)}
    skipped = skips | failed
    fitted = [candidate for candidate in wanted if candidate not in failed]
    if not fitted:
        reasons = {str(reason): reason for reason in skipped.values()}
        raise StudyError(Problem(say("error_no_candidate", names=in_turn(*reasons.values())), ("k",)))

    trees = {
        (candidate.pipeline.name, candidate.method.name): engine[candidate.shared_work]
        for candidate in fitted
        if candidate.shared_work and engine[candidate.shared_work].facts
    }
    planned = _scored(start.dataset, engine, fitted)
    return Fits(dataset=start.dataset, pipelines=start.pipelines, planned=planned, skipped=skipped, trees=trees)
