"""A candidate with all that is known of it."""

from dataclasses import dataclass, field

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.evidence.stability import Stability
from ksweep_steps.fitting import Clustering, Stage
from ksweep_steps.scores.scoring import Scores
from ksweep_steps.scores.truth import Match
from ksweep_steps.space import Floats
from ksweep_steps.transform.base import Step


@dataclass(frozen=True, eq=False)
class Pipeline:
    name: str
    steps: list[Step]
    stages: list[Stage]
    """The features, then the result of each step."""

    def overall(self) -> Floats | None:
        """Each row's variance-weighted score on the last PCA or factor analysis."""
        scores = (
            step.overall(stage.state, stage.space) for step, stage in zip(self.steps, self.stages[1:], strict=True)
        )
        return next((found for found in reversed(list(scores)) if found is not None), None)


@dataclass(eq=False)
class Candidate:
    name: str
    pipeline: str
    method: str
    """The algorithm with the parameters that tell it from the study's others."""
    algorithm: Algorithm
    clustering: Clustering
    scores: Scores
    truth: Match | None = None
    by_distance: list[Scores] = field(default_factory=list)
    """Where its pipeline is clustered under several distances, its scores under each."""
    elsewhere: dict[str, Scores] = field(default_factory=dict)
    """For a finalist, its scores in every space."""
    stability: Stability | None = None

    @property
    def k(self) -> int:
        return self.clustering.k
