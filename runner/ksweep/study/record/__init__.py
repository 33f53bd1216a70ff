"""A study, computed and written down as the files of its result."""

import logging
from dataclasses import dataclass

from ksweep.engine.engine import Engine
from ksweep.predict.model import Model
from ksweep.result.plain import encode
from ksweep.study.fit import Fits, fit
from ksweep.study.judge import judge
from ksweep.study.plan import Plan
from ksweep.study.record.details import build_details
from ksweep.study.record.results import build_results
from ksweep.study.record.rows import labels_csv, members_csv
from ksweep_steps import threads
from ksweep_steps.assigning import Assigner
from ksweep_steps.candidate import Candidate
from ksweep_steps.method import one_thread

log = logging.getLogger("ksweep")


@dataclass(frozen=True, eq=False)
class Computed:
    files: dict[str, bytes]
    model: Model
    """As model.json has it, but also where it holds scikit-learn objects, which that file cannot."""


def _model(fits: Fits, chosen: Candidate) -> Model:
    pipeline = fits.pipelines[chosen.pipeline]
    values = fits.dataset.features.values
    return Model(
        recipe=fits.dataset.recipe,
        steps=[(step, stage.state) for step, stage in pipeline.fitted_steps],
        rule=Assigner.of(chosen.algorithm, chosen.clustering, pipeline.space),
        low=values.min(axis=0),
        high=values.max(axis=0),
    )


def compute(plan: Plan, engine: Engine) -> Computed:
    """Fit, judge and record. It gives every file but run.json and the report."""
    with one_thread(), threads.limited(1 if engine.workers.jobs == 1 else None):
        fits = fit(plan, engine)
        judgement = judge(plan, engine, fits)
        log.info("gather the results")
        model = _model(fits, judgement.chosen.winner)
        files = {
            "results.json": encode(build_results(plan, fits, judgement), indent=1),
            "details.json": encode(build_details(fits, judgement, plan.spec)),
            "labels.csv": labels_csv(fits),
            "members.csv": members_csv(fits, judgement),
            "model.json": encode(model.to_json()),
        }
    return Computed(files, model)
