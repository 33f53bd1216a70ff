"""Between scikit-learn's conventions and ours: tables and spaces, seeds, options and errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ksweep.spec.faults import problems_of
from ksweep_steps.errors import StudyError
from ksweep_steps.method import Method
from ksweep_steps.space import Floats, Space


class EstimatorError(StudyError, ValueError):
    """scikit-learn expects a ValueError for any fault in the data or the parameters."""


@contextmanager
def as_value_errors() -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise EstimatorError(*error.problems) from None


def with_options[M: Method](kind: type[M], **options: Any) -> M:
    """NumPy's numbers, as a grid search gives them, count as Python's."""
    try:
        return kind(
            **{name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}
        )
    except ValidationError as error:
        raise EstimatorError(*problems_of(error, kind)) from None


def seed_of(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def points_of(estimator: BaseEstimator, X: Any, *, fitting: bool, fewest: int = 1) -> Floats:
    """Finite numbers. Unless `fitting`, they must be in the columns of the fit."""
    if not fitting:
        check_is_fitted(estimator)
    return validate_data(estimator, X, reset=fitting, dtype=np.float64, order="C", ensure_min_samples=fewest)


def numbered_space(points: Floats) -> Space:
    return Space(tuple(f"x{i}" for i in range(points.shape[1])), points)


def space_of(estimator: Any, X: Any, *, fitting: bool, fewest: int = 1) -> Space:
    """Like `points_of`, but with the columns' names, and with a DataFrame's categories."""
    if fitting:
        categorical = X.select_dtypes("category").items() if isinstance(X, pd.DataFrame) else ()
        estimator.levels_ = {name: tuple(column.cat.categories) for name, column in categorical}
    levels = getattr(estimator, "levels_", {})
    if levels and isinstance(X, pd.DataFrame):
        X = X.assign(**{name: pd.Index(own).get_indexer(X[name]) for name, own in levels.items() if name in X})
    space = numbered_space(points_of(estimator, X, fitting=fitting, fewest=fewest))
    return space.derived(space.values, getattr(estimator, "feature_names_in_", space.columns), levels)
