"""Our steps and algorithms as scikit-learn estimators. They pass DataFrames, and can be cloned and refitted."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from ksweep.predict.model import Model
from ksweep_steps import fitting
from ksweep_steps.assigning import Assigner
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns
from ksweep_steps.space import Ints, Space
from ksweep_steps.transform.base import Step


def _space(frame: pd.DataFrame) -> Space:
    levels = {name: tuple(frame[name].cat.categories) for name in frame.select_dtypes("category")}
    values = [frame[name].cat.codes if name in levels else frame[name] for name in frame]
    return Space(tuple(frame.columns), np.column_stack(values).astype(np.float64), levels)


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

    def transform(self, X: Any) -> pd.DataFrame:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=self.columns)
        positions = find_columns(self.columns, [str(name) for name in frame.columns])
        frame = frame.iloc[:, positions].set_axis(self.columns, axis=1)
        if frame.isna().any(axis=None):
            raise StudyError(say("error_pipeline_gaps"))
        for name, levels in self.levels.items():
            numeric = frame[name].dtype.kind in "iuf"  # the level 1 may come as 1.0
            known = pd.Index(pd.to_numeric(levels, errors="coerce") if numeric else levels)
            codes = known.get_indexer(frame[name] if numeric else frame[name].astype(str).str.strip())
            frame[name] = pd.Categorical.from_codes(codes, levels)
        return frame


class StepTransformer(TransformerMixin, BaseEstimator):
    def __init__(self, step: Step, seed: int = 0) -> None:
        self.step = step
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.state_ = fitting.fit_step(fitting.Stage(_space(X)), self.step, self.seed).state
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        with self.step.running():
            return _frame(self.step.apply(self.state_, _space(X)), X.index)


class Clusterer(ClusterMixin, BaseEstimator):
    """Its labels are ksweep's: clusters from 1, and 0 for noise."""

    def __init__(self, algorithm: Algorithm, n_clusters: int, seed: int = 0) -> None:
        self.algorithm = algorithm
        self.n_clusters = n_clusters
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        stage = fitting.Stage(_space(X))
        algorithm = self.algorithm
        if not algorithm.fitted or getattr(algorithm, "start_from", None):
            raise StudyError(say("error_cannot_refit"))
        shared = fitting.share(stage, algorithm, self.seed) if algorithm.shares else None
        (clustering,) = fitting.cluster(
            stage, stage, algorithm, None, shared, self.seed, algorithm.ks([self.n_clusters])
        )
        if isinstance(clustering, Message):
            raise StudyError(clustering)
        self.labels_ = clustering.labels
        self.assigner_ = Assigner.of(algorithm, clustering, stage.space)
        return self

    def predict(self, X: pd.DataFrame) -> Ints:
        return self.assigner_.label(_space(X))


def fitted_pipeline(model: Model, seed: int, k: int) -> Pipeline:
    """The model as a scikit-learn Pipeline that needs no fitting."""
    model.check()
    parts: list[tuple[str, Any]] = [("features", Features(model.recipe["features"], model.recipe["levels"]))]
    for i, (step, state) in enumerate(model.steps):
        transformer = StepTransformer(step, seed)
        transformer.state_ = state
        parts.append((step.kind if step.kind not in dict(parts) else f"{step.kind}{i + 1}", transformer))
    clusterer = Clusterer(model.assigner.algorithm, k, seed)
    clusterer.assigner_ = model.assigner
    return Pipeline([*parts, ("cluster", clusterer)])
