"""Orders or their lines, which become one row for each customer: recency, frequency and money spent."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import ROWS_AS_THEY_ARE, Keys, Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_named, measurements
from ksweep_steps.space import FEW_VALUES, Floats, evenly_spaced
from ksweep_steps.table.dates import day_formats, holds_dates, holds_day_numbers, read_dates
from ksweep_steps.table.groups import count_groups, determines
from ksweep_steps.table.roles.alone import MEASUREMENT, has_the_form_of_codes, in_doubt
from ksweep_steps.table.table import Table, is_whole

_KEY = r"( ?(id|no|nr|num|number|nummer|code|key|name|昵称|账号|编号|代码|代号|号码|编码|名称|姓名|单号|流水号|号|名))?"
_CUSTOMER = re.compile(
    r"(customer|cust|client|user|member|buyer|shopper|account|card|guest|donor|subscriber|consumer|kunden?|cliente"
    rf"|客户|顾客|用户|会员卡?|买家(会员)?|消费者|卡|账|客戶|會員)( unique)?{_KEY}"
)
_ORDER = re.compile(
    r"(invoice|order|transaction|txn|receipt|bill|basket|ticket|rechnungs?|bestell(ung)?|auftrags?|beleg|pedido"
    rf"|订单|交易|流水|发票|单据|小票|訂單){_KEY}"
)
_AMOUNT = re.compile(r".*(amount|amt|total|sales|revenue|spen[dt]|value|betrag|umsatz|[额額]|实付|总价|合计).*")
_PRICE = re.compile(r".*(price|preis|precio|prix|单价|价格|售价|單價).*")
_QUANTITY = re.compile(r".*(quantit|qty|units|menge|anzahl|cantidad|数量|件数|數量).*")
_NOT_ORDERED = re.compile(r"ship|deliver|due|liefer|versand|发货|收货")
_UNDONE = re.compile(r"refund|return(ed|s)?$|cancel|void|storn|退[款货]|作废|取消|关闭")
_YES = ("yes", "y", "true", "1", "是")
_KEPT_SOMETHING = "monetary > 0"
_MOST_COLUMNS = 60
_MOST_FACTORS = 10
_FEWEST_CUSTOMERS = 8
_ROWS_A_CUSTOMER = 1.2
_MANY_CUSTOMERS = 30
"""A column with no telling name and fewer values is a category."""
_FULL_GRID = 0.5
_MOST_CHOICES = 4
_CHECKED_ROWS = 300


@dataclass(frozen=True, kw_only=True)
class _Orders:
    table: Table
    customer: str
    date: str
    order: str | None
    factors: list[str]
    """The amount, or the quantity and the price."""
    others: list[str]
    """Further measurements, which are averaged."""
    date_format: str | None
    """Only where the dates leave it open."""
    undone: str | None
    """The condition of the lines that a column marks as returned or cancelled."""
    subtracts: bool
    """Whether those lines are subtracted. Otherwise they are left out."""

    def _purchases(self) -> list[str]:
        """The conditions of the lines that are no returns."""
        signed = [name for name in self.factors if (self.table.numbers[name] < 0).any()]
        marked = [f"not {self.undone}"] if self.undone and self.subtracts else []
        return [*(f"{self._filled(name)} > 0" for name in signed), *marked]

    @property
    def keys(self) -> Keys:
        days, _ = read_dates(
            self.table.columns[self.date].labels, say("error_in_column", name=self.date), usual=self.date_format
        )
        day_after = (days.max() + pd.Timedelta(days=1)).date()
        date = wording.column(self.date)
        order = wording.column(self.order) if self.order else ""
        amount = " * ".join(map(self._filled, self.factors))
        is_purchase = " and ".join(self._purchases())
        if self.date_format or is_purchase:
            date = f'date({date}, "{self.date_format}")' if self.date_format else f"date({date})"
        if is_purchase:
            date = f"only({date}, {is_purchase})"
            order = f"only({order or 1}, {is_purchase})"
        if self.undone and self.subtracts:
            amount = f"-abs({amount}) if {self.undone} else {amount}"
        columns = {
            "recency": f'days("{day_after}", max({date}))',
            "frequency": f"distinct({order})" if self.order else f"count({order})",
            "monetary": f"sum({amount})",
        }
        means = {name: f"mean({wording.column(name)})" for name in self.others if name not in columns}
        conditions = [f"not {self.undone}"] if self.undone and not self.subtracts else []
        conditions += [_KEPT_SOMETHING] if is_purchase else []
        aggregate = {"by": self.customer, "columns": columns | means}
        return ({"filter": conditions} if conditions else {}) | {"aggregate": aggregate}

    def _filled(self, name: str) -> str:
        """A sum would take a blank price for 0. But an order's totals may all stand on its first line alone."""
        values = self.table.numbers[name]
        gaps = np.isnan(values)
        alike = sum(np.array_equal(gaps, np.isnan(other)) for other in self.table.numbers.values())
        written = wording.column(name)
        return f"fill({written}, {np.nanmedian(values):.6g})" if gaps.any() and alike <= 2 else written

    @property
    def shape(self) -> Shape:
        made = ("recency", "frequency", "monetary")
        return Shape(
            seen=say("shape_orders", customer=self.customer),
            keys=self.keys,
            notes={name: say(f"note_{name}") for name in made} | {_KEPT_SOMETHING: say("note_returns")},
            roles=dict.fromkeys(self.others, in_doubt("role_beside_orders")) | dict.fromkeys(made, MEASUREMENT),
            final=True,
        )


