from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ksweep
from ksweep.report import outline
from ksweep.report.blocks import Figure, Table
from ksweep.report.narrator import Narrator
from ksweep.result.files import ResultFiles

CONFIGS = Path(__file__).parents[3] / "configs"
NO_EVIDENCE = {"resamples": 0, "null_draws": 0}


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Runs a study into a folder of its own, and gives the result's files."""

    def perform(spec, data=None):
        root = tmp_path_factory.mktemp("study")
        spec = {"evidence": NO_EVIDENCE} | spec if isinstance(spec, dict) else CONFIGS / spec
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("KSWEEP_CACHE", str(root / "cache"))
            ksweep.run(spec, data=data, out=root / "out")
        return ResultFiles.open(root / "out")

    return perform


@pytest.fixture(scope="session")
def blobs():
    """A table of three groups far apart, with the ids given."""

    def make(ids, columns=("a", "b")):
        values = np.random.default_rng(0).normal(size=(len(ids), len(columns))) + 8 * (np.arange(len(ids)) % 3)[:, None]
        return pd.DataFrame({"id": ids} | dict(zip(columns, values.T, strict=True)))

    return make


@pytest.fixture(scope="session")
def poverty(run):
    return run("poverty.yaml")


@pytest.fixture(scope="session")
def chinese(run):
    return run("poverty-zh.yaml")


@pytest.fixture(scope="session")
def long_table(run, blobs):
    """20,000 rows, of which r19990 has a gap and r19991 fails the filter. Row i is in group i % 3."""
    table = blobs([f"r{i}" for i in range(20_000)]).assign(keep=1)
    table.loc[19_990, "a"] = None
    table.loc[19_991, "keep"] = 0
    table.loc[19_995, "id"] = "São Tomé"
    dataset = {"id": "id", "features": ["a", "b"], "missing": "drop", "filter": "keep == 1"}
    return run({"dataset": dataset, "pipelines": {"raw": []}, "cluster": ["kmeans"], "k": [2, 3]}, table)


@pytest.fixture(scope="session")
def countries(run, shared):
    return run("country-aid.yaml", shared / "data" / "Country-data.csv")


@pytest.fixture(scope="session")
def odd_table(blobs):
    ids = ["</script>", "<b>x</b>", "=1+1", "bell\x07", "{=2}", "constructor", "if", "北京", "<r>a</r>", "\\'\""]
    return blobs(ids, ["GDP.pc", "a[1]", "健康类", "</script><b>", "=1+1", "NO", "010", "toString", "tab\x01"])


@pytest.fixture(scope="session")
def odd(run, odd_table):
    dataset = {"id": "id", "features": list(odd_table.columns[1:])}
    return run({"title": "<b>Odd</b>", "dataset": dataset, "cluster": ["hierarchical"], "k": [2, 3]}, odd_table)


@pytest.fixture(scope="session")
def blocks_of():
    """A report's tables and figures, by key."""

    def collect(files, candidate=None):
        record = files.results.candidate(candidate)
        narrator = Narrator(files)
        blocks = [block for chapter in outline.chapters(narrator) for block in chapter.blocks_for(narrator, record)]
        return {block.key: block for block in blocks if isinstance(block, Table | Figure)}

    return collect
