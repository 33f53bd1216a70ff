"""paper.docx, and `report.show`."""

import io
import re

import docx
import numpy as np
import pytest
import yaml

import ksweep
from ksweep.report.blocks import Figure, Table
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from ksweep.report.render import word
from ksweep.report.render.word import formula
from ksweep.result.files import ResultFiles
from studies import CONFIGS, ROOT, blobs, table

SOFTWARE = (
    r"`|ksweep|YAML|SHA|\.csv|[Rr]oute|[Cc]andidate|\bspec\b|ward\.D|kmeans|linkage =|候选|瓦解|[⟪⟫{}]|\bnan\b|None"
)
TREES = {"cluster": [{"hierarchical": ["complete", "ward.D", "centroid"]}, "kmeans"], "k": "3..5"}


def written(files):
    """The paper without its pictures, and its figures and tables in order."""
    author = Author(files)
    whole = write_paper(author)
    exhibits = [block for chapter in whole.chapters for block in chapter.blocks if isinstance(block, Figure | Table)]
    assert len({block.key for block in exhibits}) == len(exhibits)
    return docx.Document(io.BytesIO(word.build_paper(author, whole, {}))), exhibits


def prose(document):
    return "\n".join(p.text for p in document.paragraphs if "figures/" not in p.text)


def check(files):
    """No word of the software; every exhibit is mentioned, in its order; every reference is cited."""
    document, exhibits = written(files)
    text = prose(document)
    cells = " ".join(cell.text for grid in document.tables for row in grid.rows for cell in row.cells)
    assert not re.findall(SOFTWARE, text + cells)
    for kind, words in ((Figure, "Figure|图"), (Table, "Table|表")):
        count = sum(isinstance(block, kind) for block in exhibits)
        assert [int(number) for number in re.findall(f"(?:{words})\xa0([0-9]+)", text)] == list(range(1, count + 1))
    assert set(re.findall(r"\[([0-9]+)\](?!\t)", text)) == set(re.findall(r"\[([0-9]+)\]\t", text))
    return text


def arrests():
    return table("usarrests").rename_axis("State").assign(Half=["first", "second"] * 25).reset_index()


STUDIES = {
    "trees": TREES | {"report": {"show": [{"k": 4}], "anova": True}},
    "factors": {"pipelines": {"f": [{"factor": {"components": 2, "rotation": "oblimin"}}]}, "cluster": []},
    "one component": {"pipelines": {"p": ["log", "scale", {"pca": 1}]}, "k": "1..3"},
    "no steps": {"pipelines": {"raw": []}, "cluster": []},
    "mixed": {"dataset": {"id": "State", "features": ["Murder", "Half"]}, "pipelines": {"m": [{"famd": 2}]}, "k": 2},
    "gower": {
        "dataset": {"id": "State", "features": ["Murder", "Half"]},
        "cluster": [{"kmedoids": {"distance": "gower"}}],
        "k": 3,
    },
    "all noise": {"cluster": [{"dbscan": {"eps": 0.01}}]},
    "one cluster": {"k": 1},
    "given": {"dataset": {"id": [], "truth": "Half"}, "cluster": [{"given": "Half"}]},
    "steps": {"pipelines": {"a": ["clip", {"weight": {"columns": {"Rape": 2}}}], "b": [{"select": ["Rape"]}]}, "k": 2},
}


@pytest.mark.parametrize(
    ("dataset", "sentence"),
    [
        ({"id": "Pair", "period": "Half"}, "a panel of 25 units in 2 periods"),
        ({"aggregate": {"by": "Pair", "columns": {"m": "sum(Murder)", "r": "sum(Rape)"}}}, "from 50 records"),
        ({"id": "State", "recode": [{"columns": ["Half"], "key": {"first": 1, "second": 2}}]}, "first = 1, second = 2"),
    ],
)
def test_the_paper_says_how_the_table_was_reshaped(run, dataset, sentence):
    data = arrests().assign(Pair=[f"p{row // 2}" for row in range(50)])
    assert sentence in check(run({"title": "Arrests", "dataset": dataset, "k": 2}, data))


@pytest.mark.parametrize("name", STUDIES)
def test_any_study_gives_a_paper_in_both_languages(run, name):
    spec = {"title": "Arrests", "dataset": {"id": "State", "describe": ["UrbanPop", "Half"]}} | STUDIES[name]
    files = run(spec, arrests())
    assert "Conclusion" in check(files)
    files.options = files.options.model_copy(update={"language": "zh"})
    assert not re.findall(r"\b(?:the|of|is|and)\b", check(files).partition("参考文献")[0])


def test_the_bundled_studies_and_a_folder_of_format_1(poverty, chinese, run):
    for files in (
        poverty,
        chinese,
        run("attitude-factors.yaml"),
        run("cities.yaml"),
        ResultFiles.open(ROOT / "tests/data/format-1"),
    ):
        check(files)