_DOUBTS: dict[str, Callable[[_Orders], Hashable]] = {
    "ask_orders": lambda reading: (reading.customer, *reading.factors),
    "ask_orders_dates": lambda reading: reading.date_format,
    "ask_orders_undone": lambda reading: (reading.undone, reading.subtracts),
}
"""Each question, and the part of a reading that it settles."""


def _settled(readings: list[_Orders], *, are_orders: bool) -> Shape | Question:
    """The one reading, or a question on the first thing in which they differ."""
    for code, aspect in _DOUBTS.items():
        groups = defaultdict(list)
        for reading in readings:
            groups[aspect(reading)].append(reading)
        if len(groups) == 1 and are_orders:
            continue
        likeliest = list(groups.values())[:_MOST_CHOICES]
        choices = [group[0].keys for group in likeliest]
        outcomes: list[Shape | Question | None] = [_settled(group, are_orders=True) for group in likeliest]
        if code == "ask_orders":
            choices.append(ROWS_AS_THEY_ARE)
            outcomes.append(None)
        asked = say(code, date=readings[0].date, condition=readings[0].undone or "")
        return Question(asked=asked, choices=choices, outcomes=outcomes)
    return readings[0].shape


def _marked_as_undone(table: Table) -> str | None:
    """A condition on a column of a few words, one of which says Refund or Cancelled; or on a flag that is named so."""
    for name, column in table.columns.items():
        words = pc.unique(column.labels).drop_null().to_pylist() if 1 < column.distinct <= FEW_VALUES else []
        marks = [
            word for word in words if _UNDONE.search(fold(word)) or (_UNDONE.search(fold(name)) and fold(word) in _YES)
        ]
        if 0 < len(marks) < len(words):
            return f"{wording.column(name)} in [{', '.join(map(wording.text, marks))}]"
    return None


def _product_among(numbers: dict[str, Floats]) -> list[str]:
    """An amount, and the quantity and the price that multiply to it, perhaps with a discount on some lines."""
    rows = evenly_spaced(len(next(iter(numbers.values()))), _CHECKED_ROWS)
    for names in permutations(list(numbers)[:_MOST_FACTORS], 3):
        amount, quantity, price = (numbers[name][rows] for name in names)
        telling = np.isfinite(amount + quantity + price) & (quantity != 1) & (price != 1) & (amount != 0)
        if telling.sum() > FEW_VALUES and np.isclose(amount, quantity * price, atol=0.01)[telling].mean() > 0.5:
            return list(names)
    return []


