import itertools
import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

import ksweep
from ksweep.commands import runs
from ksweep.spec.load import Draft, from_file
from ksweep.study import source
from ksweep_steps.message import say
from ksweep_steps.table.spec import Reading
from studies import CONFIGS, ROOT, blobs, command, files, run, write_study

PIPELINES = {"p": ["scale"], "q": ["scale", {"pca": 2}]}


def computed(result):
    return result.files.run.computed


def outputs(result):
    return [
        result.files.file(name) for name in ("results.json", "details.json", "labels.csv", "members.csv", "model.json")
    ]


def test_an_unchanged_rerun_computes_and_imports_nothing(tmp_path):
    ksweep.run(CONFIGS / "poverty-r2.yaml", out=tmp_path / "first")
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = command("run", CONFIGS / "poverty-r2.yaml", "--out", tmp_path / "second", env=env)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pydantic" in imported and not imported & {"pandas", "sklearn", "numba", "scipy"}
    first = files(tmp_path / "first")
    second = files(tmp_path / "second")
    before = json.loads(first.pop("run.json"))["steps"]
    after = json.loads(second.pop("run.json"))["steps"]
    assert after == {"computed": 0, "cached": before["computed"]}
    assert first == second


def test_a_data_file_is_drafted_again_only_when_it_changes(tmp_path, monkeypatch, caplog):
    drafted = []

    def drafting(file, sheet, answers):
        drafted.append(file.read_text())
        return Draft(text=f"title: {file.read_text()}", sentences=[say("shape_ticks", columns=["100%"])], reasons={})

    monkeypatch.setattr(runs, "draft_for", drafting)
    file = tmp_path / "table.csv"
    for content in ("a", "a", "b"):
        file.write_text(content)
        assert from_file(file, drafter=runs.remembered_draft).title == content
    assert drafted == ["a", "b"]
    assert sum(message.endswith(": 100%.") for message in caplog.messages) == 3


def test_a_drafted_table_is_parsed_once_unless_its_bytes_or_its_reading_change(tmp_path):
    file = tmp_path / "table.csv"

    def table_after(change, **reading):
        file.write_text(f"a,b\n1.5,2\n3.5,9\n2.5,{next(fresh)}\n")
        study = from_file(file, drafter=runs.remembered_draft)
        parsed = study.draft.parsed.table
        file.write_text(file.read_text() + change)
        table = source.find(study).table(Reading(**reading))
        assert study.draft.parsed.table is None
        return table is parsed, table.columns["b"].absent.tolist()

    fresh = itertools.count(3)
    assert table_after("") == (True, [False] * 3)
    assert table_after("", na=["9"]) == (False, [False, True, False])
    assert table_after("4.5,1\n") == (False, [False] * 4)


def test_an_edit_computes_only_what_is_new_and_equals_a_fresh_run(tmp_path, monkeypatch):
    data = blobs(2500, apart=4)
    spec = {"cluster": ["kmeans", "hierarchical"], "evidence": {"resamples": 5, "null_draws": 19}}
    narrow = run(data, pipelines=PIPELINES, k="2..4", **spec)
    wider = run(data, pipelines=PIPELINES, k="2..5", **spec)
    expected = Counter({"p: gap statistic": 1, "p: prediction strength": 1})
    for name in "pq":
        expected.update({f"{name}: kmeans": 1, f"{name}: hierarchical(ward.D2)": 1, f"{name}: scores": 2})
    # A candidate that has become a finalist is scored in the other pipeline's space. Leaders are resampled as needed.
    for name in set(wider.results["evidence"]["finalists"]) - set(narrow.results["evidence"]["finalists"]):
        expected.update(["q: scores" if name.startswith("p") else "p: scores"])
    assert {label: count for label, count in computed(wider).items() if "resamples" not in label} == expected
    pipelines = PIPELINES | {"q": ["scale", {"pca": 1}]}
    edited = run(data, pipelines=pipelines, k="2..5", **spec)
    assert not {"read the table", "p: scale", "q: scale", "p: kmeans"} & set(computed(edited))
    assert 2 * computed(edited)["null tables"] == computed(narrow)["null tables"]
    assert not computed(run(data, pipelines=pipelines, k="2..5", title="New", report={"language": "zh"}, **spec))

    monkeypatch.setenv("KSWEEP_CACHE", str(tmp_path))
    fresh = ksweep.run(spec | {"pipelines": pipelines, "k": "2..5"}, data, jobs=1, report=False)
    assert outputs(fresh) == outputs(edited)


