"""A fitted pipeline, a scored candidate and a finalist: what the verdict and the findings are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.describe.fidelity import Fidelity
from ksweep_steps.evidence.stability import Stability
from ksweep_steps.facts import ComponentFacts, EigenFacts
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
    fidelity: Fidelity | None = None

    @property
    def space(self) -> Space:
        """What is clustered."""
        return self.stages[-1].space

    @property
    def from_matrix(self) -> bool:
        return self.stages[0].space.matrix is not None

    @property
    def fitted_steps(self) -> list[tuple[Step, Stage]]:
        return list(zip(self.steps, self.stages[1:], strict=True))

    def overall(self) -> Floats | None:
        """Each row's score by the last step that ranks the rows: a PCA, a factor analysis or a single index."""
        if self.from_matrix:
            return None
        for step, stage in reversed(self.fitted_steps):
            scores = step.overall(stage.state, stage.space)
            if scores is not None:
                return scores
        return None

    def clustered_features(self) -> Space:
        """The features that reach the space: not those that `select` drops, or that no index holds."""
        needed = set(self.space.columns)
        for step, before in zip(reversed(self.steps), reversed(self.stages[:-1]), strict=True):
            needed = step.reads(needed, before.space)
        features = self.stages[0].space
        return features.take([i for i, name in enumerate(features.columns) if name in needed])

    @property
    def first_reduction(self) -> Reduction | None:
        return next((step for step in self.steps if isinstance(step, Reduction)), None)

    def named_stages(self) -> list[Stage]:
        """The stages whose columns still have the user's own names: those before the first reduction."""
        reduction = self.first_reduction
        return self.stages if reduction is None else self.stages[: self.steps.index(reduction) + 1]

    def last_components(self) -> Stage | None:
        """The result of its last PCA or factor analysis."""
        return next((stage for stage in reversed(self.stages) if isinstance(stage.facts, ComponentFacts)), None)

    def explained(self) -> list[float] | None:
        """If the space is made of components, each one's share of the variance that went into them."""
        for stage in reversed(self.stages):
            if isinstance(stage.facts, EigenFacts) and stage.space.columns == self.space.columns:
                return stage.facts.shares
        return None

    def weighed_space(self) -> Space:
        """The numeric columns of the last of `named_stages`."""
        space = self.named_stages()[-1].space
        return space.take(space.numeric)

    def variance_shares(self) -> dict[str, float]:
        """How much each column of `weighed_space` counts."""
        space = self.weighed_space()
        variances = space.values.var(axis=0)
        if self.first_reduction and self.first_reduction.standardises:
            variances = np.where(np.ptp(space.values, axis=0) > 0, 1.0, 0.0)
        return dict(zip(space.columns, (variances / (variances.sum() or 1)).tolist(), strict=True))

    @cached_property
    def dominant_column(self) -> str | None:
        """The column that outweighs the others in its distances, if one does."""
        shares = self.variance_shares()
        varying = sum(share != 0 for share in shares.values())
        if varying < 2:
            return None
        heaviest = max(shares, key=shares.__getitem__)
        # Half of the variance; but 2/3 of three columns, and 90% of two.
        limit = min(0.9, max(0.5, 2 / varying))
        return heaviest if shares[heaviest] > limit else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    name: str
    pipeline: str
    method: str
    """The algorithm with the parameters that tell it from the study's others."""
    algorithm: Algorithm
    clustering: Clustering
    scores: Scores
    truth: Match | None = None
    of_variables: bool = False
    """Whether it clusters variables by their correlations. One that stands alone is then a result, not an outlier."""

    @property
    def k(self) -> int:
        return self.clustering.k

    def agreement(self, other: Candidate) -> float:
        """The adjusted Rand index."""
        return adjusted_rand(cross_table(self.clustering.labels, other.clustering.labels))


@dataclass(frozen=True, eq=False)
class Finalist:
    """The evidence that is spent on one of the leading candidates."""

    by_space: dict[str, Scores]
    stability: Stability | None = None
