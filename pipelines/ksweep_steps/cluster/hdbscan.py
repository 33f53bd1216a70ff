"""HDBSCAN (Campello, Moulavi and Sander 2013), with clusters chosen by their excess of mass."""

from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps.cluster import tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.space import Floats, Ints, Space
lazy from ksweep_steps.kernels import merging


def _most_stable(stabilities: Floats, parents: Ints) -> Ints:
    """For each cluster, the chosen one that holds it, or -1. Children come first, and the root is never chosen."""
    below = np.zeros(len(parents))
    beats_children = np.zeros(len(parents), bool)
    for cluster, parent in enumerate(parents[:-1]):
        beats_children[cluster] = not below[cluster] > stabilities[cluster]
        below[parent] += stabilities[cluster] if beats_children[cluster] else below[cluster]
    chosen = np.full(len(parents), -1)
    for cluster in reversed(range(len(parents) - 1)):
        chosen[cluster] = chosen[parents[cluster]]
        if chosen[cluster] < 0 and beats_children[cluster]:
            chosen[cluster] = cluster
    return chosen


def _labels(merges: Floats, least_size: int) -> Ints:
    """Read from the top, a split into two large parts starts two clusters. In any other, a cluster only loses rows."""
    rows = len(merges) + 1
    root = 2 * rows - 2
    children = merges[:, tree.JOINED].astype(np.intp)
    sizes = np.append(np.ones(rows), merges[:, tree.SIZE])
    large = sizes >= least_size
    parents = np.full(root + 1, root)
    parents[children] = np.arange(rows, root + 1)[:, None]

    first_nodes = np.append(np.sort(children[large[children].all(axis=1)], axis=None), root)
    above = parents.copy()
    above[first_nodes] = first_nodes
    cluster_of = np.searchsorted(first_nodes, tree.tops(above))

    # The density at which each node leaves its parent, and for how long it had been in its parent's cluster by then.
    densities = 1 / merges[parents - rows, tree.HEIGHT]
    densities[root] = 0
    left = cluster_of[parents]
    lifetimes = densities - densities[first_nodes][left]
    leaves_cluster = large[parents] & (~large | (cluster_of != left))
    stabilities = np.bincount(left[leaves_cluster], (lifetimes * sizes)[leaves_cluster], minlength=len(first_nodes))

    chosen = _most_stable(stabilities.astype(float), left[first_nodes])
    _, numbers = np.unique(chosen, return_inverse=True)  # the root's -1 comes first
    return numbers[cluster_of[:rows]] - 1


class Hdbscan(Algorithm):
    """Dense regions of any shape and of differing density; rows in none are noise. It finds its own k."""

    kind = "hdbscan"
    takes_k = False
    most_rows = 100_000
    min_cluster_size: int | None = Field(None, ge=2, description="Default: 2% of the rows, and at least 5.")
    min_samples: int | None = Field(
        None, ge=1, description="The neighbours that measure density. Default: min_cluster_size, and at most 10."
    )

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        """The counts that the spec gives shrink with the rows, but not below 5."""
        return {name: max(min(count, 5), count * len(sample) // rows) for name, count in self.params().items()}

    def fit(self, job: Job, k: int) -> Partition:
        rows = len(job.space)
        size = self.min_cluster_size or max(5, rows // 50)
        min_samples = self.min_samples or min(size, 10, rows)
        fewest = max(min_samples, 2)
        if rows < fewest:
            raise StudyError(say("error_hdbscan_too_few_rows", min_samples=min_samples, fewest=fewest, rows=rows))
        core_distances = job.geometry.reach(min_samples - 1)  # a row counts itself
        ends, lengths = job.geometry.spanning_tree(core_distances)
        # Many links tie, and their order can move a row. NumPy's default sort orders them by the processor at hand.
        merges = merging.merges(ends, lengths, order=np.argsort(lengths, kind="stable"))
        return Partition(_labels(merges, size), facts={"min_cluster_size": size, "min_samples": min_samples})
