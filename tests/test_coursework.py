"""Five textbook assignments, each answered by the specs that docs/coursework.md gives. The figures are R's."""

import re
import shutil

import pytest

import ksweep
from ksweep.report.blocks import Figure, Table, Text
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from studies import ROOT

PAGE = (ROOT / "docs" / "coursework.md").read_text(encoding="utf-8")
SPECS = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def answer(shared, tmp_path):
    shutil.copytree(shared / "coursework", tmp_path, dirs_exist_ok=True)

    def run(name):
        (tmp_path / name).write_text(SPECS[name] + "evidence: {resamples: 0, null_draws: 0}", encoding="utf-8")
        return ksweep.run(tmp_path / name, report=False).files

    return run


def facts_of(files, pipeline):
    return files.results.pipelines[pipeline].steps[-1].facts


def paper_blocks(files):
    return [block for chapter in write_paper(Author(files)).chapters for block in chapter.blocks]


def prose(files):
    return " ".join(block.text for block in paper_blocks(files) if isinstance(block, Text))


def test_spending(answer):
    files = answer("spending.yaml")
    sizes = [files.results.candidate(name).sizes for name in files.results.shown]
    assert sizes[:4] == [[25, 2, 2, 1, 1], [26, 2, 1, 1, 1], [10, 8, 8, 4, 1], [26, 2, 1, 1, 1]] and len(sizes) == 5
    assert facts_of(files, "因子").shares == pytest.approx([0.582, 0.223], abs=5e-4)
    assert files.coordinates["因子/衣着因子"].count() == 31

    blocks = paper_blocks(files)
    titles = {block.title for block in blocks if isinstance(block, Figure | Table)}
    for method in ("最长距离法", "类平均法", "离差平方和法", "重心法"):
        assert {f"{method}的谱系图", f"{method}的分类结果"} <= titles
    assert {"K 均值聚类的分类结果", "各样本的得分与综合排名"} <= titles
    members = next(block for block in blocks if isinstance(block, Table) and block.key == "shown-1-members")
    assert "北京、上海" in [row[2] for row in members.rows]


def test_body_measures(answer):
    files = answer("body.yaml")
    assert files.results.trees[0].heights == pytest.approx([0.119, 0.141, 0.199, 0.238, 0.417, 0.461, 0.763])
    assert facts_of(files, "主成分").eigenvalues[:2] == pytest.approx([4.6729, 1.7710], abs=5e-5)
    assert "80.5%" in prose(files) and "最长距离法将 8 个变量分为 2 类" in prose(files)
    assert "欧氏" not in prose(files)  # which only the components' clusters use, and the paper leaves those out


def test_distances(answer):
    files = answer("distances.yaml")
    complete, single = files.results.trees
    assert complete.heights + single.heights == pytest.approx([0.3, 0.45, 0.8, 0.3, 0.4, 0.45])
    assert "With single linkage, the 4 objects fall into 2 clusters of sizes 3 and 1." in prose(files)


def test_education_variables(answer):
    files = answer("variables.yaml")
    labels = files.labels[files.results.chosen]
    assert list(labels.index[labels == 1]) == ["x2", "x3", "x4", "x5", "x6"]
    assert "x2、x3、x4、x5 和 x6 归为一类" in prose(files)


def test_education_regions(answer):
    files = answer("regions.yaml")
    assert [candidate.sizes for candidate in files.results.candidates] == [[28, 1, 1], [26, 2, 1, 1], [23, 3, 2, 1, 1]]


def test_education_ranking(answer):
    [scores] = (block for block in paper_blocks(answer("ranking.yaml")) if getattr(block, "key", "").endswith("scores"))
    assert [(row[0], row[-2].text) for row in scores.rows[:3]] == [
        ("北京", "8.6043"),
        ("上海", "4.4738"),
        ("天津", "2.7881"),
    ]


