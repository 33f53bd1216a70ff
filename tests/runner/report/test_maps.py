import json

import pytest

from ksweep.result import maps
from ksweep.result.maps.shapes import signed_area
from ksweep_steps.errors import StudyError


def placed(files):
    placement = maps.place(files)
    drawn = {placement.places[row]: placement.shapes[shape] for shape, row in placement.rows.items()}
    return drawn, {why: [placement.places[row] for row in rows] for why, rows in placement.missed.items()}


def square(name, x, clockwise=False):
    ring = [[x, 30], [x + 1, 30], [x + 1, 31], [x, 31], [x, 30]]
    geometry = {"type": "Polygon", "coordinates": [ring[::-1] if clockwise else ring]}
    return {"type": "Feature", "properties": {"code": x, "名称": name}, "geometry": geometry}


@pytest.fixture
def mapped(run, blobs, tmp_path):
    def perform(ids, features=None, **report):
        (file := tmp_path / "地图.json").write_text(json.dumps({"features": features}), encoding="utf-8")
        report["map"] = "world" if features is None else str(file)
        return run({"dataset": {"id": "id"}, "k": 2, "report": report}, blobs(ids))

    return perform


def test_all_167_countries_are_drawn(countries):
    assert len(placed(countries)[0]) == 167


def test_poverty_lists_what_it_cannot_draw(poverty):
    drawn, missed = placed(poverty)
    assert set(missed["unmatched"]) <= {"Czechoslovakia", "Former_E._Germany", "Yugoslavia", "USSR", "Columbia"}
    assert set(missed["ambiguous"]) == {"Congo", "Korea"}
    assert len(drawn) + len(missed["unmatched"]) + 2 == 97
    assert all(name in poverty.file("report.html").decode() for name in missed["unmatched"])
    iso = {"Zaire": "COD", "Swaziland": "SWZ", "U.S.A.": "USA", "Hong_Kong": "HKG", "Byelorussia_SSR": "BLR"}
    assert all(code in drawn[name].names for name, code in iso.items())


def test_names_match_exactly_or_are_listed(mapped):
    ids = ["Niger", "Congo", "Korea", "USSR", "Columbia", "U.K.", "中国", "Russia", "Russian Federation", "Nigerr"]
    drawn, missed = placed(mapped(ids, aliases={"Columbia": "Colombia"}))
    iso = {"Niger": "NER", "Columbia": "COL", "U.K.": "GBR", "中国": "CHN"}
    assert drawn.keys() == iso.keys() and all(code in drawn[name].names for name, code in iso.items())
    assert missed == {"unmatched": ["USSR", "Nigerr"], "ambiguous": ["Congo", "Korea"], "colliding": ids[7:9]}


def test_own_map_matches_provinces_and_ignores_winding(mapped):
    features = [
        square("北京市", 100),
        square("吉林省", 102, True),
        square("广西", 104, True),
        square("内蒙古自治区", 106),
    ]
    drawn, missed = placed(mapped(["北京", "吉林市", "广西壮族自治区", "内蒙古"], features))
    assert {name: shape.names[0] for name, shape in drawn.items()} == {
        "北京": "北京市",
        "广西壮族自治区": "广西",
        "内蒙古": "内蒙古自治区",
    }
    assert missed["unmatched"] == ["吉林市"]
    areas = [signed_area(shape.rings[0]) for shape in drawn.values()]
    assert areas == pytest.approx([abs(areas[0])] * 3, rel=0.01)


def test_places_may_come_from_another_column(run, blobs):
    table = blobs(["a", "b", "c", "d"]).assign(where=["Peru", "Chad", "Fiji", None])
    spec = {"dataset": {"id": "id", "describe": ["where"]}, "k": 2, "report": {"map": "world", "map_by": "where"}}
    assert placed(run(spec, table))[0].keys() == {"Peru", "Chad", "Fiji"}


@pytest.mark.parametrize(
    ("features", "report", "said"),
    [
        ([], {}, "FeatureCollection of polygons"),
        ([{"geometry": {"type": "Polygon", "coordinates": [[["x", 1]]]}}], {}, "FeatureCollection of polygons"),
        ([square("a", 1)], {"map_property": "cod"}, "Did you mean 'code'"),
        (None, {"aliases": {"a": "Colombiaa"}}, "Did you mean 'Colombia'"),
        (None, {"map_by": "nowhere"}, "nowhere"),
    ],
)
def test_a_bad_map_is_explained(mapped, features, report, said):
    with pytest.raises(StudyError, match=said):
        mapped(["a", "b", "c", "d"], features, **report)
