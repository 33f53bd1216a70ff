"""Made-up tables of each shape, with other names, languages and orders of rows and columns."""

import itertools
import re
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

from ksweep.spec import yaml_text
from ksweep.spec.draft import draft_spec
from ksweep_steps.errors import StudyError
from ksweep_steps.table.preparing.prepare import prepare
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.spec import DatasetSpec, Reading

PLACES = [f"Land {letter}" for letter in ascii_uppercase[:20]]
PROVINCES = ["北京", "天津", "河北", "山西", "辽宁", "吉林", "上海", "江苏", "浙江", "安徽", "福建", "江西"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def draft(tmp_path):
    def draft(frame, must_be_sure=True):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return draft_spec(tmp_path / "t.csv", Reading(), must_be_sure=must_be_sure)

    return draft


@pytest.fixture
def clustered(draft):
    """What the first pipeline of the drafted study clusters, by id."""

    def clustered(frame, edit=str):
        study = yaml_text.Document(edit(draft(frame))).value
        spec = DatasetSpec(**study["dataset"])
        first_step = next(iter(study["pipelines"].values()))[0]
        in_doubt = first_step["select"]["drop"] if "select" in first_step else []
        dataset = prepare(read_table(Path(spec.path), spec), spec)
        features = dataset.features
        rows = pd.DataFrame(features.values, index=dataset.ids_of(dataset.used), columns=features.columns)
        return rows.drop(columns=in_doubt)

    return clustered


def grid(random, value, **levels):
    frame = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return frame.assign(**{value: random.normal(50, 9, len(frame)).round(2)})


def shuffled(frame):
    return frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)


def assert_same(actual, expected):
    assert (sorted(actual.index), sorted(actual.columns)) == (sorted(expected.index), sorted(expected.columns))
    np.testing.assert_allclose(actual, expected.loc[actual.index, actual.columns])


@pytest.mark.parametrize(
    "names",
    [("Country", "Indicator", "Value"), ("地区", "指标", "数值"), ("Stadt", "Merkmal", "Zahl"), ("a b", "c", "d")],
)
def test_long_form(names, random, clustered):
    unit, indicator, value = names
    long = grid(random, value, **{unit: PROVINCES, indicator: ["收入", "x y", "Rooms"]})
    assert_same(clustered(shuffled(long)), long.pivot(index=unit, columns=indicator, values=value))


def test_an_oecd_download_has_codes_breakdowns_units_and_its_own_total(random, clustered):
    long = grid(random, "Value", Country=[*PLACES, "OECD - Total"], Indicator=["Income", "Rooms", "Air"])
    long.loc[long.Country == "OECD - Total", "Value"] = 51
    shifts = {"Men": 1, "Total": 0, "Women": -1}
    parts = [long.assign(Inequality=part, Value=long.Value + shift) for part, shift in shifts.items()]
    file = pd.concat(parts).assign(
        LOCATION=lambda rows: "Q" + rows.Country.str[-2:].str.upper().str.strip(),
        INDICATOR=lambda rows: "W_" + rows.Indicator.str.upper(),
        Unit=lambda rows: rows.Indicator.map({"Income": "Dollar", "Rooms": "Ratio", "Air": "Ratio"}),
        PowerCode=0,
        Flags=lambda rows: np.where(rows.Value > 55, "Estimated", ""),
    )
    expected = long.pivot(index="Country", columns="Indicator", values="Value").loc[PLACES]
    assert_same(clustered(shuffled(file)), expected)


def test_a_eurostat_download_of_one_indicator_gets_its_years_as_columns(random, clustered):
    long = grid(random, "OBS_VALUE", sex=["F", "M", "T"], geo=["EU27_2020", *PLACES], TIME_PERIOD=range(2018, 2022))
    long.loc[long.geo == "EU27_2020", "OBS_VALUE"] *= 20
    long.loc[long.sex == "T", "OBS_VALUE"] = long.OBS_VALUE.to_numpy().reshape(3, -1)[:2].sum(axis=0)
    expected = long[long.sex == "T"].pivot(index="geo", columns="TIME_PERIOD", values="OBS_VALUE").loc[PLACES]
    assert_same(clustered(long.assign(DATAFLOW="ESTAT:X(1.0)", freq="A")), expected.rename(columns=str))


