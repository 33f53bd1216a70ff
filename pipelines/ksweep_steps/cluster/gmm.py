"""Gaussian mixtures, fitted by EM from several kinds of start."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ksweep_steps import threads
from ksweep_steps.cluster import em, tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.method import Effort, State, derive_seed
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform import loadings
lazy from ksweep_steps.kernels import kmeans, mixture, ward

_ROUNDS = em.Rounds(first=8, finalists=3, for_finalists=25, last=300, tolerance=1e-5)
_AUTO_COMPONENTS = 10
_ROWS_A_COMPONENT = 10
_ROWS_FOR_THREADS = 20_000
_ROUGH_TREE_ROWS = 500
_PATCHES = 16
"""The small groups whose common shape stands in for that of the clusters."""


def _log_densities(state: State, points: Floats) -> Floats:
    """Rows by components, up to a constant."""
    z = (points - state["shift"]) / state["spread"]
    roots = state["precision_roots"]
    densities = []
    for j, (weight, mean) in enumerate(zip(state["weights"], state["means"], strict=True)):
        root = roots[j % len(roots)]  # a tied mixture has one
        whitened = (z - mean) * root if root.ndim == 1 else (z - mean) @ root
        diagonal = root if root.ndim == 1 else np.diag(root)
        densities.append(np.log(weight) + np.log(diagonal).sum() - (whitened**2).sum(axis=1) / 2)
    return np.column_stack(densities)


def _projected(state: State, space: Space) -> Floats:
    return (space.values - state["centre"]) @ state["axes"] if "axes" in state else space.values


def _stretch_free_views(z: Floats, rounding: Floats, seed: int) -> list[Floats]:
    """The rows in two metrics in which k-means does not cut across long, thin clusters.

    The first undoes the shape of the whole table. The second undoes the shape that small patches of it share, which
    is the idea of Art, Gnanadesikan and Kettenring (1982).
    """
    table = mixture.Table(z, em.guarded(mixture.TIED, rounding, rounding))

    def whitened(labels: Ints, k: int) -> Floats:
        fit = table.improve(table.start(em.indicators(labels, k)), rounds=20, tolerance=1e-3)
        return z @ fit.estimate.roots[0].T

    overall = local = whitened(np.zeros(len(z), np.intp), 1)
    patches = max(2, min(_PATCHES, (len(z) - z.shape[1]) // 5))
    for _ in range(2):
        (fit,) = kmeans.sweep(local, [patches], 1, seed, Effort.START)
        local = whitened(fit.labels, patches)
    return [overall, local]


class Gmm(Algorithm):
    """A mixture of Gaussians: clusters may be stretched, and each row gets a probability for each."""

    kind = "gmm"
    shorthand = "covariance"
    instead = "`components: auto`"
    covariance: Literal["full", "tied", "diag", "spherical"] = Field(
        "full", description="In mclust's names: VVV, EEE, VVI, VII."
    )
    starts: int = Field(
        3,
        ge=1,
        le=1000,
        description="Runs of k-means to start from, beside Ward's tree. Full and tied mixtures repeat these starts "
        "on two whitened copies of the rows. The likeliest fit is kept.",
    )
    components: Annotated[int, Field(ge=1)] | Literal["auto"] | None = Field(
        None,
        description="Fit on at most so many leading principal components. auto: one for every 10 rows, from 2 to 10. "
        "Default: fit on the columns themselves.",
    )

    @property
    def _correlated(self) -> bool:
        return self.covariance in ("full", "tied")

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        return {"starts": 1, "components": self._most_columns(rows)}

    def _most_columns(self, rows: int) -> int | None:
        if self.components == "auto":
            return min(max(rows // _ROWS_A_COMPONENT, 2), _AUTO_COMPONENTS)
        return self.components

    def _covariance_parameters(self, k: int, d: int) -> int:
        triangle = d * (d + 1) // 2
        return {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}[self.covariance]

    def _check_size(self, rows: int, d: int, k: int) -> None:
        needed = {"full": k * (d + 1), "tied": k + d}.get(self.covariance, 0)
        if rows < needed:
            raise StudyError(
                say("error_gmm_too_few_rows", k=k, covariance=self.covariance, d=d, needed=needed, rows=rows)
            )
        copies_of_table = 8
        estimates = 3 * (self.starts + 1)
        numbers = copies_of_table * rows * d + 4 * estimates * (k * d + self._covariance_parameters(k, d))
        self.check_memory(8 * numbers, say("error_for_clusters", k=k, d=d))

    def _projection(self, space: Space) -> State:
        most = self._most_columns(len(space))
        if most is None or len(space.columns) <= most:
            return {}
        centre = space.values.mean(axis=0)
        _, axes = loadings.eigen(space.values - centre)
        return {"centre": centre, "axes": axes[:, :most]}

    def _scaling(self, points: Floats) -> State:
        spread = points.std(axis=0)
        if self.covariance == "spherical":
            spread[:] = spread.max()
        else:
            spread[np.ptp(points, axis=0) == 0] = 1
        return {"shift": points.mean(axis=0), "spread": spread}

    def _start_labels(self, views: list[Floats], ks: list[int], seed: int) -> dict[int, list[Ints]]:
        labels: dict[int, list[Ints]] = {k: [] for k in ks}
        # A tree costs the square of the rows, so a long resample takes one more k-means in its place.
        spares_tree = self.effort is Effort.ROUGH and len(views[0]) > _ROUGH_TREE_ROWS
        runs = self.starts + 1 if spares_tree else self.starts
        for position, view in enumerate(views):
            if not spares_tree:
                merges = ward.tree(view)
                for k in ks:
                    labels[k].append(tree.cut(merges, k))
            for run in range(runs):
                fits = kmeans.sweep(view, ks, 1, derive_seed(seed, position, run), Effort.START)
                for k, fit in zip(ks, fits, strict=True):
                    labels[k].append(fit.labels)
        return labels

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        state = self._projection(job.space)
        points = _projected(state, job.space)
        rows, d = points.shape
        self._check_size(rows, d, max(ks))
        state |= self._scaling(points)
        z = (points - state["shift"]) / state["spread"]
        sampled = em.start_rows(z, job.seed)

        rounding = em.rounding_variances(job.space.values[sampled])
        if "axes" in state:
            rounding = rounding @ state["axes"] ** 2
        rounding /= state["spread"] ** 2
        views = [z[sampled]]
        if self._correlated:
            variances = np.diag(np.linalg.cholesky(z.T @ z / rows + 1e-10 * np.eye(d))) ** 2
            views += _stretch_free_views(z[sampled], rounding, job.seed)
        elif self.covariance == "spherical":
            rounding[:] = rounding.mean()
            variances = np.full(d, z.var(axis=0).mean())
        else:
            variances = z.var(axis=0)
        labels = self._start_labels(views, ks, job.seed)

        def starts(k: int) -> Iterator[Floats]:
            return (em.indicators(own, k) for own in labels[k])

        model = em.guarded(getattr(mixture, self.covariance.upper()), rounding, variances)
        mixtures = em.likeliest(z, model, ks, starts, _ROUNDS, job.seed)
        return threads.spread(lambda best: self._partition(best, state), mixtures, rows > _ROWS_FOR_THREADS)

    def _partition(self, best: em.Mixture, preparation: State) -> Partition:
        estimate = best.fit.estimate
        k, d = estimate.means.shape
        state = preparation | {
            "weights": estimate.proportions,
            "means": estimate.means,
            "precision_roots": estimate.roots.transpose(0, 2, 1) if self._correlated else estimate.roots[:, 0],
        }
        parameters = k - 1 + k * d + self._covariance_parameters(k, d)
        scores = {"bic": best.bic(parameters, np.log(state["spread"]).sum())}
        facts = {"starts": self.starts, **best.facts()}
        if "axes" in state:
            facts["components"] = d
        return Partition(best.memberships().argmax(axis=1).astype(np.int32), state, scores, facts)

    def memberships(self, state: State, space: Space) -> Floats:
        densities = _log_densities(state, _projected(state, space))
        densities -= densities.max(axis=1, keepdims=True)
        np.exp(densities, out=densities)
        return densities / densities.sum(axis=1, keepdims=True)

    def predict(self, state: State, space: Space) -> Ints:
        return _log_densities(state, _projected(state, space)).argmax(axis=1)
