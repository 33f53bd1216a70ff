"""Nothing that means nothing may change the answer: the order of rows, columns and spec, the processor or the seed."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies import blobs, command, run, table

PIPELINES = {"z": ["scale"], "minmax": [{"scale": "minmax"}], "pca": ["scale", {"pca": 2}]}
ALGORITHMS = ["kmeans", "spectral", {"gmm": {"covariance": "tied"}}]
TABLES = {
    "overlapping": lambda seed: blobs(90, 5, apart=3, seed=seed),
    "one cloud": lambda seed: blobs(90, 5, apart=0, seed=seed),
    "ratings": lambda seed: blobs(90, 5, apart=4, seed=seed).round(),
}


def answer(data, pipelines, algorithms, ks):
    spec = {"pipelines": {name: PIPELINES[name] for name in pipelines}, "cluster": algorithms, "k": ks}
    result = run(data, dataset={"id": []}, evidence={"resamples": 10, "null_draws": 19}, **spec)
    verdict = result.files.results.verdict
    labels = pd.Series(result.labels[verdict.best].to_numpy(), data.index).sort_index()
    return verdict.shortlist, verdict.structure, labels.tolist()


@settings(max_examples=9)
@given(st.sampled_from(list(TABLES)), st.integers(0, 1000))
def test_the_order_of_rows_columns_and_spec(kind, seed):
    data = TABLES[kind](seed)
    random = np.random.default_rng(seed)

    def shuffled(items):
        return [items[position] for position in random.permutation(len(items))]

    spec = [list(PIPELINES), ALGORITHMS, [2, 3, 4, 5]]
    reordered = data.loc[shuffled(data.index), shuffled(data.columns)]
    assert answer(reordered, *map(shuffled, spec)) == answer(data, *spec)


def test_the_seed_changes_neither_the_test_nor_the_stability():
    results = [run(table("poverty"), k=3, seed=seed, evidence={"resamples": 10}).files.results for seed in (0, 1)]
    assert results[0].evidence.structure == results[1].evidence.structure
    assert results[0].candidate().stability == results[1].candidate().stability


@pytest.mark.parametrize("name", ["fish", "wholesale"])
def test_real_tables_with_their_columns_reversed(shared, name, tmp_path):
    original = shared / f"real-tables/{name}.csv"
    pd.read_csv(original, dtype=str).iloc[:, ::-1].to_csv(tmp_path / "t.csv", index=False)
    for file, out in [(original, "a"), (tmp_path / "t.csv", "b")]:
        command("run", file, "--out", tmp_path / out, "--no-report")
    first, second = (pd.read_csv(tmp_path / out / "members.csv").cluster for out in "ab")
    assert first.tolist() == second.tolist()


def test_a_processor_without_wide_vectors(tmp_path):
    blobs(300, apart=4).round(1).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text("dataset: {path: t.csv}\ncluster: [hdbscan: {min_cluster_size: 4}]", "utf-8")
    found = " ".join(np.show_config(mode="dicts")["SIMD Extensions"].get("found", []))
    for out, disabled in [("wide", ""), ("narrow", found)]:
        environment = os.environ | {
            "NPY_DISABLE_CPU_FEATURES": disabled,
            "KSWEEP_CACHE": str(tmp_path / f"{out}-cache"),
        }
        command("run", "s.yaml", "--out", out, "--no-report", cwd=tmp_path, env=environment)
    assert (tmp_path / "wide/labels.csv").read_bytes() == (tmp_path / "narrow/labels.csv").read_bytes()