def test_the_country_paper_has_the_published_figures_and_their_caveats(countries):
    text = check(countries)
    for fact in ("0.678", "1,169.74", "95.8%", "0.452", "102, 36 and 29", "health holds 81.5%", "opposite directions"):
        assert fact in text
    assert len(written(countries)[0].element.xpath("//m:oMathPara")) > 10


def test_users_text_stays_text(odd):
    assert "</script><b>" in prose(written(odd)[0])


def test_sections_can_be_chosen(run):
    document, exhibits = written(run({"k": 3, "report": {"sections": ["methods", "clusters"]}}, arrests()))
    assert [p.text for p in document.paragraphs if p.style.name == "Heading 1"] == ["1  Methods", "2  Results"]
    assert [block.key for block in exhibits] == ["members", "distances"] and "[1]" not in prose(document)


def test_shown_candidates_each_have_their_tree_and_members(run, blocks_of):
    show = [{"algorithm": "complete", "k": 5}, {"algorithm": "ward.D"}, {"algorithm": "kmeans", "k": 3}]
    files = run(TREES | {"choose": {"algorithm": "complete", "k": 5}, "report": {"show": show}}, arrests())
    assert [name.partition("/")[2] for name in files.results.shown] == [
        "hierarchical(complete)/k=5",
        "hierarchical(ward.D)/k=5",
        "kmeans/k=3",
    ]
    wanted = {"shown-1-dendrogram", "shown-2-dendrogram", "shown-1-members", "shown-2-members", "shown-3-members"}
    assert wanted <= set(blocks_of(files)) and wanted <= {block.key for block in written(files)[1]}


@pytest.mark.parametrize(("selector", "words"), [({"k": 9}, "not tried"), ({"algorithm": "wart.D"}, "ward.D")])
def test_a_selector_that_fits_nothing_is_refused(selector, words):
    with pytest.raises(ksweep.StudyError, match=words):
        ksweep.run(TREES | {"report": {"show": [selector]}}, CONFIGS / "data" / "usarrests.csv")


def test_no_line_is_said_to_cut_a_tree_that_no_height_cuts(run, blocks_of):
    files = run({"cluster": [{"hierarchical": "centroid"}], "k": "2..30"}, arrests())
    heights = np.array(files.results.trees[0].heights)
    said = {}
    for candidate in files.results.candidates:
        k = candidate.k
        said[k] = "dashed" in blocks_of(files, candidate.name)["dendrogram"].note
        assert said[k] == (heights[: 1 - k].max() <= heights[1 - k :].min())
    assert set(said.values()) == {True, False}


def test_a_formula_is_words_own_mathematics():
    def shape(element):
        tag = element.tag.rpartition("}")[2]
        return "".join(element.itertext())[:1] if tag == "r" else (tag, *map(shape, element))

    fraction = ("f", ("num", ("sSubSup", ("e", "x"), ("sub", "i"), ("sup", "2"))), ("den", ("d", ("e", "n", "−", "1"))))
    assert shape(formula.inline(r"\frac{x^2_i}{(n − 1)}")) == ("oMath", fraction)
    assert len(formula.inline(r"\frac{ ( _"))


def test_the_chinese_paper_has_no_space_between_chinese_characters(chinese):
    paragraphs = written(chinese)[0].element.xpath("//w:p")
    # With the text of formulas and of captions' numbers, which python-docx leaves out.
    text = "|".join("".join(paragraph.xpath(".//w:t/text() | .//m:t/text()")) for paragraph in paragraphs)
    assert "图 1  变量间的相关系数" in text
    assert not re.findall(r"[\u3001-\u9fff，：；（）“”]\s+[\u3001-\u9fff，：；（）“”]", text)


def test_the_share_to_keep_is_given_as_it_was_asked_for(run):
    files = run({"pipelines": {"p": ["scale", {"pca": {"variance": 0.975}}]}, "cluster": []}, arrests())
    assert "together hold 97.5% of the variance" in prose(written(files)[0])


def test_variables_that_are_not_scaled_are_said_to_be_unchanged(run):
    files = run({"pipelines": {"p": [{"scale": "none"}]}, "k": 2}, arrests())
    text = prose(written(files)[0])
    assert "used as they are" in text and "scaled by" not in text


def test_a_ring_is_spoken_of_only_where_one_is_drawn(run):
    spec = yaml.safe_load((CONFIGS / "cities.yaml").read_bytes()) | {"choose": {"pipeline": "roads"}}
    exhibits = {block.key: block for block in written(run(spec, CONFIGS / "data/eurodist.csv"))[1]}
    assert "ring" in exhibits["silhouette-by-k"].note
    assert "ring" not in exhibits["within-ss-by-k"].note  # a clustering of the matrix itself has no sum of squares


