"""The counts of one partition against another."""

from ksweep.report.blocks import Cell, Row, Table, number


def cross_table(counts: list[list[int]], down: list[Cell], across: list[Cell], *, key: str, title: str) -> Table:
    """`down` and `across` are the clusters by label. Row and column 0 are noise, shown only if there is any."""
    shown = [label for label, column in enumerate(zip(*counts, strict=True)) if label or any(column)]
    rows: list[Row] = []
    for label, row in enumerate(counts):
        if label or any(row):
            figures = [number(row[other], strong=0 < row[other] == max(row)) for other in shown]
            rows.append([down[label], *figures])
    return Table(key=key, title=title, head=["", *(across[label] for label in shown)], rows=rows)
