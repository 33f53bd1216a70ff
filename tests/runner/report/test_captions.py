"""Over generated studies, each sentence is read back and checked against the table or figure that it speaks of."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import ksweep
from ksweep.report import outline
from ksweep.report.blocks import Figure, Points, Table, Text, Tiles, cell
from ksweep.report.narrator import Narrator

PIPELINES = {
    "raw": [],
    "scaled": [{"scale": "standard"}],
    "pca": [{"scale": "standard"}, {"pca": {"components": 2}}],
    "wide pca": [{"scale": "standard"}, {"pca": {"components": 4}}],
}
ALGORITHMS = ["kmeans", "gmm", {"hierarchical": {"linkage": "average"}}]
CHOICES = [{}, {"algorithm": "hierarchical"}, {}, {"algorithm": "hierarchical", "k": 3}]
NUMBER = r"-?[\d,]*\.?\d+"


def table(rng, seed):
    """Groups, one skewed cloud, or noise; and a column of categories with blanks."""
    rows = int(rng.integers(50, 90))
    values = rng.normal(size=(rows, 5))
    if seed % 3 == 0:
        values += 4 * rng.normal(size=(4, 5))[rng.integers(4, size=rows)]
    elif seed % 3 == 1:
        values = np.exp(0.3 * values + rng.normal(size=(rows, 1)))
    frame = pd.DataFrame(values * [1, 10, 0.1, 3, 1], columns=list("abcde"))
    return frame.assign(kind=rng.choice(np.array(["x", "y", None]), rows))


class Report:
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        spec = {
            "dataset": {"features": list("abcde"), "describe": ["kind"]},
            "pipelines": {str(name): PIPELINES[name] for name in rng.choice(list(PIPELINES), 3, replace=False)},
            "cluster": [*ALGORITHMS, {"dbscan": {"eps": 1e-6}}],
            "k": "2..5",
            "choose": CHOICES[seed % len(CHOICES)],
            "evidence": {"resamples": 8, "null_draws": 20},
        }
        narrator = Narrator(ksweep.run(spec, table(rng, seed), report=False).files)
        self.chosen = narrator.chosen
        self.method = narrator.method(self.chosen.method)
        self.blocks = [block for chapter in outline.chapters(narrator) for block in chapter.blocks_for(narrator)]
        self.keyed = {block.key: block for block in self.blocks if isinstance(block, Table | Figure)}
        self.opening = " ".join(next(block for block in self.blocks if isinstance(block, Points)).items)

    def lines(self, key):
        """A table as it is printed, a dictionary for each line."""
        block = self.keyed[key]
        head = [cell(title).written.rstrip("\u00a0↑↓") for title in block.head]
        return [dict(zip(head, (cell(entry).text for entry in row), strict=True)) for row in block.rows]


def figures(pattern, text):
    """The numbers that stand where the pattern has #."""
    match = re.search(pattern.replace("#", f"({NUMBER})"), text)
    assert match, (pattern, text)
    return [float(group.replace(",", "")) for group in match.groups()]


generated = cache(Report)


@pytest.fixture(params=range(8))
def report(request):
    return generated(request.param)


def test_the_count_of_spaces_won_is_that_of_the_table(report):
    block = report.keyed["cross-space"]
    columns = [
        [float(entry.text.replace("–", "-1")) for entry in column] for column in list(zip(*block.rows, strict=True))[1:]
    ]
    won = sum(column[block.marked] == max(column) for column in columns)
    assert (
        figures("best in # of the # spaces", block.note) == [won, len(columns)]
        if won
        else "candidate is best in" not in block.note
    )
    assert ("does not rest on the silhouette" in block.note) == (won < len(columns))


def test_the_test_for_clusters_has_one_p_and_its_caption_covers_its_panels(report):
    overall = {line["Pipeline"]: line["Overall"] for line in report.lines("null-test-p")}
    p = float(overall[report.chosen.pipeline].lstrip("> "))
    assert not re.search(r"\bp [=<>]|merit", report.opening)
    assert ("finds natural groups" in report.opening) == (p <= 0.05)
    for tiles in (block for block in report.blocks if isinstance(block, Tiles)):
        assert [figures("p [=>] #", tile.value) for tile in tiles.items if tile.value.startswith("p ")] == [[p]]

    figure = report.keyed["null-test"]
    for panel in figure.panels:
        if figures("p [=>] #", panel["title"]["subtitle"])[0] <= 0.05:
            assert re.search(rf"(in:|In|,) {panel['title']['text'].strip()}\b", figure.note)


