"""A study, computed and written down as the files of its result."""

import logging
from dataclasses import dataclass

from ksweep.engine.engine import Engine
from ksweep.predict.model import OF_COLUMNS, OF_MATRIX, WITHOUT_CLUSTERS, Model
from ksweep.result.plain import encode
from ksweep.study.fit import Fits, fit
from ksweep.study.judge import judge
from ksweep.study.plan import Plan
from ksweep.study.record import write_up
from ksweep.study.record.details import build_details
from ksweep.study.record.results import build_results, build_results_without_clusters
from ksweep.study.record.rows import coordinates_csv, id_column, labels_csv, members_csv
from ksweep_steps import threads
from ksweep_steps.assigning import Assigner
from ksweep_steps.candidate import Candidate
from ksweep_steps.findings.base import FittedView
from ksweep_steps.findings.registry import find
from ksweep_steps.method import one_thread

log = logging.getLogger("ksweep")


@dataclass(frozen=True, eq=False)
class Computed:
    files: dict[str, bytes]
    model: Model | None
    """As model.json has it, but also where it holds scikit-learn objects, which that file cannot."""


def _refusal(plan: Plan) -> dict[str, object] | None:
    """model.json of a study that has no way to place a new row."""
    if not plan.candidates:
        return WITHOUT_CLUSTERS
    if plan.spec.dataset.transpose:
        return OF_COLUMNS
    return OF_MATRIX if plan.spec.dataset.is_matrix else None


def _model(fits: Fits, chosen: Candidate) -> Model:
    pipeline = fits.pipelines[chosen.pipeline]
    values = fits.dataset.features.values
    return Model(
        recipe=fits.dataset.recipe,
        steps=[(step, stage.state) for step, stage in pipeline.fitted_steps],
        assigner=Assigner.of(chosen.algorithm, chosen.clustering, pipeline.space),
        low=values.min(axis=0),
        high=values.max(axis=0),
    )


def compute(plan: Plan, engine: Engine) -> Computed:
    """Fit, judge and record. It gives every file but run.json and the report."""
    with one_thread(), threads.limited(1 if engine.workers.jobs == 1 else None):
        fits = fit(plan, engine)
        judgement = judge(plan, engine, fits) if fits.candidates else None
        log.info("gather the results")
        if judgement:
            results = write_up.completed(plan, fits, build_results(plan, fits, judgement))
            model = None if _refusal(plan) else _model(fits, judgement.chosen.winner)
        else:
            view = FittedView(dataset=fits.dataset, pipelines=list(fits.pipelines.values()), candidates=[])
            results = build_results_without_clusters(plan, fits, find(view))
            model = None
        ids = id_column(fits.dataset, plan.spec.report.filtered_ids)
        files = {
            "results.json": encode(results, indent=1),
            "details.json": encode(build_details(fits, judgement, plan.spec)),
            "labels.csv": labels_csv(fits, ids),
            "members.csv": members_csv(fits, ids, judgement),
            "coordinates.csv": coordinates_csv(fits, ids),
            "model.json": encode(model.to_json() if model else _refusal(plan)),
        }
    return Computed(files, model)
