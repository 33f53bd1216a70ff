"""The syntax of an expression: Python's, with backticks around column names that are not plain words."""

import ast
import re
import warnings

from ksweep_steps.errors import StudyError

LONGEST = 2000
SYNTAX = "Use + - * / **, == != < <= > >=, and, or, not, in. Put text in quotes, and odd column names in backticks."
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`((?:[^`]|``)+)`""")


class Expression:
    def __init__(self, source: str) -> None:
        if len(source) > LONGEST:
            raise StudyError(f"An expression may have at most {LONGEST:,} characters. Derive its parts first.")
        self.quoted: dict[str, str] = {}
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(
                    " ".join(_QUOTED.sub(self._stand_in, source).strip().splitlines()), mode="eval"
                ).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            width = (
                " Brackets, commas and quotes must be the plain ones."
                if re.search("[（），“”‘’＞＜＝]", source)
                else ""
            )
            raise StudyError(f"'{source}' is not an expression. {SYNTAX}{width}") from None

    def _stand_in(self, match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        self.quoted[key := f"_quoted_{len(self.quoted)}_"] = match[2].replace("``", "`")
        return f" {key} "

    def name(self, node: ast.Name) -> str:
        return self.quoted.get(node.id, node.id)

    @property
    def names(self) -> list[str]:
        """The columns it refers to."""
        nodes = list(ast.walk(self.tree))
        functions = {node.func for node in nodes if isinstance(node, ast.Call)}
        return list(dict.fromkeys(self.name(n) for n in nodes if isinstance(n, ast.Name) and n not in functions))
