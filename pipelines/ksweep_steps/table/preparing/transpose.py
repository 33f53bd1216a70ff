"""Turning a prepared table, so that its columns are the things that are clustered."""

from dataclasses import replace

import numpy as np

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory
from ksweep_steps.names import distinct_names, listing
from ksweep_steps.space import Matrix, Space
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.preparing.missing import fill, filled_entry, fit_filling

_FEWEST_TO_CORRELATE = 3


def _fault(text: Message) -> StudyError:
    return StudyError(Problem(text, ("transpose",)))


def _correlations(features: Space) -> Matrix:
    spans = np.ptp(features.values, axis=0)
    constant = [name for name, span in zip(features.columns, spans, strict=True) if not span]
    if constant:
        raise _fault(say("error_constant_no_correlation", names=listing(constant)))
    if len(features) < _FEWEST_TO_CORRELATE:
        raise _fault(say("error_too_few_to_correlate", fewest_to_correlate=_FEWEST_TO_CORRELATE))
    count = len(features.columns)
    check_memory(32 * count**2, "transpose", say("error_for_correlations", count=count), say("error_use_fewer_columns"))
    values = np.corrcoef((features.values - features.values[0]) / spans, rowvar=False)
    return Matrix("correlations", features.columns, (values + values.T) / 2, observations=len(features))


def _filled(space: Space, method: str | None) -> Space:
    return fill(space, fit_filling(space, str(method))) if np.isnan(space.values).any() else space


def transposed(dataset: Dataset, missing: str | None, *, correlate: bool) -> Dataset:
    """The features become the rows. With `correlate`, only the correlations between them are kept.

    A gap is filled from its own variable: a column of the file if those are correlated, and otherwise a row of it.
    """
    features = dataset.features
    if features.levels:
        raise _fault(say("error_turn_categories", names=listing(features.levels)))
    if len(features.columns) < 2:
        raise _fault(say("error_turn_one_column"))
    count = len(features.columns)
    decisions = [*dataset.decisions, say("turned", columns=count, rows=len(features))]
    if correlate:
        variables = features
        turned = Space.of_matrix(_correlations(_filled(variables, missing)))
        decisions.append(say("matrix_of_correlations"))
    else:
        ids = dataset.ids_of(dataset.used)
        names = distinct_names(ids if dataset.ids else [f"row {number}" for number in ids])
        variables = Space(tuple(names), np.ascontiguousarray(features.values.T))
        turned = _filled(variables, missing)
    return replace(
        dataset,
        rows=count,
        id_name="column",
        ids=list(features.columns),
        used=np.arange(count),
        features=turned,
        filled=np.flatnonzero(np.isnan(features.values).any(axis=0)),
        ledger=dataset.ledger.plus(cells=filled_entry(variables, missing)),
        extras=Space((), np.empty((count, 0))),
        gaps={},
        left_out=[],
        decisions=decisions,
        recipe={},
        transposed=True,
    )
