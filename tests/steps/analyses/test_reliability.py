"""Against R's psych::alpha."""

import pandas as pd
import pytest

import ksweep
from studies import CONFIGS, MULTIVARIATE, run

DATA = pd.read_csv(CONFIGS / "data/attitude.csv")


def scales(data=DATA, **options):
    result = run(data, dataset={"features": list(data)}, cluster=[], analyses=[{"reliability": options}])
    return result.results["analyses"]["reliability"]


@pytest.mark.parametrize(
    "case, items, reverse",
    [("reliability", "rating..advance", []), ("reliability_reversed", "rating..learning", ["complaints"])],
)
def test_alpha_and_its_items(case, items, reverse):
    expected = MULTIVARIATE[case]
    scale = scales(scales={"s": [items]}, reverse=reverse)["s"]
    assert [scale["alpha"], scale["standardised_alpha"]] == pytest.approx([expected["alpha"], expected["standardised"]])
    assert scale["interval"] == pytest.approx(expected["interval"])
    for ours, theirs in {"with_rest": "with_rest", "alpha_without": "without", "mean": "mean"}.items():
        assert [item[ours] for item in scale["items"]] == pytest.approx(expected[theirs])


def test_items_that_cancel_have_no_alpha():
    data = pd.DataFrame({"a": [1, 2, 4, 5], "b": [5, 4, 2, 1]})
    result = ksweep.run(
        {"dataset": {"features": ["a", "b"]}, "cluster": [], "analyses": {"reliability": {"s": ["a", "b"]}}}, data
    )
    assert result.results["analyses"]["reliability"]["s"]["alpha"] is None
    assert "cancel out" in result.files.file("report.html").decode()


@pytest.mark.parametrize(
    "items, words",
    [(["rating"], "at least two items"), (["rating", "ratnig"], "Did you mean"), (["rating", "same"], "constant")],
)
def test_a_fault_names_its_cause(items, words):
    with pytest.raises(ksweep.StudyError, match=words):
        scales(DATA.assign(same=3), scales={"s": items})
