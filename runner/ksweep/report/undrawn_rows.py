"""The rows of a long table that the figures do not draw, so that the page can still find and count them."""

from dataclasses import dataclass, field

from ksweep.report.narrator import Narrator
from ksweep.result import rows as row_files

_MOST_ROWS = 100_000
_MOST_ID_LETTERS = 800_000
_MOST_LABELS = 3_000_000


@dataclass(frozen=True)
class UndrawnRows:
    ids: list[str] = field(default_factory=list)
    labels: dict[str, list[int]] = field(default_factory=dict)
    """By candidate. Only those that there is room for, which always include the chosen one."""


def _by_interest(narrator: Narrator) -> list[str]:
    """The candidates that a reader is likely to switch to, first."""
    chosen = narrator.chosen

    def remoteness(name: str) -> tuple[bool, bool, int, int]:
        candidate = narrator.candidates[name]
        differences = (candidate.pipeline != chosen.pipeline) + (candidate.method != chosen.method)
        return name != chosen.name, name not in narrator.evidence.finalists, differences, abs(candidate.k - chosen.k)

    return sorted(narrator.candidates, key=remoteness)


def undrawn_rows(narrator: Narrator) -> UndrawnRows:
    """Empty if every row is drawn, or if the others are too many for a page."""
    dataset = narrator.results.dataset
    if not narrator.candidates or not narrator.details.rows.sampled or dataset.rows_used > _MOST_ROWS:
        return UndrawnRows()
    names = _by_interest(narrator)[: _MOST_LABELS // dataset.rows_used]
    columns = {name: position for position, name in enumerate(narrator.candidates, 1)}
    ids, labels = row_files.read_lists(narrator.files.file("labels.csv"), [columns[name] for name in names])
    chosen_labels = labels[0]  # None for a row that was left out
    drawn = set(narrator.details.rows.positions)
    # Rows with the same labels are put together, and then take very little room when the page is compressed.
    undrawn = sorted(
        line
        for position, line in enumerate(zip(*labels, ids, strict=True))
        if chosen_labels[position] is not None and position not in drawn
    )
    *sorted_labels, sorted_ids = map(list, zip(*undrawn, strict=True))
    if sum(map(len, sorted_ids)) > _MOST_ID_LETTERS:
        return UndrawnRows()
    return UndrawnRows(sorted_ids, dict(zip(names, sorted_labels, strict=True)))
