"""The spec that is drafted for a matrix, or for a table whose columns are clustered."""

from collections.abc import Sequence

import numpy as np

from ksweep.spec.drafted_comparison import BY_SHARES, k_line
from ksweep.spec.drafted_dataset import DraftedDataset, question_lines, setting_lines
from ksweep.spec.writing import comment, scalar
from ksweep_steps.errors import StudyError
from ksweep_steps.message import in_lines
from ksweep_steps.shapes.base import Question, Shape
from ksweep_steps.table.spec import OF_VARIABLES, Reading
from ksweep_steps.table.table import is_whole


def draft_matrix(shape: Shape | Question, reading: Reading, data_path: str, answers: Sequence[int]) -> list[str]:
    """Its lines from `dataset` on. No study can be drafted until a question is answered, so that is raised."""
    if isinstance(shape, Question):
        answered = shape.answered(answers[0]) if answers else None
        if not isinstance(answered, Shape):
            raise StudyError(in_lines(*question_lines(shape, [])))
        shape = answered
    kind = shape.keys["matrix"]
    dataset = [f"path: {scalar(data_path)}", *setting_lines(reading), comment(str(shape.seen)), f"matrix: {kind}"]
    if kind in OF_VARIABLES:
        dataset.append("# observations: 100  # how many rows they were computed from, for Bartlett's test")
        method = [
            "cluster:",
            "  - hierarchical: {linkage: [average, complete]}  # on 1 - r; for 1 - |r|, add distance: abs_correlation",
            "# For a PCA, write in place of the two lines above:",
            "# pipelines: {components: [pca: kaiser]}",
            "# cluster: []",
        ]
    else:
        method = [
            "cluster:",
            "  - hierarchical: [average, complete]",
            "  - kmedoids",
            "# pipelines: {map: [mds: 2]}  # gives coordinates, which kmeans needs",
        ]
    return ["dataset:", *(f"  {line}" for line in dataset), *method, k_line(shape.seen.args["count"])]


def turned_method(dataset: DraftedDataset) -> list[str]:
    """The lines after `dataset`, where each row of the file is a variable."""
    samples = np.array([dataset.table.columns[name].values for name in dataset.numbers])
    return [
        "pipelines:",
        "  standardised:",
        "    - scale: standard  # each row of the file, since the table is turned first",
        *(["  shares:", f"    - {BY_SHARES}"] if is_whole(samples.ravel()) and not (samples < 0).any() else []),
        "cluster: [kmeans, hierarchical: ward.D2]",
        k_line(len(dataset.numbers)),
    ]
