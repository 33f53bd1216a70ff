"""The analyses beside clustering: the pipelines on their own, and each entry of the spec's `analyses`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.result.plain import plain
from ksweep.result.schema.details import Details
from ksweep.result.schema.results import Results
from ksweep.study.analysis import Analysis, Columns, Fitted, Outcome, Outlines
from ksweep.study.planned import PlannedAnalysis
from ksweep_steps.analyses.base import WithRows, analyse
from ksweep_steps.analyses.classifier import Classifier
from ksweep_steps.analyses.rankings import compare_rankings
from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.table.dataset import Dataset
lazy from ksweep_steps.findings.base import FittedView
lazy from ksweep_steps.findings.registry import find

if TYPE_CHECKING:
    from ksweep.study.details import ShownTable
    from ksweep.study.plan import Plan

_RANKING_STEPS = {"composite", "pca", "factor"}


class _Coordinates(Outcome):
    is_about_coordinates = True

    def __init__(self, fitted: Fitted) -> None:
        view = FittedView(dataset=fitted.dataset, pipelines=list(fitted.pipelines.values()), candidates=[])
        self.findings = find(view)


@dataclass(frozen=True, eq=False)
class PipelinesAlone(Analysis):
    """It takes the place of the clustering in a study with `cluster: []`."""

    plan: Plan

    def check_spec(self) -> None:
        spec = self.plan.spec
        about_clusters: dict[tuple[str, ...], Any] = {
            ("choose", "k"): spec.choose.k,
            ("report", "show"): spec.report.show,
            ("report", "names", "labels"): spec.report.names and spec.report.names.labels,
        }
        with collecting() as attempt:
            for keys, value in about_clusters.items():
                with attempt(*keys):
                    if value:
                        raise StudyError(say("error_needs_clusters", names=".".join(keys)))

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        return _Coordinates(fitted)


@dataclass(frozen=True, eq=False)
class Recorded(Outcome):
    name: str
    found: WithRows[Any]

    def classifier(self) -> Classifier | None:
        return self.found.classifier

    def members(self) -> Columns:
        return [(f"{self.name} {title}", values) for title, values in (self.found.verdicts | self.found.scores).items()]

    def own_files(self) -> dict[str, Columns]:
        """A second analysis of a kind has its verdicts in members.csv alone."""
        is_first = "#" not in self.name
        return {f"{self.name}.csv": list(self.found.verdicts.items())} if self.found.verdicts and is_first else {}

    def in_results(self, results: Results) -> Results:
        return replace(results, analyses=results.analyses | {self.name: plain(self.found.record)})

    def in_details(self, details: Details, shown: ShownTable) -> Details:
        drawn = {title: values[shown.rows].tolist() for title, values in self.found.scores.items()}
        if "class" in self.found.verdicts:
            drawn["class"] = self.found.verdicts["class"][shown.rows].tolist()
        return replace(details, analyses=details.analyses | {self.name: drawn}) if drawn else details


class NamedAnalysis(Analysis):
    """An entry of `analyses`. Its method computes its record in one node, unless it has to wait for the clusters."""

    def __init__(self, plan: Plan, entry: PlannedAnalysis) -> None:
        self.plan = plan
        self.entry = entry
        self.node = Node(entry.name, analyse, (plan.dataset, entry.method, plan.spec.seed), where=entry.where)

    def nodes(self) -> list[Node]:
        return [] if self.entry.method.is_of_clusters else [self.node]

    def check_spec(self) -> None:
        if self.entry.method.is_of_clusters and not self.plan.methods:
            raise StudyError(say("error_needs_clusters", names="classes: clusters")).under(*self.entry.where)

    def check(self, dataset: Dataset, outlines: Outlines) -> None:
        with collecting() as attempt, attempt(*self.entry.where):
            self.entry.method.check(dataset)

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        if fitted.clusters is None or not self.entry.method.is_of_clusters:
            return Recorded(self.entry.name, engine[self.node])
        features = replace(fitted.dataset.features, classes=fitted.clusters.astype(np.intp) - 1)
        with collecting() as attempt, attempt(*self.entry.where):
            found = analyse(replace(fitted.dataset, features=features), self.entry.method, self.plan.spec.seed)
        return Recorded(self.entry.name, found)


class RankingsCompared(Analysis):
    """It has no entry in the spec, and speaks where several pipelines rank the rows in different ways."""

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        scores = {name: pipeline.overall() for name, pipeline in fitted.pipelines.items()}
        ranking = {name: own for name, own in scores.items() if own is not None}
        kinds = {step.kind for name in ranking for step in fitted.pipelines[name].steps} & _RANKING_STEPS
        # Components that are only a step towards clusters were not meant as rankings.
        are_meant = "composite" in kinds or (fitted.clusters is None and len(kinds) > 1)
        if len(ranking) < 2 or not are_meant:
            return Outcome()
        return Recorded("rankings", WithRows(record=compare_rankings(ranking, fitted.dataset), scores={}))
