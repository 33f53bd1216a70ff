"""Each finding's advice is followed: the study must then run, and the finding must be gone."""

import re
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import yaml

import ksweep
from ksweep_steps.findings.registry import FINDERS
from ksweep_steps.texts import catalogue
from studies import blobs, codes, frame, run, table

NOISE = frame(np.random.default_rng(0).normal(size=(120, 6)))
GROUPS = blobs()
ARRESTS = table("usarrests")
SCALED = {"p": ["scale"]}
HALVES = np.arange(120) % 2


def quoted(finding, position=0):
    """What its sentence gives between backticks, read as YAML."""
    return yaml.safe_load(re.findall("`(.*?)`", finding["message"])[position])


def first(spec, finding):
    spec["pipelines"]["p"][:0] = quoted(finding)


def before_the_last(spec, finding):
    spec["pipelines"]["p"][-1:-1] = quoted(finding)


def last(spec, finding):
    spec["pipelines"]["p"] += quoted(finding)


def listed_under(key, blank):
    def follow(spec, finding):
        assert f"`{key}`" in finding["message"]
        columns = finding["args"][blank]
        columns = columns if isinstance(columns, list) else [columns]
        spec["dataset"]["features"] = [name for name in spec["dataset"]["features"] if name not in columns]
        spec["dataset"][key] = columns

    return follow


def changed(words, **keys):
    """For advice in words, which the sentence must hold."""

    def follow(spec, finding):
        assert words in finding["message"]
        spec.update(keys)

    return follow


def reverse(spec, finding):
    spec["pipelines"]["p"][0]["composite"] |= quoted(finding)


def set_keys(spec, finding):
    spec |= quoted(finding)


def with_value(data, rows, **values):
    data = data.copy()
    for column, value in values.items():
        data.loc[rows, column] = value
    return data


def named(by, *labels):
    return {"names": {"by": by, "labels": list(labels)}}


