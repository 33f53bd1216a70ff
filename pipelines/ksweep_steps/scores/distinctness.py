"""How much better a candidate's clusters describe the rows than one group does.

Each cluster is a Gaussian. The figure is the gain in log-likelihood a row, less the entropy of the labels and BIC's
charge for the centres: the integrated completed likelihood of Biernacki, Celeux and Govaert (2000). It does not change
when the components are stretched or turned, so it favours neither round clusters nor few columns.
"""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.scores.base import Direction, Score
from ksweep_steps.scores.reference_space import MOST_COMPONENTS, ReferenceSpace
from ksweep_steps.scores.sizes import entropy
from ksweep_steps.space import Floats

DISTINCTNESS = Score("distinctness", Direction.HIGHER, decimals=2)

_DEPTHS = (3, 5, 10, MOST_COMPONENTS)
"""The figure is the mean over so many leading components, since groups may show in the first few or only further on."""
_ROWS_A_COMPONENT = 8
_PRIOR_ROWS = 6
"""For each component, a cluster's covariance is mixed with so many rows' worth of the pooled one."""
_FLOOR = 0.01
"""Added to every variance, as a share of the table's, so that a flat cluster gains only so much."""


@dataclass(frozen=True)
class Likelihood:
    gain: float
    """Above 0 where the clusters stand apart. Halving one Gaussian gives -0.19."""
    charge: float
    """For the centres that were fitted."""

    @property
    def distinctness(self) -> float:
        return self.gain - self.charge


def _narrowing(scatters: Floats, sizes: Floats) -> float:
    """The mean log of how many times smaller a row's cluster is than the table, whose covariance is the identity."""
    depth = scatters.shape[1]
    prior = _PRIOR_ROWS * depth
    pooled = scatters.sum(axis=0) / sizes.sum()
    covariances = (scatters + prior * pooled) / (sizes + prior)[:, None, None]
    _, log_volumes = np.linalg.slogdet((covariances + _FLOOR * np.eye(depth)) / (1 + _FLOOR))
    return float(-np.average(log_volumes, weights=sizes) / 2)


def likelihood(reference: ReferenceSpace, clustering: Clustering) -> Likelihood:
    """Noise counts as one more cluster, so that discarding rows gains nothing."""
    labels = clustering.labels[reference.rows]
    rows = len(labels)
    points = reference.components[:, : max(2, rows // _ROWS_A_COMPONENT)]
    points = points / points.std(axis=0)
    groups = [points[labels == label] for label in np.unique(labels)]
    sizes = np.array([len(group) for group in groups], float)
    deviations = [group - group.mean(axis=0) for group in groups]
    scatters = np.array([own.T @ own for own in deviations])

    depths = np.minimum(_DEPTHS, points.shape[1])
    narrowing = np.mean([_narrowing(scatters[:, :depth, :depth], sizes) for depth in depths])
    parameters = (len(groups) - 1) * (depths.mean() + 1)
    return Likelihood(gain=float(narrowing - entropy(sizes)), charge=float(parameters * np.log(rows) / (2 * rows)))
