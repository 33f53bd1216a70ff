import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering, BisectingKMeans, MeanShift
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import ksweep
from studies import CASES, CONFIGS, ROOT, blobs, command, files, run, same_partition, table, write_study


def test_the_call_and_the_command_give_the_same_files(tmp_path, monkeypatch):
    spec = write_study(tmp_path, "cluster: [kmeans, gmm]\nk: 2..4")
    command("run", spec, "--out", tmp_path / "command")
    monkeypatch.setenv("KSWEEP_CACHE", str(tmp_path / "another"))
    ksweep.run(spec, out=tmp_path / "call")
    assert files(tmp_path / "call") | {"run.json": 0} == files(tmp_path / "command") | {"run.json": 0}


@pytest.mark.parametrize("spec", [None, {"k": 2}])
def test_a_sheet_beside_a_spec_is_refused_and_not_passed_over(spec):
    with pytest.raises(ksweep.StudyError, match=r"set `dataset\.sheet`"):
        ksweep.run(spec, CASES / "percent/pct.xlsx", sheet="another")


def test_a_result_is_tables_and_a_fitted_pipeline():
    data = table("usarrests")
    names = {"by": "murder", "labels": ["low", "high"]}
    result = run(data, pipelines={"p": ["scale", {"pca": 2}]}, k=2, report={"names": names})
    labels = result.labels[result.chosen]
    assert labels.index.tolist() == data.index.tolist()
    assert result.profile[list(data)].to_numpy() == pytest.approx(data.groupby(labels).mean().to_numpy())
    assert result.profile.sort_values("Murder").name.tolist() == ["low", "high"]
    assert isinstance(result.pipeline, Pipeline)
    assert (
        result.pipeline.predict(data).tolist() == clone(result.pipeline).fit_predict(data).tolist() == labels.tolist()
    )
    assert "k-means" in result._repr_html_()


def test_a_feature_called_size_is_kept_apart_from_the_sizes_of_the_clusters():
    data = table("usarrests").rename(columns={"UrbanPop": "size"})
    result = run(data, k=2)
    by_cluster = data.groupby(result.labels[result.chosen])
    assert result.profile["size"].tolist() == by_cluster.size().tolist()
    assert result.profile["size (2)"].tolist() == pytest.approx(by_cluster["size"].mean().tolist())


def test_every_row_keeps_its_place_and_its_id_stays_text():
    ids = ["=1+1", "NA", "007", "007", "-5", "'=x", *(f"r{i}" for i in range(54))]
    data = blobs(60).assign(name=ids)
    data.loc[2, "a"] = np.nan
    result = run(data, dataset={"id": "name"}, k=3)
    assert result.files.labels.index.tolist() == ids and result.labels.index.equals(data.index)
    assert result.labels.iloc[:, 0].isna().tolist() == [i == 2 for i in range(60)]
    assert result.files.file("labels.csv").decode().startswith('\ufeff"name","standardised/kmeans/k=3"\n"\'=1+1",')


def test_new_rows_are_prepared_as_the_old_and_far_ones_flagged():
    data = blobs() + 20
    dataset = {"derive": {"d": "a + b"}, "missing": "mean"}
    result = run(data, dataset=dataset, pipelines={"p": ["log", "scale"]}, k=3)
    new = pd.DataFrame(
        {"c": [20, 20, 20, 20], "b": [20, 20, 20, np.nan], "a": [27, 500, -1, 27], "cluster": list("wxyz")}
    )
    assigned = result.predict(new)
    first = result.labels.iloc[0, 0]
    assert assigned.cluster.fillna(-1).tolist() == [first, first, -1, first]
    assert assigned.far_outside.tolist() == [False, True, True, False]
    assert assigned.cluster_name[0] == result.names[first - 1] and assigned.cluster_1.tolist() == list("wxyz")


def test_scikit_learn_objects_join_a_study():
    data = blobs(apart=5)
    algorithms = [AgglomerativeClustering(), BisectingKMeans(), MeanShift()]
    spec = {
        "pipelines": {"p": [StandardScaler(), PCA(2)]},
        "cluster": algorithms,
        "k": 3,
        "choose": {"algorithm": "BisectingKMeans"},
    }
    result = run(data, **spec)
    space = PCA(2).fit_transform(StandardScaler().fit_transform(data))
    assert same_partition(result.labels.iloc[:, 0], AgglomerativeClustering(3).fit_predict(space))
    again = run(data, **spec)
    assert again.files.run.steps.computed == 0
    assert again.predict(data).cluster.tolist() == result.labels[result.chosen].tolist()
    assert "p: PCA" in run(data, **spec | {"pipelines": {"p": [StandardScaler(), PCA(1)]}}).files.run.computed


FACTOR = 1


def multiply(values):
    return values * FACTOR


def test_the_users_own_code_is_never_served_from_the_cache(monkeypatch):
    before = run(blobs(), pipelines={"p": [FunctionTransformer(multiply)]}, k=3).scores.within_ss.iloc[0]
    monkeypatch.setitem(multiply.__globals__, "FACTOR", 2)
    after = run(blobs(), pipelines={"p": [FunctionTransformer(multiply)]}, k=3).scores.within_ss.iloc[0]
    assert after == pytest.approx(4 * before)


def test_a_folder_is_data_and_a_damaged_one_says_so(tmp_path):
    run(blobs(), k=3).save(tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} <= {".json", ".csv", ""}
    model = json.loads((tmp_path / "model.json").read_bytes())
    model["steps"][0]["kind"] = "os.system"
    (tmp_path / "model.json").write_text(json.dumps(model), encoding="utf-8")
    with pytest.raises(ksweep.StudyError, match=r"model\.json in .* has been changed"):
        ksweep.load(tmp_path).predict(blobs())
    (tmp_path / "run.json").write_bytes(b'{"format": 99}')
    with pytest.raises(ksweep.StudyError, match="newer ksweep"):
        ksweep.load(tmp_path)


def test_a_folder_of_format_1_opens_whole(tmp_path):
    result = ksweep.load(ROOT / "tests/data/format-1")
    assert result.predict(CONFIGS / "data/usarrests.csv").cluster.tolist() == result.labels[result.chosen].tolist()
    assert result.profile["size"].sum() == 50 and result.scores.k.tolist() == [2, 3]
    assert {".docx", ".xlsx", ".png"} <= {file.suffix for file in result.export(tmp_path)}