def _amounts(table: Table, numbers: dict[str, Floats], order: str | None) -> tuple[list[list[str]], list[str]]:
    """The columns, or pairs to multiply, that may be what was paid; and the other measurements of a line.

    A few small whole numbers are a line number, a code or a quantity. Money has many values, or cents.
    """
    varied = [name for name in numbers if table.columns[name].distinct > FEW_VALUES]
    money = varied or [name for name in numbers if not is_whole(numbers[name]) or is_named(_PRICE, name)]
    if order and table.columns[order].distinct < len(table):
        # An order's total stands on each of its lines.
        money = [name for name in money if not determines(table, order, name)] or money
    related = _product_among(numbers)
    if related:
        return [related[:1]], [name for name in money if name not in related]
    quantities = [name for name in numbers if is_named(_QUANTITY, name) and is_whole(numbers[name])][:1]
    money = [name for name in money if name not in quantities]
    amounts = []
    for name in sorted(money, key=lambda name: not (is_named(_AMOUNT, name) or is_named(_PRICE, name))):
        is_price = is_named(_PRICE, name) and not is_named(_AMOUNT, name)
        if quantities and (is_price or (len(money) == 1 and not is_named(_AMOUNT, name))):
            amounts.append([*quantities, name])
        if not (quantities and is_price):
            amounts.append([name])
    return amounts, money


def _repeats(table: Table, name: str, fewest: int) -> bool:
    column = table.columns[name]
    return fewest <= column.distinct <= int((~column.absent).sum()) / _ROWS_A_CUSTOMER


def _customers(table: Table, order: str | None, dates: list[str]) -> list[str]:
    """The column that is named so; or else those that repeat as customers would. An order has one customer."""
    named = [name for name in table.columns if is_named(_CUSTOMER, name)]
    if named:
        finest = max(named, key=lambda name: table.columns[name].distinct)
        return [finest] if _repeats(table, finest, _FEWEST_CUSTOMERS) else []
    if not any(is_named(_AMOUNT, name) or is_named(_PRICE, name) for name in table.numbers):
        return []
    free = [name for name in table.columns if name not in (*dates, order) and _repeats(table, name, _MANY_CUSTOMERS)]
    keys = [name for name in free if name not in table.numbers or (order and is_whole(table.numbers[name]))]
    # An order's lines share their date, and a customer's orders do not.
    returning = [name for name in keys if not determines(table, name, dates[0])]
    return [name for name in returning if order is None or determines(table, order, name)]


def _is_panel(table: Table, customer: str, date: str) -> bool:
    """Monthly statements have a row for nearly every customer and date, and never two."""
    grid = table.columns[customer].spellings * table.columns[date].spellings
    return len(table) >= _FULL_GRID * grid and count_groups(table, [customer, date]) == len(table)


@recogniser(Stage.ORDERS)
def orders(table: Table) -> Shape | Question | None:
    if len(table.columns) > _MOST_COLUMNS:
        return None
    dates = [name for name, own in table.columns.items() if holds_dates(own) or holds_day_numbers(name, own)]
    order = next((name for name in table.columns if is_named(_ORDER, name)), None)
    customers = _customers(table, order, dates) if dates else []
    customer = next(iter(customers), "")
    # A date of birth is the same on all of a customer's rows.
    dates = [name for name in dates if customer and not determines(table, customer, name)]
    date = min(dates, key=lambda name: bool(_NOT_ORDERED.search(fold(name))), default=None)
    if date is None or _is_panel(table, customer, date):
        return None
    measured = {name: values for name, values in measurements(table).items() if name not in (order, *customers)}
    of_customers = [name for name in measured if determines(table, customer, name)]
    of_lines = {name: values for name, values in measured.items() if name not in of_customers}
    amounts, money = _amounts(table, of_lines, order) if of_lines else ([], [])
    if not amounts:
        return None

    formats = day_formats(table.columns[date].labels, say("error_in_column", name=date))
    undone = _marked_as_undone(table)
    treatments = [(undone, False), (undone, True), (None, False)] if undone else [(None, False)]
    readings = [
        _Orders(
            table=table,
            customer=own,
            date=date,
            order=order,
            factors=factors,
            others=[*of_customers, *(name for name in money if name not in factors)],
            date_format=form if len(formats) > 1 else None,
            undone=condition,
            subtracts=subtracts,
        )
        for factors, own, form, (condition, subtracts) in product(amounts, customers, formats, treatments)
    ]
    is_money = order or any(is_named(_AMOUNT, name) or is_named(_PRICE, name) for name in amounts[0])
    key = table.columns[customer]
    is_customer = is_named(_CUSTOMER, customer) and (key.values is None or has_the_form_of_codes(key, key.values))
    return _settled(readings, are_orders=bool(is_money and is_customer and readings[0].others == of_customers))
