"""The clustering's part of results.json."""

import math
from dataclasses import replace

import numpy as np

from ksweep.result.plain import plain, recast
from ksweep.result.schema.results import (
    CandidateRecord,
    Choice,
    ChoiceOfKRecord,
    EvidenceRecord,
    KnownClasses,
    Recommendation,
    Results,
    Skipped,
    SpaceScores,
    SplitRecord,
    StabilityRecord,
    StructureTest,
    TreeRecord,
)
from ksweep.study.clustering.fit import Fits
from ksweep.study.clustering.judge import Judgement
from ksweep.study.plan import Plan
from ksweep.study.planned import PlannedCandidate
from ksweep.study.results import stored, stored_params
from ksweep_steps.candidate import Candidate, Finalist
from ksweep_steps.evidence.structure import NullTest
from ksweep_steps.facts import listed
from ksweep_steps.message import Message, say
from ksweep_steps.scores.base import Value
from ksweep_steps.scores.truth import Match
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.assessing import rule_scores


def _why_undefined(values: dict[str, Value]) -> dict[str, Message]:
    undefined = {}
    for name, value in values.items():
        if isinstance(value, Message):
            undefined[name] = stored(value)
        elif not math.isfinite(value):
            undefined[name] = say("undefined_overflow")
    return undefined


def _known_classes(match: Match | None) -> KnownClasses | None:
    if match is None:
        return None
    return KnownClasses(
        classes=match.classes, table=listed(match.table[1:]), noise=listed(match.table[0]), unlisted=match.unlisted
    )


def _stability(finalist: Finalist | None) -> StabilityRecord | None:
    if finalist is None or finalist.stability is None:
        return None
    return StabilityRecord(
        jaccard=listed(finalist.stability.jaccard),
        dissolved=listed(finalist.stability.dissolved),
        resamples=finalist.stability.resamples,
        rows=len(finalist.stability.rows),
    )


def _candidate(candidate: Candidate, judgement: Judgement, fits: Fits) -> CandidateRecord:
    dataset = fits.dataset
    clustering = candidate.clustering
    scores = candidate.scores
    assessment = judgement.assessments[candidate.name]
    by_rule = rule_scores(candidate, assessment)
    values = {**scores.values, **by_rule, **clustering.scores, **(candidate.truth.scores if candidate.truth else {})}
    undefined = _why_undefined(values)
    facts = dict(clustering.facts)
    if "medoid_rows" in facts:
        facts["medoids"] = dataset.ids_of(dataset.used[facts.pop("medoid_rows")])
    class_names = candidate.algorithm.class_names(dataset)
    if class_names:
        facts["classes"] = [class_names[own] for own in np.argsort(clustering.numbers[: len(class_names)])]
    # A fact that is named as an option is the value that the fit took for it.
    options = type(candidate.algorithm).model_fields
    settled = {key: value for key, value in facts.items() if key in options}
    return CandidateRecord(
        name=candidate.name,
        pipeline=candidate.pipeline,
        method=candidate.method,
        algorithm=candidate.algorithm.kind,
        params=plain(stored_params(candidate.algorithm, fits.pipelines[candidate.pipeline].space) | settled),
        distance=scores.distance,
        k=clustering.k,
        sizes=listed(clustering.sizes),
        noise=clustering.noise,
        noise_share=clustering.noise / len(clustering.labels),
        rank=judgement.ranks[candidate.name],
        sound=assessment.sound,
        flaws=[flaw.value for flaw in assessment.flaws] if assessment.sound else [],
        scores={name: None if name in undefined else plain(value) for name, value in values.items()},
        undefined={name: str(reason) for name, reason in undefined.items()},
        undefined_messages=undefined,
        sampled=scores.interval is not None,
        silhouette_interval=plain(scores.interval),
        cluster_silhouettes=plain(scores.cluster_silhouettes),
        borders=plain(scores.borders),
        facts=plain({key: value for key, value in facts.items() if key not in options}),
        truth=_known_classes(candidate.truth),
        stability=_stability(judgement.finalists.get(candidate)),
    )


