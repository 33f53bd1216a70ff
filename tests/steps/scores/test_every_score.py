"""What must hold for every declared score, including the next one."""

import numpy as np
import pytest

from ksweep_steps.geometry import Need
from ksweep_steps.scores.base import Direction
from ksweep_steps.scores.registry import SCORES
from ksweep_steps.texts import catalogue
from studies import RAW, ROOT, blobs, run

COMPUTED = [name for name, score in SCORES.items() if score.function]
ROWS = np.arange(120)
GROUPINGS = {"right": ROWS % 3, "wrong": ROWS // 40, "one": ROWS * 0}
DATA = blobs(apart=8).assign(**GROUPINGS)
SPEC = {"dataset": {"features": list("abc")}, "pipelines": RAW, "cluster": [{"given": name} for name in GROUPINGS]}


def by_grouping(result):
    return dict(zip(GROUPINGS, result.results["candidates"], strict=True))


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KSWEEP_CACHE", str(tmp_path_factory.mktemp("cache")))
        with_category = SPEC | {"dataset": {"features": [*"abc", "colour"]}}
        return {
            "plain": by_grouping(run(DATA, **SPEC)),
            "reversed": by_grouping(run(DATA[::-1], **SPEC)),
            "alone": run(DATA, **SPEC | {"cluster": {"given": "right"}}).results["candidates"][0],
            "categories": by_grouping(run(DATA.assign(colour=["red", "blue"] * 60), **with_category)),
        }


@pytest.mark.parametrize("name", SCORES)
def test_a_score_has_its_words_and_its_line_in_the_manual(name):
    assert catalogue("en")[f"score_{name}"] and catalogue("zh")[f"score_{name}"]
    assert f"`{name}`" in (ROOT / "docs/outputs.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in COMPUTED if SCORES[name].direction is not Direction.NEITHER])
def test_a_score_points_the_way_it_says(name, scored):
    right, wrong = (scored["plain"][grouping]["scores"][name] for grouping in ("right", "wrong"))
    assert SCORES[name].direction * (right - wrong) > 0


@pytest.mark.parametrize("name", COMPUTED)
def test_a_score_depends_on_neither_row_order_nor_the_other_candidates(name, scored):
    value = scored["plain"]["right"]["scores"][name]
    assert scored["alone"]["scores"][name] == value
    assert scored["reversed"]["right"]["scores"][name] == pytest.approx(value)


@pytest.mark.parametrize("name", COMPUTED)
def test_a_score_is_undefined_with_a_reason_where_its_needs_are_not_met(name, scored):
    score = SCORES[name]
    assert ("only one cluster" in scored["plain"]["one"]["undefined"].get(name, "")) == score.compares_clusters
    lacks_numbers = "holds categories" in scored["categories"]["right"]["undefined"].get(name, "")
    assert lacks_numbers == (score.needs is Need.COORDINATES)


def test_every_score_that_an_algorithm_gives_is_declared():
    algorithms = ["kmeans", "gmm", "hierarchical", "kmedoids", "fuzzy"]
    result = run(DATA, dataset={"features": list("abc"), "truth": "right"}, cluster=algorithms, k=3)
    assert {name for candidate in result.results["candidates"] for name in candidate["scores"]} == set(SCORES)
