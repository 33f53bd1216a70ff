"""`dataset.labels`, and the file's own labels, in the place of the columns' names."""

import re

import pyreadstat
import pytest

import ksweep
from ksweep.report import outline
from ksweep.report.blocks import Figure, Table, Text, cell
from ksweep.report.narrator import Narrator
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from ksweep.report.render.images import svg
from studies import blobs, table
from studies import run as study

NAMES = ["x1", "x2", "x3", "x4"]
LABELS = dict(zip(NAMES, ["Murders", "Assaults", "Town dwellers", "Rapes"], strict=True))
INDICES = {"composite": {"groups": {"harm": ["x1", "x2", "x4"], "town": ["x3"]}, "reverse": ["x3"]}}
STUDIES = {
    "steps": {
        "pipelines": {
            "a": [{"log": ["x1"]}, {"scale": {"columns": {"x2": "minmax"}}}, {"pca": 2}],
            "b": ["power", {"factor": 2}],
            "c": [{"select": {"drop": ["x4"]}}, {"weight": {"x1": 2}}],
            "d": [INDICES],
        },
        "k": 3,
        "analyses": [{"reliability": {"scales": {"s": NAMES}}}],
        "report": {"anova": True, "plots": [["x1", "x3"]], "boxes": ["x2"]},
    },
    "turned": {"dataset": {"transpose": True}, "cluster": ["hierarchical"], "k": 2},
}


def words_in(block):
    if isinstance(block, Table):
        return " ".join(
            [block.title, block.note, *(cell(one).text for row in (block.head, *block.rows) for one in row)]
        )
    if isinstance(block, Figure):
        return " ".join([block.title, block.note, *re.findall(r">([^<]+)</text>", svg(block))])
    return block.text if isinstance(block, Text) else ""


@pytest.mark.parametrize("name", STUDIES)
def test_no_name_is_left_in_the_paper_or_in_the_clusters_of_the_page(run, name):
    spec = STUDIES[name] | {"dataset": {"labels": LABELS} | STUDIES[name].get("dataset", {})}
    files = run(spec, table("usarrests").set_axis(NAMES, axis=1))
    paper = write_paper(Author(files))
    narrator = Narrator(files)
    [clusters] = [chapter for chapter in outline.chapters(narrator) if chapter.key == "clusters"]
    blocks = [*(block for chapter in paper.chapters for block in chapter.blocks), *clusters.blocks_for(narrator)]
    text = " ".join([*paper.front.values(), *map(words_in, blocks)])
    assert not re.findall(r".{0,30}\bx[1-4]\b", text) and all(label in text for label in LABELS.values())


def test_advice_keeps_the_name_and_an_index_keeps_its_own(run):
    groups = {"x1": ["x1", "x2"], "town": ["x3"]}
    data = table("usarrests").set_axis(NAMES, axis=1).assign(x2=lambda own: 400 - own.x2)
    narrator = Narrator(
        run({"dataset": {"labels": LABELS}, "pipelines": {"p": [{"composite": {"groups": groups}}]}}, data)
    )
    [advice] = narrator.messages(
        one.to_message() for one in narrator.results.findings if one.code == "opposed_indicators"
    )
    assert "Assaults (x2)" in advice and re.search(r"`reverse: \[x[12]\]`", advice)
    assert narrator.results.pipelines["p"].columns == ["x1", "town"]


def labels_of(data, **dataset):
    return study(data, dataset=dataset, k=3).files.table_details.labels


def test_a_file_brings_its_own_labels(tmp_path):
    data = blobs(30).round(2)
    pyreadstat.write_sav(data, tmp_path / "t.sav", column_labels={"a": "Age", "b": "Same", "c": "Same"})
    assert labels_of(tmp_path / "t.sav") == {"a": "Age", "b": "Same (b)", "c": "Same (c)"}
    assert labels_of(tmp_path / "t.sav", labels={"B": "Bills"}) == {"a": "Age", "b": "Bills", "c": "Same"}
    assert labels_of(tmp_path / "t.sav", labels="none") == {}
    for second_row, expected in (
        (
            "How much do these matter? - Price,How much do these matter? - Taste,Your age",
            ["Price", "Taste", "Your age"],
        ),
        ("(kg),(cm),(years)", []),
    ):
        (tmp_path / "t.csv").write_text(f"Q1_1,Q1_2,Q2\n{second_row}\n{data.to_csv(index=False, header=False)}")
        assert list(labels_of(tmp_path / "t.csv").values()) == expected


def test_a_label_refits_nothing_and_one_for_no_column_is_refused():
    study(blobs(), k=3)
    labelled = study(blobs(), dataset={"labels": dict.fromkeys("a", "Age")}, k=3)
    assert not labelled.files.run.computed and "high Age" in " ".join(labelled.names)
    with pytest.raises(ksweep.StudyError, match=r"dataset\.labels.*no column 'z'"):
        labels_of(blobs(), labels={"z": "Zest"})
