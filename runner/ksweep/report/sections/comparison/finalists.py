"""The finalists against each other: in each other's spaces, and row by row."""

from collections.abc import Iterator
from itertools import combinations
from string import ascii_uppercase

from ksweep.report.blocks import Block, Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.cross_table import cross_table
from ksweep.report.parts.heatmap import heatmap

_MOST_NAMED_ROWS = 12


def _silhouette(narrator: Narrator, finalist: str, space: str) -> float | None:
    scores = narrator.evidence.cross_space[finalist].get(space)
    return scores.silhouette if scores else None


def _best_silhouette(narrator: Narrator, space: str) -> float | None:
    widths = (_silhouette(narrator, finalist, space) for finalist in narrator.evidence.finalists)
    return max((width for width in widths if width is not None), default=None)


def _wins_note(narrator: Narrator, spaces: list[str]) -> str:
    """In how many spaces no other pipeline's best candidate beats the chosen one."""
    rivals = narrator.results.choice.ranking[1:]
    if not rivals:
        return ""
    wins = 0
    for space in spaces:
        width = _silhouette(narrator, narrator.chosen.name, space)
        best_rival = max(_silhouette(narrator, rival, space) or -1 for rival in rivals)
        if width is not None and width >= best_rival:
            wins += 1
    return narrator.text("cross_wins", count=wins, total=len(spaces))


def _cross_space(narrator: Narrator) -> Iterator[Table]:
    evidence = narrator.evidence
    spaces = list(dict.fromkeys(space for name in evidence.finalists for space in evidence.cross_space[name]))
    if len(spaces) < 2:
        return
    best = {space: _best_silhouette(narrator, space) for space in spaces}
    rows: list[Row] = []
    for finalist in narrator.finalists:
        widths = {space: _silhouette(narrator, finalist.name, space) for space in spaces}
        figures = [number(width, 3, strong=width == best[space]) for space, width in widths.items()]
        rows.append([narrator.label(finalist), *figures])
    yield Table(
        key="cross-space",
        title=narrator.text("cross_title"),
        head=[narrator.text("candidate"), *map(narrator.space, spaces)],
        rows=rows,
        note=narrator.sentences(narrator.text("cross_note"), _wins_note(narrator, spaces)),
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


def _moved_rows(narrator: Narrator) -> Iterator[Table]:
    """The rows that other finalists place differently, then a cross table for each such finalist."""
    chosen = narrator.label(narrator.chosen)
    rows: list[Row] = []
    cross_tables = []
    for finalist in narrator.finalists:
        against = narrator.details_of(finalist).against_chosen
        if finalist is narrator.chosen or against is None or not against.moved_count:
            continue
        label = narrator.label(finalist)
        ids = [narrator.ids[row] for row in against.moved]
        rows.append([label, number(against.moved_count), narrator.listing(ids, _MOST_NAMED_ROWS, against.moved_count)])
        title = narrator.text("crossed_title", a=chosen, b=label)
        cross_tables.append(cross_table(narrator, against.table, key=f"crossed-{len(rows)}", title=title, folded=True))
    if rows:
        yield Table(
            key="moved",
            title=narrator.text("moved_title"),
            head=narrator.texts("candidate", "rows", "which"),
            rows=rows,
            note=narrator.text("moved_note", label=chosen),
        )
        yield from cross_tables


def blocks(narrator: Narrator) -> Iterator[Block]:
    if len(narrator.finalists) > 1:
        yield from _cross_space(narrator)
        yield _agreement(narrator)
        yield from _moved_rows(narrator)
