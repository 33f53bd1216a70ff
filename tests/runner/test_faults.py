import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ksweep
from ksweep import StudyError
from ksweep.result import writer
from studies import blobs, command, files, frame, run, write_study


@pytest.fixture
def two():
    return run(blobs(), k=2), run(blobs(), k=3)


@pytest.mark.parametrize("survives", [0, 3, 6, 9, 12])
def test_a_kill_while_writing_leaves_one_whole_run(tmp_path, survives):
    spec = write_study(tmp_path, "k: 2")
    out = tmp_path / "out"
    ksweep.run(spec, out=out, report=False)
    ksweep.run(write_study(tmp_path, "k: 3"), report=False)
    script = f"""
import os, sys, ksweep
result, left = ksweep.run(sys.argv[1], report=False), [{survives}]
def die(event, args):
    if event in ("open", "os.rename") and ".ksweep-" in str(args[0]) and "lock" not in str(args[0]):
        left[0] -= 1
        if left[0] < 0:
            os._exit(9)
sys.addaudithook(die)
result.save(sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", script, spec, out]).returncode == 9
    opened = ksweep.load(out)
    assert opened.files.altered() == [] and opened.labels.columns.tolist() == [opened.chosen]
    assert ksweep.run(spec, out=out, report=False).files.run.steps.computed == 0
    assert ksweep.load(out).chosen.endswith("k=3") and not list(out.glob("*edited*"))


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_the_previous_outputs(tmp_path, monkeypatch, two, fault):
    before = files(two[0].save(tmp_path))
    calls = iter([None, None, fault])

    def fsync(descriptor):
        failure = next(calls)
        if failure:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((StudyError, KeyboardInterrupt)) as caught:
        two[1].save(tmp_path)
    assert isinstance(fault, KeyboardInterrupt) or "No space left" in str(caught.value)
    assert files(tmp_path) == before and not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_an_interrupted_run_resumes(monkeypatch):
    from ksweep_steps.scores import borders

    def interrupt(*args, **more):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(borders, "neighbour_graph", interrupt)
        run(blobs())
    assert set(run(blobs()).files.run.computed) == {"standardised: scores", "reference space"}


def test_a_file_held_by_excel_gives_a_clear_message(tmp_path, monkeypatch, two):
    before = files(two[0].save(tmp_path))
    opening = Path.open

    def held(path, mode="r", *args, **more):
        if path == tmp_path / "labels.csv" and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return opening(path, mode, *args, **more)

    monkeypatch.setattr(Path, "open", held)
    with pytest.raises(StudyError, match=r"labels\.csv cannot be written\. If it is open in Excel"):
        two[1].save(tmp_path)
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", ["labels.csv", "run.json", "results.json"])
def test_a_file_that_is_not_ours_is_never_replaced(tmp_path, two, name):
    (tmp_path / name).write_bytes(b"{}")
    with pytest.raises(StudyError, match="was not written by ksweep"):
        two[0].save(tmp_path)
    assert files(tmp_path) == {name: b"{}"}


def test_edits_and_other_files_in_a_result_folder_are_kept(tmp_path):
    ksweep.run(write_study(tmp_path, "k: 2"), out=tmp_path)
    (tmp_path / "labels.csv").write_bytes(b"my notes")
    after = files(ksweep.run(write_study(tmp_path, "k: 3"), report=False).save(tmp_path))
    assert after["labels.edited-1.csv"] == b"my notes" and {"t.csv", "study.yaml"} < set(after)
    assert "report.html" not in after  # it described the run before
    with pytest.raises(StudyError, match="not written by ksweep"):
        writer.write_page(tmp_path / "t.csv", "page")


def test_runs_at_once_all_end_right_and_namesakes_keep_apart(tmp_path):
    specs = [write_study(tmp_path / "a", "k: 2"), write_study(tmp_path / "b", "k: 3")]
    words = [[sys.executable, "-m", "ksweep", "run", spec, "--no-report"] for spec in [*specs, specs[0]]]
    running = [
        subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for line in words
    ]
    assert [process.wait() for process in running] == [0, 0, 0]
    results = [ksweep.load(path) for path in (tmp_path / "outputs").iterdir()]
    assert sorted(result.chosen[-3:] for result in results) == ["k=2", "k=3"]
    assert not any(result.files.altered() for result in results)


def test_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setenv("KSWEEP_MEMORY_GB", "0.002")
    with pytest.raises(StudyError, match=r"would need .* 9 candidates.* KSWEEP_MEMORY_GB"):
        run(blobs(9000))


def test_a_refusal_for_memory_is_not_remembered(monkeypatch):
    monkeypatch.setenv("KSWEEP_MEMORY_GB", "0.001")
    with pytest.raises(StudyError, match="neighbourhoods of"):
        run(blobs(2000), cluster={"dbscan": {"eps": 1}})
    assert "average" in run(blobs(400), cluster="auto", k=3).results["skipped"][0]["name"]
    monkeypatch.delenv("KSWEEP_MEMORY_GB")
    assert run(blobs(2000), cluster={"dbscan": {"eps": 1}}).scores.k.tolist() == [3]


def test_the_users_own_map_in_the_result_folder_stays_theirs(tmp_path):
    shape = '{"properties": {"name": "1"}, "geometry": {"type": "Polygon", "coordinates": [[[0,0],[1,0],[1,1]]]}}'
    (tmp_path / "map.geojson").write_text(f'{{"features": [{shape}]}}', encoding="utf-8")
    ksweep.run(write_study(tmp_path, "k: 3\nreport: {map: map.geojson}"), out=tmp_path)
    ksweep.run(write_study(tmp_path, "k: 3"), out=tmp_path)
    assert shape in (tmp_path / "map.geojson").read_text(encoding="utf-8")


def test_an_ascii_locale_and_chinese_paths(tmp_path):
    spec = write_study(tmp_path / "作业 一", "title: 聚类\nk: 3", "研究.yaml")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "聚类" in command("run", spec, cwd=tmp_path, env=env).stdout
    assert (tmp_path / "outputs/研究/report.html").is_file()


COLUMNS = st.lists(st.sampled_from(["a", "b", "c"]), min_size=1, max_size=2)
STEPS = st.one_of(
    st.sampled_from(
        ["scale", "pca", "factor", "ica", "mds", "kernel_pca", "log", "power", "quantile", "clip", "onehot"]
    ),
    st.fixed_dictionaries({"scale": st.sampled_from(["minmax", "robust", "mean", "maxabs"])}),
    st.fixed_dictionaries({"pca": st.sampled_from([1, "kaiser", "parallel", {"whiten": True, "rotation": "varimax"}])}),
    st.just({"factor": {"extraction": "ml", "rotation": "promax"}}),
    st.fixed_dictionaries({"select": COLUMNS}),
    st.builds(lambda names: {"composite": {"groups": {"a": names}, "weights": "entropy"}}, COLUMNS),
)
ALGORITHMS = st.one_of(
    st.sampled_from(["kmeans", "gmm", "fuzzy", "spectral", "birch", "dbscan", "hdbscan", "kmedoids"]),
    st.builds(
        lambda linkage, distance: {"hierarchical": {"linkage": linkage, "distance": distance}},
        st.sampled_from(["ward.D", "single", "centroid"]),
        st.sampled_from(["euclidean", "cosine", "correlation", "gower"]),
    ),
)


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    rows = draw(st.sampled_from([2, 3, 5, 12, 60]))
    columns = {
        "normal": lambda: random.normal(size=rows),
        "positive": lambda: random.lognormal(0, 3, rows),
        "flag": lambda: random.integers(2, size=rows),
        "constant": lambda: np.full(rows, 0.1),
        "offset": lambda: random.normal(size=rows) + 1e12,
        "tiny": lambda: random.normal(size=rows) * 1e-200,
        "huge": lambda: random.normal(size=rows) * 1e90,
        "gaps": lambda: np.where(random.random(rows) < 0.05, np.nan, random.normal(size=rows)),
        "text": lambda: random.choice(["x", "y", "<b>"], rows),
    }
    kinds = draw(st.lists(st.sampled_from(list(columns)), min_size=1, max_size=4))
    return frame({i: columns[kind]() for i, kind in enumerate(kinds)})


@settings(max_examples=int(os.environ.get("KSWEEP_EXAMPLES", 60)), suppress_health_check=list(HealthCheck))
@given(
    tables(), st.lists(STEPS, max_size=2), st.lists(ALGORITHMS, min_size=1, max_size=2), st.sampled_from([1, 2, "1..4"])
)
def test_any_study_gives_a_result_or_a_clear_error(unexpected_failures, data, steps, algorithms, k):
    dataset = {"id": [], "features": list(data)}
    evidence = {"resamples": 2, "null_draws": 19}
    spec = {"dataset": dataset, "pipelines": {"p": steps}, "cluster": algorithms, "k": k, "evidence": evidence}
    try:
        result = ksweep.run(spec, data)
    except StudyError as error:
        assert len(str(error)) > 20
        return
    finally:
        unexpected_failures.check()
    assert len(result.labels) == len(data)
    for candidate in result.results["candidates"]:
        assert sum(candidate["sizes"]) + candidate["noise"] == result.results["dataset"]["rows_used"]
        assert {name for name, value in candidate["scores"].items() if value is None} == set(candidate["undefined"])
    if "mds" not in steps:
        assigned = result.predict(data).cluster
        labels = result.labels[result.chosen]
        assert assigned.isna().equals(labels.isna())
        assert result.files.results.candidate().algorithm != "kmeans" or assigned.dropna().eq(labels.dropna()).all()


@pytest.mark.parametrize("value", [0.1, 1e-200])
def test_birch_on_rows_with_no_spread_is_a_clear_error(value):
    with pytest.raises(StudyError, match=r"distinct row|too large or too small"):
        run(frame([value, value, value + 1e-200]), dataset={"features": ["a"]}, pipelines={"p": []}, cluster="birch")


@pytest.mark.parametrize(
    "place", ["transform.scale.Scale.apply", "cluster.fuzzy.Fuzzy.fit", "cluster.birch.Birch.share"]
)
def test_a_bug_is_not_accepted_as_a_clear_error(monkeypatch, unexpected_failures, place):
    monkeypatch.setattr(f"ksweep_steps.{place}", lambda *args: np.ones(2) + np.ones(3))
    one_example = test_any_study_gives_a_result_or_a_clear_error.hypothesis.inner_test
    with pytest.raises(AssertionError, match="An unexpected exception") as caught:
        one_example(unexpected_failures, blobs(30), ["scale"], ["fuzzy", "birch"], 2)
    assert "broadcast" in str(caught.value.__cause__)
