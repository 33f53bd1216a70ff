"""Studies of a matrix, and of a table's columns. tests/data/matrices.R has the calls behind R's values."""

import json
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import ksweep
from ksweep import StudyError
from ksweep.spec.draft import draft_spec
from ksweep_steps.table.preparing.matrix import matrix_dataset
from ksweep_steps.table.reading.read import read_cells
from ksweep_steps.table.spec import DatasetSpec, Reading
from studies import CASES, CONFIGS, ROOT, blobs, codes, quick_command, run, same_partition, step, table

R = json.loads((ROOT / "tests/data/matrices.json").read_text(encoding="utf-8"))
EURODIST = CONFIGS / "data/eurodist.csv"
DISTANCES = {"matrix": "distances"}
NAMES = ["北京", "Köln", "NA", "Rome", "b7", "Oslo"]
SMALL = squareform(pdist(np.array([[0.0, 0], [1, 0], [0, 2], [9, 9], [8, 11], [20, 3]]))).round(2)


def named(values, names):
    return pd.DataFrame(values, index=names, columns=names)


def abilities():
    return named(R["ability"]["covariances"], R["ability"]["names"])


def written(folder, text):
    (folder / "m.csv").write_text(text, encoding="utf-8")
    return folder / "m.csv"


def read(file, kind="distances"):
    spec = DatasetSpec(matrix=kind)
    return matrix_dataset(read_cells(file, spec), spec).features.matrix


def laid_out(part, diagonal, header, row_names, delimiter, names=NAMES):
    """SMALL as text. Commas keep empty cells; aligned text has none, and no corner."""
    aligned = delimiter == " "
    lines = [delimiter.join(["id"] * (row_names and not aligned) + names)] if header else []
    for i, row in enumerate(SMALL):
        kept = [diagonal if i == j else part == "square" or (j < i) == (part == "lower") for j in range(len(row))]
        cells = [f"{value:g}" if keep else "" for value, keep in zip(row, kept, strict=True)]
        if aligned:
            cells = [cell or "-" for cell in cells] if part == "square" else list(filter(None, cells))
        if delimiter == ";":
            cells = [cell.replace(".", ",") for cell in cells]
        lines.append(delimiter.join([names[i], *cells] if row_names else cells))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("delimiter", [",", ";", " "])
@pytest.mark.parametrize("part", ["square", "lower", "upper"])
def test_every_layout_gives_the_same_matrix(part, delimiter, tmp_path):
    for diagonal, header, row_names in product([True, False], repeat=3):
        text = laid_out(part, diagonal, header, row_names, delimiter)
        matrix = read(written(tmp_path, text))
        assert matrix.values == pytest.approx(SMALL), text
        assert list(matrix.names) == (NAMES if header or row_names else list("123456")), text


@pytest.mark.parametrize("part", ["square", "lower", "upper"])
@pytest.mark.parametrize("names", [list("123456"), list("012345"), ["101", "7", "33", "40", "5", "62"]])
def test_numbers_can_be_the_names(names, part, tmp_path):
    matrix = read(written(tmp_path, laid_out(part, True, True, True, ",", names)))
    assert list(matrix.names) == names
    assert matrix.values == pytest.approx(SMALL)


@pytest.mark.parametrize(
    "text",
    [
        "    A   B\nB 0.1\nC 0.2 0.3\n",  # as R prints it
        "3\nA 0 .1 .2\nB .1 0 .3\nC .2 .3 0\n",  # PHYLIP
        "Table 2\n\n,A,B,C\nA,0,0,0\nB,.1,0,0\nC,.2,.3,0\n\nSource: a book\n",
        ",C,A,B\nA,.2,0,.1\nB,.3,.1,0\nC,0,.2,.3\n",
        "Variable,1,2,3\nA,-\nB,.1**,-\nC,.2*,.3,-\n",
    ],
)
def test_matrices_as_books_and_programs_print_them(text, tmp_path):
    matrix = read(written(tmp_path, text))
    assert matrix.names == ("A", "B", "C")
    assert squareform(matrix.values).tolist() == [0.1, 0.2, 0.3]