HEYWOOD = pd.DataFrame({"a": NOISE.a + NOISE.b + NOISE.c, "b": NOISE.a + NOISE.c / 2, "c": NOISE.b + NOISE.c / 2})
HEYWOOD += NOISE[["d", "e", "f"]].to_numpy() / 5
ONE_WEAK = pd.DataFrame({name: NOISE.a + NOISE[name] for name in "bcd"}).assign(
    e=lambda own: own.b - own.c + NOISE.e / 9
)
COPIES = pd.concat([GROUPS, *[GROUPS[:1] + 30] * 8], ignore_index=True)
TIES = pd.DataFrame({"a": np.arange(24) % 6, "b": np.arange(24) // 6 * 1.0})
SUMMED = pd.concat([GROUPS + 9, (GROUPS + 9).sum().to_frame().T], ignore_index=True)
SEXES = NOISE[["a", "b"]].assign(sex=np.where(HALVES, "f", "m"))
GOWER = [{"kmedoids": {"distance": "gower"}}]
OPPOSED = {"p": [{"composite": {"groups": {"x": ["Murder", "Rape", "safety"], "y": ["UrbanPop"]}}}, "scale"]}
OVERLAPPING = blobs(apart=9, columns=2, k=2).assign(c=NOISE.c)

CASES = [
    ("dominant_column", ARRESTS, {"pipelines": {"p": []}}, last),
    (
        "dominant_column",
        ARRESTS,
        {"pipelines": {"p": [{"scale": "mean"}, {"weight": {"Rape": 4}}, "pca"]}},
        before_the_last,
    ),
    ("constant_column", GROUPS.assign(d=1), {}, listed_under("exclude", "columns")),
    ("redundant_columns", GROUPS.assign(d=GROUPS.a * 2.54), {}, listed_under("exclude", "column")),
    ("key_column", GROUPS.assign(n=range(1, 121)), {}, listed_under("exclude", "columns")),
    ("total_column", GROUPS.assign(total=GROUPS.a + GROUPS.b), {}, listed_under("describe", "column")),
    (
        "summary_row",
        SUMMED,
        {"dataset": {"totals": "keep"}},
        changed("`filter`", dataset={"totals": "keep", "filter": "a < 100"}),
    ),
    ("opposed_indicators", ARRESTS.assign(safety=400 - ARRESTS.Assault), {"pipelines": OPPOSED}, reverse),
    ("low_kmo", ONE_WEAK, {"pipelines": {"p": ["scale", "pca"]}}, before_the_last),
    (
        "heywood_case",
        HEYWOOD,
        {"pipelines": {"p": [{"factor": {"components": 1, "extraction": "ml"}}]}},
        changed("`extraction: pc`", pipelines={"p": [{"factor": {"components": 1, "extraction": "pc"}}]}),
    ),
    ("outlier_cluster", with_value(NOISE, [0, 1], a=-900, b=-900), {}, first),
    ("outlier_cluster", with_value(ARRESTS, ["Ohio"], Assault=9000, Murder=900), {}, first),
    ("extreme_value", with_value(blobs(apart=8, columns=3), [0], b=22), {}, first),
    (
        "much_noise",
        GROUPS,
        {"cluster": [{"dbscan": {"eps": 0.22}}]},
        changed("raise `eps`", cluster=[{"dbscan": {"eps": 0.6}}]),
    ),
    (
        "duplicate_rows",
        COPIES,
        {"cluster": [{"dbscan": {"eps": 0.6, "min_samples": 5}}]},
        changed("Raise `min_samples`", cluster=[{"dbscan": {"eps": 0.6, "min_samples": 9}}]),
    ),
    ("order_matters", TIES, {"cluster": [{"hierarchical": "complete"}]}, changed("kmeans", cluster=["kmeans"])),
    (
        "collapsed_fit",
        frame(np.random.default_rng(0).normal(size=(90, 24))),
        {"cluster": ["fuzzy"]},
        changed("`kmeans`", cluster=["kmeans"]),
    ),
    ("k_at_edge", GROUPS, {"k": "2..3"}, set_keys),
    (
        "scaled_after_turning",
        ARRESTS,
        {"dataset": {"transpose": True}, "cluster": [{"kmedoids": {"distance": "correlation"}}], "k": 2},
        changed("leave `pipelines` out", pipelines=None),
    ),
    ("repeats_column", NOISE[["a", "b"]].assign(d=NOISE.d + 19 * HALVES), {"k": 2}, listed_under("describe", "listed")),
    (
        "categories_take_over",
        SEXES,
        {"pipelines": {"p": []}, "cluster": GOWER, "k": [2, 5], "choose": {"k": 5}},
        listed_under("describe", "listed"),
    ),
    (
        "one_value_cluster",
        GROUPS.assign(n=np.where(np.arange(120) % 3, NOISE.a + 5, 1)),
        {},
        listed_under("describe", "column"),
    ),
    (
        "names_reversed",
        OVERLAPPING,
        {"k": 2, "report": named("a", "high", "low")},
        changed("List `labels`", report=named("a", "low", "high")),
    ),
    (
        "names_overlap",
        OVERLAPPING,
        {"k": 2, "report": named("c", "x", "y")},
        changed("`by` a column", report=named("a", "x", "y")),
    ),
    (
        "names_collide",
        GROUPS,
        {"report": {"names": {"containing": {"1": "x", "4": "y"}}}},
        changed("different clusters", report={"names": {"containing": {"1": "x", "2": "y"}}}),
    ),
]


@pytest.mark.parametrize(("code", "data", "keys", "follow"), CASES, ids=[case[0] for case in CASES])
def test_the_advice_makes_the_finding_go(code, data, keys, follow):
    spec = deepcopy({"dataset": {"features": list(data)}, "pipelines": SCALED, "k": 3} | keys)
    found = [finding for finding in run(data, **spec).results["findings"] if finding["code"] == code]
    assert found
    follow(spec, found[0])
    assert code not in codes(run(data, **spec))


def test_every_finding_that_quotes_a_spec_is_tried():
    quoting = {finder.code for finder in FINDERS if "`" in catalogue("en")[finder.code]}
    assert quoting <= {case[0] for case in CASES}


def test_no_point_of_a_curve_is_spare_and_no_rating_is_extreme():
    hours = np.linspace(0, 6, 48)
    curves = pd.DataFrame(np.outer(NOISE.a, np.sin(hours)) + np.outer(NOISE.b, np.cos(hours))).add_prefix("h")
    assert "redundant_columns" not in codes(run(curves, k=3))
    rated = blobs(apart=4).assign(rating=np.where(np.arange(120) < 2, 4, 1))
    assert "extreme_value" not in codes(run(rated, dataset={"features": list(rated)}, pipelines=SCALED, k=4))


@pytest.mark.parametrize(
    ("keys", "lines"),
    [({"pipelines": {"p": ["log"]}}, 1), ({"dataset": {"features": [f"y{i}" for i in range(300)]}}, 3)],
)
def test_one_cause_in_many_columns_is_told_in_a_line_or_three(keys, lines):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 300))).add_prefix("x")
    with pytest.raises(ksweep.StudyError, match=r"The same goes for .* and 28\d more") as refusal:
        run(wide, k=2, **keys)
    assert len(refusal.value.problems) == lines
