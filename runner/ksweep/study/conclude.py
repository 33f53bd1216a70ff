"""Runs a plan to its verdict: candidates first, then the evidence, which is spent on the finalists."""

from dataclasses import dataclass

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.study.check import check
from ksweep.study.plan import MOST_WEIGHED, Plan, PlannedCandidate
from ksweep.texts import tell
from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.evidence import choice_of_k, stability, structure
from ksweep_steps.findings import registry as findings
from ksweep_steps.fitting import Groundwork
from ksweep_steps.message import Message
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.verdict import rule as verdict

ORIGINAL = "(standardised original)"


@dataclass(frozen=True, eq=False)
class ChoiceOfK:
    pipeline: str
    method: str
    picks: list[choice_of_k.Pick]
    gap: list[choice_of_k.Simulated]
    prediction_strength: list[choice_of_k.Simulated]


@dataclass(frozen=True, eq=False)
class Conclusion:
    dataset: Dataset
    pipelines: list[Pipeline]
    candidates: list[Candidate]
    skipped: dict[PlannedCandidate, Message]
    trees: dict[tuple[str, str], Groundwork]
    finalists: list[Candidate]
    best: verdict.Contest
    chosen: verdict.Contest
    tests: dict[str, structure.NullTest]
    choices: list[ChoiceOfK]
    findings: list[findings.Finding]


def _candidates(
    plan: Plan, engine: Engine, skipped: dict[PlannedCandidate, Message]
) -> dict[Candidate, PlannedCandidate]:
    wanted = [item for item in plan.candidates if item not in skipped]
    engine.run(item.fit for item in wanted)
    skipped |= {item: engine[item.fit] for item in wanted if isinstance(engine[item.fit], Message)}
    if not (wanted := [item for item in wanted if item not in skipped]):
        reasons = dict.fromkeys(tell(reason.code, reason.args) for reason in skipped.values())
        raise StudyError(Problem(f"No candidate could be computed. {' '.join(reasons)}", ("k",)))
    engine.run(node for item in wanted for node in (item.scores, item.truth) if node)
    return {
        Candidate(
            item.name,
            item.pipeline.name,
            item.method.name,
            item.method.algorithm,
            engine[item.fit],
            engine[item.scores],
            engine[item.truth] if item.truth else None,
        ): item
        for item in wanted
    }


def _level_distances(plan: Plan, engine: Engine, planned: dict[Candidate, PlannedCandidate]) -> None:
    """Silhouettes under different distances cannot be compared, so rivals are all scored under each."""
    distances: dict[str, dict[str, None]] = {}
    for candidate in planned:
        if candidate.algorithm.fitted:
            distances.setdefault(candidate.pipeline, {})[candidate.scores.distance] = None
    nodes = {
        candidate: [plan.score(candidate.pipeline, item.pipeline.stages[-1], name, item.fit) for name in names]
        for candidate, item in planned.items()
        if len(names := distances.get(candidate.pipeline, {})) > 1
    }
    engine.run(node for own in nodes.values() for node in own)
    for candidate, own in nodes.items():
        candidate.by_distance = [engine[node] for node in own]


def _score_in(plan: Plan, engine: Engine, spaces: dict[str, Node], entrants: dict[Candidate, PlannedCandidate]) -> None:
    nodes = {
        (candidate, name): plan.score(name, stage, "euclidean", item.fit)
        for name, stage in spaces.items()
        for candidate, item in entrants.items()
    }
    engine.run(nodes.values())
    for candidate in entrants:
        candidate.elsewhere = {name: engine[nodes[candidate, name]] for name in spaces}


def _qualified(
    plan: Plan, engine: Engine, candidates: list[Candidate], planned: dict[Candidate, PlannedCandidate]
) -> list[Candidate]:
    """Evidence grows with the square of the pipelines, so a wide sweep is first narrowed in the one common space."""
    if len(leaders := verdict.leaders(candidates)) <= MOST_WEIGHED:
        return candidates
    _score_in(plan, engine, {ORIGINAL: plan.standardised}, {leader: planned[leader] for leader in leaders})
    kept = {leader.pipeline for leader in verdict.standings(leaders)[:MOST_WEIGHED]}
    return [candidate for candidate in candidates if candidate.pipeline in kept]