def _recommendation(plan: Plan, judgement: Judgement) -> Recommendation:
    best = judgement.best
    p_by_pipeline = {name: test.p for name, test in judgement.tests.items()}
    structure, why = reasons.of_structure(p_by_pipeline, best.winner.pipeline)
    messages = [*best.reasons(judgement.finalists), say("why_matrix") if plan.spec.from_matrix else why]
    return Recommendation(
        rule="stable",
        best=best.winner.name,
        structure=structure,
        reasons=[str(message) for message in messages],
        messages=[stored(message) for message in messages],
        ranking=[candidate.name for candidate in best.ranking],
        shortlist=[candidate.name for candidate in judgement.shortlist],
        splits=[recast(SplitRecord, split) for split in judgement.splits],
    )


def _choice(plan: Plan, judgement: Judgement) -> Choice:
    chosen = judgement.chosen
    choose = plan.spec.choose.as_stored()
    has_its_k = len(plan.spec.k) == 1 and chosen.winner.algorithm.takes_k
    messages = chosen.reasons(judgement.finalists, asked_for=bool(choose) or has_its_k)
    return Choice(
        choose=choose,
        reasons=[str(message) for message in messages],
        messages=[stored(message) for message in messages],
        ranking=[candidate.name for candidate in chosen.ranking],
    )


def _skipped(candidate: PlannedCandidate, why: Message) -> Skipped:
    return Skipped(
        name=candidate.name,
        pipeline=candidate.pipeline.name,
        k=candidate.k or None,
        reason=str(why),
        message=stored(why),
    )


def _structure_test(test: NullTest) -> StructureTest:
    return StructureTest(
        rows=test.rows,
        k=test.ks,
        observed_r2=listed(test.r2.observed),
        null_r2_mean=listed(test.r2.mean),
        null_r2_low=listed(test.r2.low),
        null_r2_high=listed(test.r2.high),
        observed_valley=listed(test.valley.observed),
        null_valley_mean=listed(test.valley.mean),
        null_valley_low=listed(test.valley.low),
        null_valley_high=listed(test.valley.high),
        p_tight=test.p_tight,
        p_valley=test.p_valley,
        p_column=test.p_column,
        p=test.p,
    )


def _in_each_space(finalist: Finalist) -> dict[str, SpaceScores]:
    return {
        space: SpaceScores(silhouette=plain(scores.get("silhouette")), separation=plain(scores.get("separation")))
        for space, scores in finalist.by_space.items()
    }


def _evidence(plan: Plan, judgement: Judgement) -> EvidenceRecord:
    finalists = judgement.finalists
    return EvidenceRecord(
        resamples=plan.spec.evidence.resamples,
        null_draws=plan.spec.evidence.null_draws,
        finalists=[candidate.name for candidate in finalists],
        cross_space={candidate.name: _in_each_space(finalist) for candidate, finalist in finalists.items()},
        agreement=[[1.0 if a is b else a.agreement(b) for b in finalists] for a in finalists],
        structure={name: _structure_test(test) for name, test in judgement.tests.items()},
        choice_of_k=[recast(ChoiceOfKRecord, choice) for choice in judgement.choices_of_k],
    )


def with_clusters(results: Results, plan: Plan, fits: Fits, judgement: Judgement) -> Results:
    return replace(
        results,
        verdict=_recommendation(plan, judgement),
        chosen=judgement.chosen.winner.name,
        choice=_choice(plan, judgement),
        candidates=[_candidate(candidate, judgement, fits) for candidate in fits.candidates],
        skipped=[_skipped(candidate, why) for candidate, why in fits.skipped.items()],
        trees=[
            recast(TreeRecord, {"pipeline": pipeline, "method": method, **tree.facts})
            for (pipeline, method), tree in fits.trees.items()
        ],
        evidence=_evidence(plan, judgement),
    )
