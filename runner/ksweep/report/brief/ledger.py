"""The ledger in a line or two: the numbers that were not used, and what was filled, summed or left out."""

from collections import defaultdict
from itertools import groupby

from ksweep.report.narrator import Narrator
from ksweep_steps.table.ledger import ColumnRole, Entry

_MOST_NAMED_BRIEFLY = 3
_OWN_WAYS_BACK = {
    "role_weight": "ledger_weights",
    "role_cases": "ledger_weights",
    "role_not_summed": "ledger_unsummed",
    "role_varies": "ledger_unpivoted",
    "role_uncomputed": "read_uncomputed",
}
"""The text for the columns that `features` would not bring back, by their reason."""


def columns(narrator: Narrator) -> list[ColumnRole]:
    """Where the spec was drafted, its reasons take the place of "listed under exclude"."""
    drafted = narrator.files.run.drafted_roles
    return [column.because(drafted.get(column.name)) for column in narrator.files.table_details.ledger.columns]


def sentence(narrator: Narrator, entry: Entry, most_named: int) -> str:
    """What became of some rows or cells, and why."""
    reason = narrator.message(entry.reason)
    if not entry.is_of_each_row:
        return reason
    ids = narrator.listing(entry.names, most_named, entry.count)
    return narrator.text(
        "ledger_rows_named" if entry.names else "ledger_rows", count=entry.count, reason=reason, ids=ids
    )


def unused_numbers(narrator: Narrator, most_named: int) -> str:
    """Nothing if every column of numbers went into the answer."""
    unused = [column for column in columns(narrator) if column.numeric and column.role in ("left out", "describe")]
    groups = defaultdict(list)
    for column in unused:
        groups[_OWN_WAYS_BACK.get(column.reason.code, "ledger_unused")].append(column.name)
    pipeline = narrator.chosen_pipeline
    if pipeline:
        results = narrator.files.results
        clustered = set(results.pipelines[pipeline].clustered)
        groups["ledger_not_chosen"] = [name for name in results.dataset.features if name not in clustered]
    told = {code: narrator.listing(names, most_named) for code, names in groups.items() if names}
    return narrator.sentences(*(narrator.text(code, columns=names, pipeline=pipeline) for code, names in told.items()))


def changes(narrator: Narrator) -> str:
    """Nothing if every row was taken as it stands."""
    ledger = narrator.files.table_details.ledger
    sentences = []
    for (fate, key), alike in groupby([*ledger.rows, *ledger.cells], lambda entry: (entry.fate, entry.key)):
        entries = list(alike)
        if fate in ("not data", "used"):
            continue
        count = sum(entry.count for entry in entries)
        names = list(dict.fromkeys(name for entry in entries for name in entry.names))
        named = narrator.listing(names, _MOST_NAMED_BRIEFLY, count if fate == "left out" else None) if names else ""
        what = narrator.text(f"ledger_{fate.replace(' ', '_')}", count=count)
        what = narrator.text("ledger_with_names", what=what, names=named) if named else what
        sentences.append(narrator.text("ledger_with_key" if key else "ledger_without_key", what=what, key=key))
    return narrator.sentences(*sentences)


def lines(narrator: Narrator, most_named: int = 12) -> list[str]:
    return list(filter(None, [unused_numbers(narrator, most_named), changes(narrator)]))
