"""Orders or their lines, which become one row for each customer: recency, frequency and money spent."""

import re
from dataclasses import dataclass

import pandas as pd

from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Keys, Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import CUSTOMER, is_measurement, is_named
from ksweep_steps.table.dates import day_formats, holds_dates, read_dates
from ksweep_steps.table.groups import count_groups, groups_of, is_constant_within
from ksweep_steps.table.roles import Guess, words_of
from ksweep_steps.table.table import Table, matching

_ORDER = re.compile(
    r"(invoice|order|transaction|txn|receipt|bill|basket|ticket|rechnungs?|bestell|bestellung|auftrags?|beleg"
    r"|pedido|订单|交易|流水|发票|单据|小票|訂單)"
    r"( ?(id|no|nr|num|number|nummer|code|key|编号|单号|流水号|号))?"
)
# The likeliest first.
_AMOUNTS = [
    re.compile(
        r"(.* )?(total|net|paid|line) ?(amount|price|sales|value|cost|spent)?|.*(实付|实收|实际支付|总金额|总价).*"
    ),
    re.compile(
        r"(.* )?(amount|amt|sales|revenue|spend|spent|payment|turnover|gmv|importe|montant)( .*)?"
        r"|.*(betrag|umsatz|bestellwert|gesamtpreis)( .*)?"
        r"|(order|purchase|transaction) value|.*(金额|金額|销售额|消费额|交易额|成交额).*"
    ),
]
_PRICE = re.compile(r"(.* )?(unit ?)?(price|(einzel|stück)?preis|precio|prix)( .*)?|.*(单价|价格|售价|單價).*")
_QUANTITY = re.compile(r"(.* )?(quantity|qty|units|menge|anzahl|cantidad|quantité)( .*)?|.*(数量|件数|數量).*")
_NOT_PAID = re.compile(
    r"discount|tax|shipping|freight|refund|rabatt|steuer|versand|quantity|qty|items|折扣|优惠|税|运费|退款"
)
_DATE = re.compile(r"date|day|time|日期|时间")
_NOT_ORDERED = re.compile(r"birth|dob|ship|deliver|due|regist|sign|join|geburt|liefer|versand|出生|生日|发货|收货|注册")
_PRODUCT = re.compile(r"product|item|sku|stock|description|article|商品|产品|货号")
_MOST_COLUMNS = 60
_FEWEST_CUSTOMERS = 8
_ROWS_A_CUSTOMER = 1.2
_MANY_CUSTOMERS = 30
"""A column with no telling name and fewer values is a category."""
_FULL_GRID = 0.5
_MOST_CHOICES = 3


@dataclass(frozen=True, kw_only=True)
class _Orders:
    table: Table
    customer: str
    date: str
    order: str | None
    factors: list[str]
    """The amount, or the quantity and the price."""

    def keys(self, date_format: str, *, stated: bool) -> Keys:
        days, _ = read_dates(self.table.columns[self.date].labels, self.date, usual=date_format)
        day_after = (days.max() + pd.Timedelta(days=1)).date()
        date = wording.column(self.date)
        if stated:
            date = f'date({date}, "{date_format}")'
        amount = " * ".join(map(wording.column, self.factors))
        columns = {
            "recency": f'days("{day_after}", max({date}))',
            "frequency": f"distinct({wording.column(self.order)})" if self.order else "count()",
            "monetary": f"sum({amount})",
        }
        return self._without_returns() | {"aggregate": {"by": self.customer, "columns": columns}}

    def _without_returns(self) -> Keys:
        numbers = {name: self.table.columns[name].values for name in self.factors}
        signed = [name for name, values in numbers.items() if values is not None and (values <= 0).any()]
        return {"filter": [f"{wording.column(name)} > 0" for name in signed]} if signed else {}


