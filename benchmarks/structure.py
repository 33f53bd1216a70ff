"""False alarms and detections of the test for clusters. Prints the tables of docs/evidence.md.

Usage: python benchmarks/structure.py [TABLES_OF_EACH_KIND]. The real tables need KSWEEP_TEST_DATA.
"""

import itertools
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

import ksweep

SEED = 2027
"""The test's constants were set on other seeds."""
SIZES = [(rows, columns) for columns in (3, 12, 5, 8, 20) for rows in (40, 200, 100, 500)]
FOR_NUMBERS = {
    "standardised": ["scale"],
    "unskewed": ["power"],
    "min-max": [{"scale": "minmax"}],
    "pca": ["scale", {"pca": {"variance": 0.8}}],
    "famd": ["famd"],
}
FOR_CATEGORIES = {"famd": ["famd"], "famd 2": [{"famd": 2}], "one-hot": ["scale", "onehot"], "as they are": []}


def correlated(random, rows, columns):
    """Standard normal columns that are independent, mixed at random, or share a factor."""
    own = np.eye(columns)
    factor = random.uniform(0.5, 2) * random.uniform(0.6, 1.2, (1, columns))
    mixing = [own, own + random.normal(size=own.shape) / 2, np.vstack([own, factor])][random.integers(3)]
    return random.normal(size=(rows, len(mixing))) @ (mixing / np.linalg.norm(mixing, axis=0))


def with_factor(random, rows, columns):
    """Standard normal columns that all correlate alike, at 0.2 to 0.75."""
    correlation = random.uniform(0.2, 0.75)
    factor = random.normal(size=(rows, 1))
    return np.sqrt(correlation) * factor + np.sqrt(1 - correlation) * random.normal(size=(rows, columns))


def turned(random, points):
    return points @ np.linalg.qr(random.normal(size=(points.shape[1], points.shape[1])))[0]


def categories(random, normal, most=5):
    """Each column cut at random places, with names that do not show the order."""
    columns = []
    for column in normal.T:
        names = random.permutation(list("abcde"))[: random.integers(2, most + 1)]
        cuts = random.dirichlet([4] * len(names)).cumsum()[:-1]
        columns.append(names[np.searchsorted(cuts, ndtr(column))])
    return pd.DataFrame(np.column_stack(columns))


def half_categories(random, normal):
    first, second = np.array_split(normal, 2, axis=1)
    return pd.concat([pd.DataFrame(first), categories(random, second)], axis=1, ignore_index=True)


def groups(random, rows, columns, k, apart):
    """Round groups whose centres are `apart` deviations from each other."""
    centres = turned(random, np.eye(k, columns) * apart / np.sqrt(2))
    return centres[np.arange(rows) % k] + random.normal(size=(rows, columns))


def classes(random, rows, columns, k, answers):
    """Each class has its own answer to each item. Three answers in ten are replaced at random."""
    own = random.choice(answers, (k, columns))[random.integers(k, size=rows)]
    return np.where(random.random(own.shape) < 0.3, random.choice(answers, own.shape), own)


POPULATIONS = {
    "Gaussian": correlated,
    "Log-normal": lambda r, n, d: np.exp(correlated(r, n, d)),
    "t(3), by column": lambda r, n, d: r.standard_t(3, (n, d)),
    "t(4), by row": lambda r, n, d: correlated(r, n, d) / np.sqrt(r.chisquare(4, (n, 1)) / 4),
    "Uniform columns": lambda r, n, d: ndtr(correlated(r, n, d)),
    "Counts": lambda r, n, d: r.poisson(np.exp(1 + 0.8 * correlated(r, n, d))),
    "Ratings from 1 to 5": lambda r, n, d: np.rint(r.uniform(2.5, 4, d) + with_factor(r, n, d)).clip(1, 5),
    "Independent categories": lambda r, n, d: categories(r, r.normal(size=(n, d))),
    "Correlated categories": lambda r, n, d: categories(r, with_factor(r, n, d)),
    "Correlated yes-or-no items": lambda r, n, d: categories(r, with_factor(r, n, d), most=2),
    "Correlated numbers and categories": lambda r, n, d: half_categories(r, with_factor(r, n, d)),
    "A uniform box, turned": lambda r, n, d: turned(r, r.random((n, d))),
    "A uniform factor with noise": lambda r, n, d: r.uniform(-2, 2, (n, 1)) + r.normal(size=(n, d)) * 0.7,
}
CLUSTERED = {
    "40 x 12, two groups 6 deviations apart": lambda r: groups(r, 40, 12, k=2, apart=6),
    "40 x 12, two groups 10 apart": lambda r: groups(r, 40, 12, k=2, apart=10),
    "60 x 6, three groups 5 apart": lambda r: groups(r, 60, 6, k=3, apart=5),
    "200 x 6, three groups 4 apart": lambda r: groups(r, 200, 6, k=3, apart=4),
    "200 x 12 yes-or-no items, two classes": lambda r: classes(r, 200, 12, k=2, answers=["u", "v"]),
    "200 x 8 categories, three classes": lambda r: classes(r, 200, 8, k=3, answers=["u", "v", "w"]),
}


def is_clustered(table):
    data = pd.DataFrame(table).add_prefix("x")
    has_categories = not all(map(pd.api.types.is_numeric_dtype, data.dtypes))
    spec = {
        "dataset": {"id": [], "features": list(data)},
        "pipelines": FOR_CATEGORIES if has_categories else FOR_NUMBERS,
        "cluster": [{"kmedoids": {"distance": "gower", "starts": 1}} if has_categories else {"kmeans": {"starts": 1}}],
        "k": 2,
        "evidence": {"resamples": 0},
    }
    return ksweep.run(spec, data, report=False).verdict.structure


def main(count):
    random = np.random.default_rng(SEED)
    print(f"| One population: 40 to 500 rows, 3 to 20 columns | Called clustered, of {count} |\n|---|---|")
    for name, draw in POPULATIONS.items():
        sizes = itertools.islice(itertools.cycle(SIZES), count)
        print(f"| {name} | {sum(is_clustered(draw(random, *size)) for size in sizes)} |", flush=True)
    print(f"\n| Clusters | Called clustered, of {count} |\n|---|---|")
    for name, draw in CLUSTERED.items():
        print(f"| {name} | {sum(is_clustered(draw(random)) for _ in range(count))} |", flush=True)
    if "KSWEEP_TEST_DATA" in os.environ:
        folder = Path(os.environ["KSWEEP_TEST_DATA"], "real-tables")
        files = [file for file in sorted(folder.glob("*.csv")) if not file.name.endswith(".classes.csv")]
        missed = [file.stem for file in files if not is_clustered(pd.read_csv(file))]
        print(f"\nOf {len(files)} real tables with known classes, not called clustered: {', '.join(missed)}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
