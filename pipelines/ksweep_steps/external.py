"""Any scikit-learn transformer or clusterer as a step or an algorithm. A spec file can never name one."""

import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
lazy import joblib
lazy import pandas as pd
lazy from sklearn.base import clone

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.method import Method, State
from ksweep_steps.space import Ints, Space
from ksweep_steps.transform.base import Step


@cache
def _release(module: str) -> str | None:
    """The installed version that a module belongs to. None for code that can be edited under the same version."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return sys.version
    file = Path(getattr(sys.modules.get(top), "__file__", None) or "")
    if not {"site-packages", "dist-packages"} & set(file.parts):
        return None
    names = metadata.packages_distributions().get(top)
    return metadata.version(names[0]) if names else None


def _modules(value: Any) -> Iterator[str]:
    """Every module whose code `value` would run."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        yield from (module for item in value for module in _modules(item))
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield type(value).__module__
        yield from _modules(value.get_params(deep=False))
    elif value is None or isinstance(value, str | int | float | np.generic | np.ndarray | np.ufunc):
        yield "numpy"
    elif hasattr(value, "__qualname__") and "<" not in value.__qualname__ and not hasattr(value, "__self__"):
        yield value.__module__ or ""
    else:  # a closure, a partial, a random generator: it may hold anything
        yield ""


class _External(Method):
    external = True
    sorts_rows = False  # so that it gives what it would give outside a study
    estimator: Any

    @property
    def kind(self) -> str:  # type: ignore[override]
        return type(self.estimator).__name__

    @cached_property
    def _fingerprint(self) -> str | None:
        releases = {module: _release(module) for module in _modules(self.estimator)}
        return joblib.hash((clone(self.estimator), releases), "sha1") if all(releases.values()) else None

    @cached_property
    def _nonce(self) -> str:
        return uuid.uuid4().hex

    def reusable(self) -> bool:
        return self._fingerprint is not None

    def identity(self) -> dict[str, Any]:
        return {"estimator": self._fingerprint or self._nonce}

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
