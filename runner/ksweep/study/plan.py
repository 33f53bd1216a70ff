"""From a spec to its keyed DAG. Shared prefixes get the same keys, so they are computed once."""

import math

from ksweep.engine.graph import Node
from ksweep.spec.entries import MOST_CANDIDATES
from ksweep.spec.load import Study
from ksweep.study import source as sources
from ksweep.study.analyses import NamedAnalysis, PipelinesAlone, RankingsCompared
from ksweep.study.analysis import Analysis
from ksweep.study.clustering.analysis import ClusterAnalysis
from ksweep.study.planned import PlannedPipeline, plan_analyses, plan_methods, plan_pipelines
from ksweep.study.selections import check_names
from ksweep_steps import fitting
from ksweep_steps.describe.fidelity import fidelity
from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.scale import Scale


def _features(dataset: Dataset) -> fitting.Stage:
    return fitting.Stage(dataset.features)


class Plan:
    """The nodes of a study's table and pipelines, and its analyses."""

    def __init__(self, study: Study, source: sources.Source) -> None:
        self.study = study
        self.spec = study.spec
        self.source = source
        self.methods = plan_methods(self.spec)
        self.entries = plan_analyses(self.spec)
        self._check_count()

        self.dataset = self._dataset()
        self.features = Node("features", _features, (self.dataset,), is_work=False)
        self.standardised = self.features
        if not self.spec.from_matrix:
            self.standardised = Node("standardise", fitting.fit_step, (self.features, Scale(), self.spec.seed))
        self.pipelines = plan_pipelines(self.spec, self.features)
        self.analyses: list[Analysis] = [
            ClusterAnalysis(self) if self.methods else PipelinesAlone(self),
            *(NamedAnalysis(self, entry) for entry in self.entries),
            RankingsCompared(),
        ]
        self.candidates = [candidate for analysis in self.analyses for candidate in analysis.candidates]
        self._check_spec()

    @property
    def is_all_ours(self) -> bool:
        """Whether no method of a plug-in or a program takes part."""
        steps = [step for pipeline in self.pipelines for step in pipeline.steps]
        return all(method.is_ours for method in [*steps, *(method.algorithm for method in self.methods)])

    def _check_count(self) -> None:
        pipelines = sum(math.prod(len(entry.variants) for entry in steps) for steps in self.spec.pipelines.values())
        each = sum(len(method.algorithm.ks(self.spec.k)) for method in self.methods)
        if not each and pipelines > MOST_CANDIDATES:
            text = say("error_too_many_pipelines", pipelines=pipelines, most_candidates=MOST_CANDIDATES)
            raise StudyError(Problem(text, ("pipelines",)))
        if pipelines * each > MOST_CANDIDATES:
            text = say(
                "error_too_many_candidates",
                pipelines=pipelines,
                each=each,
                count=pipelines * each,
                most=MOST_CANDIDATES,
            )
            raise StudyError(Problem(text, ("k",)))

    def _check_spec(self) -> None:
        with collecting() as attempt:
            with attempt("choose"):
                check_names(self.spec.choose, self.pipelines, self.candidates)
            for position, expectation in enumerate(self.spec.expect):
                with attempt("expect", position):
                    check_names(expectation, self.pipelines, self.candidates)
            for analysis in self.analyses:
                with attempt():
                    analysis.check_spec()

    def _dataset(self) -> Node:
        also = [name for method in self.methods for name in method.algorithm.columns_needed()]
        also += [name for entry in self.entries for name in entry.method.columns_needed()]
        reading = self.spec.dataset.without_source()
        return Node(
            "read the table",
            sources.load,
            (self.source, reading, also, self.spec.correlates_columns),
            where=("dataset",),
        )

    def fidelity(self, pipeline: PlannedPipeline) -> Node:
        """How much of the standardised original the pipeline's space keeps."""
        return Node(f"{pipeline.name}: fidelity", fidelity, (self.standardised, pipeline.space, self.spec.seed))

    def nodes(self) -> list[Node]:
        """Every node of real work that is known in advance."""
        stages = [stage for pipeline in self.pipelines for stage in pipeline.stages]
        of_analyses = [node for analysis in self.analyses for node in analysis.nodes()]
        by_key: dict[str, Node] = {}
        for node in [self.dataset, *stages, *of_analyses]:
            if node and node.is_work:
                by_key.setdefault(node.key, node)
        return list(by_key.values())
