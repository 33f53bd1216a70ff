"""A matrix of distances, similarities, correlations or covariances.

A triangle is no table, so unlike the other shapes this one is recognised from the file's cells.
"""

from collections.abc import Callable

import numpy as np

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.shapes.base import Question, Shape
from ksweep_steps.space import Floats
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.preparing.matrix import mismatched
from ksweep_steps.table.reading.matrix_layout import WrittenMatrix, find_matrix
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

_FEWEST_ROWS = 3
_SQUARE_SLACK = 4
"""Names, a header and an empty edge make a matrix's rows and columns differ by up to so many."""
_MOST_TRIED = 150
_MOST_TITLES = 20
_MISTYPED = 0.1
"""The share of cells that may differ from their mirror image."""
_MISTYPED_IF_NAMED = 0.34
"""The same, where the rows and the columns have the same names."""
_HALVES_ALIKE = 0.9
"""With such names, it is also enough that the two triangles correlate above this."""
_FEWEST_FOR_DETOURS = 5
_LEAST_RANGE = 3
"""The largest value must be so many times the smallest, or even similarities keep the triangle inequality."""
_DETOUR_SLACK = 1.05
_MOST_BROKEN = 0.1
_MOST_ZEROS = 0.2
_ROUNDING = 1e-6
_EIGENVALUE_SLACK = 0.01
"""Rounding may take an eigenvalue of covariances below 0 by this share of the smallest variance."""
_KINDS = ("distances", "similarities", "correlations", "covariances")


def _is_matrix(written: WrittenMatrix) -> bool:
    """A few mistyped cells do not make it a table of measurements. They are named when it is read."""
    values = written.values
    off_diagonal = ~np.eye(len(values), dtype=bool)
    given = values[off_diagonal & ~np.isnan(values)]
    if len(values) < _FEWEST_ROWS or not len(given) or not np.ptp(given):
        return False
    twice = off_diagonal & ~np.isnan(values + values.T)
    if not twice.any():
        own = np.diag(values)
        plain_diagonal = np.isnan(own).all() or not np.ptp(own)
        return written.named_twice or (plain_diagonal and written.lower)
    # Zeros agree by chance in any sparse table.
    telling = twice & ((values != 0) | (values.T != 0))
    if mismatched(values)[telling].mean() <= (_MISTYPED_IF_NAMED if written.named_twice else _MISTYPED):
        return True
    return written.named_twice and np.corrcoef(values[twice], values.T[twice])[0, 1] > _HALVES_ALIKE


def _keeps_triangle_inequality(values: Floats) -> bool:
    """Distances nearly always do. Similarities do not, unless they hardly vary."""
    values = values[:_MOST_TRIED, :_MOST_TRIED]
    shortest_detours = np.fmin.reduce(values[:, :, None] + values[None], axis=1)
    broken = values > _DETOUR_SLACK * shortest_detours
    could_break = len(values) >= _FEWEST_FOR_DETOURS and np.nanmax(values) > _LEAST_RANGE * np.nanmin(values)
    return bool(could_break and broken.mean() < _MOST_BROKEN)


def _kind(values: Floats) -> str | None:
    """None where the numbers do not tell."""
    values = np.where(np.isnan(values), values.T, values)
    own = np.diag(values)
    others = values[~np.eye(len(values), dtype=bool) & ~np.isnan(values)]
    within_one = np.abs(others).max() <= 1 + _ROUNDING
    if np.isnan(own).all():
        if others.min() < 0:
            return "correlations" if within_one else None
        return "distances" if not within_one and _keeps_triangle_inequality(values) else None
    if np.allclose(own, 0, atol=_ROUNDING * np.abs(others).max()):
        # Counts of links or of meetings have an empty diagonal too, and many zeros.
        return "distances" if others.min() >= 0 and (others == 0).mean() < _MOST_ZEROS else None
    lowest_eigenvalue = np.linalg.eigvalsh(np.nan_to_num(values[:_MOST_TRIED, :_MOST_TRIED]))[0]
    could_covary = lowest_eigenvalue > -_EIGENVALUE_SLACK * np.nanmin(own)
    if np.allclose(own, 1) and within_one:
        return "correlations" if could_covary or others.min() < 0 else "similarities"
    if not np.ptp(own) and own[0] >= others.max():
        return "similarities"
    are_counts = others.min() >= 0 and (others == others.round()).all()
    return "covariances" if could_covary and not are_counts else None


def _in_cells(grid: Grid, reading: Reading) -> Shape | Question | None:
    if len(grid.filled()) > 2 * len(grid.columns) + _MOST_TITLES:
        return None
    try:
        with np.errstate(all="ignore"):
            written = find_matrix(grid, reading)
    except StudyError:
        return None
    with np.errstate(all="ignore"):
        if not _is_matrix(written):
            return None
        kind = _kind(written.values)
    count = len(written.values)
    shapes = {own: Shape(seen=say("shape_matrix", count=count, kind=own), keys={"matrix": own}) for own in _KINDS}
    if kind:
        return shapes[kind]
    choices = [shape.keys for shape in shapes.values()]
    return Question(asked=say("shape_which_matrix", count=count), choices=choices, outcomes=list(shapes.values()))


def table_unless_matrix(
    read_table: Callable[[], Table], read_cells: Callable[[], Grid], reading: Reading
) -> Table | Shape | Question:
    """The table, or else the matrix that the file holds. Only a square or unreadable table is read a second time."""
    try:
        table = read_table()
    except StudyError:
        matrix = _in_cells(read_cells(), reading)
        if matrix is None:
            raise
        return matrix
    if abs(len(table) - len(table.columns)) > _SQUARE_SLACK:
        return table
    return _in_cells(read_cells(), reading) or table