def test_a_world_bank_download_gives_its_latest_full_year(random, clustered):
    wide = grid(
        random,
        "2019 [YR2019]",
        **{"Country Name": [*PLACES, "World", "High income", "Euro area"], "Series Name": "abc"},
    )
    wide["2020 [YR2020]"] = wide["2019 [YR2019]"] + 1
    wide["2021 [YR2021]"] = wide["2019 [YR2019]"].astype(str).where(wide.index % 4 == 0, "..")
    expected = wide.pivot(index="Country Name", columns="Series Name", values="2020 [YR2020]").loc[PLACES]
    assert_same(clustered(wide), expected)


def test_long_form_with_years_is_a_panel(random, clustered):
    long = grid(random, "数值", 省份=PROVINCES, 年份=[2020, 2021], 指标=["甲", "乙"])
    expected = long.assign(id=long.省份 + " " + long.年份.astype(str)).pivot(index="id", columns="指标", values="数值")
    assert_same(clustered(shuffled(long)), expected)


@pytest.mark.parametrize(
    ("unit", "period", "periods"),
    [("省份", "年份", ["2019年", "2020年", "2021年"]), ("Betrieb", "Jahr", [2001, 2005]), ("pupil", "wave", [1, 2, 3])],
)
def test_a_panel(unit, period, periods, random, clustered):
    panel = grid(random, "a", **{unit: PROVINCES, period: periods}).assign(b=lambda rows: random.normal(size=len(rows)))
    expected = panel.set_index(panel[unit] + " " + panel[period].astype(str))[["a", "b"]]
    assert_same(clustered(shuffled(panel)), expected)


