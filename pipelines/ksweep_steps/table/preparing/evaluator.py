"""The expressions of `derive`, `filter` and `aggregate`, evaluated on whole columns.

Only the syntax listed in `Evaluator._eval` has a meaning, so there is no attribute, import or loop. Every number
is a float, so 9**9**9 is infinity at once. A condition is 1, 0, or NaN where it cannot be told.
"""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import either, find_columns, suggest
from ksweep_steps.rounding import cleaned
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.dates import Calendar, read_dates
from ksweep_steps.table.expression import ACROSS, SYNTAX, Expression, is_quoted, is_written_date
from ksweep_steps.table.reading.cells import not_a_number
from ksweep_steps.table.table import EXACT_WHOLE, Column, Table, mask

_ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_MATHS = {name: getattr(np, name) for name in ("log", "log10", "log2", "log1p", "exp", "sqrt", "abs", "floor", "ceil")}
_ARGUMENT_COUNTS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys([*_MATHS, "missing", "year", "month"], (1,)),
    "round": (1, 2),
    "date": (1, 2),
    "days": (2,),
    "fill": (2,),
    "only": (2,),
}
_SUMMARIES = ("sum", "mean", "median", "std", "min", "max", "count", "distinct", "first", "last")


def _kind(value: pd.Series) -> str:
    return {"f": "number", "M": "date"}.get(value.dtype.kind, "text")


def _not_allowed() -> StudyError:
    return StudyError(say("error_not_allowed", syntax=SYNTAX))


@dataclass(frozen=True, eq=False)
class GroupedRows:
    """The rows that `aggregate` sums up."""

    table: Table
    groups: Ints
    """For each of those rows, the row of the result that it goes into."""


