"""Builds the part of results.json that every study has."""

from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from typing import Any, get_args

from ksweep.result.expect import reproductions
from ksweep.result.plain import plain, recast
from ksweep.result.schema import FORMAT
from ksweep.result.schema.results import (
    FidelityRecord,
    FindingRecord,
    PipelineRecord,
    Results,
    StepRecord,
    TableSize,
    is_plain_facts,
)
from ksweep.study.analysis import Fitted, Outcome
from ksweep.study.plan import Plan
from ksweep.study.selections import subjects
from ksweep_steps.candidate import Pipeline
from ksweep_steps.distance import GIVEN, distance_in
from ksweep_steps.facts import StepFacts
from ksweep_steps.findings.registry import Finding
from ksweep_steps.message import Message
from ksweep_steps.method import Method
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.texts import tell


def stored(message: Message) -> Message:
    return Message(message.code, plain(message.args))


def _facts(facts: StepFacts) -> StepFacts:
    """A user's own step may give any keys. They are set apart if they could be taken for those of a record."""
    if is_dataclass(facts) and type(facts) in get_args(StepFacts):
        return facts
    own = plain(facts)
    return own if is_plain_facts(own) else {"facts": own}


def stored_params(method: Method, space: Space) -> dict[str, Any]:
    """Its options. On a matrix the default distance is not the Euclidean, so the one that it stands for is given."""
    params = method.params()
    if space.matrix and "distance" in params:
        params["distance"] = distance_in(space.matrix, params["distance"])
        if params["distance"] == GIVEN:
            del params["distance"]
    return params


def _pipeline(pipeline: Pipeline) -> PipelineRecord:
    steps = [
        StepRecord(
            kind=step.kind,
            params=plain(stored_params(step, before.space)),
            columns=list(stage.space.columns),
            facts=_facts(stage.facts),
        )
        for before, (step, stage) in zip(pipeline.stages[:-1], pipeline.fitted_steps, strict=True)
    ]
    shares = plain(pipeline.variance_shares())
    fidelity = recast(FidelityRecord, pipeline.fidelity) if pipeline.fidelity else None
    return PipelineRecord(
        steps=steps,
        columns=list(pipeline.space.columns),
        fidelity=fidelity,
        variance_shares=shares,
        clustered=list(pipeline.clustered_features().columns),
    )


def _finding(finding: Finding) -> FindingRecord:
    text = tell(finding.code, finding.args)
    return FindingRecord(code=finding.code, pipeline=finding.pipeline, args=plain(finding.args), message=text)


def _table_size(dataset: Dataset) -> TableSize:
    matrix = dataset.features.matrix
    return TableSize(
        rows=dataset.rows,
        rows_used=len(dataset.used),
        features=list(dataset.features.columns),
        matrix=matrix.kind if matrix else None,
        observations=matrix.observations if matrix else None,
    )


def build_results(plan: Plan, fitted: Fitted, outcomes: Sequence[Outcome]) -> Results:
    results = Results(
        format=FORMAT,
        seed=plan.spec.seed,
        dataset=_table_size(fitted.dataset),
        findings=[_finding(finding) for outcome in outcomes for finding in outcome.findings],
        pipelines={name: _pipeline(pipeline) for name, pipeline in fitted.pipelines.items()},
    )
    for outcome in outcomes:
        results = outcome.in_results(results)
    checked = []
    for expectation in plan.spec.expect:
        checked += reproductions(results, expectation, subjects(expectation, plan.pipelines, plan.candidates))
    return replace(results, expect=checked)
