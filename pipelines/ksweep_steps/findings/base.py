"""How a finding is declared, and what its function is given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, get_type_hints

from ksweep_steps.candidate import Candidate, Finalist, Pipeline
from ksweep_steps.describe.naming import ClusterNames
from ksweep_steps.fitting import SharedWork
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.dataset import Dataset


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedView:
    """What a study has even without clusters. A finding that takes this also speaks under `cluster: []`."""

    dataset: Dataset
    pipelines: list[Pipeline]
    """Those that have a candidate; all, where none has."""
    candidates: list[Candidate]

    @property
    def features(self) -> Space:
        return self.dataset.features

    def candidates_of(self, pipeline: Pipeline) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.pipeline == pipeline.name]

    def top_by_silhouette(self, pipeline: Pipeline) -> Candidate:
        """The pipeline's candidate that a reader of the score tables would pick."""
        return max(self.candidates_of(pipeline), key=lambda candidate: candidate.scores.get("silhouette") or 0)

    def ids(self, rows: Ints) -> list[str]:
        """Of these positions among the clustered rows."""
        return self.dataset.ids_of(self.dataset.used[rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyView(FittedView):
    """A judged study: the one argument of every finding."""

    finalists: Mapping[Candidate, Finalist]
    best: Candidate
    chosen: Candidate
    trees: Mapping[tuple[str, str], SharedWork] = field(default_factory=dict)
    """By pipeline and method."""
    auto: bool = False
    """Whether the algorithms are `cluster: auto`, and so not of the user's asking."""
    names: ClusterNames | None = None

    @property
    def chosen_pipeline(self) -> Pipeline:
        return next(pipeline for pipeline in self.pipelines if pipeline.name == self.chosen.pipeline)

    @property
    def shown(self) -> list[Candidate]:
        """The candidates that the report opens on."""
        return list(dict.fromkeys([self.chosen, self.best]))


class Topic(IntEnum):
    """Findings are listed in this order, and those of PIPELINE one pipeline after another."""

    TABLE = 1
    PIPELINE = 2
    ANSWER = 3


@dataclass(frozen=True)
class Remark:
    """What a finding's function yields. `args` fill the blanks of its text."""

    pipeline: str | None
    args: dict[str, Any]


def remark(pipeline: str | None = None, **args: Any) -> Remark:
    return Remark(pipeline, args | {"pipeline": pipeline} if pipeline else args)


FindingFunction = Callable[[Any], Iterator[Remark]]
"""It takes a `StudyView` or a `FittedView`."""


@dataclass(frozen=True, eq=False)
class Finder:
    code: str
    """The key of its text in the catalogues."""
    topic: Topic
    function: FindingFunction

    def applies_to(self, study: FittedView) -> bool:
        return isinstance(study, StudyView) or FittedView in get_type_hints(self.function).values()


def finding(topic: Topic, code: str | None = None) -> Callable[[FindingFunction], Finder]:
    """Declares a finding. Its code is the function's name, unless it shares another's text."""

    def declare(function: FindingFunction) -> Finder:
        return Finder(code or function.__name__, topic, function)

    return declare
