"""The finalists against each other: in each other's spaces, and row by row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from string import ascii_uppercase

from ksweep.report.blocks import Block, Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.cross_table import cross_table
from ksweep.report.parts.heatmap import heatmap
from ksweep.result.schema.results import CandidateRecord

_MOST_NAMED_ROWS = 500
_PLACES = 3


def _silhouette(narrator: Narrator, finalist: str, space: str) -> float | None:
    scores = narrator.evidence.cross_space[finalist].get(space)
    return scores.silhouette if scores else None


def _is_best(narrator: Narrator, finalist: str, space: str) -> bool:
    """Judged by the figures as they are printed."""
    widths = {name: _silhouette(narrator, name, space) for name in narrator.evidence.finalists}
    printed = {name: round(width, _PLACES) for name, width in widths.items() if width is not None}
    return finalist in printed and printed[finalist] == max(printed.values())


def _cross_space(narrator: Narrator) -> Iterator[Table]:
    evidence = narrator.evidence
    spaces = list(dict.fromkeys(space for name in evidence.finalists for space in evidence.cross_space[name]))
    if len(spaces) < 2:
        return
    rows: list[Row] = []
    for name in evidence.finalists:
        figures = [
            number(_silhouette(narrator, name, space), _PLACES, strong=_is_best(narrator, name, space))
            for space in spaces
        ]
        rows.append([narrator.label(narrator.candidates[name]), *figures])
    wins = sum(_is_best(narrator, narrator.chosen.name, space) for space in spaces)
    yield Table(
        key="cross-space",
        title=narrator.text("cross_title"),
        head=[narrator.text("candidate"), *map(narrator.space, spaces)],
        rows=rows,
        note=narrator.sentences(
            narrator.text("cross_note"),
            narrator.text("cross_wins", count=wins, total=len(spaces)) if wins else "",
            narrator.text("cross_not_decisive") if wins < len(spaces) else "",
        ),
        marked=narrator.finalists.index(narrator.chosen),
    )


def _letter(position: int) -> str:
    """A to Z, then AA, BB and so on."""
    rounds, letter = divmod(position, len(ascii_uppercase))
    return ascii_uppercase[letter] * (rounds + 1)


def _agreement(narrator: Narrator) -> Figure:
    labels = [narrator.label(finalist) for finalist in narrator.finalists]
    letters = [_letter(position) for position in range(len(labels))]
    matrix = narrator.evidence.agreement
    lettered = [f"{label} ({letter})" for label, letter in zip(labels, letters, strict=True)]

    a, b = min(combinations(range(len(labels)), 2), key=lambda pair: matrix[pair[0]][pair[1]])
    if matrix[a][b] < 1:
        lowest = narrator.text("agreement_low", a=labels[a], b=labels[b], index=matrix[a][b])
    else:
        lowest = narrator.text("agreement_full")
    return Figure(
        key="agreement",
        title=narrator.text("agreement_title"),
        note=narrator.sentences(narrator.text("agreement_note"), lowest),
        panels=[heatmap(lettered, letters, matrix, reach=1)],
    )


def _streams(narrator: Narrator, finalist: CandidateRecord, moved: list[int]) -> Iterator[Row]:
    """A line for the rows that go from each chosen cluster to each of the finalist's."""
    before = narrator.details_of(narrator.chosen).labels
    after = narrator.details_of(finalist).labels
    ids: dict[tuple[int, int], list[str]] = defaultdict(list)
    for row in moved:
        ids[before[row], after[row]].append(narrator.ids[row])
    for (old, new), names in sorted(ids.items()):
        ends = [narrator.cluster(narrator.chosen, old), narrator.cluster(finalist, new)]
        yield [narrator.label(finalist), *ends, number(len(names)), narrator.listing(names, _MOST_NAMED_ROWS)]


def _moved_rows(narrator: Narrator) -> Iterator[Table]:
    """The rows that other finalists place differently, then a cross table for each such finalist."""
    chosen = narrator.chosen
    rows: list[Row] = []
    cross_tables: list[Table] = []
    for finalist in narrator.finalists:
        against = narrator.details_of(finalist).against_chosen
        if finalist is chosen or against is None or not against.moved_count:
            continue
        rows.extend(_streams(narrator, finalist, against.moved))
        table = cross_table(
            against.table,
            down=narrator.clusters_by_label(chosen),
            across=narrator.clusters_by_label(finalist),
            key=f"crossed-{len(cross_tables) + 1}",
            title=narrator.text("crossed_title", a=narrator.label(chosen), b=narrator.label(finalist)),
        )
        cross_tables.append(replace(table, folded=True))
    if rows:
        yield Table(
            key="moved",
            title=narrator.text("moved_finalists_title"),
            head=narrator.texts("candidate", "flow_from", "flow_to", "rows", "which"),
            rows=rows,
            note=narrator.sentences(narrator.text("moved_note", label=narrator.label(chosen)), narrator.sample_note()),
            folded=True,
        )
    yield from cross_tables


def blocks(narrator: Narrator) -> Iterator[Block]:
    if len(narrator.finalists) > 1:
        yield from _cross_space(narrator)
        yield _agreement(narrator)
        yield from _moved_rows(narrator)
