"""A judged clustering, as the files of a result take it."""

import numpy as np

from ksweep.predict.model import Model, Refusal
from ksweep.result.schema.details import Details
from ksweep.result.schema.results import Results
from ksweep.study.analysis import Columns, Emphasis, Outcome
from ksweep.study.clustering import details as in_details
from ksweep.study.clustering import results as in_results
from ksweep.study.clustering import write_up
from ksweep.study.clustering.fit import Fits
from ksweep.study.clustering.judge import Judgement
from ksweep.study.details import ShownTable
from ksweep.study.plan import Plan
from ksweep_steps.assigning import Assigner
from ksweep_steps.message import say
from ksweep_steps.space import Ints

_FEWEST_OF_A_CLUSTER = 5


class Clusters(Outcome):
    def __init__(self, plan: Plan, fits: Fits, judgement: Judgement) -> None:
        self.plan = plan
        self.fits = fits
        self.judgement = judgement
        self.chosen = judgement.chosen.winner
        self.findings = judgement.findings

    def model(self) -> Model | Refusal:
        if self.plan.spec.dataset.transpose:
            return Refusal(say("error_why_transposed"))
        if self.plan.spec.dataset.is_matrix:
            return Refusal(say("error_why_matrix"))
        pipeline = self.fits.pipelines[self.chosen.pipeline]
        dataset = self.fits.dataset
        return Model(
            recipe=dataset.recipe,
            steps=[(step, stage.state) for step, stage in pipeline.fitted_steps],
            assigner=Assigner.of(self.chosen.algorithm, self.chosen.clustering, pipeline.space),
            low=dataset.features.values.min(axis=0),
            high=dataset.features.values.max(axis=0),
        )

    def clusters(self) -> Ints:
        return self.chosen.clustering.labels

    def labels(self) -> Columns:
        return [(candidate.name, candidate.clustering.labels) for candidate in self.fits.candidates]

    def members(self) -> Columns:
        chosen = self.chosen
        clustering = chosen.clustering
        stability = self.judgement.finalists[chosen].stability
        columns: Columns = [("cluster", clustering.labels)]
        if chosen.scores.row_silhouettes is not None:
            columns.append(("silhouette", chosen.scores.row_silhouettes))
        if stability:
            columns.append(("stability", stability.of_rows(len(clustering.labels))))
        memberships = self.fits.memberships(chosen)
        if memberships is not None:
            for label, degrees in enumerate(memberships.T, 1):
                columns.append((f"membership {label}", np.ascontiguousarray(degrees)))
        return columns

    def emphasis(self, sample: Ints) -> Emphasis:
        """A few rows of any chosen cluster that the sample would miss are shown, and those that name a cluster."""
        labels = self.chosen.clustering.labels
        names = self.plan.spec.report.names
        drawn = np.bincount(labels[sample], minlength=self.chosen.k + 1)[1:]
        rare = np.flatnonzero(drawn < _FEWEST_OF_A_CLUSTER) + 1
        more = [np.flatnonzero(labels == label)[:_FEWEST_OF_A_CLUSTER] for label in rare]
        naming = self.fits.dataset.find_rows(list(names.containing)) if names else []
        return Emphasis(
            rows=np.concatenate([*more, np.array(naming, np.intp)]),
            order=np.argsort(labels, kind="stable"),  # the clusters then show as blocks
            distances={own.pipeline: own.scores.distance for own in reversed(list(self.judgement.finalists))},
        )

    def in_results(self, results: Results) -> Results:
        results = in_results.with_clusters(results, self.plan, self.fits, self.judgement)
        return write_up.completed(self.plan, self.fits, results)

    def in_details(self, details: Details, shown: ShownTable) -> Details:
        return in_details.with_clusters(details, shown, self.plan.spec, self.fits, self.judgement)
