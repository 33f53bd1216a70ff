"""The lines of `filter` that leave out subtotals, statistics and groups of countries."""

import numpy as np

from ksweep_steps.message import Message, say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Keys, Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import measurements
from ksweep_steps.shapes.panels import crossing
from ksweep_steps.table.groups import groups_of
from ksweep_steps.table.table import Table
from ksweep_steps.table.totals import DOUBT, MOST_ROWS, summaries

_MOST_LABEL_COLUMNS = 3
_MOST_ON_OWN_LINES = 8
_LONGEST_LIST = 1500


def _one_period(table: Table) -> Table:
    """A panel has its summaries in each period. Those of the fullest will do."""
    pair = crossing(table)
    if pair is None:
        return table
    periods = groups_of(table, [pair.period])
    return table.take(np.flatnonzero(periods == np.bincount(periods).argmax()))


def _conditions(name: str, kinds: dict[str, str]) -> dict[str, Message]:
    """A line for each label, or a list with a label on each line."""
    column = wording.column(name)
    if len(kinds) <= _MOST_ON_OWN_LINES:
        return {f"{column} != {wording.text(label)}": say(f"note_{kind}") for label, kind in kinds.items()}
    lists = [""]
    for label in kinds:
        if len(lists[-1]) > _LONGEST_LIST:
            lists.append("")
        lists[-1] += f"{wording.text(label)},\n"
    return {f"{column} not in [\n{labels}]": say("note_summaries") for labels in lists}


@recogniser(Stage.ROWS)
def summary_rows(table: Table) -> Shape | Question | None:
    texts = [name for name, column in table.columns.items() if column.values is None][:_MOST_LABEL_COLUMNS]
    if not texts:
        return None
    table = _one_period(table)
    measured = measurements(table) if len(table) <= MOST_ROWS else {}
    if not measured:
        return None
    values = np.array(list(measured.values())).T
    conditions: dict[str, Message] = {}
    doubts: dict[str, Message] = {}
    names = []
    doubted: list[str] = []
    kept = np.arange(len(table))
    for name in texts:
        labels = table.columns[name].text.take(kept).to_pylist()
        rows = summaries(labels, values[kept])
        # A label that an ordinary row has too, such as its region's, cannot pick out the summary.
        ordinary = {label for row, label in enumerate(labels) if row not in rows}
        kinds = {labels[row]: kind for row, kind in rows.items() if labels[row] not in ordinary}
        proven = {label: kind for label, kind in kinds.items() if kind != DOUBT}
        unproven = {label: "total" for label in kinds if label not in proven}
        conditions |= _conditions(name, proven)
        doubts |= _conditions(name, unproven)
        names += [label or '""' for label in proven]
        doubted += unproven
        kept = kept[[label not in kinds for label in labels]]
    if doubts:
        kept_as_rows = {"filter": list(conditions)} if conditions else {"totals": "keep"}
        choices: list[Keys] = [{"filter": [*conditions, *doubts]}, kept_as_rows]
        return Question(asked=say("ask_summary_rows", rows=doubted), choices=choices)
    if not conditions:
        return None
    return Shape(seen=say("shape_summary_rows", rows=names), keys={"filter": list(conditions)}, notes=conditions)