def test_workbooks_and_frames_give_the_same(tmp_path):
    frame = named(SMALL, NAMES)
    frame.where(np.tri(6, dtype=bool)).to_excel(tmp_path / "m.xlsx")
    frame.to_parquet(tmp_path / "m.parquet")
    for source in (frame, pd.DataFrame(SMALL), tmp_path / "m.xlsx", tmp_path / "m.parquet"):
        assert read(source).values == pytest.approx(SMALL)


@pytest.mark.parametrize(
    ("kind", "text", "fault"),
    [
        ("distances", ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,4,0", "B to C is 3, but C to B is 4"),
        ("distances", ",A,B,C\nA,0,1,\nB,1,0,3\nC,,3,0", "no value for A and C"),
        ("distances", ",A,B,C\nA,0,1,2\nB,1,0,3o\nC,2,3,0", "'3o' on line 3"),
        ("distances", ",A,B,C\nA,1,.5,.2\nB,.5,1,.3\nC,.2,.3,1", "0 on the diagonal"),
        ("distances", ",A,A,C\nA,0,1,2\nA,1,0,3\nC,2,3,0", "these repeat: A"),
        ("distances", "n,x,y\nA,5,1\nB,1,7\nC,2,3", "3 rows and 2 columns"),
        ("distances", "B,1\nC,2,3\nD,4,5,3", "need 4 names"),
        ("distances", ",5,9\n5,,4\n9,4,", "may be names"),
        ("distances", "A,B\n", "no rows of numbers"),
        ("correlations", ",A,B\nA,1,1.5\nB,1.5,1", "from -1 to 1"),
        ("covariances", ",A,B,C\nA\nB,1\nC,2,3", "a variance above 0"),
        ("similarities", ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0", "more similar"),
    ],
)
def test_what_is_no_such_matrix_is_refused(kind, text, fault, tmp_path):
    with pytest.raises(StudyError, match=fault):
        read(written(tmp_path, text), kind)


def test_trees_of_road_distances_equal_rs():
    expected = R["eurodist"]["trees"]  # hclust(eurodist, linkage)
    cluster = {"hierarchical": {"linkage": list(expected), "squared": False}}
    result = run(EURODIST, dataset=DISTANCES, cluster=cluster, k=3)
    for tree, (_, labels), rs in zip(result.results["trees"], result.labels.items(), expected.values(), strict=True):
        assert tree["heights"] == pytest.approx(rs["heights"])
        assert same_partition(labels, rs["labels"])
    assert result.scores.silhouette.iloc[4] == pytest.approx(R["eurodist"]["silhouette"])


def test_medoids_and_scaling_equal_rs_and_kmeans_needs_the_scaling():
    pipelines = {"matrix": [], "map": [{"mds": 2}]}
    result = run(EURODIST, dataset=DISTANCES, pipelines=pipelines, cluster=["kmedoids", "kmeans"], k=3)
    assert result.scores.medoid_distance["matrix/kmedoids/k=3"] == pytest.approx(R["eurodist"]["pam"])  # pam(d, 3)
    assert result.files.coordinates.abs().to_numpy() == pytest.approx(np.array(R["eurodist"]["mds"]))  # cmdscale(d, 2)
    (skipped,) = result.results["skipped"]
    assert skipped["name"] == "matrix/kmeans/k=3" and "needs coordinates" in skipped["reason"]
    assert "a matrix has none" in result.files.results.candidate("matrix/kmedoids/k=3").undefined["r2"]


@pytest.mark.parametrize("distance", ["correlation", "abs_correlation"])
def test_trees_of_variables_equal_rs(distance):
    expected = R["mtcars"][distance]  # hclust(as.dist(1 - r), "average"), and 1 - abs(r)
    correlations = named(R["mtcars"]["correlations"], R["mtcars"]["names"])
    covariances = correlations * np.outer(np.arange(1, 12), np.arange(1, 12))
    cluster = {"hierarchical": {"linkage": "average", "distance": distance}}
    for kind, data in (("correlations", correlations), ("covariances", covariances)):
        result = run(data, dataset={"matrix": kind}, cluster=cluster, k=3)
        assert result.results["trees"][0]["heights"] == pytest.approx(expected["heights"])
        assert same_partition(result.labels.iloc[:, 0], expected["labels"])


def test_similarities_are_taken_from_the_largest():
    result = run(named(30 - SMALL, NAMES), dataset={"matrix": "similarities"}, cluster={"hierarchical": "single"}, k=3)
    assert result.results["trees"][0]["heights"][:2] == pytest.approx([1, 2])


def test_components_and_factors_from_covariances_equal_rs():
    expected = R["ability"]
    pipelines = {"raw": ["pca"], "scaled": ["scale", "pca"], "ml": [{"factor": {"components": 2, "extraction": "ml"}}]}
    result = run(abilities(), dataset={"matrix": "covariances", "observations": 112}, pipelines=pipelines, cluster=[])
    raw, scaled, ml = (pipeline.steps[-1].facts for pipeline in result.files.results.pipelines.values())
    assert raw.eigenvalues == pytest.approx(expected["eigenvalues"])  # eigen(ability.cov$cov)
    assert scaled.eigenvalues == pytest.approx(expected["of_correlations"])  # eigen(cov2cor(ability.cov$cov))
    assert ml.uniquenesses == pytest.approx(expected["uniquenesses"], abs=1e-4)  # factanal(covmat = ability.cov, 2)
    assert ml.likelihood_test.chi2 == pytest.approx(expected["chi2"], abs=1e-4)
    assert (raw.kmo, raw.bartlett.chi2) == pytest.approx((expected["kmo"], expected["bartlett"]))
    assert not result.files.details.spaces["raw"].ranking


def test_without_the_number_of_observations_there_is_no_test():
    study = {"dataset": {"matrix": "covariances"}, "cluster": []}
    result = run(abilities(), pipelines={"p": [{"factor": {"components": 2, "extraction": "ml"}}]}, **study)
    facts = result.files.results.pipelines["p"].steps[0].facts
    assert (facts.kmo, facts.bartlett, facts.likelihood_test) == (pytest.approx(R["ability"]["kmo"]), None, None)
    with pytest.raises(StudyError, match="observations"):
        run(abilities(), pipelines={"p": [{"pca": "parallel"}]}, **study)


def test_correlations_that_no_table_can_have_are_not_factored():
    impossible = named([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], list("abc"))
    with pytest.raises(StudyError, match="eigenvalue is negative"):
        run(impossible, dataset={"matrix": "correlations"}, pipelines={"p": ["pca"]}, cluster=[])


@pytest.mark.parametrize(
    ("spec", "fault"),
    [
        ({"cluster": "kmeans"}, "kmeans needs coordinates"),
        ({"pipelines": {"p": ["scale"]}}, "scale needs columns"),
        ({"pipelines": {"p": ["pca"]}}, "Start the pipeline with mds"),
        ({"cluster": {"kmedoids": {"distance": "manhattan"}}}, "Leave `distance` out"),
        ({"dataset": DISTANCES | {"filter": "x > 1"}}, "does not go with `matrix`"),
        ({"dataset": {}}, "add `matrix: distances`"),
        ({"dataset": {"features": ["Athens", "Rome"]}}, "add `matrix: distances`"),
    ],
)
def test_what_a_matrix_does_not_allow_is_said(spec, fault):
    with pytest.raises(StudyError, match=fault):
        run(EURODIST, **{"dataset": DISTANCES} | spec)


def test_a_symmetric_table_is_features_only_on_request():
    assert run(named(SMALL, NAMES), dataset={"matrix": "none"}, k=2).results["dataset"]["features"] == NAMES


def test_rows_can_be_left_out_and_known_classes_can_stand_beside_the_matrix():
    data = named(SMALL, NAMES).assign(kind=list("aaabbc"), note="x")
    result = run(data, dataset=DISTANCES | {"truth": "kind", "exclude": ["Oslo", "note"]}, k=2)
    assert result.scores.adjusted_rand.tolist() == [1, 1, 1]
    assert result.labels.iloc[:, 0].isna().tolist() == [False] * 5 + [True]


def test_the_order_of_a_matrixs_rows_does_not_matter():
    data = blobs(90, apart=3)
    matrix = named(squareform(pdist(data)), [f"r{i}" for i in range(90)])
    shuffled = matrix.sample(frac=1, random_state=1).index
    first = run(matrix, dataset=DISTANCES, k="2..4")
    assert (
        run(matrix.loc[shuffled, shuffled], dataset=DISTANCES, k="2..4").labels.loc[matrix.index].equals(first.labels)
    )
    from_rows = run(data, pipelines={"raw": []}, cluster={"hierarchical": "average"}, k="2..4")
    for score in ("silhouette", "dunn", "c_index", "separation"):
        assert first.scores[score].tolist()[:3] == pytest.approx(from_rows.scores[score].tolist(), nan_ok=True)


def test_samples_in_columns_give_what_they_give_in_rows():
    data = table("usarrests")
    turned = run(data.T, dataset={"transpose": True}, k=4)
    assert turned.labels.to_numpy().tolist() == run(data, k=4).labels.to_numpy().tolist()
    assert turned.labels.index.tolist() == data.index.tolist()
    with pytest.raises(StudyError, match="transpose"):
        turned.predict(data)


def test_variables_are_clustered_on_their_own_correlations():
    data = table("usarrests")
    study = {
        "dataset": {"transpose": True},
        "cluster": {"hierarchical": {"linkage": "single", "distance": "correlation"}},
    }
    result = run(data, k=2, **study)
    assert result.results["trees"][0]["heights"][0] == pytest.approx(1 - data.Murder.corr(data.Assault))
    assert result.results["dataset"]["observations"] == 50
    assert result.files.results.candidate().sizes == [3, 1] and result.files.results.candidate().sound
    assert "scaled_after_turning" in codes(run(data, k=2, pipelines={"z": ["scale"]}, **study))


def drafted(file):
    return draft_spec(file, Reading(), must_be_sure=True)


def test_a_matrix_is_recognised_or_asked_about(tmp_path):
    ratings = np.where(np.eye(6), np.nan, 9 - SMALL // 3)
    kinds = {
        "distances": [SMALL, np.where(np.tri(6, k=-1), SMALL, np.nan)],
        "similarities": [100 - SMALL],
        "correlations": [np.corrcoef(SMALL + np.eye(6))],
        "covariances": [abilities().to_numpy()],
    }
    for kind, matrices in kinds.items():
        for values in matrices:
            named(values, NAMES).to_csv(tmp_path / "m.csv")
            assert f"\n  matrix: {kind}\n" in drafted(tmp_path / "m.csv")
    named(ratings, NAMES).to_csv(tmp_path / "m.csv")
    with pytest.raises(StudyError, match="Does it hold distances"):
        drafted(tmp_path / "m.csv")


def test_square_tables_of_measurements_and_cohort_triangles_are_no_matrix(tmp_path):
    retention = pd.DataFrame(np.fliplr(np.triu(SMALL + 50)), index=NAMES).add_prefix("month ").replace(0, np.nan)
    for data in (blobs(8, 8), (blobs(12, 12) > 1.5).astype(int), retention):
        data.to_csv(tmp_path / "t.csv")
        assert "matrix:" not in drafted(tmp_path / "t.csv")


def test_samples_in_columns_are_recognised_or_asked_about(tmp_path):
    turned = table("usarrests").T
    turned.rename_axis("指标").to_csv(tmp_path / "t.csv")
    assert len(ksweep.run(tmp_path / "t.csv", report=False).labels) == 50
    turned.to_csv(tmp_path / "t.csv")
    with pytest.raises(StudyError, match="Are the columns the things"):
        drafted(tmp_path / "t.csv")


def test_a_file_of_distances_runs_with_no_spec(tmp_path, capsys):
    printed = quick_command(capsys, "run", CASES / "distance-matrix/t.csv", "--out", tmp_path / "out").out
    assert "a matrix of distances" in printed and "a matrix has none" in printed
    result = ksweep.load(tmp_path / "out")
    labels = result.labels["matrix/hierarchical(average)/k=3"]
    groups = sorted(" ".join(ids) for ids in labels.groupby(labels).groups.values())
    assert groups == ["TA TF TJ", "TB TD TG", "TC TE TH TI"]
    assert not result.files.details.distributions
    assert "euclidean" not in str(result.files.results.candidate().params)
    assert "a matrix of distances between 21" in quick_command(capsys, "inspect", EURODIST).out
    assert "made from a matrix" in quick_command(capsys, "predict", tmp_path / "out", EURODIST, code=2).err
    quick_command(capsys, "export", tmp_path / "out")
    sheet = openpyxl.load_workbook(next((tmp_path / "out/export").glob("*.xlsx"))).worksheets[0]
    assert [cell.value for cell in sheet["A"]][1:] == labels.index.tolist()


def trees(file, linkages, k, dataset=None, **options):
    pipelines = {} if dataset else {"pipelines": {"z": [{"scale": "standard_sample"}]}}
    return run(
        file, dataset=dataset or {}, cluster={"hierarchical": {"linkage": linkages, **options}}, k=k, **pipelines
    )


def sizes(result):
    return [candidate.sizes for candidate in result.files.results.candidates]


def test_coursework_four_trees_of_provinces(shared):
    result = trees(shared / "coursework/spending.csv", ["complete", "average", "centroid", "ward.D"], 5, squared=False)
    assert sizes(result) == [[25, 2, 2, 1, 1], [26, 2, 1, 1, 1], [26, 2, 1, 1, 1], [10, 8, 8, 4, 1]]


def test_coursework_body_measures(shared):
    file = shared / "coursework/body-correlations.csv"
    dataset = {"matrix": "correlations", "observations": 305}
    (tree,) = trees(file, "complete", 2, dataset).results["trees"]
    assert tree["heights"] == pytest.approx([0.119, 0.141, 0.199, 0.238, 0.417, 0.461, 0.763])
    components = step(run(file, dataset=dataset, pipelines={"p": [{"pca": 2}]}, cluster=[]))
    assert components["eigenvalues"][:2] == pytest.approx([4.6729, 1.7710], abs=5e-5)
    assert components["variance_kept"] == pytest.approx(0.805, abs=5e-4)


def test_coursework_variables_and_regions_of_education(shared):
    file = shared / "coursework/education.csv"
    labels = trees(file, "average", 6, {"transpose": True}, distance="abs_correlation").labels.iloc[:, 0]
    assert labels.index[labels == 1].tolist() == ["x2", "x3", "x4", "x5", "x6"]
    regions = run(
        file,
        dataset={"features": ["x1", "x2", "x7", "x8", "x9", "x10"]},
        cluster={"hierarchical": "average"},
        k="3..5",
    )
    assert sizes(regions) == [[28, 1, 1], [26, 2, 1, 1], [23, 3, 2, 1, 1]]


def test_coursework_trees_by_hand(shared):
    complete, single = trees(shared / "coursework/distances.csv", ["complete", "single"], 2, DISTANCES).results["trees"]
    assert (complete["heights"], single["heights"]) == ([0.3, 0.45, 0.8], [0.3, 0.4, 0.45])


def test_coursework_kmeans_from_wards_clusters(shared):
    cities = pd.read_csv(shared / "coursework/temperature.csv", sep=";", index_col=0, encoding="cp1252").iloc[:23, :12]
    assert sizes(run(cities, cluster={"kmeans": {"start": "ward.D2"}}, k=3)) == [[12, 7, 4]]
