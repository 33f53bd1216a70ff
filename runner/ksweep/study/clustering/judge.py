"""From scored candidates to the verdict. The costly evidence is spent on the finalists alone."""

from dataclasses import dataclass
from functools import cached_property

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.study.clustering.fit import Fits
from ksweep.study.clustering.nodes import ClusterNodes
from ksweep_steps.candidate import Candidate, Finalist
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.evidence import stability, structure
from ksweep_steps.evidence.choice_of_k import Simulated
from ksweep_steps.findings.base import StudyView
from ksweep_steps.findings.registry import Finding, find
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.scores.reference_space import distance_for
from ksweep_steps.scores.scoring import Scores
from ksweep_steps.verdict.assessing import ReferenceSpaces, assess
from ksweep_steps.verdict.contest import MOST_WEIGHED, Contest, contest, pick_finalists
from ksweep_steps.verdict.race import Depth, Race
from ksweep_steps.verdict.rule import Assessment, by_merit
from ksweep_steps.verdict.splits import Split, splits
from ksweep_steps.verdict.thresholds import ORIGINAL
from ksweep_steps.verdict.usual_rules import ChoiceOfK, picks


@dataclass(frozen=True, eq=False, kw_only=True)
class Judgement:
    assessments: dict[str, Assessment]
    """By name."""
    finalists: dict[Candidate, Finalist]
    """In the spec's order."""
    best: Contest
    chosen: Contest
    """The same contest among the candidates that fit `choose`."""
    shortlist: list[Candidate]
    splits: list[Split]
    """Between the candidates of the shortlist."""
    tests: dict[str, structure.NullTest]
    """By pipeline."""
    choices_of_k: list[ChoiceOfK]
    findings: list[Finding]

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Each candidate's place, from 1, by name."""
        names = dict.fromkeys(
            [self.best.winner.name, *(assessment.name for assessment in by_merit(self.assessments.values()))]
        )
        return {name: rank for rank, name in enumerate(names, 1)}


def _curve(candidates: list[Candidate], method: str | None, name: str) -> dict[int, float]:
    """One score of one method, by k."""
    curve = {}
    for candidate in candidates:
        value = (candidate.scores.values | candidate.clustering.scores).get(name)
        if candidate.method == method and value is not None and not isinstance(value, Message):
            curve[candidate.k] = value
    return curve


