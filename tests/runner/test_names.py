"""What the clusters are called, and which columns the names and profiles speak of."""

import numpy as np
import pytest
from sklearn.datasets import make_circles

import ksweep
from ksweep.result.names import cluster_names
from studies import CONFIGS, NO_EVIDENCE, RAW, blobs, frame, run

DATA = blobs(90, apart=12).assign(id=[f"r{i}" for i in range(90)])


def name_of(result, row):
    return result.names[result.labels[result.chosen].iloc[row] - 1]


def test_a_cluster_is_named_after_a_row_in_it():
    result = run(DATA, k=3, report={"names": {"containing": {"r4": "second", "R0": "first"}}})
    assert [name_of(result, row) for row in (30, 31)] == ["first", "second"]
    assert name_of(result, 32).startswith("high c")


def test_the_row_may_be_one_that_the_report_would_not_draw():
    data = blobs(9000, apart=12).assign(id=[f"r{i}" for i in range(9000)])
    containing = {f"r{row}": "abc"[row % 3] for row in range(8970, 9000)}
    result = run(data, k=3, report={"names": {"containing": containing}})
    assert [name_of(result, row) for row in range(3)] == list("abc")


@pytest.mark.parametrize(
    ("names", "message"),
    [({"containing": {"r900": "x"}}, "no row 'r900'"), ({"by": "a"}, "both `by` and `labels`")],
)
def test_names_that_cannot_apply_are_refused(names, message):
    with pytest.raises(ksweep.StudyError, match=message):
        run(DATA, k=3, report={"names": names})


@pytest.mark.parametrize(
    ("classes", "names"),
    [(["b", "c", "c", "a"], ["b", "c", "c", "a"]), ([7, 3, 3, 5], [f"kind = {n}" for n in "7335"])],
)
def test_given_keeps_the_names_of_its_classes(classes, names):
    result = run(blobs(80).assign(kind=classes * 20), cluster={"given": "kind"})
    assert [name_of(result, row) for row in range(4)] == names


def test_names_and_profiles_pass_over_what_select_dropped(tmp_path):
    data = DATA.assign(d=DATA.a * 3)
    spec = {"pipelines": {"p": [{"select": {"drop": "d"}}, "scale"]}, "k": 3, "evidence": NO_EVIDENCE}
    result = ksweep.run(spec, data, out=tmp_path / "out")
    assert not any(" d" in name for name in result.names) and result.findings == []
    assert "d †" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_raw_variance_does_not_count_before_factor():
    result = run(DATA.assign(a=DATA.a * 1000), pipelines={"p": ["factor"]}, k=3)
    assert result.results["pipelines"]["p"]["variance_shares"] == pytest.approx(dict.fromkeys("abc", 1 / 3))


def test_an_index_is_named_with_its_direction():
    groups = {"groups": {"health": ["a"], "wealth": ["b"]}, "normalise": "standard", "reverse": "a"}
    result = run(DATA, pipelines={"p": [{"composite": groups}]}, k=3)
    assert name_of(result, 0).startswith("low health (a ↑)")
    assert result.files.details.spaces["p"].indices["health"] == pytest.approx({"a": -1})
    assert result.results["pipelines"]["p"]["clustered"] == ["a", "b"]


@pytest.mark.parametrize(
    ("data", "spec"),
    [
        (frame(np.arange(200.0)[:, None]), {"dataset": {"id": [], "features": ["a"]}, "k": "2..10"}),
        (frame(make_circles(200, noise=0.02, factor=0.3, random_state=0)[0]), {"cluster": "spectral", "k": 2}),
        (blobs(200, 2, apart=0), {"k": "2..16"}),
    ],
)
def test_generated_names_tell_the_clusters_apart_without_numbering_them(data, spec):
    result = run(data, pipelines=RAW, **spec)
    for candidate in result.files.results.candidates:
        names = cluster_names(result.files, candidate.name)
        assert len(set(names)) == candidate.k and not any("#" in name or "cluster" in name for name in names)


def test_inflation_alone_puts_nigeria_among_the_rich(shared):
    import yaml

    spec = yaml.safe_load((CONFIGS / "country-aid.yaml").read_bytes()) | {"choose": {"k": 3, "pipeline": "composite"}}
    result = run(shared / "data/Country-data.csv", **spec)
    said = {finding.code: finding.message for finding in reversed(result.findings)}
    assert "Nigeria" in said["extreme_value"] and "inflation is 104" in said["extreme_value"]
    assert "“No Help Needed”" in said["names_contradicted"] and "Nigeria" in said["names_contradicted"]


def test_a_rich_country_is_not_said_to_be_poor_but_for_one_value(shared):
    """Singapore's exports go with its imports. With usual exports it is odd, not poor."""
    steps = [{"log": ["child_mort", "exports", "imports", "income", "gdpp"]}, {"power": "inflation"}, "scale"]
    result = run(shared / "data/Country-data.csv", pipelines={"p": steps}, cluster="gmm", k=2)
    assert not [finding for finding in result.findings if "Singapore" in finding.message]
