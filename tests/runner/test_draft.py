import json
import re
import string
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from ksweep.spec.draft import draft_spec
from ksweep.spec.inspection import inspect_file
from ksweep_steps.errors import StudyError
from ksweep_steps.table.preparing.prepare import prepare
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.spec import DatasetSpec, Reading
from studies import ROOT, blobs


def follow(text, folder=Path()):
    """A spec as a dict, and the dataset it describes."""
    study = yaml.load(text, yaml.BaseLoader)
    spec = DatasetSpec(**study["dataset"])
    return study, prepare(read_table(folder / spec.path, spec), spec)


@pytest.fixture
def saved(tmp_path):
    def saved(columns):
        path = tmp_path / "调查 #1.csv"
        pd.DataFrame(columns).to_csv(path, index=False)
        return path

    return saved


def test_real_files_are_read_as_expected_and_their_drafts_work(shared):
    folder = shared / "real-files"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        reading = Reading(sheet=expected.get("sheet"))
        seen = inspect_file(folder / name, reading)
        numeric = {column.name: column for column in seen.columns if column.numeric}
        assert (seen.rows, seen.id, list(numeric)) == (
            expected["rows"],
            expected["id"],
            expected["numeric_columns"],
        )
        assert sum(column.missing for column in numeric.values()) == expected["missing_cells"], name
        assert sum(column.missing for column in seen.columns) == expected["missing_cells_all_columns"], name
        assert {key: numeric[key].sum for key in expected["sums"]} == pytest.approx(expected["sums"]), name
        _, dataset = follow(draft_spec(folder / name, reading))
        assert (dataset.ids and dataset.ids[:3]) == expected["first_ids"]
        assert not {*expected["not_measurements"], *expected["constant_columns"]} & set(dataset.features.columns), name
        assert np.isfinite(dataset.features.values).all()


def test_what_is_not_a_measurement_is_left_out_with_the_reason(saved):
    rng = np.random.default_rng(0)
    height = rng.normal(170, 9, 40)
    weight = rng.normal(70, 9, 40)
    reasons = {
        "n": "serial",
        "Rank": "ranks the rows by height",
        "year": "year",
        "zip": "code",
        "inches": "copy of height",
    }
    reasons |= {"ln": "copy of weight", "one": "the same", "type": "categories", "scratch": "mostly empty"}
    path = saved(
        {
            "name": [f"p{i}" for i in range(40)],
            "n": range(1, 41),
            "height": height,
            "weight": weight,
            "Rank": height.argsort().argsort() + 1,
            "year": rng.integers(2001, 2005, 40),
            "zip": rng.integers(10000, 99999, 40),
            "inches": height / 2.54,
            "ln": np.log(weight),
            "one": 1,
            "type": rng.integers(1, 5, 40),
            "scratch": [1.5, 2] + [None] * 38,
        }
    )
    text = draft_spec(path, Reading())
    assert follow(text)[1].features.columns == ("height", "weight")
    for name, reason in reasons.items():
        assert re.search(f"- {name}  # .*{reason}", text), name


def test_skewed_columns_get_a_step_that_suits_their_range(saved):
    rng = np.random.default_rng(0)
    a, b, c = rng.lognormal(3, 1.5, (3, 200))
    study, _ = follow(draft_spec(saved({"a": a, "b": b - b.min(), "c": c - 50, "d": rng.normal(size=200)}), Reading()))
    assert study["pipelines"]["standardised"] == [
        {"log": {"columns": ["a"]}},
        {"log": {"columns": ["b"], "offset": "1"}},
        {"power": {"columns": ["c"]}},
        {"scale": "standard"},
    ]


def test_any_name_survives_the_draft(saved):
    names = ["NO", "010", "a: b", "x, [y]", "#1 'q\"", "two\nlines", "健康类", "*z", "bell\x07", "back\\slash", "~"]
    path = saved(dict(zip(names, np.random.default_rng(0).normal(size=(len(names), 8)), strict=True)))
    text = draft_spec(path, Reading(na=["-"], delimiter=","))
    study, dataset = follow(text)
    assert (list(dataset.features.columns), study["k"], study["dataset"]["na"]) == (names, "2..4", ["-"])
    assert re.match(r"# yaml-language-server: \$schema=file:.*/schema.json\n", text)


@pytest.mark.parametrize(("gaps", "choice", "used"), [(2, "drop", 18), (6, "median", 20)])
def test_missing_is_chosen_for_the_file(saved, gaps, choice, used):
    x, y = np.random.default_rng(0).normal(size=(2, 20))
    x[:gaps] = np.nan
    study, dataset = follow(draft_spec(saved({"x": x, "y": y}), Reading()))
    assert (study["dataset"]["missing"], len(dataset.used)) == (choice, used)