@dataclass(frozen=True, eq=False)
class Judge:
    nodes: ClusterNodes
    engine: Engine
    fits: Fits

    def choosable(self) -> list[Candidate]:
        """The candidates that fit `choose`."""
        choose = self.nodes.spec.choose
        named = [
            candidate
            for candidate, planned in self.fits.planned.items()
            if planned.matches(choose) and choose.allows(candidate.k)
        ]
        choosable = [candidate for candidate in named if candidate.clustering.smallest_share >= (choose.min_share or 0)]
        if choosable:
            return choosable
        if named:
            most = max(candidate.clustering.smallest_share for candidate in named)
            text = say("error_all_too_small", most=most)
            raise StudyError(Problem(say("error_lower_min_share", text=text), ("choose", "min_share")))
        why = [
            reason
            for planned, reason in self.fits.skipped.items()
            if planned.matches(choose) and choose.allows(planned.k)
        ]
        raise StudyError(Problem(in_turn(say("error_none_fits_choose"), *why[:1]), ("choose",)))

    def scores_in(self, spaces: dict[str, Node], candidates: list[Candidate]) -> dict[Candidate, dict[str, Scores]]:
        """Each candidate's scores in each of these spaces."""
        nodes = {
            (candidate, name): self.nodes.score(name, space, "euclidean", self.fits.planned[candidate].fit)
            for name, space in spaces.items()
            for candidate in candidates
        }
        self.engine.run(nodes.values())
        return {candidate: {name: self.engine[nodes[candidate, name]] for name in spaces} for candidate in candidates}

    def references(self) -> ReferenceSpaces:
        """One for each way in which the pipelines prepare the columns; if there are many, the standardised original."""
        planned = self.fits.planned
        fitted = [candidate for candidate in planned if candidate.algorithm.fitted] or list(planned)
        nodes = {
            candidate: self.nodes.reference(planned[candidate].pipeline, distance_for(candidate.algorithm.metric))
            for candidate in fitted
        }
        if len({node.key for node in nodes.values()}) > MOST_WEIGHED:
            nodes = dict.fromkeys(nodes, self.nodes.reference(None))
        self.engine.run(nodes.values())
        own = {candidate: self.engine[node] for candidate, node in nodes.items() if self.engine[node]}
        return ReferenceSpaces(list(dict.fromkeys(own.values())), own)

    @cached_property
    def race(self) -> Race:
        is_panel = self.fits.dataset.panel is not None
        assessments = assess(self.fits.candidates, self.fits.pipelines, self.references(), is_panel=is_panel)
        return Race(assessments, self.least_stabilities)

    def _stabilities(self, depths: dict[str, Depth]) -> dict[str, stability.Stability]:
        """By name, of those that can be resampled."""
        chunks = {
            candidate.name: self.nodes.resamples(
                planned, depth, of_shapes=self.race.assessments[candidate.name].is_shape
            )
            for candidate, planned in self.fits.planned.items()
            if (depth := depths.get(candidate.name)) and candidate.k > 1
        }
        self.engine.run(node for nodes in chunks.values() for node in nodes)
        return {
            name: stability.combine([self.engine[node] for node in nodes]) for name, nodes in chunks.items() if nodes
        }

    def least_stabilities(self, names: list[str], depth: Depth) -> dict[str, float]:
        return {name: own.least for name, own in self._stabilities(dict.fromkeys(names, depth)).items()}

    def weigh(self, finalists: list[Candidate]) -> dict[Candidate, Finalist]:
        """Score each finalist in every space, and resample it."""
        planned = self.fits.planned
        spaces = {candidate.pipeline: planned[candidate].pipeline.space for candidate in finalists}
        scores = self.scores_in(spaces | {ORIGINAL: self.nodes.plan.standardised}, finalists)
        self.race.check([self.race.assessments[candidate.name] for candidate in finalists], Depth.FINALIST)
        stabilities = self._stabilities({candidate.name: self.race.depths[candidate.name] for candidate in finalists})
        return {candidate: Finalist(scores[candidate], stabilities.get(candidate.name)) for candidate in finalists}

    def test_structure(self, finalists: list[Candidate]) -> dict[str, structure.NullTest]:
        nulls = {candidate.pipeline: self.nodes.nulls(self.fits.planned[candidate].pipeline) for candidate in finalists}
        self.engine.run(node for nodes in nulls.values() for node in nodes)
        draws = {name: [self.engine[node] for node in nodes] for name, nodes in nulls.items()}
        return structure.test({name: parts for name, parts in draws.items() if parts and parts[0]})

    def _simulated(self, nodes: list[Node]) -> list[Simulated]:
        self.engine.run(nodes)
        return [self.engine[node] for node in nodes if self.engine[node]]

    def choice_of_k(self, leader: Candidate, simulate: bool) -> ChoiceOfK:
        """What the usual rules pick in the leader's pipeline, for its algorithm if that one takes a k."""
        in_pipeline = [candidate for candidate in self.fits.candidates if candidate.pipeline == leader.pipeline]
        swept = [candidate for candidate in in_pipeline if candidate.algorithm.takes_k] or [leader]
        method = leader.method if leader.algorithm.takes_k else swept[0].method
        mixtures = [candidate.method for candidate in [leader, *swept] if "bic" in candidate.clustering.scores]
        curves = {name: _curve(swept, method, name) for name in leader.scores.values}
        curves["bic"] = _curve(swept, mixtures[0] if mixtures else None, "bic")

        pipeline = self.fits.planned[leader].pipeline
        most = max(candidate.k for candidate in swept) if simulate else 0
        gaps = self._simulated(self.nodes.gaps(pipeline, most))
        strengths = self._simulated(self.nodes.strengths(pipeline, most))
        return ChoiceOfK(
            pipeline=leader.pipeline,
            method=method,
            picks=picks(curves, gaps, strengths),
            gap=gaps,
            prediction_strength=strengths,
        )


def judge(nodes: ClusterNodes, engine: Engine, fits: Fits) -> Judgement:
    """Rank the candidates, gather the evidence on the finalists, and look for findings."""
    work = Judge(nodes, engine, fits)
    choosable = work.choosable()
    race = work.race
    best = contest(fits.candidates, race)
    listed = best.shortlist(race)
    chosen = best if choosable == fits.candidates else contest(choosable, race)

    picked = pick_finalists(best, chosen, listed)
    in_order = [candidate for candidate in fits.candidates if candidate in picked]
    finalists = work.weigh(in_order)
    r2 = {candidate: finalists[candidate].by_space[best.winner.pipeline].get("r2") for candidate in listed}

    tests = work.test_structure(in_order)
    shown = {best.winner.pipeline, chosen.winner.pipeline}
    clustered = dict.fromkeys(candidate.pipeline for candidate in fits.candidates)
    leaders = {candidate.pipeline: candidate for candidate in best.leaders}
    leaders[chosen.winner.pipeline] = chosen.winner  # the report describes that one
    choices = [work.choice_of_k(leaders[name], simulate=name in shown) for name in clustered]
    view = StudyView(
        trees=fits.trees,
        dataset=fits.dataset,
        pipelines=[fits.pipelines[name] for name in clustered],
        candidates=fits.candidates,
        finalists=finalists,
        best=best.winner,
        chosen=chosen.winner,
        auto=nodes.plan.study.auto,
        names=nodes.spec.report.names,
    )
    return Judgement(
        assessments=race.assessments,
        finalists=finalists,
        best=best,
        chosen=chosen,
        shortlist=listed,
        splits=splits(listed, fits.dataset.features, r2),
        tests=tests,
        choices_of_k=choices,
        findings=find(view),
    )
