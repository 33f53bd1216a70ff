"""The figures of the spec's `expect` against ours."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Cell, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import Reproduction


def _places(figure: Reproduction) -> int:
    """One decimal more than was published, and none for a count."""
    if isinstance(figure.reproduced, int):
        return 0
    return len(figure.published.partition(".")[2]) + 1


def _row(narrator: Narrator, figure: Reproduction) -> Row:
    candidate = narrator.candidates.get(figure.subject)
    return [
        narrator.term("score", figure.figure),
        narrator.label(candidate) if candidate else figure.subject,
        Cell(figure.published, float(figure.published)),
        number(figure.reproduced, _places(figure)),
        Cell(f"± {figure.tolerance:g}", figure.tolerance),
        narrator.text("met" if figure.met else "not_met"),
    ]


def blocks(narrator: Narrator) -> Iterator[Block]:
    figures = narrator.results.expect
    if figures:
        yield Table(
            key="published",
            title=narrator.text("published_title"),
            head=narrator.texts("quantity", "subject", "published", "reproduced", "tolerance", "outcome"),
            rows=[_row(narrator, figure) for figure in figures],
            note=narrator.text("published_note", count=sum(figure.met for figure in figures), total=len(figures)),
        )
