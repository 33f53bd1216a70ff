"""The chosen candidate, ready for new rows. It is saved as plain JSON, never as a pickle."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ksweep.result.plain import plain
from ksweep.result.schema import FORMAT
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.distance import defined
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Clustering
from ksweep_steps.method import Method, State, on_offer
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.base import Step

if TYPE_CHECKING:
    from ksweep.study.conclude import Conclusion

_FAR = 0.5
"""A value is far outside when it passes the original range by this share of that range."""
_CANNOT = "This study cannot assign new rows."


@dataclass(frozen=True, eq=False)
class Rule:
    """From a row of the pipeline's space to its cluster number."""

    algorithm: Algorithm
    state: State
    numbers: Ints

    @classmethod
    def of(cls, algorithm: Algorithm, clustering: Clustering, space: Space) -> "Rule":
        if clustering.state:
            return cls(algorithm, clustering.state, clustering.numbers)
        return cls(algorithm, algorithm.remember(space, clustering.labels), np.arange(clustering.k + 1))

    def label(self, space: Space) -> Ints:
        return np.append(self.numbers, 0)[np.minimum(self.algorithm.predict(self.state, space), len(self.numbers))]


@dataclass(frozen=True, eq=False)
class Model:
    recipe: dict[str, Any]
    steps: list[tuple[Step, State]]
    rule: Rule
    low: Floats
    high: Floats

    @classmethod
    def of(cls, found: "Conclusion") -> "Model":
        chosen, values = found.chosen.entrants[0], found.dataset.features.values
        pipeline = next(item for item in found.pipelines if item.name == chosen.pipeline)
        steps = [(step, stage.state) for step, stage in zip(pipeline.steps, pipeline.stages[1:], strict=True)]
        rule = Rule.of(chosen.algorithm, chosen.clustering, pipeline.stages[-1].space)
        return cls(found.dataset.recipe, steps, rule, values.min(axis=0), values.max(axis=0))

    def check(self) -> None:
        if kind := next((step.kind for step, _ in self.steps if not step.predicts), None):
            raise StudyError(
                f"{_CANNOT} Its chosen pipeline has a {kind} step, which places only the rows that it was fitted on "
                "and has no formula for others. Choose a pipeline with pca instead."
            )

    def to_json(self) -> dict[str, Any]:
        methods: list[tuple[Method, State]] = [*self.steps, (self.rule.algorithm, self.rule.state)]
        try:
            self.check()
            if any(method.external for method, _ in methods):
                raise StudyError(f"{_CANNOT} It uses a scikit-learn object, which is code: run it again in Python.")
        except StudyError as error:
            return {"format": FORMAT, "refusal": str(error)}
        *steps, algorithm = ({"kind": m.kind, "params": m.params(), "state": state} for m, state in methods)
        rest = {"recipe": self.recipe, "numbers": self.rule.numbers, "low": self.low, "high": self.high}
        return plain({"format": FORMAT, "steps": steps, "algorithm": algorithm, **rest})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Model":
        if "refusal" in saved:
            raise StudyError(str(saved["refusal"]))

        def restore(base: Any, part: dict[str, Any]) -> tuple[Any, State]:
            method = on_offer(base)[part["kind"]].model_validate(part["params"])
            return method, {name: np.array(values) for name, values in part["state"].items()}

        rule = Rule(*restore(Algorithm, saved["algorithm"]), np.array(saved["numbers"]))
        steps = [restore(Step, step) for step in saved["steps"]]
        return cls(saved["recipe"], steps, rule, np.array(saved["low"]), np.array(saved["high"]))

    def assign(self, features: Space) -> Ints:
        """Cluster numbers; -1 for a row that a step is undefined for, such as the log of 0."""
        self.check()
        labels, rows, space = np.full(len(features), -1), np.arange(len(features)), features
        for step, state in self.steps:
            if len(rows):
                with step.running():
                    space = step.apply(state, space)
                finite = np.isfinite(space.values).all(axis=1)
                rows, space = rows[finite], space.rows(finite)
        if len(rows) and (measurable := defined(space, self.rule.algorithm.metric)).any():
            labels[rows[measurable]] = self.rule.label(space.rows(measurable))
        return labels

    def far(self, features: Space) -> np.ndarray:
        """Rows by columns: values far outside the original data, and categories that it did not have."""
        margin = np.where([name in features.levels for name in features.columns], 0, _FAR * (self.high - self.low))
        return (features.values < self.low - margin) | (features.values > self.high + margin)