def orders(random, days=300):
    rows = 400
    return pd.DataFrame(
        {
            "order": np.arange(rows) // 2 + 70_000,
            "customer": np.repeat(random.integers(1000, 1060, rows // 2), 2),
            "date": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(np.repeat(random.integers(0, days, rows // 2), 2), "D"),
            "quantity": random.choice([-1, 1, 2, 5], rows),
            "price": random.uniform(1, 30, rows).round(2),
        }
    )


@pytest.mark.parametrize(
    ("names", "date_format"),
    [
        (["InvoiceNo", "CustomerID", "InvoiceDate", "Quantity", "UnitPrice"], "%m/%d/%Y %H:%M"),
        (["订单号", "会员卡号", "下单时间", "数量", "单价(元)"], "%Y年%m月%d日"),
        (["Order ID", "Client Name", "Order Date", "Qty", "Unit price"], "%Y%m%d"),
        (["Bestellnummer", "Kundennummer", "Bestelldatum", "Anzahl", "Einzelpreis"], "%d.%m.%Y"),
        (["订单编号", "买家昵称", "付款时间", "数量", "单价"], "%Y/%m/%d"),
    ],
)
def test_orders(names, date_format, random, clustered):
    lines = orders(random)
    bought = lines[lines.quantity > 0].groupby("customer")
    expected = pd.DataFrame(
        {
            "recency": (lines.date.max() - bought.date.max()).dt.days + 1,
            "frequency": bought.order.nunique(),
            "monetary": (lines.quantity * lines.price).groupby(lines.customer).sum(),
        }
    ).query("monetary > 0")
    file = lines.assign(date=lines.date.dt.strftime(date_format)).set_axis(names, axis=1)
    assert_same(clustered(shuffled(file)), expected.rename(index=str))


def doubtful_tables():
    random = np.random.default_rng(0)
    early = orders(random, days=12)
    long = grid(random, "Value", Country=PLACES, Indicator="abcd")
    scattered = pd.concat([long.assign(Year=2000 + 2 * (long.index % 4) + later) for later in (0, 1)])
    panel = grid(random, "a", city=PLACES, year=[2020, 2021, 2022]).assign(b=random.normal(size=60))
    pairs = grid(random, "km", start=PLACES, end=PLACES)
    return {
        "each pair of": pairs.assign(km=abs(pairs.index // 20 - pairs.index % 20) * 1.5),
        "for each pair": pairs[pairs.start < pairs.end],
        "named like totals or groups": grid(random, "a", country=[*PLACES, "High income"]).assign(b=np.r_[1:21, 27.5]),
        "the day or the month": early.assign(date=early.date.dt.strftime("%d/%m/%Y 10:00")),
        "Which column is the customer": orders(random).rename(columns={"customer": "ref"}),
        "Should they be averaged": pd.concat([long, long.assign(Value=long.Value + 1)]),
        "Should one period": scattered,
        "repeat the city and year": pd.concat([panel, panel[:1].assign(a=1)]),
    }


@pytest.mark.parametrize(("question", "frame"), doubtful_tables().items(), ids=doubtful_tables())
def test_a_run_asks_where_it_cannot_tell_and_each_answer_works(question, frame, draft, tmp_path):
    with pytest.raises(StudyError, match=question) as asked:
        draft(frame)
    assert question in draft(frame, must_be_sure=False)
    for number, answer in enumerate(re.split(r"--answer \d\n", str(asked.value))[1:], 1):
        assert "--answer" not in draft_spec(tmp_path / "t.csv", Reading(), answers=[number], must_be_sure=True)
        spec = DatasetSpec(**yaml_text.Document(answer).value, missing="median")
        assert spec.model_fields_set > {"missing"}
        assert len(prepare(read_table(tmp_path / "t.csv", spec), spec).used) > 5


@pytest.mark.parametrize(
    "scale",
    [
        "非常不同意 不太同意 一般 比较同意 非常同意",
        "完全不符合 比较不符合 不确定 比较符合 完全符合",
        "从不 很少 有时 经常 总是",
        "Very_poor Poor Fair Good Excellent",
        "很差 较差 一般 较好 很好",
        "Never Rarely Sometimes Often Always",
        "Strongly_Disagree Disagree Somewhat_disagree Neither_agree_nor_disagree Somewhat_agree Agree Strongly_Agree",
        "1_-_Very_dissatisfied 2_-_Dissatisfied 3_-_Satisfied 4_-_Very_satisfied",
        "stimme_überhaupt_nicht_zu stimme_eher_nicht_zu teils/teils stimme_eher_zu stimme_voll_und_ganz_zu",
        "trifft_gar_nicht_zu trifft_nicht_zu trifft_zu trifft_voll_zu",
        "1_-_Strongly_disagree 2 3 4 5_-_Strongly_agree",
        "Strongly_disagree 2 3 Neutral 5 6 Strongly_agree",
        "Pas_du_tout_(1) 2 3 4 Tout_à_fait_(5)",
    ],
)
def test_words_of_a_scale_become_their_ranks_and_who_answered_nothing_is_left_out(scale, random, clustered):
    words = np.array([word.replace("_", " ") for word in scale.split()])
    ranks = pd.DataFrame(random.integers(len(words), size=(40, 4)) + 1, columns=["1、我喜欢: 是吗？", "b", "c, d", "e"])
    answers = ranks.map(lambda rank: words[rank - 1])
    answers.iloc[0] = ""
    answers.iloc[1] = "不适用"
    file = answers.assign(name=[f"p{i}" for i in range(40)], 年龄=random.integers(18, 70, 40), w=random.random(40))
    assert_same(clustered(shuffled(file)), ranks.set_axis(file.name)[2:])


def test_an_item_whose_worded_ends_nobody_chose_stays_with_its_scale(random, clustered):
    ranks = pd.DataFrame(random.integers(1, 6, (40, 5))).add_prefix("Q")
    ranks = ranks.assign(Q3=ranks.Q3.clip(2, 5), Q4=ranks.Q4.clip(2, 4))
    answers = ranks.astype(str).replace({"1": "非常不同意", "5": "非常同意"})
    actual = clustered(answers.assign(income=random.normal(50, 9, 40)))
    assert actual.to_dict("list") == ranks.to_dict("list")


@pytest.mark.parametrize("code", [-3, 99])
def test_a_code_for_no_answer_is_not_a_rating(code, random, clustered):
    ranks = pd.DataFrame(random.integers(1, 6, (50, 6))).add_prefix("Q")
    answers = ranks.assign(age=random.integers(18, 70, 50))
    answers.iloc[0, :6] = code
    answers["Q0"] = answers.Q0.astype(float)
    assert clustered(answers).to_dict("list") == ranks[1:].to_dict("list")


def test_negative_ratings_of_a_two_sided_scale_stay(random, clustered):
    ratings = pd.DataFrame(random.choice([-4, -3, -2, -1, 1, 2, 3, 4], (50, 6))).add_prefix("Q")
    assert clustered(ratings).to_dict("list") == ratings.to_dict("list")


def test_ratings_are_the_features_but_a_few_among_measurements_are_not(random, clustered):
    ratings = pd.DataFrame(random.integers(1, 6, (50, 6)), columns=[f"Q{i}" for i in range(6)])
    people = ratings.assign(age=random.integers(18, 70, 50), income=random.normal(50, 9, 50))
    assert list(clustered(people)) == list(ratings)
    measured = ratings.join(pd.DataFrame(random.normal(size=(50, 4)), columns=list("wxyz")))
    assert list(clustered(measured)) == list(measured)


def regions(random, label):
    """Blocks of places, each with its sum, and a ratio that does not add up."""
    places = pd.DataFrame(random.uniform(100, 900, (12, 3)), columns=list("abc")).assign(name=PROVINCES)
    blocks = [places[start : start + 4] for start in (0, 4, 8)]
    sums = [block[list("abc")].sum().to_frame().T.assign(name=label(number)) for number, block in enumerate(blocks)]
    rows = pd.concat(itertools.chain(*zip(blocks, sums, strict=True))).round(1)
    return rows.assign(share=random.random(15))


@pytest.mark.parametrize(
    "label", [lambda n: "小计", lambda n: f"{'东中西'[n]}部", lambda n: f'Zone "{n}"', lambda n: ""]
)
@pytest.mark.parametrize("step", [1, -1])
def test_subtotals(label, step, random, clustered):
    rows = regions(random, label)[::step]
    assert sorted(clustered(rows).a) == sorted(rows.a[rows.name.isin(PROVINCES)])


def test_a_deleted_line_brings_its_row_back(random, clustered):
    def without_line(text):
        return "\n".join(
            line for line in text.splitlines() if not line.strip().startswith(('- name != "Z1"', '"World"'))
        )

    assert "Z1" in clustered(regions(random, lambda n: f"Z{n}"), without_line).index
    groups = ["World", "Euro area", "Arab World", "Low income", "High income", "OECD members", "South Asia"]
    countries = grid(random, "a", country=[*PLACES, *groups, "IDA only", "Small states"]).assign(b=random.random(29))
    assert list(clustered(countries, without_line).index) == [*PLACES, "World"]


@pytest.mark.parametrize("names", [["均值", "标准差", "最小值"], ["Durchschnitt", "Standardabweichung", "Minimum"]])
def test_statistics_are_left_out_but_max_and_south_dakota_are_not(names, random, clustered):
    rows = pd.DataFrame(random.normal(50, 9, (23, 3)), index=[*PLACES, "Max", "SD", "Colgate Total"]).add_prefix("x")
    assert len(clustered(rows.reset_index(names="name").round(2))) == 23
    below = rows.agg(["mean", "std", "min"]).set_axis(names)
    assert list(clustered(pd.concat([rows, below]).reset_index(names="name").round(2)).index) == list(rows.index)


def test_totals_and_keys_in_any_place(random, clustered):
    marks = pd.DataFrame(random.uniform(40, 99, (60, 4)), columns=["语文", "数学", "英语", "物理"])
    file = marks.assign(
        理科合计=marks.数学 + marks.物理,
        总分=marks.sum(axis=1),
        平均分=marks[["语文", "数学", "英语"]].mean(axis=1),
        身高=random.normal(170, 9, 60),
    ).round(1)
    file = file.assign(座=np.r_[1:36, 1:26], ref=random.permutation(90)[:60] + 700_000)
    for seed in range(3):
        assert set(clustered(file.sample(frac=1, axis=1, random_state=seed))) == {*marks, "身高"}


def test_a_draft_for_thousands_of_genes_is_short(random, draft, clustered):
    genes = pd.DataFrame(random.poisson(random.lognormal(1, 2, 2000), (12, 2000))).add_prefix("ENSG")
    genes = genes.assign(
        ENSG0=random.poisson(90, 12), ENSG7=np.nan, ENSG8="x", last=random.poisson(90, 12), ill=[0, 1] * 6
    )
    genes.insert(0, "sample", PLACES[:12])
    assert len(draft(genes).splitlines()) < 40
    assert list(clustered(genes)) == [name for name in genes if name not in ("sample", "ENSG7", "ENSG8", "ill")]


def test_siblings_get_the_same_transform(random, draft):
    skewed = random.lognormal(3, 1, (4, 200))
    even = random.uniform(1, 80, (2, 200))
    columns = {"gdp2019": skewed[0], "gdp2020": skewed[1] - skewed[1].min(), "gdp2021": even[0]}
    text = draft(pd.DataFrame(columns | {"x1": skewed[2], "x2": even[1], "x3": skewed[3]}))
    assert "log: {columns: [gdp2019, gdp2020, gdp2021], offset: " in text
    assert "log: {columns: [x1, x3]}" in text
