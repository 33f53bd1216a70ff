"""Turning a prepared table, so that its columns are the things that are clustered."""

from dataclasses import replace

import numpy as np

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory
from ksweep_steps.names import listing
from ksweep_steps.space import Matrix, Space
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.reading.build import distinct_names

_FEWEST_TO_CORRELATE = 3


def _fault(text: str) -> StudyError:
    return StudyError(Problem(text, ("transpose",)))


def _correlations(features: Space) -> Matrix:
    spans = np.ptp(features.values, axis=0)
    constant = [name for name, span in zip(features.columns, spans, strict=True) if not span]
    if constant:
        raise _fault(f"These columns are constant, so they have no correlations: {listing(constant)}. Leave them out.")
    if len(features) < _FEWEST_TO_CORRELATE:
        raise _fault(f"Correlations between columns need at least {_FEWEST_TO_CORRELATE} rows.")
    count = len(features.columns)
    check_memory(32 * count**2, f"The correlations of {count:,} columns would need {{}}", "Use fewer columns")
    values = np.corrcoef((features.values - features.values[0]) / spans, rowvar=False)
    return Matrix("correlations", features.columns, (values + values.T) / 2, observations=len(features))


def _rows_lost(dataset: Dataset) -> list[Message]:
    lost = dataset.rows - len(dataset.used)
    return [say("turned_without", count=lost)] if lost else []


def transposed(dataset: Dataset, *, correlate: bool) -> Dataset:
    """The features become the rows. With `correlate`, only the correlations between them are kept."""
    features = dataset.features
    if features.levels:
        raise _fault(f"Only numbers can be turned, but these hold categories: {listing(features.levels)}.")
    if len(features.columns) < 2:
        raise _fault("Clustering the columns needs at least two of them.")
    count = len(features.columns)
    decisions = [*dataset.decisions, *_rows_lost(dataset), say("turned", columns=count, rows=len(features))]
    if correlate:
        turned = Space.of_matrix(_correlations(features))
        decisions.append(say("matrix_of_correlations"))
    else:
        ids = dataset.ids_of(dataset.used)
        names = distinct_names(ids if dataset.ids else [f"row {number}" for number in ids])
        turned = Space(tuple(names), np.ascontiguousarray(features.values.T))
    return replace(
        dataset,
        rows=count,
        id_name="column",
        ids=list(features.columns),
        used=np.arange(count),
        features=turned,
        filled=np.empty(0, np.intp),
        extras=Space((), np.empty((count, 0))),
        left_out=[],
        decisions=decisions,
        recipe={},
        transposed=True,
    )
