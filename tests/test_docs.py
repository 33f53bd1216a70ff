"""The manual's commands, specs and programs run as written."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

import ksweep
from studies import CONFIGS, ROOT, command


def blocks(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"(?:Save this as `(\S+)`[^`]*)?^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["tutorial.md", "spec.md", "python.md", "studies.md", "architecture.md"])
def test_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("configs",) if page == "tutorial.md" else ("configs", "demo"):
        shutil.copytree(CONFIGS, name)
    names, ran = {}, 0
    for name, language, text in blocks(page):
        if language == "yaml":
            (tmp_path / (name or "block.yaml")).write_text(text, encoding="utf-8")
            assert name or ksweep.run("block.yaml").reproduced
        elif language == "python":
            exec(text, names)
        elif language == "sh":
            for line in text.splitlines():
                words, _, target = line.partition(" > ")
                printed = command(*shlex.split(words)[1:]).stdout
                if target:
                    (tmp_path / target).write_text(printed, encoding="utf-8")
        ran += language in ("yaml", "python", "sh")
    assert ran


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_wheel_carries_its_examples_and_the_manual_s_additions_work(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    examples = [text for _, language, text in blocks("architecture.md") if language == "python"]
    examples[2] = "from ksweep_steps.analyses.spread import SpreadRecord\n" + examples[2]
    places = [
        "transform/root",
        "analyses/spread",
        "../ksweep/report/analyses/spread",
        "scores/evenness",
        "findings/rows",
    ]
    for name, text in zip(places, examples, strict=False):
        (site / f"ksweep_steps/{name}.py").write_text(text, encoding="utf-8")
    words = [text for _, language, text in blocks("architecture.md") if language == "toml"]
    (site / "ksweep_steps/texts/en/added.toml").write_text("".join(words), encoding="utf-8")
    command("examples", "demo", cwd=site)  # `python -m` puts the current folder first on the path
    spec = "dataset: {path: data/poverty.csv}\npipelines: {p: [root]}\nk: 3\nanalyses: spread\nreport: {map: world}"
    (site / "demo/root.yaml").write_text(spec, encoding="utf-8")
    printed = command("run", "demo/root.yaml", cwd=site).stdout
    assert "p/kmeans/k=3" in printed and "only 32 rows for each cluster" in printed
    assert "InfantDeath varies most, by 84% of its mean" in printed
    assert "Evenness" in (site / "outputs/root/report.html").read_text(encoding="utf-8")
