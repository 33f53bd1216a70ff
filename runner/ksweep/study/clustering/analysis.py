"""Clustering as an analysis: its checks, and the way from candidates to an outcome."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.result import maps as maps
from ksweep.result.expect import FIGURES as FIGURES
from ksweep.result.expect import OF_PIPELINE as OF_PIPELINE
from ksweep.result.expect import SEVERAL_VALUES as SEVERAL_VALUES
from ksweep.spec.model import Expectation as Expectation
from ksweep.spec.model import Selection as Selection
from ksweep.spec.model import Spec as Spec
from ksweep.spec.yaml_text import FULL_WIDTH
from ksweep.study.planned import PlannedCandidate, PlannedPipeline
from ksweep.study.selections import check_names
from ksweep.study.selections import subjects as subjects
from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory as check_memory
from ksweep_steps.names import find_columns
from ksweep_steps.names import listing as listing
from ksweep_steps.names import suggest as suggest
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset
lazy from ksweep.study.clustering.fit import fit
lazy from ksweep.study.clustering.judge import judge
lazy from ksweep.study.clustering.outcome import Clusters

if TYPE_CHECKING:
    from ksweep.study.plan import Plan

from ksweep.study.analysis import Analysis, Fitted, Outcome, Outlines
from ksweep.study.analysis import Columns as Columns
from ksweep.study.clustering.fit import Fits as Fits
from ksweep.study.clustering.fit import Skips as Skips
from ksweep.study.clustering.judge import Judgement as Judgement
from ksweep.study.clustering.nodes import ClusterNodes

AUTO_ROWS = 20_000
"""Above this, `cluster: auto` runs k-means alone."""


def _is_tried(k: int, candidates: list[PlannedCandidate]) -> bool:
    """An algorithm that finds its own k might find any."""
    return any(candidate.k in (0, k) for candidate in candidates)


def _check_names_column(by: str, dataset: Dataset) -> None:
    numeric = [space.columns[i] for space in (dataset.features, dataset.extras) for i in space.numeric]
    profiled = [name for name in numeric if name in (*dataset.features.columns, *dataset.describe)]
    find_columns([by], profiled, what=say("error_what_numeric"))


class ClusterAnalysis(Analysis):
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.graph = ClusterNodes(plan)
        self.candidates = self.graph.candidates
        self.skips: dict[PlannedCandidate, Message] = {}
        """The candidates that `check` finds cannot be computed, each with the reason."""

    def nodes(self) -> Iterator[Node | None]:
        return self.graph.in_advance()

    def check_spec(self) -> None:
        spec = self.plan.spec
        candidates = self.graph.candidates
        with collecting() as attempt:
            with attempt("report", "names", "labels"):
                labels = spec.report.names.labels if spec.report.names else []
                if labels and (len(labels) == 1 or not _is_tried(len(labels), candidates)):
                    hint = FULL_WIDTH if "，" in labels[0] else say("error_one_label_each")
                    raise StudyError(say("error_labels_fit_no_k", count=len(labels), hint=hint))
            with attempt("choose", "k"):
                untried = [k for k in spec.choose.k or [] if not _is_tried(k, candidates)]
                if untried:
                    raise StudyError(say("error_chosen_not_tried", untried=untried[0]))
            for position, selector in enumerate(spec.report.show):
                with attempt("report", "show", position):
                    check_names(selector, self.plan.pipelines, candidates)
                    if selector.k and not _is_tried(selector.k, candidates):
                        raise StudyError(Problem(say("error_shown_not_tried", k=selector.k), ("k",)))

    def _skip_unfit(self, dataset: Dataset, pipeline: PlannedPipeline, outline: Space | None) -> None:
        """The pipeline's candidates whose algorithm cannot take its space. If that is all of them, it is a fault."""
        rows = len(dataset.used)
        is_auto = self.plan.study.auto
        space = dataset.extras.take([]) if outline is None else outline
        candidates = [candidate for candidate in self.candidates if candidate.pipeline is pipeline]
        for candidate in candidates:
            algorithm = candidate.method.algorithm
            try:
                if is_auto and rows <= AUTO_ROWS:
                    algorithm.check_size(rows)
                algorithm.check(space)
                if not is_auto:
                    algorithm.check_shape(rows, len(space.columns))
            except StudyError as error:
                self.skips[candidate] = say("skipped_failed", cause=error.message)
                if all(other in self.skips for other in candidates):
                    raise error.under("pipelines", pipeline.written) from None

    def check(self, dataset: Dataset, outlines: Outlines) -> None:
        rows = len(dataset.used)
        is_auto = self.plan.study.auto
        names = self.plan.spec.report.names
        with collecting() as attempt:
            for method in self.plan.methods:
                with attempt(*method.where):
                    method.algorithm.hint(dataset)
                    if not is_auto:
                        method.algorithm.check_size(rows)
            for pipeline, outline in outlines.items():
                with attempt():
                    self._skip_unfit(dataset, pipeline, outline)
            if names and names.by:
                with attempt("report", "names", "by"):
                    _check_names_column(names.by, dataset)
            if names:
                with attempt("report", "names", "containing"):
                    dataset.find_rows(list(names.containing))
        if is_auto and rows > AUTO_ROWS:
            slow = [candidate for candidate in self.candidates if candidate.method.algorithm.kind != "kmeans"]
            self.skips |= dict.fromkeys(slow, say("skipped_auto", rows=AUTO_ROWS))

    def bytes_a_row(self) -> int:
        wanted = [candidate for candidate in self.candidates if candidate not in self.skips]
        memberships = sum(candidate.k for candidate in wanted if candidate.method.algorithm.soft)
        return 12 * (len(wanted) + memberships)

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        fits = fit(self.graph.candidates, self.skips, engine, fitted)
        return Clusters(self.plan, fits, judge(self.graph, engine, fits))
