"""A finished study in a screenful of text."""

from typing import TYPE_CHECKING

from ksweep.cli import components
from ksweep.cli.console import say, table
from ksweep.texts import english
from ksweep_steps.names import listing

if TYPE_CHECKING:
    from ksweep.result.compare import Movement
    from ksweep.result.files import ResultFiles
    from ksweep.result.schema.results import CandidateRecord, Results

_MOST_LINES = 12
_MOST_IDS = 5
_MOST_SIZES = 6


def _figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _table_read(files: "ResultFiles") -> None:
    size = files.results.dataset
    rows = f"{size.rows_used:,} of {size.rows:,} rows"
    candidates = f", {len(files.results.candidates)} candidates" if files.results.candidates else ""
    held = f"a matrix of {size.matrix}" if size.matrix else f"{len(size.features)} features"
    say(f"{rows}, {held}{candidates}")
    for decision in files.table_details.decisions:
        say(f"  {english(decision)}")
    for group in files.table_details.left_out[:_MOST_LINES]:
        line = f"  Left out {group.count:,} row(s), as each {english(group.reason)}"
        if group.ids:
            line += ": " + ", ".join(group.ids[:_MOST_IDS])
        if len(group.ids) > _MOST_IDS:
            line += ", ..."
        say(line)


def _sizes(candidate: "CandidateRecord") -> str:
    text = ", ".join(map(str, candidate.sizes[:_MOST_SIZES]))
    if candidate.k > _MOST_SIZES:
        text += ", ..."
    if candidate.noise:
        text += f" + {candidate.noise} noise"
    return text


def _standing(candidate: "CandidateRecord", results: "Results") -> str:
    if candidate.name == results.verdict.best:
        return "recommended" if candidate.sound else "least bad"
    return "chosen" if candidate.name == results.chosen else ""


def _finalists(results: "Results") -> None:
    names = list(dict.fromkeys([results.verdict.best, results.chosen, *results.evidence.finalists]))
    rows = [
        [
            candidate.name,
            _sizes(candidate),
            ("~" if candidate.sampled else "") + _figure(candidate.scores["silhouette"]),
            _figure(candidate.scores["r2"]),
            _figure(candidate.least_jaccard, 2),
            _standing(candidate, results),
        ]
        for candidate in map(results.candidate, names[:_MOST_LINES])
    ]
    table([["finalist", "sizes", "silhouette", "R2", "stability", ""], *rows])


def _reasons(results: "Results") -> None:
    for reason in results.verdict.reasons:
        say(f"- {reason}")
    if results.chosen != results.verdict.best:
        say(f"\nWithin `choose`: {results.chosen}")
        for reason in results.choice.reasons:
            say(f"- {reason}")


def _cautions(files: "ResultFiles") -> None:
    results = files.results
    if results.findings:
        say("\nFindings")
    for finding in results.findings:
        say(f"- {finding.message}")
    names = files.options.names
    k = results.candidate().k if results.candidates else 0
    if names and names.labels and len(names.labels) != k:
        say(f"\nThe {len(names.labels)} labels of `report.names` do not fit the chosen {k} clusters; set `choose.k`.")
    if results.skipped:
        first = results.skipped[0]
        say(f"\nSkipped {len(results.skipped)} candidate(s). {first.name}: {first.reason}")


def _reproduction(results: "Results") -> None:
    if not results.expect:
        return
    missed = [outcome for outcome in results.expect if not outcome.met]
    say(f"\nReproduced {len(results.expect) - len(missed)} of {len(results.expect)} published figures.")
    for outcome in missed:
        ours = "nothing to match" if outcome.reproduced is None else f"{outcome.reproduced:.7g}"
        say(f"- Missed {outcome.figure} of {outcome.subject}: published {outcome.published}, found {ours}")


def show(files: "ResultFiles") -> None:
    say(f"\n{files.run.title}")
    _table_read(files)
    if files.results.candidates:
        say()
        _finalists(files.results)
        say()
        _reasons(files.results)
    else:
        components.show(files)
    _cautions(files)
    _reproduction(files.results)
    work = files.run.steps
    say(f"\nComputed {work.computed} steps and reused {work.cached}, in {files.run.timings['total']:.2f} s.")


def show_changes(before: "ResultFiles", after: "ResultFiles", moves: "Movement") -> None:
    """What an edit did, under --watch."""
    say(f"Recomputed: {listing(after.run.computed) or 'nothing'}.")
    old = before.results.verdict.best
    new = after.results.verdict.best
    say(f"The recommendation is still {new}." if old == new else f"The recommendation was {old}; it is now {new}.")
    say(f"{moves.moved_count:,} of {moves.common:,} rows moved to another cluster.")
