"""Small pieces of a Word file. python-docx has no call for some, so they are written as XML."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import RGBColor
from docx.text.paragraph import Paragraph

from ksweep.report.blocks import Cell, printable


def add_child(parent: Any, tag: str, **attributes: object) -> Any:
    """Appends an XML element in Word's namespace, and gives it."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(element)
    return element


def add_field(paragraph: Paragraph, code: str, shown: object) -> None:
    """Text that Word keeps up to date."""
    add_child(paragraph.add_run()._r, "fldChar", fldCharType="begin")
    instruction = add_child(paragraph.add_run()._r, "instrText")
    instruction.set(qn("xml:space"), "preserve")
    instruction.text = f" {code} "
    add_child(paragraph.add_run()._r, "fldChar", fldCharType="separate")
    paragraph.add_run(str(shown))
    add_child(paragraph.add_run()._r, "fldChar", fldCharType="end")


@contextmanager
def bookmarked(paragraph: Paragraph, number: int) -> Iterator[None]:
    """What is added within can be referred to as `bookmark(number)`."""
    add_child(paragraph._p, "bookmarkStart", id=number, name=bookmark(number))
    yield
    add_child(paragraph._p, "bookmarkEnd", id=number)


def bookmark(number: int) -> str:
    """Named as Word names its own, which it hides."""
    return f"_Ref{number:09d}"


def add_cell_text(paragraph: Paragraph, entry: Cell) -> None:
    """After a square in its cluster's colour, if it has one."""
    if entry.cluster is not None:
        colour = entry.colour.removeprefix("#")
        paragraph.add_run("■\u00a0").font.color.rgb = RGBColor.from_string(colour)
    paragraph.add_run(printable(entry.written)).bold = entry.strong
