"""The command among shells, pipes and folders as they really are."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ksweep
from ksweep.study import source
from studies import CONFIGS, blobs, quick_command, write_study

KSWEEP = [sys.executable, "-m", "ksweep"]


def test_init_writes_a_new_utf8_spec_that_finds_its_table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("数据").mkdir()
    blobs(30).set_axis(["收入", "健康", "教育"], axis=1).to_csv("数据/表.csv", index=False, encoding="gbk")
    words = ["init", "数据/表.csv", "--out", "specs/研究.yaml"]
    quick_command(capsys, *words)
    spec = Path("specs/研究.yaml")
    assert "[收入, 健康, 教育]" in spec.read_bytes().decode("utf-8")
    assert "30 of 30 rows, 3 features" in quick_command(capsys, "validate", spec).out
    spec.write_bytes(b"mine")
    assert "exists already" in quick_command(capsys, *words, code=2).err
    assert spec.read_bytes() == b"mine"
    assert ".yaml" in quick_command(capsys, "init", "数据/表.csv", "--out", "study.txt", code=2).err


only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a system that takes any bytes for a name")


@only_on_linux
@pytest.mark.parametrize("name", [b"caf\xe9.csv", b"a\\b.csv", b"caf\xe9.yaml"], ids=ascii)
def test_a_file_that_no_spec_could_name_runs_reruns_and_loads(tmp_path, name):
    file = tmp_path / os.fsdecode(name)
    if file.suffix == ".yaml":
        write_study(tmp_path, "k: 2", file.name)
    else:
        blobs(6).to_csv(file, index=False)
    first = ksweep.run(file, out=tmp_path / "out")
    assert ksweep.run(file, out=tmp_path / "out").files.run.steps.computed == 0
    loaded = ksweep.load(tmp_path / "out")
    assert loaded.labels.equals(first.labels)
    assert source.find_again(loaded.files).sha256 == first.files.run.data.sha256


@only_on_linux
def test_init_refuses_a_name_that_is_not_utf8(tmp_path, capsys):
    file = tmp_path / os.fsdecode(b"caf\xe9.csv")
    blobs(6).to_csv(file, index=False)
    assert "Rename the file" in quick_command(capsys, "init", file, code=2).err


def test_examples_copies_what_it_can_and_keeps_edits(tmp_path, capsys):
    (tmp_path / "customers.yaml").write_bytes(b"mine")
    assert "Kept your version" in quick_command(capsys, "examples", tmp_path).out
    (tmp_path / "wine.yaml").unlink()
    (tmp_path / "poverty.yaml").unlink()
    (tmp_path / "poverty.yaml").mkdir()
    assert "poverty.yaml" in quick_command(capsys, "examples", tmp_path, code=2).err
    assert (tmp_path / "customers.yaml").read_bytes() == b"mine"
    assert (tmp_path / "wine.yaml").read_bytes() == (CONFIGS / "wine.yaml").read_bytes()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("words", "redirection"), [("--help", ">/dev/full"), ("schema", ">&-")])
def test_a_full_or_closed_output_is_said_in_one_line(words, redirection):
    done = subprocess.run(["sh", "-c", f'"$@" {words} {redirection}', "sh", *KSWEEP], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Standard output cannot be written") and done.stderr.count("\n") == 1


def test_a_reader_that_has_gone_stops_no_study(tmp_path):
    specs = [write_study(tmp_path, "k: 2", name) for name in ("a.yaml", "b.yaml")]
    ksweep.run(specs[0], report=False)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*KSWEEP, "run", *specs, "--no-report"], cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 0 and (tmp_path / "outputs/b/labels.csv").is_file()


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_at_start_up_ends_quietly(module):
    script = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, args):
    if event == "import" and args[0] == "{module}":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
runpy.run_module("ksweep", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "methods"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")
