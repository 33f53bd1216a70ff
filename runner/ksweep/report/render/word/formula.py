r"""Word's own formulas (Office Math), from a few pieces of TeX's notation.

x_ij and x^2 take a run of letters and digits, or a {group}. Round brackets grow with what they hold. The commands are
\frac{}{}, \sqrt{}, \bar{}, \abs{}, \norm{}, \text{}, \sum{from}{to}{term}, \min{over} and \max{over}.
"""

import re
from collections import deque
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

_TOKEN = re.compile(r"\\text\{[^}]*\}|\\[a-z]+|(?<=[_^])[^\W_]+|[0-9]+(?:[.,][0-9]+)*(?:e[+-][0-9]+)?|\S")
_CLOSING = {"{": "}", "(": ")"}
_FENCES = {r"\abs": "|", r"\norm": "‖"}
_SCRIPTS = {"_": "sub", "^": "sup"}

Elements = list[Any]


def _element(tag: str, *children: Any, val: str | None = None) -> Any:
    element = OxmlElement(f"m:{tag}", {} if val is None else {qn("m:val"): val})
    element.extend(children)
    return element


def _run(text: str, upright: bool = False) -> Any:
    letters = _element("t")
    letters.text = text
    font = OxmlElement("w:rPr")
    font.append(OxmlElement("w:rFonts", {qn("w:ascii"): "Cambria Math", qn("w:hAnsi"): "Cambria Math"}))
    style = [_element("rPr", _element("nor"))] if upright else []
    return _element("r", *style, font, letters)


class _Parser:
    """Takes any text: what it does not know is set as it stands."""

    def __init__(self, source: str) -> None:
        self.tokens = deque(_TOKEN.findall(source))

    def sequence(self, end: str | None = None) -> Elements:
        elements: Elements = []
        while self.tokens and self.tokens[0] != end:
            elements += self._with_scripts(self._atom())
        if self.tokens:
            self.tokens.popleft()
        return elements

    def _argument(self, tag: str) -> Any:
        return _element(tag, *self._atom())

    def _with_scripts(self, base: Elements) -> Elements:
        scripts = {}
        while self.tokens and self.tokens[0] in _SCRIPTS:
            tag = _SCRIPTS[self.tokens.popleft()]
            scripts[tag] = self._argument(tag)
        if not scripts:
            return base
        tags = sorted(scripts)
        return [_element("s" + "".join(map(str.title, tags)), _element("e", *base), *(scripts[tag] for tag in tags))]

    def _atom(self) -> Elements:
        if not self.tokens:
            return []
        token = self.tokens.popleft()
        if token in _CLOSING:
            inside = self.sequence(_CLOSING[token])
            return inside if token == "{" else [_element("d", _element("e", *inside))]
        return [self._command(token)]

    def _sum(self) -> Any:
        start = self._argument("sub")
        end = self._argument("sup")
        hidden = [] if len(end) else [_element("supHide", val="1")]
        settings = _element("naryPr", _element("chr", val="∑"), _element("limLoc", val="undOvr"), *hidden)
        return _element("nary", settings, start, end, self._argument("e"))

    def _command(self, token: str) -> Any:
        if token.startswith(r"\text{"):
            return _run(token[len(r"\text{") : -1], upright=True)
        if token in _FENCES:
            sides = (_element(side, val=_FENCES[token]) for side in ("begChr", "endChr"))
            return _element("d", _element("dPr", *sides), self._argument("e"))
        match token:
            case r"\frac":
                return _element("f", self._argument("num"), self._argument("den"))
            case r"\sqrt":
                settings = _element("radPr", _element("degHide", val="1"))
                return _element("rad", settings, _element("deg"), self._argument("e"))
            case r"\bar":
                return _element("bar", _element("barPr", _element("pos", val="top")), self._argument("e"))
            case r"\sum":
                return self._sum()
            case r"\min" | r"\max":
                return _element("limLow", _element("e", _run(token[1:], upright=True)), self._argument("lim"))
        return _run(token)


def inline(source: str) -> Any:
    """The XML of a formula within a line of text."""
    return _element("oMath", *_Parser(source).sequence())


def displayed(source: str) -> Any:
    """The XML of a formula on a line of its own."""
    return _element("oMathPara", inline(source))
