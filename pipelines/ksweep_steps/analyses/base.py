"""The contract of a method that analyses the table and gives a record."""

import numpy as np

from ksweep_steps.errors import Location, StudyError
from ksweep_steps.message import say
from ksweep_steps.method import Method
from ksweep_steps.names import expand, find_columns, listing
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset


class AnalysisMethod[Record](Method):
    """Its record is a dataclass of plain values. results.json has it under `analyses`."""

    role = "analysis"

    def check(self, dataset: Dataset) -> None:
        """Raises StudyError for a fault that can be seen before any work, such as a wrong name."""

    def columns(self, features: Space, names: list[str], where: Location) -> Space:
        """The features that these names or patterns stand for. They must be numbers that vary."""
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

    def analyse(self, dataset: Dataset, seed: int) -> Record:
        raise NotImplementedError


def analyse[Record](dataset: Dataset, method: AnalysisMethod[Record], seed: int) -> Record:
    with method.running():
        return method.analyse(dataset, method.seed(seed))
