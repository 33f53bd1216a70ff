"""Any scikit-learn transformer or clusterer as a step or an algorithm. A spec file can never name one."""

from contextlib import suppress
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from sklearn.base import clone

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.code_key import code_key
from ksweep_steps.method import Method, State
from ksweep_steps.space import Ints, Space
from ksweep_steps.transform.base import Step


class _External(Method):
    external = True
    sorts_rows = False  # so that it gives what it would give outside a study
    estimator: Any

    @property
    def kind(self) -> str:  # type: ignore[override]
        return type(self.estimator).__name__

    def _code_key(self) -> str | None:
        """Unlike a method of ours, a function within it has made no promise to read nothing but its arguments."""
        return code_key(self.estimator, enters_own_code=False)

    def identity(self) -> dict[str, Any]:
        return {"estimator": self._code}

    def params(self) -> dict[str, Any]:
        own = self.estimator.get_params(deep=False)
        return {name: value for name, value in own.items() if isinstance(value, str | int | float)}

    def fresh(self, seed: int, **params: Any) -> Any:
        """An unfitted copy with these parameters, seeded wherever its owner gave no seed."""
        given = self.estimator.get_params()
        seeds = {name: seed for name, value in given.items() if name.endswith("random_state") and value is None}
        return clone(self.estimator).set_params(**seeds, **params)


def _frame(space: Space) -> Any:
    return pd.DataFrame(space.values, columns=list(space.columns))


class ExternalStep(_External, Step):
    @property
    def predicts(self) -> bool:  # type: ignore[override]
        return hasattr(self.estimator, "transform")

    def fit(self, space: Space, seed: int) -> State:
        self.numbers(space, list(space.columns), ())
        model = self.fresh(seed)
        if self.predicts:
            return {"estimator": model.fit(_frame(space))}
        return {"points": model.fit_transform(_frame(space))}

    def apply(self, state: State, space: Space) -> Space:
        model = state.get("estimator")
        values = state["points"] if model is None else model.transform(_frame(space))
        if hasattr(values, "toarray"):
            values = values.toarray()
        values = np.ascontiguousarray(values, np.float64)
        return space.derived(values, self._names(model, space, values.shape[1]))

    def _names(self, model: Any, before: Space, count: int) -> tuple[str, ...]:
        """The model's own names for its columns; else the old names if as many are left; else numbered ones."""
        with suppress(AttributeError):  # a Pipeline has the method even where one of its parts does not
            return tuple(map(str, model.get_feature_names_out()))
        if count == len(before.columns):
            return before.columns
        return tuple(f"{self.kind}{i + 1}" for i in range(count))


class ExternalAlgorithm(_External, Algorithm):
    @property
    def _k_name(self) -> str | None:
        own = self.estimator.get_params(deep=False)
        name = "n_clusters" if "n_clusters" in own else "n_components"
        return name if own.get(name) else None

    @property
    def takes_k(self) -> bool:  # type: ignore[override]
        return self._k_name is not None

    def fit(self, job: Job, k: int) -> Partition:
        model = self.fresh(job.seed, **({self._k_name: k} if self._k_name else {}))
        labels = np.asarray(model.fit_predict(job.space.values), np.intp)
        return Partition(labels, {"estimator": model} if hasattr(model, "predict") else {})

    def predict(self, state: State, space: Space) -> Ints:
        return state["estimator"].predict(space.values) if "estimator" in state else super().predict(state, space)
