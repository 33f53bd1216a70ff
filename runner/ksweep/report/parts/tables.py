"""A table made from its columns."""

from collections.abc import Iterable, Mapping

from ksweep.report.blocks import Cell, Table, decimals, number, p_is
from ksweep.report.narrator import Narrator
from ksweep_steps.facts import ChiSquare

Column = Iterable[str | Cell]


def by_columns(key: str, title: str, columns: Iterable[tuple[str, Column]], note: str = "") -> Table:
    """Each column comes after its heading."""
    head, cells = zip(*columns, strict=True)
    return Table(key=key, title=title, head=head, rows=list(zip(*cells, strict=True)), note=note)


def headed(narrator: Narrator, columns: Mapping[str, Column]) -> list[tuple[str, Column]]:
    """For columns that are given by the code of their heading."""
    return [(narrator.text(code), cells) for code, cells in columns.items()]


def figures(values: Iterable[float | None], places: int | None = 3) -> list[Cell]:
    return [number(value, places) for value in values]


def coefficients(values: Iterable[float]) -> list[Cell]:
    """With digits enough to compute by."""
    return [number(value, max(4, decimals(value))) for value in values]


def chi_square(narrator: Narrator, test: ChiSquare) -> str:
    """As it stands in a sentence."""
    return narrator.text("chi_square_is", chi2=test.chi2, df=test.df, p=p_is(test.p))