def test_a_table_of_categories_alone_is_encoded(saved):
    study, dataset = follow(draft_spec(saved({"cap": list("aabbabab"), "gill": list("xyzzxyzx")}), Reading()))
    assert study["pipelines"] == {"encoded": ["onehot"], "famd": [{"famd": "2"}]}
    assert "latent_class" in study["cluster"]
    assert dataset.features.levels == {"cap": ("a", "b"), "gill": ("x", "y", "z")}


@pytest.mark.parametrize(
    ("rows", "columns", "pipelines", "algorithms", "k"),
    [
        (20, 1, ["standardised"], 4, "2..4"),
        (200, 2, ["standardised", "minmax"], 4, "2..10"),
        (31, 8, ["standardised", "minmax", "pca"], 4, "2..6"),
        (30_000, 3, ["standardised", "minmax", "pca"], 2, "2..10"),
        (101_000, 3, ["standardised", "minmax"], 2, "2..10"),
    ],
)
def test_the_comparison_suits_the_size_of_the_table(saved, rows, columns, pipelines, algorithms, k):
    study, _ = follow(draft_spec(saved(blobs(rows, columns, apart=0)), Reading()))
    assert (list(study["pipelines"]), len(study["cluster"]), study["k"]) == (pipelines, algorithms, k)


def test_every_pipeline_reduces_a_wide_table(saved):
    values = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, 150))).add_prefix("gene")
    study, _ = follow(draft_spec(saved(values), Reading()))
    assert [steps[-1] for steps in study["pipelines"].values()] == [{"pca": "30"}, {"pca": "30"}, {"pca": "10"}]


@pytest.mark.parametrize(("items", "clustered"), [(2, "abc"), (3, "abcxwz")])
def test_categories_take_part_where_they_are_many_but_never_the_known_class(saved, items, clustered):
    random = np.random.default_rng(0)
    answers = {"x": random.choice(["red", "blue", "grey"], 120), "w": random.integers(2, size=120)}
    answers["z"] = random.choice(["yes", "no"], 120)
    table = blobs().assign(**dict(list(answers.items())[:items]), species=["cat", "dog", "owl"] * 40)
    _, dataset = follow(draft_spec(saved(table), Reading()))
    assert dataset.features.columns == tuple(clustered)
    assert set(dataset.features.levels) == set(clustered[3:])


def test_a_slip_stops_the_drafted_study(saved):
    with pytest.raises(StudyError, match="'12o' in column 'x', line 3"):
        follow(draft_spec(saved({"x": [1.5, "12o", 3, 8], "y": [4, 1, 9, 2]}), Reading()))


def test_the_customer_example_recovers_its_segments():
    _, dataset = follow((ROOT / "configs/customers.yaml").read_text(encoding="utf-8"), ROOT / "configs")
    values = dataset.features.values
    labels = KMeans(4, n_init=10, random_state=0).fit_predict(scale(np.c_[np.log(values[:, :3]), values[:, 3]]))
    assert (dataset.rows, len(dataset.used)) == (400, 390)
    assert adjusted_rand_score(dataset.extras.values[:, dataset.extras.columns.index("segment")], labels) > 0.9


def test_both_languages_have_every_text_with_the_same_blanks():
    def blanks(language):
        texts = tomllib.loads(
            (ROOT / "pipelines/ksweep_steps/texts" / language / "table.toml").read_text(encoding="utf-8")
        )
        return {code: {part[1] for part in string.Formatter().parse(text)} - {None} for code, text in texts.items()}

    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "pipelines/ksweep_steps/table").rglob("*.py"))
    assert set(re.findall(r'"((?:read|role|row|prep)_[a-z_]+)"', source)) - {"read_new", "read_table"} <= set(
        blanks("en")
    )
    assert blanks("en") == blanks("zh")


def test_the_drafted_logarithm_makes_no_left_tail(tmp_path):
    from scipy.stats import skew

    random = np.random.default_rng(0)
    values = np.append(np.exp(random.normal(3, 0.7, 150)), [0.001, 0.002])
    file = tmp_path / "t.csv"
    file.write_text("a,b\n" + "".join(f"{a:.3f},{random.normal():.3f}\n" for a in values), encoding="utf-8")
    step = yaml.safe_load(draft_spec(file, Reading()))["pipelines"]["standardised"][0]["log"]
    assert skew(np.log(values)) < -1 < skew(np.log(values + step["offset"])) < 1
