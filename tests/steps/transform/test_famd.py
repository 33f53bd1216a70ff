"""`famd` against FactoMineR 2.13. `flower` is `cluster::flower` with V1 to V6 as unordered factors."""

import numpy as np
import pandas as pd
import pytest

import ksweep
from studies import NO_EVIDENCE, ROOT, codes, run, step, table

FLOWER = pd.read_csv(ROOT / "tests/data/flower.csv", index_col=0)
CATEGORIES = ["V1", "V2", "V3", "V4", "V5", "V6"]

# $eig[1:3, 1], $eig[1, 2] and $ind$coord[1:2, ] of each call, with ncp = 3.
FACTOMINER = {
    "FAMD(flower)": (
        FLOWER,
        [3.541372156, 2.854116280, 2.742117055],
        12.647757699,
        [[-2.608280778, -2.1770928781, 1.257666661], [3.335139773, -0.3934963843, -1.985664857]],
    ),
    "MCA(flower[1:6])": (
        FLOWER[CATEGORIES],
        [0.5011668022, 0.4730996274, 0.4122906755],
        11.565387744,
        [[-0.6907293165, -1.128439065, -0.1828308531], [1.4026209186, 0.317034213, 0.3722438224]],
    ),
    "PCA(USArrests)": (
        table("usarrests"),
        [2.4802415791, 0.9897651525, 0.3565631806],
        62.006039479,
        [[0.9855658845, -1.133392378, 0.4442687876], [1.9501377503, -1.073213256, -2.0400033329]],
    ),
}


def study(data, entry):
    dataset = {"features": list(data), "categorical": [name for name in CATEGORIES if name in data]}
    return run(data, dataset=dataset, pipelines={"p": [entry]}, k=2)


@pytest.mark.parametrize("call", FACTOMINER)
def test_eigenvalues_and_coordinates(call):
    data, eigenvalues, percent, coordinates = FACTOMINER[call]
    result = study(data, {"famd": 3})
    assert step(result)["eigenvalues"][:3] == pytest.approx(eigenvalues)
    assert step(result)["proportion"][0] == pytest.approx(percent / 100)
    ours = np.asarray(result.pipeline[:-1].transform(data.head(2)))
    assert ours * np.sign(ours[0] * coordinates[0]) == pytest.approx(np.array(coordinates))


def test_associations_are_squared_correlations_and_correlation_ratios():
    # FAMD(flower)$var$coord[, 1] and MCA(flower[1:6])$var$eta2[, 1]
    mixed = [0.06391152, 0.48415046, 0.07822180, 0.36981794, 0.21118342, 1, 0.72899205, 0.60509497]
    categories = [0.00185214, 0.65119900, 0.00013472, 0.82213770, 0.53167725, 1]
    for data, expected in ((FLOWER, mixed), (FLOWER[CATEGORIES], categories)):
        assert np.array(step(study(data, "famd"))["associations"])[:, 0] == pytest.approx(expected, abs=1e-7)


def test_a_new_category_counts_as_the_average_one():
    data = FLOWER[["V1", "V4", "V7", "V8"]]
    transform = study(data, "famd").pipeline[:-1].transform
    with_each_rows_category = data.assign(V1=0, V7=50, V8=30)
    new = with_each_rows_category.head(1).assign(V4=99)
    assert np.asarray(transform(new))[0] == pytest.approx(np.asarray(transform(with_each_rows_category)).mean(axis=0))


def test_the_units_of_a_column_do_not_matter():
    result = study(FLOWER.assign(V7=FLOWER.V7 * 1000), "famd")
    assert step(result)["eigenvalues"][:3] == pytest.approx(FACTOMINER["FAMD(flower)"][1])
    assert "dominant_column" not in codes(result)


def test_the_report_shows_the_eigenvalues(tmp_path):
    spec = {"dataset": {"features": list(FLOWER), "categorical": CATEGORIES}, "pipelines": {"p": ["famd"]}}
    ksweep.run(spec | {"k": 2, "evidence": NO_EVIDENCE}, FLOWER, out=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "Scree plot" in page
    assert "3.5414" in page
    assert "What each dimension" in page


def test_its_eigenvalues_can_be_expected():
    data, eigenvalues, _, _ = FACTOMINER["PCA(USArrests)"]
    published = {"figure": "eigenvalues", "value": [round(value, 4) for value in eigenvalues]}
    result = run(data, pipelines={"p": [{"famd": 3}]}, k=2, expect=[published])
    assert [outcome["met"] for outcome in result.results["expect"]] == [True, True, True]