@pytest.mark.parametrize(
    ("edit", "same_study"),
    [
        ({"title": "New"}, True),
        ({"report": {"language": "zh"}}, True),
        ({"report": {"names": {"by": "a", "labels": ["x", "y"]}}}, False),
        ({"seed": 1}, False),
        ({"choose": {"k": 2}}, False),
        ({"cluster": "gmm"}, False),
        ({"pipelines": {"standardised": ["quantile"]}}, False),
        ({"dataset": {"features": ["a", "b"]}}, False),
    ],
)
def test_any_key_but_those_of_presentation_makes_another_study(caplog, edit, same_study):
    run(blobs(), k="2..3")
    with caplog.at_level("INFO", "ksweep"):
        run(blobs(), k="2..3", **edit)
    assert ("gather the results" not in caplog.text) == same_study


def test_data_edited_with_the_same_size_and_date_is_recomputed(tmp_path):
    spec = write_study(tmp_path, "k: 3")
    table = tmp_path / "t.csv"
    before = ksweep.run(spec, report=False)
    stamp = table.stat()
    table.write_bytes(table.read_bytes().replace(b"7", b"1"))
    os.utime(table, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    after = ksweep.run(spec, report=False)
    assert after.files.run.steps.cached == 0 and not after.scores.equals(before.scores)


def test_an_edited_helper_is_recomputed(tmp_path):
    spec = write_study(tmp_path, "k: 3")
    code = tmp_path / "code"
    before = ksweep.run(spec, report=False).scores.within_ss.iloc[0]
    shutil.copytree(ROOT / "pipelines", code)
    helper = code / "ksweep_steps/transform/scale.py"
    helper.write_bytes(helper.read_bytes().replace(b"spread = (columns", b"spread = 2 * (columns"))
    command("run", spec, "--no-report", "--out", tmp_path / "out", env=os.environ | {"PYTHONPATH": str(code)})
    assert ksweep.load(tmp_path / "out").scores.within_ss.iloc[0] == pytest.approx(before / 4)


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + bytes([b[-9] ^ 1]) + b[-8:], lambda b: b""]
)
def test_a_damaged_entry_is_quietly_recomputed(own_cache, damage):
    first = run(blobs())
    for entry in (own_cache / "steps").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    second = run(blobs())
    assert outputs(second) == outputs(first) and second.files.run.steps == first.files.run.steps


def test_an_unwritable_cache_still_gives_the_result(tmp_path, monkeypatch):
    expected = outputs(run(blobs()))
    (tmp_path / "file").touch()
    monkeypatch.setenv("KSWEEP_CACHE", str(tmp_path / "file" / "cache"))
    assert outputs(run(blobs())) == expected


def test_kernels_run_where_they_cannot_be_cached(tmp_path):
    code = tmp_path / "code"
    shutil.copytree(ROOT / "pipelines", code, ignore=shutil.ignore_patterns("__pycache__"))
    (code / "ksweep_steps/kernels/__pycache__").touch()  # a file in the way stops even root
    blocked = str(code / "ksweep_steps/kernels/__pycache__/x")
    env = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), blocked) | {"PYTHONPATH": str(code)}
    script = (
        "import numpy as n, ksweep_steps.kernels.moments as m; print(m.moments(n.eye(2), n.zeros(2), 1).squares.sum())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == "1.0"


def test_an_edited_kernel_helper_is_compiled_again(tmp_path):
    code = tmp_path / "code"
    shutil.copytree(ROOT / "pipelines", code, ignore=shutil.ignore_patterns("__pycache__"))
    script = "import numpy as n, ksweep_steps.kernels.kmeans as k; print(k.nearest(n.ones((1, 2)), n.zeros((1, 2)))[1])"
    helper = code / "ksweep_steps/kernels/compiling.py"
    env = os.environ | {"PYTHONPATH": str(code)}
    for expected in (2, 4):
        assert float(subprocess.check_output([sys.executable, "-c", script], env=env)) == expected
        helper.write_bytes(helper.read_bytes().replace(b"+= gap * gap", b"+= 2 * gap * gap"))


def test_the_cache_keeps_to_its_limit_and_to_its_own_files(own_cache, monkeypatch):
    (own_cache / "steps").mkdir()
    notes = own_cache / "steps" / "notes.joblib"
    notes.write_bytes(b"mine")
    monkeypatch.setenv("KSWEEP_CACHE_GB", "0.0003")
    for seed in range(4):
        run(blobs(seed=seed))
    assert 100_000 < sum(file.stat().st_size for file in notes.parent.iterdir()) <= 300_004
    assert not computed(run(blobs(seed=3)))
    assert "0 entries" in command("cache", "--clear").stdout
    assert list(notes.parent.iterdir()) == [notes]
