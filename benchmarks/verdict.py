"""How often the verdict is right. Prints the tables of docs/verdict.md; the labelled sets need KSWEEP_TEST_DATA."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import shapes
from sklearn.metrics import adjusted_rand_score

import ksweep

SEED = 2027
"""The rule was developed on seed 0."""


def study(points, **spec):
    data = pd.DataFrame(points).add_prefix("x")
    return ksweep.run({"dataset": {"id": [], "features": list(data)}} | spec, data, report=False)


def recovery(points, truth):
    k = "2..35" if len(set(truth)) > 10 else "2..10"
    result = study(points, cluster="auto", k=k, evidence={"resamples": 0, "null_draws": 0})
    found = result.labels.apply(lambda labels: adjusted_rand_score(truth, labels))
    usual = result.scores.query("algorithm == 'kmeans'").silhouette.idxmax()
    return [found[result.verdict.best], found[usual], found.max()]


def main():
    print("| Adjusted Rand index | Recommended | K-means by silhouette | Best on offer |\n|---|---|---|---|")
    groups = {"generated": [(points, truth) for _, points, truth in shapes.generated(4, SEED)]}
    if shared := os.environ.get("KSWEEP_TEST_DATA"):
        sets = map(pd.read_csv, sorted(Path(shared, "labelled").glob("*.csv")))
        groups["labelled"] = [(data.drop(columns="label").to_numpy(), data.label) for data in sets]
    for name, sets in groups.items():
        means = np.mean([recovery(*pair) for pair in sets], axis=0)
        print(f"| {len(sets)} {name} sets |", " | ".join(f"{mean:.2f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
        main()
