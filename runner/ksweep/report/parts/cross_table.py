"""The counts of one partition against another."""

from ksweep.report.blocks import Row, Table, number
from ksweep.report.narrator import Narrator


def cross_table(narrator: Narrator, counts: list[list[int]], *, key: str, title: str, folded: bool) -> Table:
    """The chosen clusters by those of another partition. Row and column 0 are noise, shown only if there is any."""
    shown = [label for label, column in enumerate(zip(*counts, strict=True)) if label or any(column)]
    rows: list[Row] = []
    for label, row in enumerate(counts):
        if label or any(row):
            figures = [number(row[other], strong=row[other] == max(row) > 0) for other in shown]
            rows.append([narrator.cluster(narrator.chosen, label), *figures])
    head = [narrator.text("cluster"), *(str(label) if label else narrator.text("noise") for label in shown)]
    return Table(key=key, title=title, head=head, rows=rows, folded=folded)
