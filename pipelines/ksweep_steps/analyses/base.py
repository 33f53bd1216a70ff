"""The contract of a method that analyses the table and gives a record."""

from ksweep_steps.method import Method
from ksweep_steps.table.dataset import Dataset


class AnalysisMethod[Record](Method):
    """Its record is a dataclass of plain values. results.json has it under `analyses`."""

    def check(self, dataset: Dataset) -> None:
        """Raises StudyError for a fault that can be seen before any work, such as a wrong name."""

    def analyse(self, dataset: Dataset, seed: int) -> Record:
        raise NotImplementedError


def analyse[Record](dataset: Dataset, method: AnalysisMethod[Record], seed: int) -> Record:
    with method.running():
        return method.analyse(dataset, method.seed(seed))
