"""Blocks as HTML, through the templates. All text is escaped there, or in `cells.py`."""

import base64
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ksweep.report import blocks
from ksweep.report.render import cells

_HERE = Path(__file__).parent


def asset(name: str) -> Markup:
    """A style sheet or script of ours, to be set into the page as it is."""
    return Markup((_HERE / name).read_text(encoding="utf-8"))


def _import_map() -> Markup:
    """Each file of `script/` under its bare name, so that they import each other as modules within one page."""
    imports = {
        file.stem: "data:text/javascript;base64," + base64.b64encode(asset(f"script/{file.name}").encode()).decode()
        for file in sorted((_HERE / "script").glob("*.js"))
    }
    return Markup(json.dumps({"imports": imports}))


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
    environment.globals |= {
        "asset": asset,
        "import_map": _import_map,
        "cells": cells,
        "kind": lambda block: type(block).__name__,
    }
    return environment


def block_html(block: blocks.Block, text: Callable[..., str]) -> str:
    """`text` gives the catalogue's words."""
    macros: Any = _environment().get_template("blocks.html").module
    return str(macros.draw(block, text))


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
