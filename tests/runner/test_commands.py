import functools
import hashlib
import http.server
import io
import json
import shutil
import subprocess
import sys
import threading

import pandas as pd
import pytest

import ksweep
from ksweep import api
from ksweep_steps.table.spec import Reading
from studies import CONFIGS, NO_EVIDENCE, blobs, command, write_study


@pytest.mark.parametrize("name", ["poverty", "poverty-r2", "poverty-zh", "wine", "customers", "cities"])
def test_the_examples_run(name):
    result = ksweep.run(CONFIGS / f"{name}.yaml")
    assert result.reproduced and result.files.results.candidate().sound
    assert name not in ("wine", "customers") or result.scores.adjusted_rand[result.chosen] > 0.85


def test_real_files_go_from_a_draft_to_a_report(shared):
    for name, expected in json.loads((shared / "real-files/expected.json").read_bytes()).items():
        result = ksweep.run(shared / "real-files" / name, sheet=expected.get("sheet"))
        assert len(result.labels) == expected["rows"] and result.files.results.candidate().sound, name
        assert b"<html" in result.files.file("report.html")
    assert api.inspect(shared / "real-files/penguins.csv", Reading()).rows == 344


def test_several_specs_share_steps_and_survive_one_failure(tmp_path):
    for name, text in [("a", "k: 2..3"), ("b", "k: many"), ("c", "k: 3")]:
        write_study(tmp_path, text, f"{name}.yaml")
    assert "b.yaml:3:" in command("run", "*.yaml", cwd=tmp_path, code=2).stderr
    assert ksweep.load(tmp_path / "outputs/c").files.run.steps.computed == 0
    index = (tmp_path / "outputs/index.html").read_text(encoding="utf-8")
    assert all(text in index for text in ("a/report.html", "c/report.html", "is not a whole number"))


def test_a_missed_figure_exits_1(tmp_path):
    spec = write_study(tmp_path, "k: 3\nexpect:\n- {figure: sizes, value: [20, 20, 20]}\n- {figure: r2, value: 0.50}")
    assert "Missed r2" in command("run", spec, cwd=tmp_path, code=1).stdout
    outcomes = ksweep.load(tmp_path / "outputs/study").results["expect"]
    assert [(item["met"], item["tolerance"]) for item in outcomes] == [(True, 0.5)] * 3 + [(False, 0.005)]


def test_expected_values_follow_the_order_written():
    expect = [{"figure": "r2", "k": [3, 1], "value": ["0.9", "0.0"]}, {"figure": "sizes", "k": 3, "value": 40}]
    result = ksweep.run({"k": "1..3", "evidence": NO_EVIDENCE, "expect": expect}, blobs(), report=False)
    assert [item["met"] for item in result.results["expect"]] == [True, True, False]


def test_validate_and_plan(tmp_path):
    ksweep.run(write_study(tmp_path, "k: 2..3"), report=False)
    spec = write_study(tmp_path, "k: 2..4")
    assert "60 of 60 rows, 3 features, 3 candidates" in command("validate", spec).stdout
    assert "2 steps to compute, 6 cached" in command("plan", spec).stdout
    assert "missing.csv cannot be read" in command("validate", spec, "--data", "missing.csv", code=2).stderr


def test_predict_needs_neither_the_cache_nor_the_data(tmp_path, own_cache):
    labels = ksweep.run(write_study(tmp_path, "k: 3"), out=tmp_path / "out", report=False).labels.iloc[:, 0]
    (tmp_path / "t.csv").unlink()
    shutil.rmtree(own_cache)
    blobs(60)[["c", "a", "b"]].head(1).to_csv(tmp_path / "new.csv", sep=";", index=False)
    printed = command("predict", "out", "new.csv", cwd=tmp_path).stdout
    assert pd.read_csv(io.StringIO(printed)).cluster.tolist() == [labels.iloc[0]]
    assert "exists already" in command("predict", "out", "new.csv", "--out", "new.csv", cwd=tmp_path, code=2).stderr


def test_compare_matches_rows_by_id(tmp_path):
    data = blobs().rename(index=lambda i: f"row {i}")
    changed = data.iloc[:0:-1].copy()
    changed.loc["row 4"] = data.loc["row 5"]
    for name, rows in [("a", data), ("b", changed)]:
        ksweep.run({"k": 3, "evidence": NO_EVIDENCE}, rows, out=tmp_path / name, report=False)
    assert "1 of 119 common rows moved" in command("compare", "a", "b", cwd=tmp_path).stdout
    assert "row 4" in (tmp_path / "outputs/compare.html").read_text(encoding="utf-8")
    assert "has no results.json" in command("compare", "a", "nowhere", cwd=tmp_path, code=2).stderr


def test_a_url_is_fetched_once(tmp_path, own_cache):
    write_study(tmp_path)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        dataset = {"url": f"http://127.0.0.1:{server.server_port}/t.csv"}
        dataset["sha256"] = hashlib.sha256((tmp_path / "t.csv").read_bytes()).hexdigest()
        threading.Thread(target=server.handle_request, daemon=True).start()
        spec = {"dataset": dataset, "k": 3, "evidence": NO_EVIDENCE}
        first = ksweep.run(spec, report=False)
    shutil.rmtree(own_cache / "steps")
    assert ksweep.run(spec, report=False).results == first.results
    shutil.rmtree(own_cache)
    with pytest.raises(ksweep.StudyError, match="--data"):
        ksweep.run(spec)


def test_watch_reruns_and_outlives_a_broken_spec(tmp_path):
    spec = write_study(tmp_path, "k: 2")
    words = [sys.executable, "-m", "ksweep", "run", spec, "--watch"]
    with subprocess.Popen(
        words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        watchdog = threading.Timer(200, process.kill)
        watchdog.start()

        def after(text):
            if text:
                spec.with_suffix(".new").write_bytes(spec.read_bytes().rpartition(b"k: ")[0] + text)
                spec.with_suffix(".new").replace(spec)
            said = ""
            for line in process.stdout:
                if line.startswith("Watching"):
                    break
                said += line
            return said

        try:
            after(None)
            report = (tmp_path / "outputs/study/report.html").read_bytes()
            assert b'name="stamp"' in report and (tmp_path / "outputs/study/.ksweep-stamp.svg").is_file()
            assert "study.yaml:3:" in after(b"k: x")
            assert (tmp_path / "outputs/study/report.html").read_bytes() == report
            said = after(b"k: 3")
            assert "it is now standardised/kmeans/k=3" in said and "20 of 60 rows moved" in said
            assert "Recomputed: standardised: kmeans, standardised: scores." in said
            blobs(90).to_csv(tmp_path / "t.new", index=False)
            (tmp_path / "t.new").replace(tmp_path / "t.csv")
            assert "90 of 90 rows" in after(None)
        finally:
            watchdog.cancel()
            process.kill()
