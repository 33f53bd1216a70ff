"""One name for each column, from a header of several rows."""

from collections import Counter
from collections.abc import Sequence

from ksweep_steps.table.reading.top import Row


def _joined(*parts: str) -> str:
    """With single spaces, since yearbooks spread a word across its merged cell."""
    return " ".join(" ".join(parts).split())


def under_groups(names: Row, groups: Row) -> Row:
    """Merged cells above the names supply those that are missing, and tell repeats apart."""
    uses = Counter(names)
    completed = []
    group = ""
    for upper, name in zip(groups, names, strict=True):
        group = upper or group
        if not name:
            completed.append(upper)
        elif uses[name] > 1:
            completed.append(_joined(group, name))
        else:
            completed.append(name)
    return completed


def over_subheads(names: Row, subheadings: Row) -> Row:
    """A name that is repeated, or merged across columns, takes the cell below it as its second half."""
    groups: Row = []
    for name, below in zip(names, subheadings, strict=True):
        continues_group = not name and below and groups
        groups.append(groups[-1] if continues_group else name)
    uses = Counter(groups)
    return [
        _joined(group, below) if uses[group] > 1 or not group else group
        for group, below in zip(groups, subheadings, strict=True)
    ]


def wrapped(names: Row, rows: Sequence[Row]) -> Row:
    """A name that runs on into the last of the header's rows is read down all of them."""
    completed = []
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        is_chinese = not any(cell.isascii() for cell in cells if cell)
        whole = "".join(cells) if is_chinese else _joined(*cells)
        completed.append(whole if cells[-1] else name)
    return completed
