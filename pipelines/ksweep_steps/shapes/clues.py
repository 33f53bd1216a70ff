"""What the names and cells of columns say about a table's shape, for several recognisers."""

import re

from ksweep_steps.table.dates import holds_dates
from ksweep_steps.table.roles import are_recent_years, judge, words_of
from ksweep_steps.table.table import Column, Table, is_whole

_KEY_ENDING = r"( ?(id|no|nr|number|nummer|code|key|name|label|昵称|账号|编号|代码|编码|名称|姓名|号|名))?"
_CUSTOMERS = (
    r"customer|cust|client|user|member|buyer|shopper|account|acct|card|guest|patron|donor|subscriber|consumer|purchaser"
    r"|kunde|kunden|cliente|客户|顾客|用户|会员|会员卡|买家|买家会员|消费者|卡|账|客戶|會員"
)
_COUNTRIES = (
    r"country|countries|nation|economy|entity|location|geo|ref area|reference area|cou|pays|país|国家|国别|经济体"
)
_UNITS = (
    r"geopolitical entity reporting|area|region|province|prov|state|county|city|district|municipality|land|firm|company"
    r"|bank|school|hospital|station|site|store|shop|student|patient|person|participant|respondent|household|player|team"
    r"|stkcd|ticker|id|pid|uid|地区|省份|省|省市|城市|地市|区县|区域|公司|企业|证券|股票|学校|学生|学|姓名|门店|站点"
)
CUSTOMER = re.compile(rf"({_CUSTOMERS})( unique)?{_KEY_ENDING}")
COUNTRY = re.compile(rf"({_COUNTRIES})( or area|/?地区| 地区)?{_KEY_ENDING}")
UNIT = re.compile(rf"({_COUNTRIES}|{_UNITS}|{_CUSTOMERS})( or area)?{_KEY_ENDING}")
_PERIOD = re.compile(
    r"((fiscal|survey|report|reporting|ref|calendar) )?(year|yr|fy|period|wave|quarter|month|week|season|round|date)"
    r"|time|time period|ano|año|anno|jahr|année|annee|tahun"
    r"|(统计|会计)?(年份?|年度|季度|月份?|年月|时期|期间|时间|日期)|期数|轮次"
)
_CODE_LIKE = 0.8
"""A column of codes has more than this share of capitals, digits and joining marks."""


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the pattern matches all the words of a column's name."""
    return bool(pattern.fullmatch(words_of(name)))


def is_period(name: str, column: Column) -> bool:
    """Whether a column says when a row was measured."""
    if column.values is None:
        return is_named(_PERIOD, name) or holds_dates(column)
    if not column.numeric or column.absent.all() or not is_whole(column.values) or column.duration:
        return False
    return is_named(_PERIOD, name) or are_recent_years(column.values)


def is_measurement(name: str, column: Column) -> bool:
    """Whether a column holds quantities, and not the numbers of things or of periods."""
    if column.values is None:
        return False
    if is_whole(column.values) and (is_named(UNIT, name) or is_period(name, column)):
        return False
    return judge(name, column).role == "feature"


def most_readable(table: Table, names: list[str]) -> str:
    """Of columns that say the same, such as AUS and Australia, the one to show."""

    def readability(name: str) -> tuple[bool, int, int]:
        column = table.columns[name]
        cells = "".join(column.text[:100].to_pylist())
        code_like = len(re.findall(r"[A-Z0-9_.]", cells)) > _CODE_LIKE * len(cells)
        return column.values is None, not code_like, len(cells)

    return max(names, key=readability)
