import json

import jsonschema
import pytest
import yaml

import ksweep
from ksweep import StudyError
from ksweep.spec import load as study
from ksweep.spec import reference
from studies import CONFIGS, ROOT, blobs, command, run, write_study


def faults(tmp_path, text):
    with pytest.raises(StudyError) as caught:
        ksweep.run(write_study(tmp_path, text), report=False)
    return str(caught.value).replace(f"{tmp_path / 'study.yaml'}:", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k: 3\nk: 4", "4: The key 'k' is given twice; it is also on line 3."),
        ("pipeline: {}", "3: There is no key 'pipeline'. Did you mean 'pipelines'?"),
        ("id: a", "3: There is no key 'id'. It belongs under `dataset:`, indented."),
        ("k: 2:10", "3: '2:10' is not a whole number or a range. Did you mean 2..10?"),
        ("k: 10..2", "3: k runs from 1 to 200, and a range must rise"),
        ("k: [2，3]", "3: '2，3' is not a whole number or a range. It holds a full-width"),
        ("k：3\nseed: 1", "3: This line is not valid YAML. It holds a full-width"),
        ("choose:\n  k：3", "3: choose should be `key: value` pairs"),
        ("cluster: [kmean]", "3: There is no algorithm 'kmean'. Did you mean 'kmeans'?"),
        ("cluster:\n- kmeans:\n    strats: 5", "5: There is no key 'strats' under kmeans. Did you mean 'starts'?"),
        ("cluster:\n- hierarchical: ward.d2", "4: linkage cannot be 'ward.d2'. Did you mean 'ward.D2'?"),
        ("pipelines:\n  p:\n  - pca:\n    variance: 0.9", "5: Each step is one name"),
        ("pipelines:\n  p:\n  - pca: {components: 0}", "5: components should be greater than or equal to 1"),
        ("pipelines:\n  p:\n  - pca: kaiserr", "5: components cannot be 'kaiserr'. Did you mean 'kaiser'?"),
        ("pipelines:\n  p:\n  - pca: 9", "5: pca can give from 1 to 3 components here, not 9."),
        (
            "pipelines:\n  p:\n  - log:\n    - a\n    - bb",
            "7: There is no feature at this step named 'bb'. Did you mean 'b'?",
        ),
        (
            "choose: {pipeline: standardized}",
            "3: This study has no pipeline 'standardized'. Did you mean 'standardised'?",
        ),
        ("choose: {k: 12}", "3: k = 12 is chosen but not tried."),
        ("report: {names: {by: a, labels: [低，高]}}", "3: 1 label(s) fit no k that divides the rows here. It holds"),
        ("pipelines: {p: [pca: 0.9]}", "3: components is a whole number, not 0.9."),
        ("report: {names: {by: aa, labels: [x, y]}}", "3: There is no numeric feature or describe column 'aa'."),
        ("report: {map: wrold}", "3: map is `world` or a GeoJSON file"),
        ("report: {map: t.csv}", "3: map is `world` or a GeoJSON file"),
        ("report:\n  map: world\n  aliases: {x: Frnace}", "5: The map has no 'Frnace'. Did you mean 'France'?"),
        ("expect: [{figure: silhouette, value: 1}]", "3: Add `pipeline`, `algorithm` or `k`"),
        ("title: !!python/object/apply:os.getcwd []", "3: Tags such as !!python are not allowed."),
        ("seed:\n\t1", "4: This is not valid YAML"),
        ("title: " + "[" * 5000, "3: The spec is nested more than 20 levels deep."),
        ("title: &a [*a]", "3: No anchor &a is complete above."),
        ("#" * 1_000_001, "1: A spec may have 1,000,000 bytes at most."),
        (
            "k: 1..200\ncluster: auto",
            "3: 1 pipeline(s) with 1,201 fits each make 1,201 candidates; the limit is 1,000.",
        ),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 10}]\n" for i in range(12)),
            "8: With its aliases written out, the spec has over 100,000 values.",
        ),
    ],
    ids=lambda value: ascii(value[:25]),
)
def test_a_fault_has_its_line_its_cause_and_the_nearest_spelling(tmp_path, text, expected):
    assert faults(tmp_path, text).startswith(expected)


def test_all_faults_come_at_once_and_before_any_work(tmp_path, own_cache):
    message = faults(tmp_path, "sede: 1\nk: many\ncluster: [kmean, gmm: ful]\nk: x")
    assert [line[0] for line in message.splitlines()] == list("35566")
    message = faults(tmp_path, "pipelines:\n  p: [log: [x]]\n  q: [composite: {groups: {g: [y], h: [z]}}]")
    assert [line[0] for line in message.splitlines()] == list("455")
    assert len(list((own_cache / "steps").iterdir())) == 1  # the table alone


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_odd_column_names_work_throughout(tmp_path, encoding):
    names = ["NO", "on", "2019", "010", "GDP.pc", "a[1]", "健康类"]
    blobs(60, 7).set_axis(names, axis=1).to_csv(tmp_path / "数据.csv", index=False)
    text = 'dataset:\n  path: .\\数据.csv\n  features: [NO, on, 2019, 010, GDP.pc, "a[1]", 健康类]\nk: 3\n'
    text += "pipelines: {p: [scale: {columns: {NO: minmax, 010: none}}]}\nevidence: {resamples: 0, null_draws: 0}"
    (tmp_path / "研究.yaml").write_text(text, encoding=encoding)
    result = ksweep.run(tmp_path / "研究.yaml")
    assert list(result.profile.columns[2:]) == names
    assert result.results["pipelines"]["p"]["steps"][0]["scalers"]["010"] == "none"


def test_lists_sweep_steps_and_algorithms():
    pipelines = {"p": [{"scale": ["minmax", "robust"]}, {"pca": {"components": [2]}}]}
    result = run(
        blobs(), pipelines=pipelines, cluster=[{"hierarchical": ["ward.D", "single"]}, {"dbscan": {"eps": [0.5]}}], k=3
    )
    assert result.labels.columns.tolist() == [
        f"p(scale={scaler}, components=2)/{method}"
        for scaler in ("minmax", "robust")
        for method in ("hierarchical(ward.D)/k=3", "hierarchical(single)/k=3", "dbscan(eps=0.5)")
    ]


def test_the_generated_files_are_current():
    assert (CONFIGS / "schema.json").read_text(encoding="utf-8") == command("schema").stdout
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == command("methods", "--markdown").stdout


def test_the_schema_takes_the_examples_and_rejects_a_misspelling():
    validator = jsonschema.Draft202012Validator(json.loads(reference.schema()))
    for file in CONFIGS.glob("*.yaml"):
        validator.validate(yaml.safe_load(file.read_bytes()))
        assert study.from_file(file).spec.title
    assert validator.is_valid({"cluster": "auto", "pipelines": {"p": [{"pca": [2, 3]}, "scale", {"log": ["a"]}]}})
    assert not validator.is_valid({"cluster": [{"kmeans": {"strats": 3}}]})
