"""The expressions of `derive`, `filter` and `aggregate`, evaluated on whole columns.

Only the syntax listed in `Evaluator.nodes` has a meaning, so there is no attribute, import or loop. Every number
is a float, so 9**9**9 is infinity at once. A condition is 1, 0, or NaN where it cannot be told.
"""

import ast
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from simpleeval import InvalidExpression, SimpleEval

from ksweep_steps.errors import StudyError
from ksweep_steps.names import find_columns, suggest
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.cells import not_a_number
from ksweep_steps.table.dates import read_dates
from ksweep_steps.table.expression import LONGEST, SYNTAX, Expression
from ksweep_steps.table.table import Column, Table, mask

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
_ARGUMENTS = dict.fromkeys([*_MATHS, "missing", "year", "month"], (1, 1)) | {
    "round": (1, 2),
    "date": (1, 2),
    "days": (2, 2),
    "fill": (2, 2),
    "min": (2, LONGEST),
    "max": (2, LONGEST),
}
_SUMMARIES = ("sum", "mean", "median", "std", "min", "max", "count", "distinct", "first", "last")


def _kind(value: pd.Series) -> str:
    return {"f": "number", "M": "date"}.get(value.dtype.kind, "text")


class Evaluator(SimpleEval):
    """Values are Series of numbers, dates or text. With `source`, each row of `table` is a group of its rows."""

    def __init__(
        self, expression: Expression, table: Table, dates: dict[str, str], source: tuple[Table, Ints] | None = None
    ) -> None:
        super().__init__(operators={}, functions={}, names={})
        self.expression, self.table, self.dates, self.source = expression, table, dates, source
        self.nodes = {
            ast.Constant: self._constant,
            ast.Name: self._column,
            ast.UnaryOp: self._unary,
            ast.BinOp: self._binary,
            ast.BoolOp: self._logic,
            ast.Compare: self._compare,
            ast.IfExp: self._choose,
            ast.Call: self._call,
        }

    def column(self) -> tuple[Column, int]:
        """The result, and how many of its values were infinite and so count as missing."""
        try:
            with np.errstate(all="ignore"):
                value = self._eval(self.expression.tree)
        except (InvalidExpression, RecursionError):
            raise StudyError(f"That cannot be used in an expression. {SYNTAX}") from None
        if _kind(value) == "number":
            infinite = np.isinf(values := value.to_numpy())
            return Column.of_numbers(np.where(infinite, np.nan, values)), int(infinite.sum())
        cells = pa.array(value, from_pandas=True).cast(pa.date32() if _kind(value) == "date" else pa.string())
        return Column(cells, mask(cells.is_null())), 0

    def _find(self, node: ast.Name) -> str:
        names = list(self.table.columns)
        try:
            return names[find_columns([self.expression.name(node)], names)[0]]
        except StudyError:
            if self.source is None:
                raise
            name = self.expression.name(node)
            raise StudyError(f"'{name}' has several values for each key. Summarise it, as in sum({name}).") from None

    def _constant(self, node: ast.Constant) -> pd.Series:
        if not isinstance(node.value, int | float | str):
            raise InvalidExpression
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
        if (
            _kind(value) == "text"
            and isinstance(node, ast.Name)
            and (fault := not_a_number(self.table, self._find(node)))
        ):
            raise StudyError(f"{fault} Mend it, or list it under `na`. For dates use days(later, earlier).")
        raise StudyError(f"A number is needed where there is {_kind(value).replace('date', 'a date')}.")

    def _date(self, node: ast.expr, value: pd.Series | None = None, stated: str | None = None) -> pd.Series:
        value = self._eval(node) if value is None else value
        if _kind(value) == "date":
            return value
        name = self._find(node) if isinstance(node, ast.Name) else None
        text = self.table.columns[name].labels if name else pa.array(value, from_pandas=True).cast(pa.string())
        days, form = read_dates(
            text, f"column '{name}'" if name else "the expression", stated, self.dates.get(name or "")
        )
        if name and not stated:
            self.dates.setdefault(name, form)
        return days

    def _unary(self, node: ast.UnaryOp) -> pd.Series:
        value = self._number(node.operand)
        if isinstance(node.op, ast.Invert):
            raise InvalidExpression
        return pd.Series({ast.Not: 1 - _truth(value), ast.USub: -value}.get(type(node.op), value))

    def _binary(self, node: ast.BinOp) -> pd.Series:
        if type(node.op) not in _ARITHMETIC:
            raise InvalidExpression
        left, right = self._eval(node.left), self._eval(node.right)
        if isinstance(node.op, ast.Sub) and "date" in (_kind(left), _kind(right)):
            return (self._date(node.left, left) - self._date(node.right, right)) / pd.Timedelta(days=1)
        return pd.Series(_ARITHMETIC[type(node.op)](self._number(node.left, left), self._number(node.right, right)))

    def _logic(self, node: ast.BoolOp) -> pd.Series:
        return _combine([_truth(self._number(part)) for part in node.values], isinstance(node.op, ast.Or))

    def _compare(self, node: ast.Compare) -> pd.Series:
        results = []
        for left, op, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            value = self._eval(left)
            if type(op) in _COMPARISONS:
                results.append(self._relate(left, value, _COMPARISONS[type(op)], right))
            elif isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple) and right.elts:
                found = _combine([self._relate(left, value, operator.eq, item) for item in right.elts], True).to_numpy()
                results.append(found if isinstance(op, ast.In) else 1 - found)
            else:
                raise InvalidExpression
        return _combine(results, False)

    def _relate(self, left: ast.expr, value: pd.Series, relation: Callable[[Any, Any], Any], right: ast.expr) -> Floats:
        pairs = [(left, value), (right, self._eval(right))]
        kinds = {_kind(side) for _, side in pairs}
        quoted = any(isinstance(node, ast.Constant) and isinstance(node.value, str) for node, _ in pairs)
        equality = relation in (operator.eq, operator.ne)
        if "date" in kinds or (kinds == {"text"} and not equality):
            a, b = (self._date(*pair) for pair in pairs)
        elif equality and (quoted or kinds == {"text"}):
            # Text is compared with the cells as written, so that "007" and "NA" can be picked out.
            a, b = (
                self.table.columns[self._find(n)].text.to_pandas() if isinstance(n, ast.Name) else v for n, v in pairs
            )
        else:
            a, b = (pd.Series(self._number(*pair)) for pair in pairs)
        return np.where(a.isna() | b.isna(), np.nan, relation(a, b))

    def _choose(self, node: ast.IfExp) -> pd.Series:
        test, yes, no = self._number(node.test), self._eval(node.body), self._eval(node.orelse)
        return _same_kind(yes, no).where(test != 0, no).mask(np.isnan(test))

    def _call(self, node: ast.Call) -> pd.Series:
        if not isinstance(node.func, ast.Name) or node.keywords:
            raise InvalidExpression
        name, args = node.func.id.lower(), node.args
        if name in _SUMMARIES and (len(args) < 2 or name not in _ARGUMENTS):
            return self._summarise(name, args)
        if name not in _ARGUMENTS:
            raise StudyError(f"There is no function '{name}'. {suggest(name, [*_ARGUMENTS, *_SUMMARIES])}")
        fewest, most = _ARGUMENTS[name]
        if not fewest <= len(args) <= most:
            raise StudyError(f"{name}() takes {fewest if fewest == most else f'{fewest} or {most}'} in its brackets.")
        match name:
            case "missing":
                return self._eval(args[0]).isna().astype(float)
            case "fill":
                value, other = map(self._eval, args)
                return _same_kind(value, other).fillna(other)
            case "date":
                return self._date(args[0], stated=str(_literal(args[1])) if args[1:] else None)
            case "days":
                return (self._date(args[0]) - self._date(args[1])) / pd.Timedelta(days=1)
            case "year" | "month":
                return getattr(self._date(args[0]).dt, name).astype(float)
            case "round":
                scale = 10 ** self._number(args[1]) if args[1:] else 1
                return pd.Series(np.round(self._number(args[0]) * scale) / scale)
            case "min" | "max":
                return pd.Series(reduce(np.minimum if name == "min" else np.maximum, map(self._number, args)))
        return pd.Series(_MATHS[name](self._number(args[0])))

    def _summarise(self, name: str, args: list[ast.expr]) -> pd.Series:
        if self.source is None:
            raise StudyError(
                f"{name}() sums up the rows of a key, so it belongs under `aggregate`, and not inside another."
            )
        rows, groups = self.source
        if name == "count" and not args:
            return pd.Series(np.bincount(groups).astype(float))
        if len(args) != 1:
            raise StudyError(f"{name}() takes one column or expression.")
        inner = Evaluator(self.expression, rows, self.dates)
        value = inner._eval(args[0])
        if name in ("min", "max") and _kind(value) != "number" and not inner._is_spoilt(args[0]):
            value = inner._date(args[0], value)
        elif name not in ("count", "distinct", "first", "last"):
            value = pd.Series(inner._number(args[0], value))
        grouped = value.groupby(groups)
        result = grouped.sum(min_count=1) if name == "sum" else grouped.agg("nunique" if name == "distinct" else name)
        return (result.astype(float) if result.dtype.kind in "iu" else result).reset_index(drop=True)

    def _is_spoilt(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and len(self.table.columns[self._find(node)].unreadable) > 0


def _literal(node: ast.expr) -> Any:
    if not isinstance(node, ast.Constant):
        raise InvalidExpression
    return node.value


def _same_kind(value: pd.Series, other: pd.Series) -> pd.Series:
    if _kind(value) != _kind(other):
        raise StudyError(f"One result is of the kind {_kind(value)} and the other {_kind(other)}. They must be alike.")
    return value


def _truth(value: Floats) -> Floats:
    return np.abs(np.sign(value))


def _combine(conditions: list[Floats], any_one: bool) -> pd.Series:
    """`or` or `and`. One decisive condition settles the result even if another cannot be told."""
    decided = reduce(operator.or_, (condition == any_one for condition in conditions))
    return pd.Series(np.where(decided, float(any_one), reduce(np.maximum, conditions)))