class Evaluator:
    """Values are Series of numbers, dates or text. With `source`, each row of `table` is a group of its rows."""

    def __init__(
        self, expression: Expression, table: Table, calendar: Calendar, source: GroupedRows | None = None
    ) -> None:
        self.expression = expression
        self.table = table
        self.calendar = calendar
        self.source = source
        self.filled = 0
        """How many gaps fill() has filled."""
        self.emptied = 0
        """How many values only() has taken out, outside of a summary."""
        self.not_summed = 0
        """How many rows had no value to add to a sum."""
        # For a sum or a difference, the size of its largest term in each row, which sets its rounding noise.
        self._largest_terms: dict[ast.expr, Floats] = {}

    def column(self) -> tuple[Column, int]:
        """The result, and how many of its values were infinite and so count as missing."""
        try:
            with np.errstate(all="ignore"):
                value = self._eval(self.expression.tree)
        except RecursionError:
            raise _not_allowed() from None
        if _kind(value) == "number":
            values = value.to_numpy()
            infinite = np.isinf(values)
            return Column.of_numbers(np.where(infinite, np.nan, values)), int(infinite.sum())
        cells = pa.array(value, from_pandas=True).cast(pa.date32() if _kind(value) == "date" else pa.string())
        return Column(cells, mask(cells.is_null())), 0

    def reference_dates(self) -> list[pd.Timestamp]:
        """The written dates that the expression counts days up to."""
        return [self._date(node).iloc[0] for node in self.expression.reference_dates]

    def _eval(self, node: ast.expr) -> pd.Series:
        match node:
            case ast.Constant():
                return self._constant(node)
            case ast.Name():
                return self._column(node)
            case ast.UnaryOp():
                return self._unary(node)
            case ast.BinOp():
                return self._binary(node)
            case ast.BoolOp():
                return self._logic(node)
            case ast.Compare():
                return self._compare(node)
            case ast.IfExp():
                return self._choose(node)
            case ast.Call():
                return self._call(node)
        raise _not_allowed()

    def _named(self, node: ast.expr) -> Column | None:
        """The column that a node is the bare name of."""
        return self.table.columns[self._find(node)] if isinstance(node, ast.Name) else None

    def _as_written(self, node: ast.expr, value: pd.Series) -> pd.Series:
        column = self._named(node)
        if column is not None:
            return column.text.to_pandas()
        if _is_long_id(node):
            return pd.Series(str(_literal(node)), index=value.index)
        return value

    def _find(self, node: ast.Name) -> str:
        names = list(self.table.columns)
        try:
            return names[find_columns([self.expression.name(node)], names)[0]]
        except StudyError:
            if self.source is None:
                raise
            name = self.expression.name(node)
            raise StudyError(say("error_needs_summary", name=name)) from None

    def _constant(self, node: ast.Constant) -> pd.Series:
        if not isinstance(node.value, int | float | str):
            raise _not_allowed()
        value = node.value if isinstance(node.value, str) else float(min(node.value, 1e308))
        return pd.Series(value, index=range(len(self.table)))

    def _column(self, node: ast.Name) -> pd.Series:
        column = self.table.columns[self._find(node)]
        if pa.types.is_date(column.cells.type):
            return pd.Series(column.cells.to_numpy(zero_copy_only=False).astype("datetime64[s]"))
        return pd.Series(column.values) if column.numeric else column.labels.to_pandas()

    def _number(self, node: ast.expr, value: pd.Series | None = None) -> Floats:
        value = self._eval(node) if value is None else value
        if _kind(value) == "number":
            return value.to_numpy()
        if _kind(value) == "text" and isinstance(node, ast.Name):
            name = self._find(node)
            codes = self.table.columns[name].codes
            if codes is not None:
                return codes
            fault = not_a_number(self.table, name)
            if fault:
                raise StudyError(say("error_mend_number", fault=fault))
        given = say("error_a_date" if _kind(value) == "date" else "error_what_text")
        raise StudyError(say("error_number_needed", given=given))

    def _date(self, node: ast.expr, value: pd.Series | None = None, stated: str | None = None) -> pd.Series:
        value = self._eval(node) if value is None else value
        if _kind(value) == "date":
            return value
        name = self._find(node) if isinstance(node, ast.Name) else None
        text = self.table.columns[name].labels if name else pa.array(value, from_pandas=True).cast(pa.string())
        what = say("error_in_column", name=name) if name else say("error_in_expression")
        days, form = read_dates(text, what, stated, self.calendar.formats.get(name or ""))
        if name and not stated:
            self.calendar.formats.setdefault(name, form)
        elif name:
            self.calendar.stated[name] = form
        if isinstance(node, ast.Constant) and len(days) and days.iloc[0] in self.calendar.moved:
            days[:] = self.calendar.moved[days.iloc[0]]
        return days

    def _days(self, later_node: ast.expr, later: pd.Series, earlier: pd.Series) -> pd.Series:
        days = (later - earlier) / pd.Timedelta(days=1)
        if is_written_date(later_node):
            self.calendar.counted(days)
        return days

    def _unary(self, node: ast.UnaryOp) -> pd.Series:
        value = self._number(node.operand)
        if isinstance(node.op, ast.Invert):
            raise _not_allowed()
        if isinstance(node.op, ast.Not):
            return pd.Series(1 - _truth(value))
        return pd.Series(-value if isinstance(node.op, ast.USub) else value)

    def _binary(self, node: ast.BinOp) -> pd.Series:
        if type(node.op) not in _ARITHMETIC:
            raise _not_allowed()
        left = self._eval(node.left)
        right = self._eval(node.right)
        if isinstance(node.op, ast.Sub) and "date" in (_kind(left), _kind(right)):
            return self._days(node.left, self._date(node.left, left), self._date(node.right, right))
        return pd.Series(self._arithmetic(node, self._number(node.left, left), self._number(node.right, right)))

    def _arithmetic(self, node: ast.BinOp, left: Floats, right: Floats) -> Floats:
        """The result, less the rounding noise that would later pass for variance."""
        result = _ARITHMETIC[type(node.op)](left, right)
        left_sizes = self._largest_terms.pop(node.left, np.abs(left))
        right_sizes = self._largest_terms.pop(node.right, np.abs(right))
        if not isinstance(node.op, ast.Add | ast.Sub):
            return cleaned(result, np.abs(result))
        self._largest_terms[node] = np.maximum(left_sizes, right_sizes)
        return cleaned(result, self._largest_terms[node])

    def _logic(self, node: ast.BoolOp) -> pd.Series:
        conditions = [_truth(self._number(part)) for part in node.values]
        return _combine(conditions, any_one=isinstance(node.op, ast.Or))

    def _compare(self, node: ast.Compare) -> pd.Series:
        results = []
        for left, op, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            value = self._eval(left)
            if type(op) in _COMPARISONS:
                results.append(self._relate(left, value, _COMPARISONS[type(op)], right))
            elif isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple) and right.elts:
                matches = [self._relate(left, value, operator.eq, item) for item in right.elts]
                listed = _combine(matches, any_one=True).to_numpy()
                results.append(listed if isinstance(op, ast.In) else 1 - listed)
            else:
                raise _not_allowed()
        return _combine(results, any_one=False)

    def _relate(self, left: ast.expr, value: pd.Series, relation: Callable[[Any, Any], Any], right: ast.expr) -> Floats:
        """A comparison of the two sides as dates, as text or as numbers. `value` is that of `left`."""
        nodes = [left, right]
        values = [value, self._eval(right)]
        kinds = set(map(_kind, values))
        columns = [self._named(node) for node in nodes]
        both_coded = all(column is not None and column.codes is not None for column in columns)
        both_text = kinds == {"text"} and not both_coded
        has_exact_constant = any(is_quoted(node) or _is_long_id(node) for node in nodes)
        is_equality = relation in (operator.eq, operator.ne)
        if "date" in kinds or (both_text and not is_equality):
            first, second = map(self._date, nodes, values, strict=True)
        elif is_equality and (both_text or has_exact_constant):
            # Text is compared with the cells as written, so that "007" and "NA" can be picked out.
            first, second = map(self._as_written, nodes, values, strict=True)
        else:
            first, second = (pd.Series(numbers) for numbers in map(self._number, nodes, values, strict=True))
        return np.where(first.isna() | second.isna(), np.nan, relation(first, second))

    def _choose(self, node: ast.IfExp) -> pd.Series:
        test = self._number(node.test)
        yes = self._eval(node.body)
        no = self._eval(node.orelse)
        _check_same_kind(yes, no)
        return yes.where(test != 0, no).mask(np.isnan(test))

    def _call(self, node: ast.Call) -> pd.Series:
        if not isinstance(node.func, ast.Name) or node.keywords:
            raise _not_allowed()
        name = node.func.id.lower()
        args = node.args
        if name in ACROSS and (len(args) > 1 or node in self.expression.across):
            return self._across(name, np.array([self._number(argument) for argument in args]))
        if name in _SUMMARIES:
            return self._summarise(name, args)
        if name not in _ARGUMENT_COUNTS:
            raise StudyError(say("error_no_function", name=name, hint=suggest(name, [*_ARGUMENT_COUNTS, *_SUMMARIES])))
        if len(args) not in _ARGUMENT_COUNTS[name]:
            counts = either(map(str, _ARGUMENT_COUNTS[name]))
            raise StudyError(say("error_argument_count", name=name, counts=counts))
        match name:
            case "missing":
                return self._eval(args[0]).isna().astype(float)
            case "fill":
                value, other = map(self._eval, args)
                _check_same_kind(value, other)
                self.filled += int((value.isna() & other.notna()).sum())
                return value.fillna(other)
            case "only":
                value = self._eval(args[0])
                kept = _truth(self._number(args[1])) == 1
                self.emptied += int((value.notna() & ~kept).sum())
                return value.where(kept)
            case "date":
                stated = str(_literal(args[1])) if len(args) == 2 else None
                return self._date(args[0], stated=stated)
            case "days":
                return self._days(args[0], self._date(args[0]), self._date(args[1]))
            case "year" | "month":
                return getattr(self._date(args[0]).dt, name).astype(float)
            case "round":
                decimals = self._number(args[1]) if len(args) == 2 else np.zeros(1)
                return pd.Series(_rounded(self._number(args[0]), decimals))
        return pd.Series(_MATHS[name](self._number(args[0])))

    def _across(self, name: str, columns: Floats) -> pd.Series:
        """A mean is of the values that a row has. A sum or an extreme of only some would mislead, so it is missing."""
        if name in ("min", "max"):
            return pd.Series(getattr(columns, name)(axis=0))
        total = np.nansum(columns, axis=0) if name == "mean" else columns.sum(axis=0)
        total = cleaned(total, np.fmax.reduce(np.abs(columns), axis=0))
        return pd.Series(total / (~np.isnan(columns)).sum(axis=0) if name == "mean" else total)

    def _summarise(self, name: str, args: list[ast.expr]) -> pd.Series:
        if self.source is None:
            hint = say("error_across_columns", name=name) if name in ACROSS else ""
            raise StudyError(say("error_summary_misplaced", name=name, hint=hint))
        groups = self.source.groups
        if name == "count" and not args:
            return pd.Series(np.bincount(groups).astype(float))
        if len(args) != 1:
            raise StudyError(say("error_one_argument", name=name))
        inner = Evaluator(self.expression, self.source.table, self.calendar)
        value = inner._eval(args[0])
        column = inner._named(args[0])
        numbers_as_text = column is not None and (len(column.unreadable) > 0 or column.codes is not None)
        holds_numbers = _kind(value) == "number" or numbers_as_text
        if name == "distinct" and column:
            value = column.labels.to_pandas()
        elif name in ("min", "max") and not holds_numbers:
            value = inner._date(args[0], value)
        elif name not in ("count", "distinct", "first", "last"):
            value = pd.Series(inner._number(args[0], value))
        self.filled += inner.filled
        grouped = value.groupby(groups)
        if name in ("sum", "mean"):
            result = pd.Series(_sums(value, groups))
            result /= grouped.count().to_numpy() if name == "mean" else 1
            if name == "sum" and not self.expression.calls("only"):
                self.not_summed = max(self.not_summed, int(value.isna().sum()))
        elif name == "count":
            result = grouped.count().astype(float)
        elif name == "distinct":
            result = grouped.nunique().astype(float)
        else:
            result = grouped.agg(name)
        return result.reset_index(drop=True)