def _date_column(table: Table) -> str | None:
    def holds_days(name: str) -> bool:
        column = table.columns[name]
        if column.values is None:
            return holds_dates(column)
        return bool(_DATE.search(words_of(name)) and matching(column.text[:200], r"^(19|20)\d\d[01]\d[0-3]\d$").all())

    dates = [name for name in table.columns if not _NOT_ORDERED.search(fold(name)) and holds_days(name)]
    return dates[0] if dates else None


def _factors(table: Table) -> list[str]:
    """The column of what was paid, or the two whose product that is."""
    numeric = [name for name, column in table.columns.items() if column.values is not None]
    money = [name for name in numeric if not _NOT_PAID.search(fold(name))]
    amounts = [name for pattern in _AMOUNTS for name in money if is_named(pattern, name)]
    prices = [name for name in money if is_named(_PRICE, name)]
    quantities = [name for name in numeric if is_named(_QUANTITY, name)]
    if amounts:
        return amounts[:1]
    return [*quantities[:1], prices[0]] if prices else []


def _repeats(table: Table, name: str, fewest: int) -> bool:
    column = table.columns[name]
    return fewest <= column.distinct <= (~column.absent).sum() / _ROWS_A_CUSTOMER


def _unnamed_customers(table: Table, taken: list[str], order: str | None) -> list[str]:
    """The columns that may be the customer, though no name says so. An order has one customer."""
    if order is None and len(table.columns) > len(taken) + 2:
        return []
    orders = groups_of(table, [order]) if order else None
    return [
        name
        for name, column in table.columns.items()
        if name not in (*taken, order)
        and not _PRODUCT.search(fold(name))
        and not holds_dates(column)
        and (orders is not None or not is_measurement(name, column))
        and _repeats(table, name, _MANY_CUSTOMERS)
        and (orders is None or is_constant_within(column, orders))
    ]


def _is_panel(table: Table, customer: str, date: str) -> bool:
    """Monthly statements have a row for nearly every customer and date, and never two."""
    grid = table.columns[customer].spellings * table.columns[date].spellings
    return len(table) >= _FULL_GRID * grid and count_groups(table, [customer, date]) == len(table)


@recogniser(Stage.ORDERS)
def orders(table: Table) -> Shape | Question | None:
    date = _date_column(table) if len(table.columns) <= _MOST_COLUMNS else None
    if date is None:
        return None
    order = next((name for name in table.columns if is_named(_ORDER, name)), None)
    factors = _factors(table)
    keyed = [name for name in table.columns if is_named(CUSTOMER, name)]
    if keyed:
        finest = max(keyed, key=lambda name: table.columns[name].distinct)
        customers = [finest] if _repeats(table, finest, _FEWEST_CUSTOMERS) else []
    else:
        customers = _unnamed_customers(table, [date, *factors], order) if factors else []
    if not customers or _is_panel(table, customers[0], date):
        return None
    measured = [name for name, column in table.columns.items() if name != order and is_measurement(name, column)]
    if factors:
        amounts = [factors]
    elif order or len(measured) == 1:
        amounts = [[name] for name in measured]
    else:
        return None
    readings = [
        _Orders(table=table, customer=customer, date=date, order=order, factors=amount)
        for customer in customers
        for amount in amounts
    ]
    if not readings:
        return None
    formats = day_formats(table.columns[date].labels, f"column '{date}'")
    if len(formats) > 1:
        choices = [readings[0].keys(form, stated=True) for form in formats]
        return Question(asked=say("ask_orders_dates", date=date), choices=choices)
    choices = [reading.keys(formats[0], stated=False) for reading in readings[:_MOST_CHOICES]]
    if not (keyed and factors):
        return Question(asked=say("ask_orders"), choices=choices)

    keys = choices[0]
    notes = {name: say(f"note_{name}") for name in keys["aggregate"]["columns"]}
    return Shape(
        seen=say("shape_orders", customer=customers[0]),
        keys=keys,
        notes=notes | {condition: say("note_returns") for condition in keys.get("filter", [])},
        roles={name: Guess("feature", say("role_measurement")) for name in notes},
        final=True,
    )
