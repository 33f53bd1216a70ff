"""A study, computed and written down as the files of its result."""

import logging
from dataclasses import dataclass, replace

from ksweep.engine.engine import Engine
from ksweep.predict.model import Model, Refusal
from ksweep.result.plain import encode
from ksweep.study.analysis import Fitted, Outcome
from ksweep.study.check import check, check_plots
from ksweep.study.details import build_details
from ksweep.study.plan import Plan
from ksweep.study.results import build_results
from ksweep.study.rows import row_files
from ksweep_steps import threads
from ksweep_steps.candidate import Pipeline
from ksweep_steps.method import one_thread

log = logging.getLogger("ksweep")


@dataclass(frozen=True, eq=False)
class Computed:
    files: dict[str, bytes]
    model: Model | None
    """As model.json has it, but also where it holds scikit-learn objects, which that file cannot."""


def fit_pipelines(plan: Plan, engine: Engine) -> Fitted:
    """Raises StudyError if the plan does not suit its table."""
    dataset = engine[plan.dataset]
    check(plan, dataset)
    engine.run(stage for pipeline in plan.pipelines for stage in pipeline.stages)
    pipelines = {
        pipeline.name: Pipeline(
            pipeline.name,
            pipeline.steps,
            stages=[engine[stage] for stage in pipeline.stages],
            fidelity=engine[plan.fidelity(pipeline)],
        )
        for pipeline in plan.pipelines
    }
    check_plots(plan.spec.report, dataset, pipelines.values())
    return Fitted(dataset=dataset, pipelines=pipelines)


def _model(fitted: Fitted, outcomes: list[Outcome]) -> Model | Refusal:
    """The first analysis's, with the first classifier if there is one."""
    model = outcomes[0].model()
    classifier = next(filter(None, (outcome.classifier() for outcome in outcomes)), None)
    if classifier is None or fitted.dataset.transposed:
        return model
    if isinstance(model, Model):
        return replace(model, classifier=classifier)
    values = fitted.dataset.features.values
    return Model(fitted.dataset.recipe, [], None, values.min(axis=0), values.max(axis=0), classifier)


def compute(plan: Plan, engine: Engine) -> Computed:
    """Every file but run.json and the report."""
    with one_thread(), threads.limited(1 if engine.workers.jobs == 1 else None):
        fitted = fit_pipelines(plan, engine)
        lead, *others = plan.analyses
        outcomes = [lead.perform(engine, fitted)]
        fitted = replace(fitted, clusters=outcomes[0].clusters())
        outcomes += [analysis.perform(engine, fitted) for analysis in others]
        log.info("gather the results")
        model = _model(fitted, outcomes)
        files = {
            "results.json": encode(build_results(plan, fitted, outcomes), indent=1),
            "details.json": encode(build_details(fitted, plan.spec, outcomes)),
            **row_files(fitted, outcomes, filtered_ids=plan.spec.report.filtered_ids),
            "model.json": encode(model.to_json()),
        }
    return Computed(files, model if isinstance(model, Model) else None)