def _sums(values: pd.Series, groups: Ints) -> Floats:
    """For each group. Terms that cancel give exactly 0, and a group with no value has no sum."""
    sums = values.groupby(groups).sum(min_count=1).to_numpy()
    return cleaned(sums, values.abs().groupby(groups).max().to_numpy())


def _is_long_id(node: ast.expr) -> bool:
    """Whether a node is a written number with more digits than a float can tell apart."""
    return isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value >= EXACT_WHOLE


def _literal(node: ast.expr) -> Any:
    if not isinstance(node, ast.Constant):
        raise _not_allowed()
    return node.value


def _check_same_kind(value: pd.Series, other: pd.Series) -> None:
    if _kind(value) != _kind(other):
        raise StudyError(
            say(
                "error_kinds_differ",
                kind=say(f"error_what_{_kind(value)}"),
                other_kind=say(f"error_what_{_kind(other)}"),
            )
        )


def _rounded(values: Floats, decimals: Floats) -> Floats:
    # 100000 is an exact float and 0.00001 is not, so the scale is never a negative power.
    scale = 10 ** np.abs(decimals)
    return np.where(decimals < 0, np.round(values / scale) * scale, np.round(values * scale) / scale)


def _truth(value: Floats) -> Floats:
    """1 for any number but 0. NaN stays."""
    return np.abs(np.sign(value))


def _combine(conditions: list[Floats], any_one: bool) -> pd.Series:
    """`or` or `and`. One decisive condition settles the result even if another cannot be told."""
    decided = reduce(operator.or_, (condition == any_one for condition in conditions))
    return pd.Series(np.where(decided, float(any_one), reduce(np.maximum, conditions)))
