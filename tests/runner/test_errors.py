"""Errors are messages, so that they follow `report.language`."""

import ast
import re
import string

import pytest

import ksweep
from ksweep_steps.texts import catalogue, tell
from studies import ROOT, blobs, quick_command, write_study

SOURCES = {
    file: ast.parse(file.read_text("utf-8")) for top in ("runner", "pipelines") for file in (ROOT / top).rglob("*.py")
}
CHINESE = "report: {language: zh}"


def calls(*names):
    for file, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in names and node.args:
                yield f"{file.name}:{node.lineno}", node


def test_no_error_is_written_out_in_the_code():
    written = [
        place
        for place, call in calls("StudyError", "TooLargeError", "FolderTakenError", "Problem")
        if isinstance(call.args[0], ast.Constant | ast.JoinedStr)
    ]
    assert written == []


def test_every_message_has_a_text_and_fills_its_blanks():
    checked = 0
    for place, call in calls("say"):
        code = getattr(call.args[0], "value", None)
        given = {keyword.arg for keyword in call.keywords}
        if isinstance(code, str) and code.startswith("error_") and None not in given:
            blanks = {name for _, name, _, _ in string.Formatter().parse(catalogue("en")[code]) if name}
            assert blanks == given, place
            checked += 1
    assert checked > 300


@pytest.mark.parametrize(
    "fault, words",
    [
        ("k: 2-5", "是否想写 2..5"),
        ("k：3", "全角"),
        ("k: [2, 3", "请闭合第"),
        ("seed: abc", "seed 应为整数"),
        ("seed: -1", "应不小于 0"),
        ("clustr: kmeans", "没有键 'clustr'"),
        ("cluster: [kmaens]", "找不到算法 'kmaens'。是否想写 'kmeans'？"),
        ("pipelines: {p: [select: [年 收入]]}", "'年 收入'"),
        ("pipelines: {p: [log]}", "log 要求取值大于 0"),
        ("k: 100", "没有任何候选方案能够算出"),
    ],
)
def test_a_chinese_study_has_chinese_errors(fault, words, tmp_path, capsys):
    printed = quick_command(capsys, "run", write_study(tmp_path, f"{CHINESE}\n{fault}"), code=2).err
    error = printed[printed.index("study.yaml:") :]
    assert words in error
    assert not re.findall(r"\b(?:the|is|There|Use|should)\b", error)


def test_a_stored_result_refuses_in_its_language(tmp_path, capsys):
    ksweep.run(write_study(tmp_path, f"{CHINESE}\nk: 3"), out=tmp_path / "out", report=False)
    blobs(10).drop(columns="a").to_csv(tmp_path / "new.csv", index=False)
    assert "新数据缺少以下列：a" in quick_command(capsys, "predict", tmp_path / "out", tmp_path / "new.csv", code=2).err


def test_the_cause_of_a_skip_follows_the_language(tmp_path):
    spec = write_study(tmp_path, f"{CHINESE}\ncluster: [kmeans, gmm]\nk: [2, 20]")
    result = ksweep.run(spec, out=tmp_path / "out")
    assert "need at least 80 rows" in result.results["skipped"][0]["reason"]
    assert "至少需要 80 个样本" in (tmp_path / "out/report.html").read_text("utf-8")


def test_only_our_own_spaces_are_dropped_from_chinese():
    assert tell("error_no_file", {"path": "我的 表"}, "zh") == "文件我的 表不存在。"
