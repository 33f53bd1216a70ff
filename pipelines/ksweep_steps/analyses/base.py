"""The contract of a method that analyses the table and gives a record."""

from dataclasses import dataclass, field

import numpy as np

from ksweep_steps.analyses.classifier import Classifier
from ksweep_steps.errors import Location, StudyError
from ksweep_steps.message import say
from ksweep_steps.method import Method
from ksweep_steps.names import expand, find_columns, listing
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset


@dataclass(frozen=True, eq=False, kw_only=True)
class WithRows[Record]:
    """For an analysis that also has something to say of each row."""

    record: Record
    scores: dict[str, np.ndarray]
    """For members.csv and the plots. Each has a value for every used row."""
    verdicts: dict[str, np.ndarray] = field(default_factory=dict)
    """The same, and also for a file of the analysis's own."""
    classifier: Classifier | None = None


class AnalysisMethod[Record](Method):
    """Its record is a dataclass of plain values. results.json has it under `analyses`."""

    role = "analysis"

    @property
    def is_of_clusters(self) -> bool:
        """Whether it wants the chosen clusters as the `classes` of the features."""
        return False

    def columns_needed(self) -> list[str]:
        """Those of the table that it reads besides the features."""
        return []

    def check(self, dataset: Dataset) -> None:
        """Raises StudyError for a fault that can be seen before any work, such as a wrong name."""

    def columns_of(self, features: Space, names: list[str] | None, where: Location) -> Space:
        """The features that these names or patterns stand for, or all. They must be numbers that vary."""
        if features.matrix:
            raise StudyError(say("error_analysis_matrix", kind=self.kind))
        names = [features.columns[i] for i in features.numeric] if names is None else names
        positions = find_columns(expand(names, features.columns), features.columns, where, say("error_what_feature"))
        chosen = features.take(list(dict.fromkeys(positions)))
        if chosen.levels:
            raise StudyError(say("error_analysis_categories", kind=self.kind, columns=listing(chosen.levels))).under(
                *where
            )
        constant = [name for name, span in zip(chosen.columns, np.ptp(chosen.values, axis=0), strict=True) if not span]
        if constant:
            raise StudyError(say("error_analysis_constant", kind=self.kind, columns=listing(constant))).under(*where)
        return chosen

    def analyse(self, dataset: Dataset, seed: int) -> Record | WithRows[Record]:
        raise NotImplementedError


def analyse[Record](dataset: Dataset, method: AnalysisMethod[Record], seed: int) -> WithRows[Record]:
    with method.running():
        found = method.analyse(dataset, method.seed(seed))
    return found if isinstance(found, WithRows) else WithRows(record=found, scores={})
