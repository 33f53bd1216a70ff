"""A fitted pipeline, a scored candidate and a finalist: what the verdict and the findings are made from."""

from dataclasses import dataclass

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.evidence.stability import Stability
from ksweep_steps.fitting import Clustering, Stage
from ksweep_steps.scores.agreement import adjusted_rand, cross_table
from ksweep_steps.scores.scoring import Scores
from ksweep_steps.scores.truth import Match
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Reduction, Step


@dataclass(frozen=True, eq=False)
class Pipeline:
    name: str
    steps: list[Step]
    stages: list[Stage]
    """The features, then the result of each step."""

    @property
    def space(self) -> Space:
        """What is clustered."""
        return self.stages[-1].space

    @property
    def fitted_steps(self) -> list[tuple[Step, Stage]]:
        return list(zip(self.steps, self.stages[1:], strict=True))

    def overall(self) -> Floats | None:
        """Each row's variance-weighted score on the last PCA or factor analysis."""
        for step, stage in reversed(self.fitted_steps):
            scores = step.overall(stage.state, stage.space)
            if scores is not None:
                return scores
        return None

    def weighed_space(self) -> Space:
        """The user's own numeric columns as they last stand: entering the first reduction, or in the final space."""
        reductions = (i for i, step in enumerate(self.steps) if isinstance(step, Reduction))
        space = self.stages[next(reductions, len(self.steps))].space
        return space.take(space.numeric)

    def variance_shares(self) -> dict[str, float]:
        """Of the columns of `weighed_space`. There are none before `famd`, which weighs the columns itself."""
        reductions = [step.kind for step in self.steps if isinstance(step, Reduction)]
        if reductions[:1] == ["famd"]:
            return {}
        space = self.weighed_space()
        variances = space.values.var(axis=0)
        return dict(zip(space.columns, (variances / (variances.sum() or 1)).tolist(), strict=True))


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    name: str
    pipeline: str
    method: str
    """The algorithm with the parameters that tell it from the study's others."""
    algorithm: Algorithm
    clustering: Clustering
    scores: Scores
    by_distance: list[Scores]
    """Its scores under each distance by which its pipeline is clustered. Mostly there is one."""
    truth: Match | None = None

    @property
    def k(self) -> int:
        return self.clustering.k

    def agreement(self, other: "Candidate") -> float:
        """The adjusted Rand index."""
        return adjusted_rand(cross_table(self.clustering.labels, other.clustering.labels))


@dataclass(frozen=True, eq=False)
class Finalist:
    """The evidence that is spent on one of the leading candidates."""

    by_space: dict[str, Scores]
    stability: Stability | None = None
