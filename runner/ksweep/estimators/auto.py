"""A whole comparison as one estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ksweep import api
from ksweep.predict.conventions import EstimatorError, as_value_errors, numbered_space, points_of, seed_of
from ksweep.spec.drafted_comparison import comparison_for
from ksweep_steps.message import say
from ksweep_steps.space import Ints
from ksweep_steps.table.reading.read import table_from_frame
from ksweep_steps.table.spec import Reading


class AutoCluster(ClusterMixin, BaseEstimator):
    """It compares pipelines, algorithms and k as `ksweep run FILE` does, and keeps the recommended clusters.

    Each parameter is the key of a spec, and None leaves it to the draft. Every row and column is used.
    `result_` is the whole `ksweep.Result`.
    """

    def __init__(
        self,
        k: Any = None,
        *,
        pipelines: Any = None,
        cluster: Any = None,
        choose: Any = None,
        evidence: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.pipelines = pipelines
        self.cluster = cluster
        self.choose = choose
        self.evidence = evidence
        self.random_state = random_state

    def _frame(self, X: Any, *, fitting: bool) -> pd.DataFrame:
        """With no gaps. Only a DataFrame may hold categories."""
        fewest = 2 if fitting else 1
        if not isinstance(X, pd.DataFrame) or len(X.select_dtypes("number").columns) == len(X.columns):
            space = numbered_space(points_of(self, X, fitting=fitting, fewest=fewest))
            return pd.DataFrame(space.values, columns=getattr(self, "feature_names_in_", space.columns))
        validate_data(self, X, reset=fitting, skip_check_array=True)
        if X.isna().any(axis=None):
            raise EstimatorError(say("error_estimator_gaps"))
        return X.reset_index(drop=True)

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = self._frame(X, fitting=True)
        given = {key: value for key, value in self.get_params(deep=False).items() if value is not None}
        seed = given.pop("random_state", None)
        with as_value_errors():
            table = table_from_frame(frame, Reading(totals="keep"))
            dataset = {"id": [], "features": list(table.columns), "matrix": "none", "totals": "keep"}
            spec = comparison_for(table) | given | {"dataset": dataset}
            spec["seed"] = seed if isinstance(seed, Integral) else seed_of(seed)
            self.result_ = api.run(spec, frame, report=False)
        self.labels_ = self.result_.labels[self.result_.chosen].fillna(0).to_numpy(np.intp) - 1
        self.n_clusters_ = self.result_.files.results.candidate().k
        return self

    def predict(self, X: Any) -> Ints:
        """-1 is noise, or a row that a step is undefined for."""
        check_is_fitted(self)
        with as_value_errors():
            return self.result_.predict(self._frame(X, fitting=False))["cluster"].fillna(0).to_numpy(np.intp) - 1
