"""Seeded tables for timing. Each kind stresses something else."""

import numpy as np

KINDS = ("clusters", "no clusters", "skewed", "duplicated")


def make(rows, columns, kind="clusters"):
    random = np.random.default_rng([rows, columns, KINDS.index(kind)])
    points = random.normal(size=(rows, columns))
    if kind != "no clusters":
        points += random.normal(size=(5, columns))[random.integers(5, size=rows)] * 4.5 / np.sqrt(columns)
    if kind == "skewed":
        points = np.exp(points / 2)
    if kind == "duplicated":
        points = points[random.integers(rows // 20, size=rows)]
    return (points - points.mean(axis=0)) / points.std(axis=0)


def write(path, rows, columns, kind="clusters", ids=False):
    import pandas as pd

    frame = pd.DataFrame(make(rows, columns, kind).round(4), columns=[f"x{i + 1}" for i in range(columns)])
    if ids:
        frame.insert(0, "name", [f"customer {i}" for i in range(rows)])
    frame.to_csv(path, index=False)
    return path
