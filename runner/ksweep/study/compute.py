"""A study, computed and written down as the files of its result."""

import logging
from dataclasses import dataclass

from ksweep.engine.engine import Engine
from ksweep.predict.model import Model
from ksweep.result.plain import encode
from ksweep.study.analysis import Fitted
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


def compute(plan: Plan, engine: Engine) -> Computed:
    """Every file but run.json and the report."""
    with one_thread(), threads.limited(1 if engine.workers.jobs == 1 else None):
        fitted = fit_pipelines(plan, engine)
        outcomes = [analysis.perform(engine, fitted) for analysis in plan.analyses]
        log.info("gather the results")
        model = outcomes[0].model()
        files = {
            "results.json": encode(build_results(plan, fitted, outcomes), indent=1),
            "details.json": encode(build_details(fitted, plan.spec, outcomes)),
            **row_files(fitted, outcomes, filtered_ids=plan.spec.report.filtered_ids),
            "model.json": encode(model.to_json()),
        }
    return Computed(files, model if isinstance(model, Model) else None)
