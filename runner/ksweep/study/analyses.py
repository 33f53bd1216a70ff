"""The analyses beside clustering: the pipelines on their own, and each entry of the spec's `analyses`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.result.plain import plain
from ksweep.result.schema.results import Results
from ksweep.study.analysis import Analysis, Fitted, Outcome, Outlines
from ksweep.study.planned import PlannedAnalysis
from ksweep_steps.analyses.base import analyse
from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.table.dataset import Dataset
lazy from ksweep_steps.findings.base import FittedView
lazy from ksweep_steps.findings.registry import find

if TYPE_CHECKING:
    from ksweep.study.plan import Plan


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
class _Recorded(Outcome):
    name: str
    record: Any

    def in_results(self, results: Results) -> Results:
        return replace(results, analyses=results.analyses | {self.name: plain(self.record)})


class NamedAnalysis(Analysis):
    """An entry of `analyses`. Its method computes its record in one node."""

    def __init__(self, plan: Plan, entry: PlannedAnalysis) -> None:
        self.entry = entry
        self.node = Node(entry.name, analyse, (plan.dataset, entry.method, plan.spec.seed), where=entry.where)

    def nodes(self) -> list[Node]:
        return [self.node]

    def check(self, dataset: Dataset, outlines: Outlines) -> None:
        with collecting() as attempt, attempt(*self.entry.where):
            self.entry.method.check(dataset)

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        return _Recorded(self.entry.name, engine[self.node])