def _weigh(plan: Plan, engine: Engine, finalists: dict[Candidate, PlannedCandidate], leaders: list[Candidate]) -> None:
    """Score each finalist in every space, and resample it: a runner-up within its pipeline only briefly."""
    spaces = {item.pipeline.name: item.pipeline.stages[-1] for item in finalists.values()}
    _score_in(plan, engine, spaces | {ORIGINAL: plan.standardised}, finalists)
    resamples = {c: plan.resamples(item)[: None if c in leaders else 1] for c, item in finalists.items() if c.k > 1}
    engine.run(node for nodes in resamples.values() for node in nodes)
    for candidate, nodes in resamples.items():
        candidate.stability = stability.combine([engine[node] for node in nodes]) if nodes else None


def _choice(
    plan: Plan, engine: Engine, leader: Candidate, planned: dict[Candidate, PlannedCandidate], simulate: bool
) -> ChoiceOfK:
    own = [item for item in planned if item.pipeline == leader.pipeline and item.algorithm.takes_k] or [leader]
    method = leader.method if leader.algorithm.takes_k else own[0].method
    mixture = next((item.method for item in [leader, *own] if "bic" in item.clustering.scores), None)
    curves: dict[str, dict[int, float]] = {}
    for item in own:
        for name, value in (item.scores.values | item.clustering.scores).items():
            if item.method == (mixture if name == "bic" else method) and not isinstance(value, Message):
                curves.setdefault(name, {})[item.k] = value
    rules = plan.rules(planned[leader].pipeline, max(item.k for item in own) if simulate else 0)
    engine.run(node for nodes in rules for node in nodes)
    gaps, strengths = ([engine[node] for node in nodes if engine[node]] for nodes in rules)
    return ChoiceOfK(leader.pipeline, method, choice_of_k.picks(curves, gaps, strengths), gaps, strengths)


def conclude(plan: Plan, engine: Engine) -> Conclusion:
    dataset, choose = engine[plan.dataset], plan.spec.choose
    skipped = check(plan, dataset)
    engine.run(stage for item in plan.pipelines for stage in item.stages)
    planned = _candidates(plan, engine, skipped)
    candidates = list(planned)
    _level_distances(plan, engine, planned)
    if not (fitting := [c for c, item in planned.items() if item.fits(choose) and choose.k in (None, c.k)]):
        why = [tell(r.code, r.args) for item, r in skipped.items() if item.fits(choose) and choose.k in (None, item.k)]
        raise StudyError(Problem(" ".join(["No candidate fits `choose`.", *why[:1]]), ("choose",)))

    free, fitting = (_qualified(plan, engine, group, planned) for group in (candidates, fitting))
    finalists = verdict.shortlist(free, fitting)
    _weigh(
        plan,
        engine,
        {candidate: planned[candidate] for candidate in finalists},
        [*verdict.leaders(free), *verdict.leaders(fitting)],
    )
    best, chosen = verdict.contest(free), verdict.contest(fitting)
    winners = best.entrants[0], chosen.entrants[0]

    nulls = {item.pipeline: plan.nulls(planned[item].pipeline) for item in finalists}
    engine.run(node for nodes in nulls.values() for node in nodes)
    tests = structure.test(
        {name: [engine[n] for n in nodes] for name, nodes in nulls.items() if nodes and engine[nodes[0]]}
    )
    shown = {winner.pipeline for winner in winners}
    choices = [
        _choice(plan, engine, leader, planned, leader.pipeline in shown) for leader in verdict.leaders(candidates)
    ]

    pipelines = [Pipeline(item.name, item.steps, [engine[stage] for stage in item.stages]) for item in plan.pipelines]
    shared = {(item.pipeline.name, item.method.name): engine[item.shared] for item in planned.values() if item.shared}
    trees = {names: tree for names, tree in shared.items() if tree.facts}
    found = findings.find(
        pipelines, candidates, *winners, plan.study.auto, lambda rows: dataset.ids_of(dataset.used[rows])
    )
    return Conclusion(dataset, pipelines, candidates, skipped, trees, finalists, best, chosen, tests, choices, found)