def test_the_country_paper_answers_the_published_question(countries):
    """The silhouettes on the standardised columns and the Rand index are those that R gives."""
    document, exhibits = written(countries)
    abstract, _, body = prose(document).partition("Keywords")
    for fact in ("“composite” did best", "health holds 81.5%", "54% of the observations", "Help Needed", "scaling too"):
        assert fact in abstract
    for fact in ("0.276 and 0.069", "90 of the 167", "index 0.06", "scaled as well as"):
        assert fact in body
    for exhibit in ("Means by cluster, in the original units", "The clusters on the map"):
        assert {f"{exhibit} (pipeline “{name}”)" for name in ("composite", "pca")} <= {one.title for one in exhibits}


def test_a_ranking_the_choice_of_k_and_shown_clusters_are_in_one_paper(run):
    report = {"show": [{"k": 3}], "introduction": "Why.\n\nAnd how.", "source": "From the FBI.", "axes": [1, 3]}
    spec = {"pipelines": {"f": [{"factor": 3}]}, "k": "2..5", "report": report | {"plots": [["murder", "F2"]]}}
    document, exhibits = written(run(spec, arrests()))
    keyed = {block.key: block for block in exhibits}
    assert {"pipeline-1-scores", "within-ss-by-k", "shown-1-members", "distances", "plot-1"} <= set(keyed)
    assert keyed["pipeline-1-scores"].head[-1] == "Rank" and keyed["plot-1"].title == "F2 against Murder"
    assert "F3 (" in str(keyed["pipeline-1-biplot"].panels) and "F2 (" not in str(keyed["pipeline-1-biplot"].panels)
    assert "1  Introduction\nWhy.\nAnd how.\n2  Data\nFrom the FBI." in prose(document)


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ({"plots": [["Murder", "Rap"]]}, "Did you mean 'Rape'"),
        ({"axes": [1, 3]}, "no axis 3"),
        ({"axes": [2, 2]}, "two diff"),
    ],
)
def test_a_plot_of_what_is_not_there_is_refused(report, words):
    with pytest.raises(ksweep.StudyError, match=words):
        ksweep.run({"pipelines": {"p": [{"pca": 2}]}, "k": 2, "report": report}, arrests())


def test_rotations_share_their_eigenvalues_and_loadings_are_sorted_and_cut(run):
    pipelines = {name: [{"factor": {"components": 2, "rotation": name}}] for name in ("varimax", "promax")}
    spec = {"pipelines": pipelines, "cluster": [], "report": {"loadings": {"cutoff": 0.4}}}
    document, exhibits = written(run(spec, table("attitude").reset_index()))
    assert sum(block.key.endswith("eigenvalues") for block in exhibits) == 1
    assert "highest for" not in prose(document).partition("Keywords")[0]  # the rows have numbers, not names
    rows = next(block for block in exhibits if block.key.endswith("loading-table")).rows[:-2]
    sizes = np.abs([[entry.value for entry in row[3:5]] for row in rows])
    places = list(zip(sizes.argmax(axis=1), -sizes.max(axis=1), strict=True))
    assert places == sorted(places)
    assert [[entry.text == "" for entry in row[3:5]] for row in rows] == (sizes < 0.4).tolist()


def test_a_large_class_is_set_against_a_small_one(run):
    glass = blobs(100, k=1).assign(kind=["lead"] * 8 + ["potash"] * 92)
    glass.loc[:7, "a"] += 30
    spec = {"dataset": {"features": ["a", "b"]}, "cluster": [{"given": "kind"}], "evidence": {"null_draws": 20}}
    text = prose(written(run(spec, glass))[0])
    assert "the lowest of the clusters in a" in text and "near the overall mean" not in text
    assert "simulated" not in text


def test_one_way_of_deriving_is_told_once(run):
    derive = {name: f"fill(`{name}`, 0)" for name in ("Murder", "Assault", "Rape")}
    text = check(run({"dataset": {"id": "State", "derive": derive}, "k": 2}, arrests()))
    assert "Blanks in Murder, Assault and Rape were taken as 0." in text


def test_word_refers_to_captions_by_fields_and_sets_chinese_as_chinese(chinese):
    document, exhibits = written(chinese)
    marks = document.element.xpath("//w:bookmarkStart/@w:name")
    references = [code.split()[1] for code in document.element.xpath("//w:instrText/text()") if "REF" in code]
    assert sorted(references) == sorted(marks) and len(marks) == len(exhibits)
    quoting = document.element.xpath("//w:r[contains(w:t, '“')]")
    assert quoting and all(run.xpath("w:rPr/w:rFonts/@w:hint") == ["eastAsia"] for run in quoting)
    settings = document.settings.element
    assert settings.xpath(".//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]
    assert settings.xpath("w:themeFontLang/@w:eastAsia") == ["zh-CN"]


def test_common_factors_say_why_the_eigenvalues_give_another_share(run):
    data = table("attitude")
    spec = {"pipelines": {"f": [{"factor": {"components": 2, "extraction": "ml"}}]}, "cluster": []}
    plotted = np.linalg.eigvalsh(data.corr())[-2:].sum() / 7
    assert f"The eigenvalues add up to {plotted:.1%}" in prose(written(run(spec, data))[0])
