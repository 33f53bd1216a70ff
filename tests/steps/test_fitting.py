"""Which failures are the data's, and which look like bugs."""

from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.cluster import KMeans

from ksweep_steps import fitting
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.cluster.hierarchical import Hierarchical
from ksweep_steps.cluster.kmeans import Kmeans
from ksweep_steps.errors import StudyError, TooLargeError
from ksweep_steps.geometry import Need
from ksweep_steps.method import on_offer
from ksweep_steps.space import Space
from studies import same_partition

SPACE = Space(("a", "b"), np.array([[1.0, 0], [9, 0], [0, 1], [0, 9]]))


def raising(error):
    def work(*args):
        raise error

    return work


@pytest.mark.parametrize(
    ("work", "cause", "logged"),
    [
        (raising(StudyError("Too few rows.")), "Too few rows.", False),
        (lambda: KMeans(5).fit(np.eye(2)), "ValueError: n_samples=2", False),
        (lambda: np.linalg.inv(np.zeros((2, 2))), "LinAlgError: Singular", False),
        (lambda: KMeans(-1).fit(np.eye(2)), "InvalidParameterError", True),
        (lambda: np.vstack([np.ones(2), np.ones(3)]), "ValueError", True),
        (lambda: {}["centres"], "KeyError: 'centres'", True),
    ],
)
def test_every_failure_is_a_skip_and_only_bugs_are_logged(unexpected_failures, work, cause, logged):
    assert str(fitting.or_skip(work).args["cause"]).startswith(cause)
    assert bool(unexpected_failures.take()) == logged


@pytest.mark.parametrize("error", [MemoryError(), TooLargeError("Too large.")])
def test_a_lack_of_memory_is_no_skip(error):
    with pytest.raises(type(error)):
        fitting.or_skip(raising(error))


def test_a_resample_is_labelled_from_one_under_the_algorithms_distance():
    labels = fitting.relabel(SPACE, Hierarchical(linkage="average", distance="cosine"), [2], seed=0)[2]
    assert set(labels) == {1, 2} and same_partition(labels, [0, 0, 1, 1])
    assert fitting.relabel(SPACE, Kmeans(), [5], seed=0) == {}


def test_a_bug_in_a_resample_is_logged(monkeypatch, unexpected_failures):
    monkeypatch.setattr(Kmeans, "sweep", raising(IndexError()))
    assert fitting.relabel(SPACE, Kmeans(), [2], seed=0) == {}
    assert unexpected_failures.take() == {IndexError}


@pytest.mark.parametrize("kind", [kind for kind, item in on_offer(Algorithm).items() if item.needs is not Need.LABELS])
def test_categories_are_refused_unless_gower_measures_them(kind):
    algorithm = on_offer(Algorithm)[kind]
    categories = Space(("a",), np.empty((0, 1)), {"a": ("x", "y")})
    with nullcontext() if algorithm.takes_categories else pytest.raises(StudyError, match=f"{kind} needs numbers"):
        algorithm().check(categories)
    if "distance" in algorithm.model_fields:
        algorithm(distance="gower").check(categories)
