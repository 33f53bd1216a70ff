import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy

from ksweep.report.render.overview import Listed, render_comparison, render_index
from ksweep.report.render.page import render, summary_html
from ksweep.result.compare import compare
from ksweep.spec.reference import CONFIGS


def test_the_term_paper_has_all_its_figures(countries, blocks_of):
    blocks = blocks_of(countries)
    assert blocks.keys() >= {
        *("correlation", "distributions", "pipeline-1-distributions", "pipeline-1.1-index-means"),
        *("pipeline-2.2-scree", "within-ss-by-k", "silhouette-by-k", "scatter-3d", "boxes", "map", "published"),
    }
    assert {"child_mort", "income"} <= {panel["title"]["text"].strip() for panel in blocks["boxes"].panels}
    names = {meaning.split(" · ")[-1] for _, meaning in blocks["map"].legend}
    assert names >= {"Help Needed", "Might Need Help", "No Help Needed"}
    page = countries.file("report.html")
    assert len(page) < 3_000_000
    assert all(text in page.decode() for text in ("81.5%", "1,169.74", "0.678", "Your choice"))


def test_means_and_f_belong_to_the_labels(poverty, blocks_of):
    table = pd.read_csv(CONFIGS / "data/poverty.csv")
    for name in poverty.results.evidence.finalists:
        groups = table.groupby(poverty.labels[name].to_numpy(int))
        for column, *cells in blocks_of(poverty, name)["means"].rows:
            f = stats.f_oneway(*(rows[column] for _, rows in groups)).statistic
            assert [x.value for x in cells[:-1]] == pytest.approx([*groups[column].mean(), table[column].mean(), f])


def test_the_dendrogram_is_the_tree_that_gave_the_labels(poverty, blocks_of):
    table = pd.read_csv(CONFIGS / "data/poverty.csv", index_col="Country")
    name = "raw/hierarchical(ward.D2)/k=3"
    lines, leaves, cut = (
        layer["data"]["values"][0] for layer in blocks_of(poverty, name)["dendrogram"].panels[0]["layer"]
    )
    heights = hierarchy.linkage(table, "ward")[:, 2]
    assert sorted(lines["y2"].values[2::3]) == pytest.approx(heights)
    assert heights[-3] < cut["x"][0] < heights[-2]
    assert dict(zip(leaves["tip"], leaves["cluster"], strict=True)) == poverty.labels[name].to_dict()
    assert np.count_nonzero(np.diff(leaves["cluster"])) == 2


def test_a_large_table_is_sampled_and_says_so(run, blobs, blocks_of):
    files = run({"dataset": {"id": "id"}, "k": 3}, blobs([f"r{i}" for i in range(100_000)]))
    assert "sample of 5,000 of the 100,000 rows" in blocks_of(files)["scatter"].note
    assert len(files.file("report.html")) < 3_000_000


@pytest.mark.parametrize(
    ("spec", "rows", "said"),
    [
        ({"k": [1, 2]}, 2, "There is only one cluster."),
        ({"cluster": [{"dbscan": {"eps": 1e-9}}]}, 30, "Every row is noise."),
        ({"cluster": ["dbscan"]}, 60, "k-distance plot"),
        ({"cluster": ["kmedoids"], "k": 3}, 30, "Medoid"),
        ({"cluster": ["gmm"], "k": [2, 3, 4]}, 60, "Membership 3"),
        ({"k": 3, "pipelines": {"one": [{"pca": {"components": 1}}]}}, 30, "has one dimension"),
    ],
)
def test_unusual_studies_show_what_applies(run, blobs, spec, rows, said):
    page = run({"dataset": {"id": "id", "features": ["a", "b"]}} | spec, blobs([f"r{i}" for i in range(rows)]))
    assert said in page.file("report.html").decode()
    assert b'id="map"' not in page.file("report.html")


def test_categories_classes_and_rows_left_out_are_shown(run, blocks_of):
    blocks = blocks_of(run("customers.yaml"))
    assert {"categories", "known-classes", "ledger"} <= blocks.keys()


def test_the_page_is_the_same_each_time_and_needs_no_heavy_library(poverty):
    script = """
import pathlib, sys
from ksweep.commands.reloading import with_stamp
from ksweep.report.render.page import render
from ksweep.result.files import ResultFiles
files = ResultFiles.open(pathlib.Path(sys.argv[1]))
assert with_stamp(render(files).encode()) == files.file("report.html")
print(sorted({"pandas", "numba", "sklearn", "vl_convert"} & set(sys.modules)))
"""
    process = subprocess.run([sys.executable, "-c", script, poverty.path], capture_output=True, text=True, check=True)
    assert process.stdout.strip() == "[]"


def test_text_stays_text_in_every_page(odd, poverty):
    index = render_index([Listed("<b>one", odd, "a%20b/report.html")], {"three": "<b>fault"})
    comparison = render_comparison(compare(["<b>one", "two", "three"], [odd, odd, poverty]), [None] * 3)
    for page in (render(odd), summary_html(odd), index, comparison):
        assert "&lt;b&gt;" in page and "\x07" not in page
        assert not any(markup in page for markup in ("<b>Odd", "<b>x", "<b>one", "<b>fault", "</script><b>"))
    assert 'href="a%20b/report.html"' in index and "0 of the shared rows change cluster" in comparison
    assert all(
        '<meta name="generator" content="ksweep">' in page and "<script" not in page for page in (index, comparison)
    )
