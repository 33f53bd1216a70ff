"""A whole study with each step and algorithm, from Python in one warm process. Prints a Markdown table."""

import os
import tempfile
import time

import numpy as np
import pandas as pd
import tables
from measuring import header, row

import ksweep

SIZES = [(300, 8), (3000, 8), (30_000, 8), (80, 1500)]
STEPS = {
    "scale": ["scale"],
    "log, clip": ["log", "clip", "scale"],
    "power": ["power"],
    "quantile": ["quantile"],
    "pca": ["scale", "pca"],
    "pca: parallel": ["scale", {"pca": "parallel"}],
    "factor": ["factor"],
    "factor, ml": [{"factor": {"components": 3, "extraction": "ml"}}],
    "factor, paf, oblimin": [{"factor": {"components": 3, "extraction": "paf", "rotation": "oblimin"}}],
    "ica": ["scale", "ica"],
    "kernel_pca": ["scale", "kernel_pca"],
    "mds": ["scale", "mds"],
    "tsne": ["scale", "tsne"],
}
ALGORITHMS = {
    "hierarchical: ward.D2": "hierarchical",
    "hierarchical: average": {"hierarchical": "average"},
    "hierarchical: centroid": {"hierarchical": "centroid"},
    "kmedoids": "kmedoids",
    "gmm: full": "gmm",
    "gmm: diag": {"gmm": "diag"},
    "fuzzy": "fuzzy",
    "birch": "birch",
    "dbscan": "dbscan",
    "hdbscan": "hdbscan",
    "spectral": "spectral",
}
WITH_CATEGORIES = {
    "onehot": {"pipelines": {"p": ["scale", "onehot"]}},
    "famd": {"pipelines": {"p": ["famd"]}},
    "latent_class": {"pipelines": {"p": []}, "cluster": ["latent_class"]},
    "kmedoids, gower": {"pipelines": {"p": []}, "cluster": [{"kmedoids": {"distance": "gower"}}]},
}


def _numbers(rows, columns):
    return pd.DataFrame(np.exp(tables.make(rows, columns) / 2).round(4)).add_prefix("x")


def _half_categories(rows, columns):
    table = _numbers(rows, columns)
    cut = {name: pd.qcut(table[name], 3, labels=["low", "middle", "high"]) for name in table.columns[::2]}
    return table.assign(**cut)


def _seconds(spec, table):
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
        start = time.perf_counter()
        try:
            ksweep.run(spec | {"dataset": {"id": [], "features": list(table)}}, table)
        except ksweep.StudyError:
            return "refused"
        return f"{time.perf_counter() - start:.1f} s"


def main():
    studies = [(name, {"pipelines": {"p": steps}}, _numbers) for name, steps in STEPS.items()]
    studies += [(name, {"cluster": [algorithm]}, _numbers) for name, algorithm in ALGORITHMS.items()]
    studies += [(name, spec, _half_categories) for name, spec in WITH_CATEGORIES.items()]
    header("With", *(f"{rows:,} x {columns:,}" for rows, columns in SIZES))
    for name, spec, make in studies:
        _seconds(spec | {"k": 3, "evidence": {"resamples": 2, "null_draws": 19}}, make(2100, 8))  # compiles
        row(f"`{name}`", *(_seconds(spec, make(*size)) for size in SIZES))


if __name__ == "__main__":
    main()
