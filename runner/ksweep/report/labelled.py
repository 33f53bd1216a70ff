"""A result's records with each column's label in the place of its name, so that no part of a report can miss one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ksweep.result.schema.details import CandidateDetails, Details, SpaceDetails
from ksweep.result.schema.results import CandidateRecord, PipelineRecord, Results, StepRecord
from ksweep_steps.facts import (
    ComponentFacts,
    CompositeFacts,
    CorrespondenceFacts,
    FamdFacts,
    PowerFacts,
    ScaleFacts,
    StepFacts,
)

_OPTIONS_WITH_COLUMNS = ("columns", "drop", "reverse")


@dataclass(frozen=True)
class Labels:
    by_name: Mapping[str, str]

    def of(self, name: str) -> str:
        return self.by_name.get(name, name)

    def each(self, names: Iterable[str]) -> list[str]:
        return [self.of(name) for name in names]

    def keyed[Value](self, by_column: Mapping[str, Value]) -> dict[str, Value]:
        return {self.of(name): value for name, value in by_column.items()}

    def after(self, steps: Iterable[StepRecord]) -> Labels:
        """None are left once a step has made new columns, though an index may be named like one of the table's."""
        return Labels({}) if any(step.reduces for step in steps) else self


def _facts(facts: StepFacts, labels: Labels) -> StepFacts:
    match facts:
        case CorrespondenceFacts() if not facts.is_crossed:
            points = [replace(point, name=labels.of(point.name)) for point in facts.column_points]
            return replace(facts, variables=labels.each(facts.variables), column_points=points)
        case ScaleFacts():
            return replace(facts, scalers=labels.keyed(facts.scalers))
        case ComponentFacts() | CorrespondenceFacts() | FamdFacts() | PowerFacts():
            return replace(facts, variables=labels.each(facts.variables))
        case CompositeFacts():
            indices = [
                replace(index, columns=labels.each(index.columns), reversed=labels.each(index.reversed))
                for index in facts.indices
            ]
            return replace(facts, indices=indices)
    return facts


def _options(params: dict[str, Any], labels: Labels) -> dict[str, Any]:
    labelled = dict(params)
    for option in _OPTIONS_WITH_COLUMNS:
        columns = params.get(option)
        if isinstance(columns, dict | list):
            labelled[option] = labels.keyed(columns) if isinstance(columns, dict) else labels.each(columns)
    return labelled


def _pipeline(pipeline: PipelineRecord, labels: Labels) -> PipelineRecord:
    steps = []
    going_in = labels
    for step in pipeline.steps:
        coming_out = going_in.after([step])
        steps.append(
            replace(
                step,
                params=_options(step.params, going_in),
                facts=_facts(step.facts, going_in),
                columns=coming_out.each(step.columns),
            )
        )
        going_in = coming_out
    weighed = labels.after(step for step in pipeline.steps if isinstance(step.facts, CompositeFacts))
    return replace(
        pipeline,
        steps=steps,
        columns=going_in.each(pipeline.columns),
        variance_shares=weighed.keyed(pipeline.variance_shares),
        clustered=labels.each(pipeline.clustered),
    )


def _candidate(candidate: CandidateRecord, labels: Labels, of_its_space: Labels) -> CandidateRecord:
    return replace(
        candidate,
        tests=[replace(test, column=labels.of(test.column)) for test in candidate.tests],
        anova=[replace(test, column=of_its_space.of(test.column)) for test in candidate.anova],
    )


def labelled_results(results: Results, labels: Labels) -> Results:
    """Messages keep the names, since they may quote the spec. The narrator labels them as it tells them."""
    if not labels.by_name:
        return results
    of_spaces = {name: labels.after(pipeline.steps) for name, pipeline in results.pipelines.items()}
    splits = [replace(split, columns=labels.each(split.columns)) for split in results.verdict.splits]
    return replace(
        results,
        dataset=replace(results.dataset, features=labels.each(results.dataset.features)),
        verdict=replace(results.verdict, splits=splits),
        pipelines={name: _pipeline(pipeline, labels) for name, pipeline in results.pipelines.items()},
        candidates=[_candidate(own, labels, of_spaces[own.pipeline]) for own in results.candidates],
    )


def _space(space: SpaceDetails, labels: Labels, own: Labels) -> SpaceDetails:
    scores = space.components
    if scores:
        scores = replace(
            scores, correlations=labels.keyed(scores.correlations), categories=labels.keyed(scores.categories)
        )
    return replace(
        space,
        view=space.view if space.view.projected else replace(space.view, axes=own.each(space.view.axes)),
        values=space.values and own.keyed(space.values),
        distributions=own.keyed(space.distributions),
        components=scores,
        indices={index: labels.keyed(indicators) for index, indicators in space.indices.items()},
    )


def _profiles(details: CandidateDetails, labels: Labels) -> CandidateDetails:
    return replace(
        details,
        numeric=labels.keyed(details.numeric),
        contrasts=labels.keyed(details.contrasts),
        categorical=labels.keyed(details.categorical),
    )


def labelled_details(details: Details, results: Results, labels: Labels, *, rows_are_columns: bool) -> Details:
    """`rows_are_columns` in a matrix or a turned table."""
    if not labels.by_name:
        return details
    of_rows = labels if rows_are_columns else Labels({})
    table = details.dataset
    rows = details.rows
    return replace(
        details,
        dataset=replace(table, describe=labels.each(table.describe), truth=table.truth and labels.of(table.truth)),
        rows=replace(
            rows, ids=of_rows.each(rows.ids), columns=labels.keyed(rows.columns), filled=labels.keyed(rows.filled)
        ),
        distributions=labels.keyed(details.distributions),
        leaf_ids=[of_rows.each(ids) for ids in details.leaf_ids],
        correlation=replace(details.correlation, columns=labels.each(details.correlation.columns)),
        matrix=details.matrix and replace(details.matrix, names=of_rows.each(details.matrix.names)),
        distances=details.distances and replace(details.distances, names=of_rows.each(details.distances.names)),
        spaces={
            name: _space(space, labels, labels.after(results.pipelines[name].steps))
            for name, space in details.spaces.items()
        },
        candidates={name: _profiles(own, labels) for name, own in details.candidates.items()},
    )
