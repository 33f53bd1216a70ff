"""The index, the comparison of runs, and `run --open`."""

import html
import re
import webbrowser
from urllib.parse import unquote, urlsplit

from studies import quick_command, write_study


def linked_files(page):
    links = re.findall(r'<a href="(.*?)"', page.read_text(encoding="utf-8"))
    return {(page.parent / unquote(urlsplit(html.unescape(link)).path)).resolve() for link in links}


def test_the_index_links_odd_names_and_follows_later_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = ["week #1", "50% 样本"]
    quick_command(capsys, "run", *(write_study(tmp_path, "k: 2", f"{name}.yaml") for name in names))
    index = tmp_path / "outputs/index.html"
    assert linked_files(index) == {tmp_path / "outputs" / name / "report.html" for name in names}

    quick_command(capsys, "run", write_study(tmp_path, "k: 4", "week #1.yaml"))
    quick_command(capsys, "run", write_study(tmp_path, "k: 5", "third.yaml"))
    assert sorted(re.findall(r"k\xa0=\xa0(\d)", index.read_text(encoding="utf-8"))) == ["2", "4", "5"]

    index.write_text("mine", encoding="utf-8")
    quick_command(capsys, "run", "third.yaml")
    assert index.read_text(encoding="utf-8") == "mine"


def test_a_comparison_links_its_reports_and_sets_changed_lines_side_by_side(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    quick_command(capsys, "run", write_study(tmp_path, "k: 2", "a#.yaml"), write_study(tmp_path, "k: 3", "b.yaml"))
    quick_command(capsys, "compare", "outputs/a#", "outputs/b", "--out", "elsewhere/both.html")
    page = tmp_path / "elsewhere/both.html"
    assert linked_files(page) == {tmp_path / "outputs" / name / "report.html" for name in ("a#", "b")}
    text = page.read_text(encoding="utf-8")
    assert "<td>k: 2</td><td>k: 3</td>" in text and "@@" not in text


def test_open_shows_the_report(tmp_path, monkeypatch, capsys):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", opened.append)
    spec = write_study(tmp_path, "k: 2", "a#.yaml")
    assert "No browser was found" in quick_command(capsys, "run", spec, "--open").err
    assert opened == [(tmp_path / "outputs/a#/report.html").as_uri()]
    assert "cannot go with --no-report" in quick_command(capsys, "run", spec, "--open", "--no-report", code=2).err
