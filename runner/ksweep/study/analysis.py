"""The contract of an analysis: something that a study works out from its table and its pipelines.

An analysis plans its nodes, checks its part of the spec, and gives an outcome, which adds a typed record to the result.
Its presenter, in `report/analyses/`, puts that record into words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ksweep.engine.engine import Engine
from ksweep.engine.graph import Node
from ksweep.result.schema.details import Details
from ksweep.result.schema.results import Results
from ksweep.study.planned import PlannedCandidate, PlannedPipeline
from ksweep_steps.analyses.classifier import Classifier
from ksweep_steps.candidate import Pipeline
from ksweep_steps.message import say
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.dataset import Dataset
lazy from ksweep.predict.model import Model, Refusal

if TYPE_CHECKING:
    from ksweep.study.details import ShownTable
    from ksweep_steps.findings.registry import Finding

Columns = list[tuple[str, np.ndarray]]
"""Names, each with a value for every used row."""

Outlines = dict[PlannedPipeline, Space | None]
"""The columns that come out of each sound pipeline, with no rows. None where a scikit-learn object hides them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    """What every analysis starts from."""

    dataset: Dataset
    pipelines: dict[str, Pipeline]
    clusters: Ints | None = None
    """The chosen labels, once the clustering is done."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Emphasis:
    """How an analysis wants the table and the spaces to be shown."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Rows that a sample of the table must hold."""
    order: Ints | None = None
    """Of the rows of a matrix."""
    distances: dict[str, str] = field(default_factory=dict)
    """By pipeline, where it is not the Euclidean."""


class Outcome:
    """What an analysis adds to the files of a result. By default it adds nothing."""

    findings: Sequence[Finding] = ()
    is_about_coordinates = False
    """Whether coordinates.csv is whole, however large."""

    def model(self) -> Model | Refusal:
        """For new rows. Asked of a study's first analysis."""
        return Refusal(say("error_why_no_clusters"))

    def classifier(self) -> Classifier | None:
        """For new rows, beside the model."""
        return None

    def clusters(self) -> Ints | None:
        """The labels that later analyses may describe."""
        return None

    def own_files(self) -> dict[str, Columns]:
        """Further files with a line for each row, by name."""
        return {}

    def labels(self) -> Columns:
        """For labels.csv."""
        return []

    def members(self) -> Columns:
        """For members.csv."""
        return []

    def emphasis(self, sample: Ints) -> Emphasis:
        """Asked of a study's first analysis. `sample` is the rows that are shown in any case."""
        return Emphasis()

    def in_results(self, results: Results) -> Results:
        """The results, with its record."""
        return results

    def in_details(self, details: Details, shown: ShownTable) -> Details:
        """The details, with what it knows of the shown rows."""
        return details


class Analysis:
    candidates: Sequence[PlannedCandidate] = ()

    def nodes(self) -> Iterable[Node | None]:
        """Those that are known in advance."""
        return ()

    def check_spec(self) -> None:
        """Raises every fault that can be seen without the table."""

    def check(self, dataset: Dataset, outlines: Outlines) -> None:
        """Raises every fault that can be seen before any work."""

    def bytes_a_row(self) -> int:
        """The memory that it will hold, once it has been checked."""
        return 0

    def perform(self, engine: Engine, fitted: Fitted) -> Outcome:
        raise NotImplementedError
