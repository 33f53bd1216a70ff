"""Orders or their lines, which become one row for each customer: recency, frequency and money spent."""

import re
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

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

_KEY = r"( ?(id|no|nr|num|number|nummer|code|key|name|昵称|账号|编号|代码|编码|名称|姓名|单号|流水号|号|名))?"
_CUSTOMER = re.compile(
    r"(customer|cust|client|user|member|buyer|shopper|account|card|guest|donor|subscriber|consumer|kunden?|cliente"
    rf"|客户|顾客|用户|会员卡?|买家(会员)?|消费者|卡|账|客戶|會員)( unique)?{_KEY}"
)
_ORDER = re.compile(
    r"(invoice|order|transaction|txn|receipt|bill|basket|ticket|rechnungs?|bestell(ung)?|auftrags?|beleg|pedido"
    rf"|订单|交易|流水|发票|单据|小票|訂單){_KEY}"
)
_AMOUNT = re.compile(r".*(amount|amt|total|sales|revenue|spen[dt]|value|betrag|umsatz|[额額]|实付|总价).*")
_PRICE = re.compile(r".*(price|preis|precio|prix|单价|价格|售价|單價).*")
_QUANTITY = re.compile(r".*(quantit|qty|units|menge|anzahl|cantidad|数量|件数|數量).*")
_NOT_ORDERED = re.compile(r"ship|deliver|due|liefer|versand|发货|收货")
_MOST_COLUMNS = 60
_MOST_FACTORS = 10
_FEWEST_CUSTOMERS = 8
_ROWS_A_CUSTOMER = 1.2
_MANY_CUSTOMERS = 30
"""A column with no telling name and fewer values is a category."""
_FULL_GRID = 0.5
_MOST_CHOICES = 3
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

    def keys(self, date_format: str, *, stated: bool) -> Keys:
        days, _ = read_dates(self.table.columns[self.date].labels, self.date, usual=date_format)
        day_after = (days.max() + pd.Timedelta(days=1)).date()
        date = f'date({wording.column(self.date)}, "{date_format}")' if stated else wording.column(self.date)
        amount = " * ".join(map(self._filled, self.factors))
        order = wording.column(self.order) if self.order else ""
        paid = np.prod([self.table.numbers[name] for name in self.factors], axis=0)
        has_returns = bool((paid < 0).any())
        if has_returns:
            signed = [name for name in self.factors if (self.table.numbers[name] < 0).any()]
            is_purchase = " and ".join(f"{self._filled(name)} > 0" for name in signed)
            date = f"only({date if stated else f'date({date})'}, {is_purchase})"
            order = f"only({order or 1}, {is_purchase})"
        columns = {
            "recency": f'days("{day_after}", max({date}))',
            "frequency": f"distinct({order})" if self.order else f"count({order})",
            "monetary": f"sum({amount})",
        }
        means = {name: f"mean({wording.column(name)})" for name in self.others if name not in columns}
        keeps_nothing = {"filter": ["monetary > 0"]} if has_returns else {}
        return keeps_nothing | {"aggregate": {"by": self.customer, "columns": columns | means}}

    def _filled(self, name: str) -> str:
        """A sum would take a blank price for 0."""
        values = self.table.numbers[name]
        written = wording.column(name)
        return f"fill({written}, {np.nanmedian(values):.6g})" if np.isnan(values).any() else written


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
    product = _product_among(numbers)
    if product:
        return [product[:1]], [name for name in money if name not in product]
    quantities = [name for name in numbers if is_named(_QUANTITY, name) and is_whole(numbers[name])][:1]
    money = [name for name in money if name not in quantities]
    amounts = []
    for name in sorted(money, key=lambda name: not (is_named(_AMOUNT, name) or is_named(_PRICE, name))):
        if quantities and not is_named(_AMOUNT, name):
            amounts.append([*quantities, name])
        if not quantities or is_named(_AMOUNT, name) or not is_named(_PRICE, name):
            amounts.append([name])
    return amounts, money


def _repeats(table: Table, name: str, fewest: int) -> bool:
    column = table.columns[name]
    return fewest <= column.distinct <= (~column.absent).sum() / _ROWS_A_CUSTOMER


def _customers(table: Table, order: str | None, taken: list[str]) -> list[str]:
    """The column that is named so; or else those that repeat as customers would. An order has one customer."""
    named = [name for name in table.columns if is_named(_CUSTOMER, name)]
    if named:
        finest = max(named, key=lambda name: table.columns[name].distinct)
        return [finest] if _repeats(table, finest, _FEWEST_CUSTOMERS) else []
    if not any(is_named(_AMOUNT, name) or is_named(_PRICE, name) for name in table.numbers):
        return []
    free = [name for name in table.columns if name not in (*taken, order) and _repeats(table, name, _MANY_CUSTOMERS)]
    keys = [name for name in free if name not in table.numbers or (order and is_whole(table.numbers[name]))]
    return [name for name in keys if order is None or determines(table, order, name)]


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
    readings = []
    for factors in amounts:
        others = [*of_customers, *(name for name in money if name not in factors)]
        readings += [
            _Orders(table=table, customer=own, date=date, order=order, factors=factors, others=others)
            for own in customers
        ]
    if not readings:
        return None

    formats = day_formats(table.columns[date].labels, f"column '{date}'")
    if len(formats) > 1:
        choices = [readings[0].keys(form, stated=True) for form in formats]
        return Question(asked=say("ask_orders_dates", date=date), choices=choices)
    choices = [reading.keys(formats[0], stated=False) for reading in readings[:_MOST_CHOICES]]
    is_money = order or any(is_named(_AMOUNT, name) or is_named(_PRICE, name) for name in amounts[0])
    key = table.columns[customer]
    is_customer = is_named(_CUSTOMER, customer) and (key.values is None or has_the_form_of_codes(key, key.values))
    if len(readings) > 1 or readings[0].others != of_customers or not (is_money and is_customer):
        return Question(asked=say("ask_orders"), choices=[*choices, ROWS_AS_THEY_ARE])

    made = ("recency", "frequency", "monetary")
    return Shape(
        seen=say("shape_orders", customer=customer),
        keys=choices[0],
        notes={name: say(f"note_{name}") for name in made} | {"monetary > 0": say("note_returns")},
        roles=dict.fromkeys(of_customers, in_doubt("role_of_customer")) | dict.fromkeys(made, MEASUREMENT),
        final=True,
    )
