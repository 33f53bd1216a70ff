"""A study's chosen steps and algorithm as a scikit-learn Pipeline, which can be cloned, tuned and refitted."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ksweep.predict.conventions import EstimatorError, as_value_errors, space_of, with_options
from ksweep.predict.model import Model
from ksweep.result.schema.results import Results
from ksweep_steps import fitting
from ksweep_steps.assigning import Assigner
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.message import Message, say
from ksweep_steps.method import Method
from ksweep_steps.names import find_columns
from ksweep_steps.space import Ints, Space
from ksweep_steps.transform.base import Step


def _frame(space: Space, index: Any) -> pd.DataFrame:
    frame = pd.DataFrame(space.values, index, list(space.columns))
    for name, levels in space.levels.items():
        frame[name] = pd.Categorical.from_codes(frame[name].astype(int), levels)
    return frame


class Features(TransformerMixin, BaseEstimator):
    """Picks the study's features: from a DataFrame by name, or from an array in order."""

    def __init__(self, columns: list[str], levels: dict[str, list[str]]) -> None:
        self.columns = columns
        self.levels = levels

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self.columns, object)

    def transform(self, X: Any) -> pd.DataFrame:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=self.columns)
        with as_value_errors():
            positions = find_columns(self.columns, [str(name) for name in frame.columns])
        frame = frame.iloc[:, positions].set_axis(self.columns, axis=1)
        if frame.isna().any(axis=None):
            raise EstimatorError(say("error_pipeline_gaps"))
        for name, levels in self.levels.items():
            numeric = frame[name].dtype.kind in "iuf"  # the level 1 may come as 1.0
            known = pd.Index(pd.to_numeric(levels, errors="coerce") if numeric else levels)
            codes = known.get_indexer(frame[name] if numeric else frame[name].astype(str).str.strip())
            frame[name] = pd.Categorical.from_codes(codes, levels)
        return frame


class _WithOptions(BaseEstimator):
    """The options of its method are parameters too: `pca__components`, or in full `pca__step__components`."""

    _holder: str
    """The parameter that holds the method."""

    def _options(self) -> dict[str, Any]:
        method: Method = getattr(self, self._holder)
        return method.estimator.get_params() if method.external else dict(method)  # type: ignore[attr-defined]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own = super().get_params(deep=False)
        return self._options() | own if deep and isinstance(own[self._holder], Method) else own

    def set_params(self, **params: Any) -> Self:
        own = self.get_params(deep=False)
        for name in own.keys() & params.keys():
            setattr(self, name, params.pop(name))
        if params:
            method = getattr(self, self._holder)
            options = {name.removeprefix(f"{self._holder}__"): value for name, value in params.items()}
            if method.external:
                options = {"estimator": clone(method.estimator).set_params(**options)}
            stated = {name: getattr(method, name) for name in method.model_fields_set}
            setattr(self, self._holder, with_options(type(method), **stated | options))
        return self


class StepTransformer(TransformerMixin, _WithOptions):
    """It gives a DataFrame for a DataFrame, so that names and categories reach the next step."""

    _holder = "step"

    def __init__(self, step: Step, seed: int = 0) -> None:
        self.step = step
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        with as_value_errors():
            stage = fitting.fit_step(fitting.Stage(space_of(self, X, fitting=True, fewest=2)), self.step, self.seed)
        self.state_ = stage.state
        self.columns_out_ = stage.space.columns
        return self

    def transform(self, X: Any) -> Any:
        with as_value_errors(), self.step.running():
            given = space_of(self, X, fitting=False)
            space = self.step.apply(self.state_, given)
        return _frame(space, X.index) if isinstance(X, pd.DataFrame) else space.values

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.columns_out_, object)


class Clusterer(ClusterMixin, _WithOptions):
    """Its labels are those of the study's files: clusters from 1, and 0 for noise."""

    _holder = "algorithm"

    def __init__(self, algorithm: Algorithm, n_clusters: int, seed: int = 0) -> None:
        self.algorithm = algorithm
        self.n_clusters = n_clusters
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        stage = fitting.Stage(space_of(self, X, fitting=True, fewest=2))
        algorithm = self.algorithm
        if not algorithm.fitted or getattr(algorithm, "start_from", None):
            raise EstimatorError(say("error_cannot_refit"))
        with as_value_errors():
            algorithm.check(stage.space)
        shared = fitting.share(stage, algorithm, self.seed) if algorithm.shares else None
        ks = algorithm.ks([self.n_clusters])
        [clustering] = fitting.cluster(stage, stage, algorithm, None, shared, self.seed, ks)
        if isinstance(clustering, Message):
            raise EstimatorError(clustering)
        self.labels_ = clustering.labels.astype(np.intp)
        self.assigner_ = Assigner.of(algorithm, clustering, stage.space)
        return self

    def predict(self, X: Any) -> Ints:
        space = space_of(self, X, fitting=False)
        return self.assigner_.label(space).astype(np.intp)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(["cluster"], object)


def _expecting[Part: BaseEstimator](part: Part, columns: list[str], levels: dict[str, list[str]]) -> Part:
    """As a fit on these columns would leave it."""
    part.feature_names_in_ = np.array(columns, object)
    part.n_features_in_ = len(columns)
    part.levels_ = {name: tuple(own) for name, own in levels.items() if name in columns}
    return part


def fitted_pipeline(model: Model, results: Results) -> Pipeline:
    """The model as a scikit-learn Pipeline that needs no fitting."""
    model.check()
    chosen = results.candidate()
    columns = model.recipe["features"]
    levels = model.recipe["levels"]
    parts: list[tuple[str, Any]] = [("features", Features(columns, levels))]
    records = results.pipelines[chosen.pipeline].steps
    for position, ((step, state), record) in enumerate(zip(model.steps, records, strict=True), 1):
        transformer = _expecting(StepTransformer(step, results.seed), columns, levels)
        transformer.state_ = state
        transformer.columns_out_ = tuple(record.columns)
        parts.append((f"{step.kind}{position}" if step.kind in dict(parts) else step.kind, transformer))
        columns = record.columns
    clusterer = _expecting(Clusterer(model.of_clusters.algorithm, chosen.k, results.seed), columns, levels)
    clusterer.assigner_ = model.of_clusters
    return Pipeline([*parts, ("cluster", clusterer)])
