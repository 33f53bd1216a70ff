"""Discriminant analysis, canonical correlation and correspondence analysis against scikit-learn and prince.

Run `python benchmarks/multivariate.py`. Each side has one thread, and starts from numbers in memory.
"""

import tracemalloc
from time import perf_counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import prince
from sklearn.cross_decomposition import CCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

from ksweep_steps.analyses.canonical import Canonical
from ksweep_steps.analyses.discriminant import Discriminant
from ksweep_steps.fitting import Stage, fit_step
from ksweep_steps.method import one_thread
from ksweep_steps.space import Space
from ksweep_steps.transform.correspondence import Correspondence

COLUMNS = [f"x{i}" for i in range(20)]
CLASSES = ("a", "b", "c")
REPEATS = 3


def measured(work):
    """The best time in seconds, and the most memory in megabytes."""
    times = []
    for _ in range(REPEATS):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return min(times), peak / 1e6


def contests(rows):
    """Ours and the peer's, by the name of the method."""
    random = np.random.default_rng(0)
    classes = random.integers(len(CLASSES), size=rows)
    values = random.normal(size=(rows, 20)) @ random.normal(size=(20, 20)) + random.normal(size=(3, 20))[classes]
    counts = random.poisson(random.gamma(4, size=(3, 20))[classes]).astype(float)
    dataset = SimpleNamespace(
        features=Space(tuple(COLUMNS), values),
        extras=Space(("kind",), classes[:, None].astype(float), {"kind": CLASSES}),
        used=np.arange(rows),
        ids_of=lambda positions: list(map(str, positions)),
    )
    frame = pd.DataFrame(counts)

    def linear():
        fit = LinearDiscriminantAnalysis().fit(values, classes)
        return fit.predict_proba(values), fit.transform(values)

    return {
        "Linear rule": (lambda: Discriminant(classes="kind").analyse(dataset, 0), linear),
        "Quadratic rule": (
            lambda: Discriminant(classes="kind", rule="quadratic").analyse(dataset, 0),
            lambda: QuadraticDiscriminantAnalysis().fit(values, classes).predict_proba(values),
        ),
        "Canonical correlation": (
            lambda: Canonical(first=COLUMNS[:10], second=COLUMNS[10:]).analyse(dataset, 0),
            lambda: CCA(3).fit_transform(values[:, :10], values[:, 10:]),
        ),
        "Correspondence": (
            lambda: fit_step(Stage(Space(tuple(COLUMNS), counts)), Correspondence(), 0),
            lambda: prince.CA(2).fit(frame).row_coordinates(frame),
        ),
    }


def main():
    print("| Method | Rows | Ours, ms | Peer, ms | Faster | Ours, MB | Peer, MB |\n|---|---|---|---|---|---|---|")
    for rows in (300, 100_000):
        for name, sides in contests(rows).items():
            with one_thread():
                (ours, our_size), (theirs, their_size) = map(measured, sides)
            times = f"{1e3 * ours:.1f} | {1e3 * theirs:.1f} | {theirs / ours:.1f}x"
            print(f"| {name} | {rows:,} | {times} | {our_size:.1f} | {their_size:.1f} |")


if __name__ == "__main__":
    main()
