"""Latent class analysis (Lazarsfeld and Henry 1968; Goodman 1974), with Gaussians for measurements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from ksweep_steps.cluster import em
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.message import say
from ksweep_steps.method import Effort, State, derive_seed
from ksweep_steps.space import Floats, Ints, Space
lazy from ksweep_steps.kernels import kmeans, mixture

_ROUNDS = em.Rounds(first=12, finalists=4, for_finalists=50, last=1000, tolerance=1e-8)
_BLUR = 0.2
"""The share of each row that a start spreads over all classes, since EM never leaves a probability of 0."""


def _coded(state: State, space: Space) -> Floats:
    """The standardised measurements, then a column of 0 and 1 for each answer to each item.

    A category that was not seen counts for no class. A number that was not seen counts as the nearest that was.
    """
    items = state["items"].astype(np.intp)
    answers = state["answers"]
    is_number = np.isin(items, space.numeric)
    halfway = (answers[1:] + answers[:-1]) / 2
    same_item = items[1:] == items[:-1]
    halfway_down = np.append(-np.inf, np.where(same_item, halfway, -np.inf))
    halfway_up = np.append(np.where(same_item, halfway, np.inf), np.inf)
    lowest = np.where(is_number, halfway_down, answers - 0.5)
    highest = np.where(is_number, halfway_up, answers + 0.5)
    given = space.values[:, items]
    measurements = (np.delete(space.values, items, axis=1) - state["shift"]) / state["spread"]
    return np.hstack([measurements, (lowest < given) & (given <= highest)])


class LatentClass(Algorithm):
    """Classes within which the answers are independent. For categories, yes-or-no items and ratings, with no `onehot`.

    Other numbers count as independent Gaussians within a class.
    """

    kind = "latent_class"
    soft = True
    takes_categories = True
    instead = say("error_instead_of_latent_class")
    starts: int = Field(20, ge=1, le=1000, description="The likeliest fit of so many is kept.")
    most_values: int = Field(
        10,
        ge=0,
        le=200,
        description="A numeric column with at most so many different values, such as a rating, counts as categories.",
    )

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        return {"starts": min(self.starts, 4)}

    def _coding(self, space: Space) -> State:
        """`items` and `answers` hold the column and the value of each answer that occurs."""
        rising = np.sort(space.values.T, axis=1)
        is_first = np.diff(rising, axis=1, prepend=-np.inf) > 0
        is_category = np.array([name in space.levels for name in space.columns])
        is_item = is_category | (is_first.sum(axis=1) <= max(self.most_values, 1))
        items, places = np.nonzero(is_first & is_item[:, None])
        measured = np.delete(space.values, items, axis=1)
        return {
            "items": items,
            "answers": rising[items, places],
            "shift": measured.mean(axis=0),
            "spread": measured.std(axis=0),
        }

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        coding = self._coding(job.space)
        measured = len(coding["shift"])
        columns = measured + len(coding["answers"])
        self.check_memory(
            3 * 8 * len(job.space) * columns, say("error_for_answers", count=len(job.space), columns=columns)
        )
        points = _coded(coding, job.space)
        sample = points[em.start_rows(points, job.seed)]
        runs = range(0, self.starts, 2)
        by_kmeans = [kmeans.sweep(sample, ks, 1, derive_seed(job.seed, run), Effort.START) for run in runs]

        def starts(k: int) -> Iterator[Floats]:
            """Half come from k-means and half are random."""
            random = np.random.default_rng([job.seed, k])
            labels = [fits[ks.index(k)].labels for fits in by_kmeans]
            labels += list(random.integers(k, size=(self.starts // 2, len(sample))))
            return ((1 - _BLUR) * em.indicators(own, k) + _BLUR / k for own in labels)

        model = em.guarded(mixture.DIAG, em.rounding_variances(sample[:, :measured]), np.ones(measured))
        return [self._partition(best, coding) for best in em.likeliest(points, model, ks, starts, _ROUNDS, job.seed)]

    def _partition(self, best: em.Mixture, coding: State) -> Partition:
        estimate = best.fit.estimate
        k, measured = estimate.means.shape
        answers = len(coding["answers"])
        state = coding | {
            "weights": estimate.proportions,
            "probabilities": np.exp(estimate.weights[:k, 1 + measured :][:, :answers]),
            "means": estimate.means,
            "deviations": 1 / estimate.roots[:, 0],
        }
        free_probabilities = answers - len(np.unique(coding["items"]))
        parameters = k - 1 + k * (free_probabilities + 2 * measured)
        scores = {"bic": best.bic(parameters, np.log(coding["spread"]).sum())}
        facts = {"starts": self.starts, **best.facts()}
        memberships = best.memberships()
        return Partition(memberships.argmax(axis=1), state, scores, facts, memberships)

    def predict(self, state: State, space: Space) -> Ints:
        measurements, answers = np.hsplit(_coded(state, space), [len(state["shift"])])
        densities = np.log(state["weights"]) + answers @ np.log(state["probabilities"]).T
        for j, (mean, deviation) in enumerate(zip(state["means"], state["deviations"], strict=True)):
            densities[:, j] -= (((measurements - mean) / deviation) ** 2).sum(axis=1) / 2 + np.log(deviation).sum()
        return densities.argmax(axis=1)
