"""Blocks as HTML, through the templates. All text is escaped there."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ksweep.report import blocks, colours

_HERE = Path(__file__).parent


def asset(name: str) -> Markup:
    """A style sheet or script of ours, to be set into the page as it is."""
    return Markup((_HERE / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: blocks.printable(value) if type(value) is str else value,
    )
    environment.globals |= {"asset": asset, "colours": colours, "kind": lambda block: type(block).__name__}
    return environment


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
