"""The contract of a clustering algorithm."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ksweep_steps import distance
from ksweep_steps.errors import StudyError
from ksweep_steps.geometry import Geometry, Need
from ksweep_steps.message import Message, say
from ksweep_steps.method import Method, State
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.table.dataset import Dataset
lazy from ksweep_steps.kernels.kmeans import nearest

_MOST_LANDMARKS = 200_000


@dataclass(frozen=True, eq=False)
class Job:
    """What an algorithm is given. `Algorithm.job` makes one."""

    space: Space
    seed: int
    hint: Ints | None = None
    """From `Algorithm.hint`."""
    shared: Any = None
    """From `Algorithm.share`."""
    distance: str = "euclidean"

    @cached_property
    def geometry(self) -> Geometry:
        """The rows under the algorithm's distance."""
        return Geometry.of(self.space, self.distance)


@dataclass(frozen=True, eq=False)
class Partition:
    labels: Ints
    """Any numbers from 0; noise is -1."""
    state: State = field(default_factory=dict)
    """What `predict` needs. Left empty, a new row joins the cluster of its nearest neighbour."""
    scores: dict[str, float | Message] = field(default_factory=dict)
    """Scores that only this algorithm has; a message says why one is undefined."""
    facts: dict[str, Any] = field(default_factory=dict)
    memberships: Floats | None = None
    """Rows by labels. Leave them out where `Algorithm.memberships` can work them out from the state."""
    exemplars: Ints | None = None
    """The row at the centre of each label."""


class Algorithm(Method):
    """Implement `fit`, or `sweep` where all k are best computed together. One k must not depend on the others."""

    role = "algorithm"
    needs: ClassVar[Need] = Need.COORDINATES
    """Coordinates are read from `job.space`, and distances from `job.geometry`."""
    takes_categories: ClassVar[bool] = False
    """Whether it reads categorical columns as they are."""
    takes_k: ClassVar[bool] = True
    shares: ClassVar[bool] = False
    """Whether `share` does work, such as growing a tree, that is kept for every k."""
    fitted: ClassVar[bool] = True
    """False where the labels are handed in: they are scored, but never resampled or recommended over a fit."""
    soft: ClassVar[bool] = False
    """Whether each of its fits keeps a membership for every row and cluster."""
    instead: ClassVar[str | Message] = "kmeans"

    @property
    def metric(self) -> str:
        """The name of its distance, as a spec writes it."""
        return getattr(self, "distance", "euclidean")

    @property
    def is_scale_free(self) -> bool:
        """Whether it puts the columns on a common scale itself."""
        return self.takes_categories or self.metric in ("gower", "mahalanobis", "jaccard")

    def job(self, space: Space, seed: int) -> Job:
        """A job on this space, under this algorithm's distance."""
        return Job(space, seed, distance=self.metric)

    def ks(self, wanted: list[int]) -> list[int]:
        """The k to try; 0 stands for the k that the algorithm finds."""
        return wanted if self.takes_k else [0]

    def columns_needed(self) -> list[str]:
        """Columns of the table, other than features, that `hint` reads."""
        return []

    def hint(self, dataset: Dataset) -> Ints | None:
        """What the algorithm needs of the table besides its space: positions of rows, if it `sorts_rows`."""
        return None

    def class_names(self, dataset: Dataset) -> list[str] | None:
        """What the table calls each of the algorithm's own labels, where they come from the table."""
        return None

    def check(self, space: Space) -> None:
        """Raises StudyError if the space lacks what the algorithm needs. It may be given a space with no rows."""
        if space.matrix and self.needs is Need.COORDINATES:
            raise StudyError(say("error_needs_coordinates", kind=self.kind, other_kind=space.matrix.kind))
        if space.matrix:
            distance.distance_in(space.matrix, self.metric)
        if not space.levels or self.takes_categories or self.needs is Need.LABELS:
            return
        # Categories are no coordinates, and only Gower's distance measures them.
        if self.needs is Need.COORDINATES or self.metric != "gower":
            raise StudyError(say("error_algorithm_needs_numbers", kind=self.kind, names=listing(space.levels)))

    def share(self, job: Job) -> Any:
        """Work that serves every k. `fit` gets it as `job.shared`."""
        return None

    def shared_facts(self, job: Job) -> dict[str, Any]:
        """What results.json says of `job.shared`."""
        return {}

    def fit(self, job: Job, k: int) -> Partition:
        raise NotImplementedError

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        """A partition for each k."""
        return [self.fit(job, k) for k in ks]

    def remember(self, space: Space, labels: Ints) -> State:
        """The state of the nearest-neighbour rule."""
        rows = np.arange(0, len(space), math.ceil(len(space) / _MOST_LANDMARKS))
        return distance.landmarks(space, distance.effective(space, self.metric), rows, labels[rows])

    def memberships(self, state: State, space: Space) -> Floats | None:
        """Rows by labels, where they follow from the state. Only finalists are asked, which spares the memory."""
        return None

    def predict(self, state: State, space: Space) -> Ints:
        """The algorithm's own label for each new row: that of the nearest centre, or else of the nearest known row."""
        if "centres" in state:
            labels, _ = nearest(space.values, state["centres"])
            return labels
        return distance.nearest_landmark(state, space, distance.effective(space, self.metric))
