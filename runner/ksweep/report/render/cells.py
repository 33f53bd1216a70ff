"""A table's cells as HTML. A study has very many, and a template would take most of the page's time over them."""

from functools import lru_cache
from html import escape

from markupsafe import Markup

from ksweep.report import colours
from ksweep.report.blocks import Cell, Table, printable


@lru_cache(4096)
def _escaped(text: str) -> str:
    return escape(printable(text))


def named(cluster: Cell) -> Markup:
    """A cluster's name, after its number on its colour."""
    style = f"background:{cluster.colour};color:{colours.ink_on(cluster.colour)}"
    return Markup(f'<span class="chip" style="{style}">{cluster.cluster}</span>{_escaped(cluster.text)}')


def _cell(entry: str | Cell, sortable: bool) -> str:
    if isinstance(entry, str):
        return f"<td>{_escaped(entry)}</td>"
    if entry.cluster is not None:
        return f'<td class="named">{named(entry)}</td>'
    text = _escaped(entry.text)
    if entry.link:
        return f'<td><a href="{_escaped(entry.link)}">{text}</a></td>'
    hint = f' data-tip="{_escaped(entry.hint)}"' if entry.hint else ""
    value = f' data-value="{entry.value:.9g}"' if sortable and entry.value is not None else ""
    return f'<td class="n"{hint}{value}>{f"<b>{text}</b>" if entry.strong else text}</td>'


def body(table: Table) -> Markup:
    """Its rows, with all text escaped."""
    sortable = bool(table.filters)
    lines = []
    for position, row in enumerate(table.rows):
        opening = '<tr class="marked">' if position == table.marked else "<tr>"
        lines.append(f"{opening}{''.join([_cell(entry, sortable) for entry in row])}</tr>")
    return Markup("\n".join(lines))