def test_each_pick_of_k_stands_in_the_line_of_the_algorithm_that_gave_it(report):
    scores = [
        line | further for line, further in zip(report.lines("scores"), report.lines("further-scores"), strict=True)
    ]
    for line in report.lines("choice-of-k"):
        own = [one for one in scores if (one["Pipeline"], one["Algorithm"]) == (line["Pipeline"], line["Algorithm"])]
        for rule, best in (("Silhouette", max), ("BIC", min)):
            if line.get(rule, "–") != "–":
                by_k = {one["k"]: float(one[rule].replace(",", "")) for one in own if one[rule] != "–"}
                assert by_k[line[rule].rstrip("*")] == best(by_k.values())
        assert line.get("Gap statistic", "–") == "–" or line["Algorithm"] == "k-means"
    for key in ("within-ss-by-k", "silhouette-by-k"):
        assert f"“{report.chosen.pipeline}”, the curve for {report.method}" in report.keyed[key].note


def test_the_votes_for_k_are_those_of_the_table(report):
    lines = [line for line in report.lines("choice-of-k") if line["Pipeline"] == report.chosen.pipeline]
    picks = [int(text.rstrip("*")) for line in lines for text in list(line.values())[2:] if text != "–"]
    agreeing = picks.count(report.chosen.k)
    assert figures("# of # rules", report.keyed["choice-of-k"].note) == [agreeing, len(picks)]
    most = max(map(picks.count, picks))
    favourites = sorted({k for k in picks if picks.count(k) == most})
    if " tie, " in report.opening:
        assert list(map(int, re.findall(r"\d+", re.search("k = (.*) tie, ", report.opening)[1]))) == favourites
    elif "is picked most" in report.opening:
        assert figures("k = # is picked most, by #", report.opening) == [*favourites, most]
    elif "usual rules" in report.opening:
        total, against, favourite = figures("Of # usual rules.*, # pick another k, most often #", report.opening)
        assert (total, against) == (len(picks), len(picks) - agreeing) and against > agreeing
        assert [favourite] == favourites
    else:
        assert 2 * agreeing >= len(picks) or "as you chose" in report.blocks[0].text or not report.chosen.sound


def test_a_component_has_one_share_of_the_variance(report):
    tabulated = {
        re.search("“(.*)”", block.title)[1]: report.lines(key)[0]["Share of variance"]
        for key, block in report.keyed.items()
        if key.endswith("-eigenvalues")
    }
    panels = {panel["title"]["text"].strip(): panel for panel in report.keyed["spaces"].panels}
    assert tabulated
    for pipeline, panel in panels.items():
        title = panel["layer"][0]["encoding"]["x"]["axis"]["title"]
        assert title == f"PC1 ({tabulated[pipeline]})" if pipeline in tabulated else "PC" not in title


def test_the_first_screen_agrees_with_the_clusters_and_the_scores(report):
    clusters = report.lines("clusters")
    indices = [float(line["Stability (Jaccard)"]) for line in clusters if line["Stability (Jaccard)"] != "–"]
    assert figures("the weakest scores #", report.opening) == [min(indices)]
    assert [line["Rows"] for line in report.lines("who")] == [line["Rows"] for line in clusters]

    scores = report.lines("scores")
    assert [int(line["Rank"]) for line in scores] == list(range(1, len(scores) + 1))
    if "it has the best merit" in report.opening and "your choice" not in report.blocks[0].text:
        merits = [float(line["Merit"]) for line in scores if line["Sound"] == "yes"]
        assert figures(r"Of # sound candidates.*?merit \(#\)", report.opening) == [len(merits), max(merits)]


def test_a_split_divides_a_cluster_that_the_shortlist_has(report):
    lines = report.lines("shortlist")
    for line in lines:
        told = re.search(r"cluster of (\d+) at k = (\d+) into ([\d +]+\d)", line["What the further split adds"])
        if told:
            coarser = [other["Sizes"].split(", ") for other in lines if other["Candidate"].endswith(f"\u00a0{told[2]}")]
            assert any(told[1] in sizes for sizes in coarser)
            assert sum(map(int, told[3].split("+"))) == int(told[1])


def test_shares_add_up_and_no_candidate_has_k_0(report):
    lines = report.lines("categories")
    assert lines[-1]["Category"] == "(blank)"
    for title in list(lines[0])[2:]:
        assert sum(float(line[title].rstrip("%")) for line in lines) == pytest.approx(100, abs=0.2)
    paragraphs = " ".join(block.text for block in report.blocks if isinstance(block, Text))
    assert "k = 2–5" in paragraphs and "0" not in {line["k"] for line in report.lines("scores")}


def test_a_split_adds_up_to_the_sizes_beside_it(report):
    for line in report.lines("shortlist") if "shortlist" in report.keyed else []:
        parts = re.search(
            r"Splits the cluster of (\d+) .* into ([\d+ ]+\d)", line.get("What the further split adds", "")
        )
        if parts:
            sizes = parts[2].split(" + ")
            assert sum(map(int, sizes)) == int(parts[1]) and set(sizes) <= set(line["Sizes"].split(", "))


def test_the_method_gives_the_ks_of_the_spec(report):
    assert any("k = 2–5." in getattr(block, "text", "") for block in report.blocks)
