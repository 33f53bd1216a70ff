"""One piece of work by one library, in a process of its own. Prints JSON: `contestants.py NAME ARGUMENTS...`."""

import json
import sys
import time
from pathlib import Path

KS = list(range(2, 11))


def timed(work, warm=None):
    """The fastest of as many runs as fit in two seconds, after a warm-up."""
    (warm or work)()
    seconds = []
    while sum(seconds) < 2 and len(seconds) < 30:
        start, value = time.perf_counter(), work()
        seconds.append(time.perf_counter() - start)
    return {"seconds": min(seconds)}, value


def kmeans(library, rows, columns, kind):
    import numpy as np
    import tables

    points = tables.make(int(rows), int(columns), kind)

    def ksweep(points):
        from ksweep_steps.kernels.kmeans import sweep

        return [labels for _, labels, _ in sweep(points, KS, 10, 0)]

    def sklearn(points):
        model = __import__(f"{library}.cluster", fromlist=["KMeans"]).KMeans
        return [model(k, n_init=10, random_state=0).fit(points).labels_ for k in KS]

    def faiss(points):
        import faiss

        # Left to itself faiss fits a sample of 256 rows a cluster, and misses the within-SS of the others.
        whole = {"min_points_per_centroid": 1, "max_points_per_centroid": len(points)}
        single, found = points.astype(np.float32), []
        for k in KS:
            model = faiss.Kmeans(points.shape[1], k, nredo=10, seed=0, **whole)
            model.train(single)
            found.append(model.assign(single)[1])
        return found

    fit = {"ksweep": ksweep, "faiss": faiss}.get(library, sklearn)
    result, labelings = timed(lambda: fit(points), lambda: fit(points[:10_000]))
    groups = [[points[labels == j] for j in np.unique(labels)] for labels in labelings]
    return result | {"within": [sum(len(rows) * rows.var(axis=0).sum() for rows in own) for own in groups]}


def silhouettes(library, rows, columns):
    import tables
    from sklearn.metrics import silhouette_score

    from ksweep_steps.kernels import kmeans, pairs

    points = tables.make(int(rows), int(columns))
    labelings = [labels for _, labels, _ in kmeans.sweep(points, KS, 10, 0)]
    if library == "ksweep":
        result, values = timed(lambda: [found.silhouettes.mean() for found in pairs.summarise(points, labelings)])
    else:
        result, values = timed(lambda: [silhouette_score(points, labels) for labels in labelings], lambda: None)
    return result | {"values": values}


def ward(library, rows, columns):
    import tables
    from scipy.cluster import hierarchy

    from ksweep_steps.cluster.base import Job
    from ksweep_steps.cluster.hierarchical import Hierarchical
    from ksweep_steps.space import Space

    points = tables.make(int(rows), int(columns))
    grow = hierarchy.ward if library == "scipy" else lambda points: Hierarchical().share(Job(Space((), points), 0))
    return timed(lambda: grow(points), lambda: grow(points[:50]))[0]


def read(library, path):
    import pandas as pd

    from ksweep_steps.table.reading.read import read_table
    from ksweep_steps.table.spec import Reading

    return timed(lambda: len(pd.read_csv(path) if library == "pandas" else read_table(Path(path), Reading())))[0]


def script(path):
    """The scikit-learn script that a default study replaces."""
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, silhouette_score
    from sklearn.preprocessing import StandardScaler

    points = StandardScaler().fit_transform(pd.read_csv(path))
    fits = [KMeans(k, n_init=10, random_state=0).fit(points) for k in KS]
    scores = (silhouette_score, calinski_harabasz_score, davies_bouldin_score)
    return {"scores": [float(score(points, fit.labels_)) for fit in fits for score in scores]}


def warm(spec, data):
    """In a warm process: the evidence's share of a run, then a rerun."""
    import os
    import tempfile

    import ksweep

    for _ in range(2):
        with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
            timings = ksweep.run(spec, data).files.run.timings
            again = ksweep.run(spec, data).files.run.timings["total"]
    evidence = ("resamples", "null tables", "gap statistic", "prediction strength", "original): scores")
    return {
        "total": timings["total"],
        "again": again,
        "evidence": sum(s for n, s in timings.items() if n.endswith(evidence)),
    }


def from_python(source, path):
    """A study of a file, or of the same table as a DataFrame."""
    import os
    import tempfile

    import pandas as pd

    import ksweep

    data = pd.read_csv(path) if source == "frame" else path
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
        start = time.perf_counter()
        ksweep.run({"k": KS}, data)
        return {"seconds": time.perf_counter() - start}


def page(folder):
    """Writing the report, with the imports that a run would not have paid for already."""
    import ksweep

    files = ksweep.load(folder).files
    start = time.perf_counter()
    from ksweep.report.render.page import render

    return {"bytes": len(render(files).encode()), "seconds": time.perf_counter() - start}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
