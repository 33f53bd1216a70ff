"""The chosen candidate, ready for new rows. It is saved as plain JSON, never as a pickle."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ksweep.result.plain import plain, restore
from ksweep.result.schema import FORMAT
from ksweep_steps.analyses.classifier import Classifier
from ksweep_steps.assigning import Assigner
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.method import Method, State, method_named
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.base import Step

_FAR = 0.5
"""A value is far outside when it passes the original range by this share of that range."""


@dataclass(frozen=True)
class Refusal:
    """It takes the place of the model of a study that has no way to place a new row."""

    why: Message

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "refusal": str(self.error()), "why": plain(self.why)}

    def error(self) -> StudyError:
        return StudyError(say("error_cannot_assign", why=self.why))


def _can_be_saved(method: Method, state: State) -> bool:
    """Whether a later process could find it by its name, and its state holds nothing but arrays."""
    if method.is_ours:
        return True
    is_on_offer = type(method) in (method_named(Step, method.kind), method_named(Algorithm, method.kind))
    return is_on_offer and all(isinstance(value, np.ndarray | np.generic | int | float) for value in state.values())


def _saved(method: Method, state: State) -> dict[str, Any]:
    return {"kind": method.kind, "params": method.params(), "state": state}


def _restored[M: Method](base: type[M], saved: dict[str, Any]) -> tuple[M, State]:
    named = method_named(base, saved["kind"])
    if named is None:
        raise Refusal(say("error_why_not_installed", kind=saved["kind"])).error()
    method = named.model_validate(saved["params"])
    return method, {name: np.array(values) for name, values in saved["state"].items()}


@dataclass(frozen=True, eq=False)
class Model:
    recipe: dict[str, Any]
    steps: list[tuple[Step, State]]
    assigner: Assigner | None
    """None for a study that has a classifier and no clusters."""
    low: Floats
    high: Floats
    """`low` and `high` are each feature's range in the study's table."""
    classifier: Classifier | None = None

    def _without_formula(self) -> Refusal | None:
        embeddings = (step for step, _ in self.steps if not step.predicts)
        return next((Refusal(say("error_why_embedding", kind=step.kind)) for step in embeddings), None)

    def check(self) -> None:
        """Raises if the model has no way to place a new row."""
        if refusal := self._without_formula():
            raise refusal.error()

    def to_json(self) -> dict[str, Any]:
        """The contents of model.json: the model, or why there is none."""
        if refusal := self._without_formula():
            return refusal.to_json()
        fitted: list[tuple[Method, State]] = list(self.steps)
        if self.assigner:
            fitted.append((self.assigner.algorithm, self.assigner.state))
        if not all(_can_be_saved(method, state) for method, state in fitted):
            return Refusal(say("error_why_own_code")).to_json()
        saved = {
            "format": FORMAT,
            "steps": [_saved(step, state) for step, state in self.steps],
            "algorithm": self.assigner and _saved(self.assigner.algorithm, self.assigner.state),
            "recipe": self.recipe,
            "numbers": self.assigner and self.assigner.numbers,
            "low": self.low,
            "high": self.high,
        }
        return plain(saved | {"classifier": asdict(self.classifier)} if self.classifier else saved)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Model:
        if "why" in saved:
            raise Refusal(restore(Message, saved["why"])).error()
        if "refusal" in saved:
            raise StudyError(str(saved["refusal"]))
        assigner = None
        if saved["algorithm"]:
            assigner = Assigner(*_restored(Algorithm, saved["algorithm"]), np.array(saved["numbers"]))
        return cls(
            recipe=saved["recipe"],
            steps=[_restored(Step, step) for step in saved["steps"]],
            assigner=assigner,
            low=np.array(saved["low"]),
            high=np.array(saved["high"]),
            classifier=Classifier.from_json(saved["classifier"]) if "classifier" in saved else None,
        )

    @property
    def of_clusters(self) -> Assigner:
        if self.assigner is None:
            raise Refusal(say("error_why_no_clusters")).error()
        return self.assigner

    def assign(self, features: Space) -> Ints:
        """Cluster numbers; -1 for a row that a step is undefined for, such as the log of 0."""
        self.check()
        return self.of_clusters.label_after(self.steps, features)

    def far(self, features: Space) -> np.ndarray:
        """Rows by columns: values far outside the original data, and categories that it did not have."""
        margin = np.where([name in features.levels for name in features.columns], 0, _FAR * (self.high - self.low))
        return (features.values < self.low - margin) | (features.values > self.high + margin)