def test_temperature(answer):
    files = answer("temperature.yaml")
    chosen = files.results.candidate()
    assert facts_of(files, "pca").shares[:2] == pytest.approx([0.829, 0.154], abs=5e-4)
    assert chosen.sizes == [12, 7, 4]

    # p <- FactoMineR::PCA(t[1:23, ], quanti.sup = 13:16, quali.sup = 17); p$quanti.sup$coord; p$quali.sup$coord
    scores = files.details.spaces["pca"].components
    assert [abs(r) for r in scores.correlations["Latitude"][:2]] == pytest.approx([0.90991063, 0.21543731])
    south = [abs(mean) * (23 / 22) ** 0.5 for mean in scores.categories["Area"]["South"][:2]]  # it divides by n
    assert south == pytest.approx([4.56189619, 0.13737659])
    assert any(isinstance(block, Figure) and block.key.endswith("circle") for block in paper_blocks(files))

    # g <- HCPC(p, nb.clust = 3)$data.clust$clust
    tests = {(test.column, test.test): [test.statistic, *test.df, test.p] for test in chosen.tests}
    assert tests["Area", "chi2"] == pytest.approx([22.0299319728, 6, 0.0011958431])  # chisq.test(table(g, Area))
    assert tests["Latitude", "anova"] == pytest.approx([28.140523, 2, 20, 1.5350891e-06])  # anova(lm(Latitude ~ g))
    assert tests["Latitude", "kruskal_wallis"] == pytest.approx(
        [15.531224, 2, 4.2406996e-04]
    )  # kruskal.test(Latitude ~ g)
    assert "January" not in {test.column for test in chosen.tests}


def test_the_anova_table_of_the_clustered_columns(answer, monkeypatch):
    months = SPECS["temperature.yaml"].replace(", pca: 5", "").replace("report: {", "report: {anova: true, ")
    monkeypatch.setitem(SPECS, "months.yaml", months)
    january = answer("months.yaml").results.candidate().anova[0]
    # anova(lm(January ~ g)) has the mean squares 220.7053 and 7.4487; a z-score divides them by 590.385 / 22
    assert january.mean_squares == pytest.approx([220.7053 * 22 / 590.385, 7.4487 * 22 / 590.385], rel=1e-4)
    assert [january.statistic, january.p] == pytest.approx([29.6301, 1.0465e-06], rel=1e-4)


def test_farmers(answer):
    files = answer("farmers.yaml")
    found = files.results.analyses["discriminant"]
    assert (found["functions"][0]["eigenvalue"], found["wilks"]) == pytest.approx((6.1354, 0.14015), abs=5e-5)
    assert found["rules"]["linear"]["right"] == found["leave_one_out"] == 1
    for rule, posterior in (("linear", 0.9849), ("distance", 0.8829)):
        unknown = found["rules"][rule]["unknown"]
        assert [row["predicted"] for row in unknown] == ["2", "2"]
        assert unknown[0]["posterior"] == pytest.approx(posterior, abs=5e-5)
    assert all(figure in prose(files) for figure in ("6.1354", "0.9849", "100.0%"))


def test_firms(answer):
    text = prose(answer("firms.yaml"))
    assert all(figure in text for figure in ("Λ = 0.56313", "F(8, 58) = 2.4113", "p = 0.02", "M = 29.207"))


def test_income(answer):
    files = answer("income.yaml")
    facts = facts_of(files, "对应分析")
    assert facts.eigenvalues == pytest.approx([0.12194, 0.02323, 0.00729], abs=5e-6)
    assert abs(facts.column_points[0].coordinates[0]) == pytest.approx(0.2886, abs=5e-5)
    assert "对应分析图" in {block.title for block in paper_blocks(files) if isinstance(block, Figure)}


def test_competitiveness(answer):
    assert "0.9601、0.9499、0.6470 和 0.3571" in prose(answer("competitiveness.yaml"))


def test_cities(answer):
    files = answer("development.yaml")
    assert facts_of(files, "熵权").indices[0].weights[3] == pytest.approx(0.1339, abs=5e-5)
    leaders = files.members.loc[["北京", "上海", "深圳"]]
    assert leaders["熵权 score"].tolist() == pytest.approx([0.5998, 0.5954, 0.4674], abs=5e-5)
    assert leaders["TOPSIS score"].tolist() == pytest.approx([0.5778, 0.5328, 0.4725], abs=1e-4)
    keys = {block.key for block in paper_blocks(files) if isinstance(block, Figure | Table)}
    assert {"pipeline-1-scores", "within-ss-by-k", "members", "pipeline-3-ranking", "rankings-spearman"} <= keys


def test_airports(answer):
    files = answer("airports.yaml")
    sizes = [files.results.candidate(name).sizes for name in files.results.shown]
    assert sizes[:4] + sizes[5:] == [[28, 2, 1, 1], [14, 11, 4, 3], [25, 3, 3, 1], [13, 12, 4, 3], [18, 7, 7]]
    keys = {block.key for block in paper_blocks(files) if isinstance(block, Figure)}
    assert {"within-ss-by-k", "distances", "plot-1"} <= keys and "Of the 6 methods" in prose(files)
