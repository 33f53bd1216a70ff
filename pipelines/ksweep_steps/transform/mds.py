"""Classical multidimensional scaling (Torgerson 1952), R's `cmdscale`."""

import numpy as np
from pydantic import Field
lazy from sklearn.decomposition import KernelPCA

from ksweep_steps.distance import Distance, distance_in
from ksweep_steps.errors import StudyError
from ksweep_steps.facts import StepFacts
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import say
from ksweep_steps.space import Floats, Matrix, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Embedding


class Mds(Embedding):
    """Classical scaling: coordinates that best keep the distances between rows."""

    kind = "mds"
    prefix = "MDS"
    backend = "sklearn.decomposition"
    components: int = Field(2, ge=1, le=100, description="How many dimensions.")
    distance: Distance = "euclidean"

    @property
    def standardises(self) -> bool:
        return self.distance == "gower"

    def bytes_per_pair(self) -> int:
        return 48

    def outline(self, space: Space) -> Space:
        return self.outline_axes(self.components) if self.distance == "gower" else super().outline(space)

    def outline_matrix(self, matrix: Matrix) -> Space:
        distance_in(matrix, self.distance)
        return self.outline_axes(len(matrix.names) - 1)

    def fit_matrix(self, matrix: Matrix, seed: int) -> tuple[Space, StepFacts]:
        space = Space.of_matrix(matrix)
        return self.apply(self.fit(space, seed), space), {}

    def embed(self, space: Space, seed: int) -> Floats:
        # Classical scaling is kernel PCA of -d²/2, whose solver finds the leading axes without computing all of them.
        model = KernelPCA(self.components, kernel="precomputed", random_state=seed)
        try:
            points = model.fit_transform(-0.5 * Geometry.of(space, self.distance).square() ** 2)
        except ValueError as error:
            raise StudyError(say("error_too_few_dimensions", components=self.components)) from error
        has_spread = np.ptp(points, axis=0) > 1e-7 * np.ptp(points)
        points = points[:, has_spread]
        return points * loadings.signs(points)
