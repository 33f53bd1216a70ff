"""Findings about indices, components and factors."""

from collections.abc import Iterator

import numpy as np

from ksweep_steps.facts import ComponentFacts, CompositeFacts
from ksweep_steps.findings.base import FittedView, Remark, Topic, finding, remark
from ksweep_steps.transform.factor import Factor
from ksweep_steps.verdict.thresholds import FAIR_KMO

_OPPOSED = -0.5
_NO_UNIQUENESS = 0.0051
"""Just above the floor at which the fit stops."""


def _all_facts[Facts](study: FittedView, kind: type[Facts]) -> Iterator[tuple[str, Facts]]:
    """Each step's facts of this kind, with the name of its pipeline."""
    for pipeline in study.pipelines:
        for stage in pipeline.stages:
            if isinstance(stage.facts, kind):
                yield pipeline.name, stage.facts


@finding(Topic.PIPELINE)
def opposed_indicators(study: FittedView) -> Iterator[Remark]:
    for pipeline, facts in _all_facts(study, CompositeFacts):
        for index in facts.indices:
            correlation = np.nan_to_num(np.array(index.correlation, float))
            if correlation.min() < _OPPOSED:
                pair = divmod(int(correlation.argmin()), len(correlation))
                # The one to reverse is the one that agrees less with the rest of the index.
                odd, other = sorted(pair, key=lambda column: correlation[column].sum())
                yield remark(
                    pipeline,
                    index=index.name,
                    column=index.columns[odd],
                    other=index.columns[other],
                    correlation=correlation.min(),
                )


@finding(Topic.PIPELINE)
def low_kmo(study: FittedView) -> Iterator[Remark]:
    for pipeline, facts in _all_facts(study, ComponentFacts):
        # Of two columns it is always 0.5.
        if facts.kmo is not None and facts.kmo < FAIR_KMO and len(facts.variables) > 2:
            by_column = [kmo or 0 for kmo in facts.kmo_per_variable or []]
            yield remark(pipeline, kmo=facts.kmo, column=facts.variables[int(np.argmin(by_column))])


@finding(Topic.PIPELINE)
def heywood_case(study: FittedView) -> Iterator[Remark]:
    """Common factors that leave a column no variance of its own. Principal components may rightly do that."""
    for pipeline in study.pipelines:
        for step, stage in pipeline.fitted_steps:
            if isinstance(step, Factor) and step.extraction != "pc" and isinstance(stage.facts, ComponentFacts):
                communalities = zip(stage.facts.variables, stage.facts.communalities, strict=True)
                columns = [name for name, communality in communalities if 1 - communality < _NO_UNIQUENESS]
                if columns:
                    yield remark(pipeline.name, columns=columns)
