import re
import string
import tomllib
from pathlib import Path

import pytest

from ksweep.result.names import cluster_names
from ksweep_steps import texts


def blanks(text):
    return {(name, form) for _, name, form, _ in string.Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_blanks():
    english, chinese = texts.catalogue("en"), texts.catalogue("zh")
    chinese = {key: text for key, text in chinese.items() if not key.startswith(("setting_", "drafted_"))}
    assert {key: blanks(text) for key, text in english.items()} == {key: blanks(text) for key, text in chinese.items()}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_key_is_in_two_files(language):
    files = (Path(texts.__file__).parent / language).glob("*.toml")
    keys = [key for file in files for key in tomllib.loads(file.read_text(encoding="utf-8"))]
    assert len(keys) == len(set(keys))


def test_a_chinese_report_has_no_english_prose(chinese):
    page = re.sub(r"(?s)<(script|style|pre|code)\b.*?</\1>", "", chinese.file("report.html").decode())
    shown = re.sub(r"<[^>]*>", "|", page)
    assert "轮廓系数" in shown and "标准化的原始变量" in shown
    assert not re.findall(r"\b(?:the|of|is|and|rows|cluster)\b", shown)


def test_a_chinese_report_translates_settings_and_the_pipelines_that_we_name(run, blobs):
    table = blobs([f"样本{i}" for i in range(30)], ["甲", "乙"]).rename(columns={"id": "名称"})
    cluster = ["kmeans", {"hierarchical": {"linkage": "average", "distance": "manhattan"}}]
    spec = {
        "cluster": cluster,
        "k": [2, 3],
        "choose": {"algorithm": "hierarchical", "k": 2},
        "report": {"language": "zh"},
    }
    page = run(spec, table).file("report.html").decode()
    shown = re.sub(r"<[^>]*>", "|", re.sub(r"(?s)<(script|style|pre|code)\b.*?</\1>", "", page))
    assert all(term in shown for term in ("“标准化”方案", "类平均法", "曼哈顿距离", "初值组数 = "))
    assert not re.findall("standardised|starts|linkage|average|manhattan|hierarchical|algorithm", shown)


def test_names_follow_the_rule_whatever_the_numbering(run, blobs):
    table = blobs([f"r{i}" for i in range(30)])
    names = {"by": "A", "labels": ["low", "middle", "high"]}
    files = run({"dataset": {"id": "id"}, "k": [2, 3], "choose": {"k": 3}, "report": {"names": names}}, table[::-1])
    labels = files.labels[files.results.chosen]
    assert [cluster_names(files)[labels[row] - 1] for row in ("r0", "r1", "r2")] == names["labels"]
    other = next(candidate.name for candidate in files.results.candidates if candidate.k == 2)
    assert {name.split()[0] for name in cluster_names(files, other)} == {"high", "low"}


def test_generated_names_are_distinct(poverty):
    for candidate in poverty.results.candidates:
        assert len(set(cluster_names(poverty, candidate.name))) == candidate.k


def test_rows_without_ids_are_headed_in_the_reports_language(run, blobs, blocks_of):
    spec = {"pipelines": {"p": [{"pca": 2}]}, "k": 3, "report": {"language": "zh"}}
    blocks = blocks_of(run(spec, blobs(range(30)).drop(columns="id")))
    heading = texts.tell("row_number", language="zh")
    assert heading in blocks["pipeline-1-scores"].head
    assert heading in blocks["pipeline-1-ranking"].head
