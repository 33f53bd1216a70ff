"""The syntax of an expression: Python's, with backticks around column names that are not plain words."""

import ast
import re
import warnings
from collections.abc import Callable

from ksweep_steps.errors import StudyError
from ksweep_steps.message import in_turn, say
from ksweep_steps.table.spec import DatasetSpec

LONGEST = 2000
SYNTAX = say("error_expression_syntax")
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`((?:[^`]|``)+)`""")
_RANGE = re.compile(r"(?<![\w.])([^\W\d]\w*|\d+)\s*\.\.\s*(\w+)")
_STARRED = re.compile(r"(?<=[(,])\s*(\*?\w+\*|\*\w+|\*)\s*(?=[,)])")
ACROSS = ("sum", "mean", "min", "max")


class Expression:
    """The syntax tree of an expression. Raises StudyError if the source is none."""

    def __init__(self, source: str) -> None:
        if len(source) > LONGEST:
            raise StudyError(say("error_expression_too_long", longest=LONGEST))
        self.quoted: dict[str, str] = {}
        self.across: set[ast.Call] = set()
        """The calls that go across the columns of a pattern, though it may match only one."""
        one_line = " ".join(self._in_python(source).strip().splitlines())
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(one_line, mode="eval").body
        except SyntaxError, ValueError, RecursionError, MemoryError:
            text = say("error_not_an_expression", source=source, syntax=SYNTAX)
            if re.search("[（），“”‘’＞＜＝]", source):
                text = in_turn(text, say("error_plain_marks"))
            raise StudyError(text) from None

    def _in_python(self, source: str) -> str:
        """With a plain word in the place of each name in backticks, each range and each pattern."""
        texts: list[str] = []

        def set_aside(match: re.Match[str]) -> str:
            if match[2]:
                return self._stand_in(match[2].replace("``", "`"))
            texts.append(match[1])
            return '""'

        def as_range(match: re.Match[str]) -> str:
            return self._stand_in("..".join(self.quoted.get(end, end) for end in match.groups()))

        code = _RANGE.sub(as_range, _QUOTED.sub(set_aside, source))
        code = _STARRED.sub(lambda match: self._stand_in(match[1]), code)
        return re.sub('""', lambda _: texts.pop(0) if texts else '""', code)

    def _stand_in(self, name: str) -> str:
        key = f"_quoted_{len(self.quoted)}_"
        self.quoted[key] = name
        return f" {key} "

    def expand(self, columns_of: Callable[[str], list[str]]) -> None:
        """Puts the columns in the place of each pattern inside sum(), mean(), min() or max()."""
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        for call in calls:
            if not any(_calls(call, function) for function in ACROSS):
                continue
            arguments: list[ast.expr] = []
            for argument in call.args:
                columns = columns_of(self.name(argument)) if isinstance(argument, ast.Name) else []
                if columns:
                    arguments += [ast.Name(self._stand_in(column).strip()) for column in columns]
                    self.across.add(call)
                else:
                    arguments.append(argument)
            call.args = arguments

    def name(self, node: ast.Name) -> str:
        """As the source wrote it, without backticks."""
        return self.quoted.get(node.id, node.id)

    @property
    def names(self) -> list[str]:
        """The columns it refers to."""
        nodes = list(ast.walk(self.tree))
        functions = {node.func for node in nodes if isinstance(node, ast.Call)}
        names = [self.name(node) for node in nodes if isinstance(node, ast.Name) and node not in functions]
        return list(dict.fromkeys(names))

    def calls(self, *functions: str) -> bool:
        called = (node.func for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return any(isinstance(function, ast.Name) and function.id.lower() in functions for function in called)

    @property
    def texts(self) -> list[str]:
        """What it has in quotes."""
        constants = (node.value for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    @property
    def reference_dates(self) -> list[ast.expr]:
        """The written dates that it counts days up to, as in days("2025-01-01", ordered)."""
        ends = []
        for node in ast.walk(self.tree):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
                ends.append(node.left)
            elif isinstance(node, ast.Call) and _calls(node, "days"):
                ends.append(node.args[0])
        return [node for node in ends if is_written_date(node)]


def _calls(node: ast.Call, function: str) -> bool:
    return isinstance(node.func, ast.Name) and node.func.id.lower() == function and bool(node.args)


def is_written_date(node: ast.expr) -> bool:
    """Whether a node that stands for a date is text in quotes, alone or inside date()."""
    if isinstance(node, ast.Call) and _calls(node, "date"):
        node = node.args[0]
    return is_quoted(node)


def is_quoted(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def expressions_of(spec: DatasetSpec) -> list[Expression]:
    summaries = spec.aggregate.columns.values() if spec.aggregate else []
    return [Expression(source) for source in (*spec.derive.values(), *spec.filter, *summaries)]


def columns_in_expressions(spec: DatasetSpec) -> list[str]:
    return [name for expression in expressions_of(spec) for name in expression.names]
