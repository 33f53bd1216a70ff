"""PCA and factor analysis from a matrix of correlations or covariances.

Both depend on the rows only through their covariances and their number. So they are fitted, unchanged, on made-up rows
that have exactly these. No figure about those rows is ever shown: the space that comes out holds the variables.
"""

import numpy as np

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.method import check_memory
from ksweep_steps.space import Matrix, Space

_MOST_NEGATIVE = -0.01
"""An eigenvalue of correlations that were rounded for print can fall this far below 0. It then counts as 0."""


def knows_observations(matrix: Matrix) -> bool:
    """Whether `stand_in` has as many rows as the real table had, so that tests on it hold."""
    return (matrix.observations or 0) > len(matrix.names)


def stand_in(matrix: Matrix) -> Space:
    """Rows whose covariances, dividing by n - 1, are the matrix."""
    count = len(matrix.names)
    rows = max(matrix.observations or 0, count + 1)
    check_memory(
        40 * rows * count, "ksweep", say("error_for_observations", rows=rows), say("error_leave_observations_out")
    )
    eigenvalues, vectors = np.linalg.eigh(matrix.as_correlations().values)
    if eigenvalues[0] < _MOST_NEGATIVE:
        raise StudyError(say("error_impossible_matrix", kind=matrix.kind, eigenvalue=eigenvalues[0]))
    deviations = np.sqrt(np.where(eigenvalues > 1e-12, eigenvalues, 0))
    noise = np.random.default_rng(0).normal(size=(rows, count))
    uncorrelated = np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(rows - 1)
    return Space(matrix.names, uncorrelated * deviations @ vectors.T * np.sqrt(np.diag(matrix.values)))
