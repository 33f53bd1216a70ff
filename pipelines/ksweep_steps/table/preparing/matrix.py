"""A study whose table is a matrix: one number for each pair of things, and no columns of measurements."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns, fold, listing
from ksweep_steps.space import Floats, Ints, Matrix, Space
from ksweep_steps.table.dataset import Dataset, LeftOut
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.ledger import ColumnRole, Ledger, Role, used_rows
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.preparing.features import levels_of, space_of
from ksweep_steps.table.reading.matrix_layout import WrittenMatrix, find_matrix
from ksweep_steps.table.spec import DatasetSpec

_TOLERANCE = 1e-6
"""Of the largest value: what single precision, or a program's own rounding, may leave."""


def mismatched(values: Floats) -> np.ndarray:
    """The cells that differ from their mirror image."""
    return np.abs(values - values.T) > _TOLERANCE * np.nanmax(np.abs(values))


def _first_pair(cells: np.ndarray) -> tuple[int, int]:
    """The row and the column of the first marked cell."""
    row, column = np.argwhere(cells)[0].tolist()
    return row, column


def _symmetric(values: Floats, names: list[str]) -> Floats:
    """Both halves filled in. Where they differ only by rounding, the lower one counts, as in R."""
    unequal = mismatched(values)
    if unequal.any():
        a, b = _first_pair(unequal)
        raise StudyError(
            say(
                "error_not_symmetric",
                name=names[a],
                other_name=names[b],
                value=values[a, b],
                other_value=values[b, a],
                count=unequal.sum() // 2,
            )
        )
    either = np.where(np.isnan(values), values.T, values)
    whole = np.where(np.tri(len(values), dtype=bool), either, either.T)
    gaps = ~np.isfinite(whole) & ~np.eye(len(values), dtype=bool)
    if gaps.any():
        a, b = _first_pair(gaps)
        raise StudyError(say("error_matrix_gaps", name=names[a], other_name=names[b], count=gaps.sum() // 2))
    return whole


def _own_value(kind: str, values: Floats) -> float:
    """What stands on a diagonal that the file leaves out."""
    if kind == "similarities":
        return max(1.0, float(np.nanmax(values)))
    return {"distances": 0.0, "correlations": 1.0}.get(kind, np.nan)


def _impossible(kind: str, values: Floats) -> tuple[np.ndarray, Message]:
    """The cells that a matrix of this kind cannot have, and the rule that they break."""
    too_large = np.abs(values) > LARGEST_VALUE
    if too_large.any():
        return too_large, say("error_rule_largest", largest_value=LARGEST_VALUE)
    own = np.diag(values)
    on_diagonal = np.eye(len(values), dtype=bool)
    slack = _TOLERANCE * np.nanmax(np.abs(values))
    if kind == "distances":
        wrong = (values < -slack) | (on_diagonal & (values > slack))
        return wrong, say("error_rule_distances")
    if kind == "correlations":
        wrong = (np.abs(values) > 1 + _TOLERANCE) | (on_diagonal & (values < 1 - _TOLERANCE))
        return wrong, say("error_rule_correlations")
    if kind == "covariances":
        if not (own > 0).all():
            return np.diag(~(own > 0)), say("error_rule_variances")
        wrong = np.abs(values) > np.sqrt(np.outer(own, own)) * (1 + _TOLERANCE)
        return wrong, say("error_rule_covariances")
    wrong = (values > own.max() + slack) & ~on_diagonal
    return wrong, say("error_rule_similarities")


def _checked(kind: str, values: Floats, names: list[str]) -> Floats:
    values = _symmetric(values, names)
    diagonal = np.diag(values)
    np.fill_diagonal(values, np.where(np.isnan(diagonal), _own_value(kind, values), diagonal))
    wrong, rule = _impossible(kind, values)
    if wrong.any():
        a, b = _first_pair(wrong)
        value = "empty" if np.isnan(values[a, b]) else f"{values[a, b]:g}"
        text = say("error_broken_rule", rule=rule, name=names[a], other_name=names[b], value=value)
        raise StudyError(Problem(text, ("matrix",)))
    return values


def _used(names: list[str], written: WrittenMatrix, spec: DatasetSpec) -> Ints:
    """The things that `features` and `exclude` leave."""
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise StudyError(say("error_matrix_names_repeat", names=listing(repeated)))
    listed = find_columns(spec.features or names, names, ("features",), say("error_what_matrix_row"))
    excluded = find_columns(spec.exclude, [*names, *written.beside], ("exclude",), say("error_what_row_or_column"))
    used = np.setdiff1d(listed, excluded)
    if len(used) < 2:
        raise StudyError(say("error_matrix_too_small"))
    return used


def _beside(written: WrittenMatrix, wanted: list[str], key: str) -> list[str]:
    """These columns beside the matrix, as the file spells them."""
    names = {fold(name): name for name in written.beside}
    for name in wanted:
        if fold(name) not in names:
            raise StudyError(Problem(say("error_not_beside_matrix", name=name), (key,)))
    return [names[fold(name)] for name in wanted]


def matrix_dataset(grid: Grid, spec: DatasetSpec, also: Sequence[str] = ()) -> Dataset:
    """`also` names further columns for `extras`."""
    kind = str(spec.matrix)
    truth = [spec.truth] if spec.truth else []
    others = [*spec.describe, *truth, *also, *spec.exclude]
    written = find_matrix(grid, spec, others, expects_diagonal=kind == "covariances")
    names = written.names or [str(row + 1) for row in range(len(written.values))]
    used = _used(names, written, spec)
    own_names = [names[row] for row in used]
    values = _checked(kind, written.values[np.ix_(used, used)], own_names)

    describe = _beside(written, spec.describe, "describe")
    truth = _beside(written, truth, "truth")
    requested = _beside(written, list(also), "matrix")
    extras = {name: written.beside[name] for name in [*describe, *truth, *requested]}
    coded = {*truth, *_beside(written, spec.categorical, "categorical")}
    levels = {name: levels_of(column, used) for name, column in extras.items() if name in coded or not column.numeric}

    def role_of(name: str) -> ColumnRole:
        role: Role
        if name in truth:
            role = "truth"
            reason = say("role_truth")
        elif name in describe:
            role = "describe"
            reason = say("role_describe")
        else:
            role = "left out"
            reason = say("role_labels" if name in extras else "role_excluded")
        return written.beside[name].in_role(name, role, reason)

    unused = np.setdiff1d(np.arange(len(names)), used)
    left_out = [LeftOut(say("row_not_listed"), unused, "features")] if len(unused) else []
    rows = [
        *(group.entry(names) for group in left_out),
        used_rows(len(used)),
    ]
    return Dataset(
        rows=len(names),
        id_name=written.id_name,
        ids=names,
        used=used,
        features=Space.of_matrix(Matrix(kind, tuple(own_names), values, spec.observations)),
        filled=np.empty(0, np.intp),
        extras=space_of(extras, levels, used),
        describe=tuple(describe),
        truth=next(iter(truth), None),
        ledger=Ledger(columns=[role_of(name) for name in written.beside], rows=rows),
        left_out=left_out,
        decisions=[*written.decisions, say(f"matrix_of_{kind}")],
        recipe={},
    )
