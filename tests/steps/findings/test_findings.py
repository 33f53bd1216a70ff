"""Each finding on small studies that are put together by hand: where it must speak, and where it must keep silent."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from ksweep_steps.candidate import Candidate, Finalist, Pipeline
from ksweep_steps.cluster.dbscan import Dbscan
from ksweep_steps.cluster.kmeans import Kmeans
from ksweep_steps.cluster.kmedoids import Kmedoids
from ksweep_steps.describe.naming import ClusterNames
from ksweep_steps.evidence.stability import Stability
from ksweep_steps.findings.base import StudyView
from ksweep_steps.findings.registry import FINDERS
from ksweep_steps.fitting import Clustering, SharedWork, Stage, fit_step
from ksweep_steps.method import one_thread
from ksweep_steps.scores.scoring import Scores
from ksweep_steps.space import Space
from ksweep_steps.texts import catalogue, tell
from ksweep_steps.transform.composite import Composite
from ksweep_steps.transform.factor import Factor
from ksweep_steps.transform.pca import Pca
from ksweep_steps.transform.scale import Scale
from ksweep_steps.transform.select import Select
from studies import ROOT

ROWS = 100
HALVES = np.arange(ROWS) % 2 + 1
A, B, C, D = np.random.default_rng(0).normal(size=(4, ROWS))
PLAIN = {"a": A, "b": B, "c": C}


def candidate(labels=HALVES, algorithm=None, silhouette=0.3, **facts):
    algorithm = algorithm or Kmeans()
    sizes = np.bincount(labels)[1:]
    clustering = Clustering(
        labels=labels, sizes=sizes, numbers=np.arange(len(sizes)), state={}, scores={}, facts=facts, memberships=None
    )
    scores = Scores(values={"silhouette": silhouette})
    name = f"p/{algorithm.kind}/k={len(sizes)}"
    return Candidate(
        name=name,
        pipeline="p",
        method=algorithm.kind,
        algorithm=algorithm,
        clustering=clustering,
        scores=scores,
    )


def study(columns=PLAIN, steps=(), candidates=None, jaccard=None, auto=False, levels=None, names=None, turned=False):
    """The first candidate is the best and the chosen one."""
    features = Space(tuple(columns), np.column_stack(list(columns.values())).astype(float), levels or {})
    stages = [Stage(features)]
    for step in steps:
        stages.append(fit_step(stages[-1], step, 0))
    candidates = candidates or [candidate()]
    stability = None
    if jaccard:
        stability = Stability(jaccard=np.array(jaccard), dissolved=None, resamples=9, rows=None, row_stability=None)
    dataset = SimpleNamespace(
        features=features,
        extras=features.take([]),
        transposed=turned,
        panel=None,
        id_name="name",
        used=np.arange(ROWS),
        ids_of=lambda rows: [f"r{i}" for i in rows],
        find_rows=lambda ids: [int(name[1:]) for name in ids],
    )
    return StudyView(
        dataset=dataset,
        pipelines=[Pipeline("p", list(steps), stages)],
        candidates=candidates,
        finalists={candidates[0]: Finalist({}, stability)},
        best=candidates[0],
        chosen=candidates[0],
        auto=auto,
        names=names and ClusterNames(**names),
    )


def by_correlation(turned):
    return study(steps=[Scale()], candidates=[candidate(algorithm=Kmedoids(distance="correlation"))], turned=turned)


def with_tree(**facts):
    return replace(study(), trees={("p", "kmeans"): SharedWork(None, facts)})


def sized(*sizes, noise=0):
    return np.repeat([*range(1, len(sizes) + 1), 0], [*sizes, noise])


def dense(*sizes, noise=0, distinct=None):
    return candidate(sized(*sizes, noise=noise), Dbscan(), distinct_rows=np.array(distinct or sizes))


def index(*columns, **options):
    return Composite(groups={"x": list(columns), "y": ["c"]}, normalise="standard", **options)


OPPOSED = {"a": A, "b": A + 0.3 * B, "minus": 0.3 * D - A, "c": C}
ONE_FACTOR = {"a": A + D, "b": B + D, "c": C + D}
APART = 100 * HALVES
GROUPED = {"a": A + 6 * HALVES, "b": B + 6 * HALVES, "c": C}
PAIRS = np.arange(ROWS) // 2 % 2
QUARTERS = HALVES + 2 * PAIRS
ORDERS = np.where(HALVES == 1, 1, 2 + np.arange(ROWS) % 30)
E = np.random.default_rng(1).normal(size=(5, ROWS))
NO_ERROR_OF_ITS_OWN = {"a": E[0] + E[1] + D, "b": E[0] + 0.5 * D, "c": E[1] + 0.5 * D + 0.3 * E[2]}
EACH_WITH_ERROR = {f"x{i}": D + E[i] for i in range(5)}


def with_value(values, row, value):
    return np.where(np.arange(ROWS) == row, value, values)


def stray(b):
    """Row 0 is of the first cluster by `a`, and is put in the second. Its `b` is given."""
    columns = {"a": A + 12 * HALVES, "b": with_value(B + 2 * HALVES, 0, b)}
    return study(columns, candidates=[candidate(with_value(HALVES, 0, 2), Dbscan(), distinct_rows=None)])


def named(*labels, columns=GROUPED, by="a"):
    return study(columns, names={"by": by, "labels": list(labels)})


# The finding's function, the study, and some of the blanks of its one remark; or None for no remark.


def collapsed():
    view = study()
    view.chosen.clustering.facts["collapsed"] = True
    return view


CASES = [
    ("constant_column", lambda: study(PLAIN | {"d": 0 * A + 7}), {"columns": ["d"]}),
    ("constant_column", study, None),
    ("constant_made_column", lambda: study(PLAIN | {"b": -A}, [index("a", "b")]), {"columns": ["x"]}),
    ("constant_made_column", lambda: study(PLAIN | {"d": 0 * A}), None),
    ("dominant_column", lambda: study(PLAIN | {"b": 5 * B}), {"column": "b", "pipeline": "p"}),
    ("dominant_column", lambda: study(PLAIN | {"b": 5 * B}, [Pca()]), {"column": "b"}),
    ("dominant_column", lambda: study(PLAIN | {"b": 5 * B}, [Scale()]), None),
    ("dominant_column", lambda: study(PLAIN | {"b": 5 * B}, [Factor()]), None),
    ("dominant_column", lambda: study({"a": A, "b": 2 * B}), None),
    ("redundant_columns", lambda: study(PLAIN | {"inches": A / 2.54}), {"column": "inches", "other": "a"}),
    ("redundant_columns", lambda: study({"a": A + APART, "b": B + APART}), None),
    ("opposed_indicators", lambda: study(OPPOSED, [index("a", "b", "minus")]), {"index": "x", "column": "minus"}),
    ("opposed_indicators", lambda: study(OPPOSED, [index("a", "b", "minus", reverse=["minus"])]), None),
    ("low_kmo", lambda: study(PLAIN, [Pca()]), {"pipeline": "p"}),
    ("low_kmo", lambda: study(ONE_FACTOR, [Pca()]), None),
    ("low_kmo", lambda: study({"a": A, "b": B}, [Pca()]), None),
    ("outlier_cluster", lambda: study(candidates=[candidate(sized(50, 48, 2))]), {"rows": ["r98", "r99"]}),
    ("outlier_cluster", lambda: study(candidates=[candidate(sized(50, 46, 4))]), None),
    ("outlier_cluster", lambda: study(candidates=[candidate(), candidate(sized(98, 2), silhouette=0.9)]), {"count": 2}),
    ("outlier_cluster", lambda: study(candidates=[candidate(), candidate(sized(98, 2), silhouette=0.4)]), None),
    ("much_noise", lambda: study(candidates=[dense(40, 30, noise=30)]), {"share": 0.3}),
    ("much_noise", lambda: study(candidates=[dense(40, 40, noise=20)]), None),
    ("much_noise", lambda: study(candidates=[candidate(), dense(40, 30, noise=30)], auto=True), None),
    ("duplicate_rows", lambda: study(candidates=[dense(50, 50, distinct=[50, 3])]), {"count": 1, "k": 2}),
    ("duplicate_rows", lambda: study(candidates=[dense(50, 50, distinct=[50, 26])]), None),
    ("scaled_after_turning", lambda: by_correlation(turned=True), {"pipeline": "p"}),
    ("scaled_after_turning", lambda: by_correlation(turned=False), None),
    ("order_matters", lambda: with_tree(order_dependent_k=[2, 5]), {"name": "p/kmeans/k=2"}),
    ("order_matters", lambda: with_tree(order_dependent_k=[5]), None),
    ("unstable_cluster", lambda: study(jaccard=[0.9, 0.55]), {"clusters": [2], "low": 0.55}),
    ("unstable_cluster", lambda: study(jaccard=[0.9, 0.6]), None),
    ("collapsed_fit", collapsed, {}),
    ("collapsed_fit", study, None),
    ("unstable_cluster", study, None),
    ("k_at_edge", lambda: study(candidates=[candidate(sized(40, 30, 30)), candidate()]), {"k": 3, "wider": 6}),
    ("k_at_edge", lambda: study(candidates=[candidate(), candidate(sized(40, 30, 30))]), None),
    ("k_at_edge", study, None),
    ("constant_column", lambda: study(PLAIN | {"d": 0 * A}, [Select(drop=["d"])]), None),
    ("redundant_columns", lambda: study(PLAIN | {"inches": A / 2.54}, [Select(drop=["a"])]), None),
    ("heywood_case", lambda: study(NO_ERROR_OF_ITS_OWN, [Factor(components=1, extraction="ml")]), {"columns": ["a"]}),
    ("heywood_case", lambda: study(EACH_WITH_ERROR, [Factor(components=1, extraction="ml")]), None),
    ("heywood_case", lambda: study(PLAIN, [Factor(components=3)]), None),
    ("repeats_column", lambda: study(PLAIN | {"sex": HALVES - 1}, levels={"sex": ("f", "m")}), {"columns": "sex"}),
    ("repeats_column", lambda: study(PLAIN | {"d": D + 9 * HALVES}, [Scale()]), {"columns": "d"}),
    (
        "repeats_column",
        lambda: study(PLAIN | {"x": HALVES, "y": PAIRS}, candidates=[candidate(QUARTERS)]),
        {"columns": "x × y"},
    ),
    ("repeats_column", lambda: study(PLAIN | {"d": D + 9 * HALVES}), None),
    ("repeats_column", lambda: study(GROUPED | {"sex": HALVES}, [Scale()]), None),
    (
        "categories_take_over",
        lambda: study(
            PLAIN | {"sex": HALVES - 1},
            candidates=[candidate((A + B > 0) + 1), candidate(silhouette=0.6)],
            levels={"sex": ("f", "m")},
        ),
        {"columns": "sex"},
    ),
    ("categories_take_over", lambda: study(PLAIN | {"sex": HALVES - 1}, levels={"sex": ("f", "m")}), None),
    ("one_value_cluster", lambda: study(GROUPED | {"orders": ORDERS}), {"home": 1, "column": "orders", "value": "1"}),
    ("one_value_cluster", lambda: study(GROUPED | {"orders": ORDERS}, [Select(drop=["orders"])]), None),
    ("one_value_cluster", lambda: study(GROUPED), None),
    ("extreme_value", lambda: stray(40), {"row": "r0", "column": "b", "home": 2, "elsewhere": 1}),
    ("extreme_value", lambda: stray(6), None),
    ("extreme_value", lambda: study(GROUPED | {"c": with_value(C, 0, 40)}), None),
    ("key_column", lambda: study(PLAIN | {"n": np.r_[1:61, 1:41]}), {"columns": ["n"]}),
    ("key_column", lambda: study(PLAIN | {"n": (A * 40).round()}), None),
    ("total_column", lambda: study({"a": A, "total": A + C, "b": B, "c": C}), {"column": "total", "parts": ["a", "c"]}),
    ("total_column", lambda: study(PLAIN | {"t": A + C + D / 10}), None),
    (
        "summary_row",
        lambda: study({name: np.r_[x[1:] + 9, sum(x[1:] + 9)] for name, x in PLAIN.items()}),
        {"rows": ["r99"]},
    ),
    ("summary_row", lambda: study({name: np.r_[x[1:] + 9, 800] for name, x in PLAIN.items()}), None),
    ("names_reversed", lambda: named("High", "Low"), {"lowest": "High"}),
    ("names_reversed", lambda: named("a高", "a低"), {"highest": "a低"}),
    ("names_reversed", lambda: named("High development", "Low development"), None),
    ("names_reversed", lambda: named("low", "high"), None),
    ("names_overlap", lambda: named("low", "high", by="c"), {"lower": "low", "higher": "high"}),
    ("names_overlap", lambda: named("low", "high"), None),
    (
        "names_contradicted",
        lambda: named("low", "high", columns={"a": with_value(GROUPED["a"], 4, 15)}),
        {"rows": ["r4"], "own": "low"},
    ),
    ("names_contradicted", lambda: named("low", "high"), None),
    ("names_collide", lambda: study(names={"containing": {"r0": "x", "r2": "y"}}), {"rows": ["r0", "r2"], "home": 1}),
    ("names_collide", lambda: study(names={"containing": {"r0": "x", "r1": "y", "r2": "x"}}), None),
]
BY_NAME = {finder.function.__name__: finder for finder in FINDERS}


@pytest.mark.parametrize(("name", "make", "expected"), CASES)
def test_a_finding_speaks_where_it_should(name, make, expected):
    finder = BY_NAME[name]
    with one_thread():
        remarks = list(finder.function(make()))
    if expected is None:
        assert remarks == []
        return
    (remark,) = remarks
    assert {key: remark.args[key] for key in expected} == expected
    for language in ("en", "zh"):
        assert tell(finder.code, remark.args, language)


@pytest.mark.parametrize("name", BY_NAME)
def test_every_finding_is_tried_both_ways_and_documented(name):
    assert {expected is None for tried, _, expected in CASES if tried == name} == {True, False}
    code = BY_NAME[name].code
    assert code in catalogue("en") and code in catalogue("zh")
    assert f"`{code}`" in (ROOT / "docs/findings.md").read_text(encoding="utf-8")
