"""A finished study in a screenful of text, in the language of its report."""

from ksweep.cli import components
from ksweep.cli.console import say, table
from ksweep_steps.names import listing
lazy from ksweep.api import TerminalNarrator
lazy from ksweep.result.compare import Movement
lazy from ksweep.result.files import ResultFiles
lazy from ksweep.result.schema.results import CandidateRecord

_MOST_LINES = 12
_MOST_SIZES = 6


def _figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _table_read(narrator: TerminalNarrator) -> None:
    size = narrator.results.dataset
    text = narrator.text
    parts = [
        text("terminal_rows", used=size.rows_used, rows=size.rows),
        text(f"terminal_{size.matrix}") if size.matrix else text("terminal_features", count=len(size.features)),
    ]
    if narrator.candidates:
        parts.append(text("terminal_candidates", count=len(narrator.candidates)))
    say(text("comma").join(parts))
    for line in narrator.on_the_table():
        say(f"  {line}")


def _line(narrator: TerminalNarrator, candidate: CandidateRecord, role: str) -> list[str]:
    noise = narrator.text("terminal_noise", count=candidate.noise) if candidate.noise else ""
    return [
        candidate.name,
        narrator.sizes(candidate, _MOST_SIZES) + noise,
        ("~" if candidate.sampled else "") + _figure(candidate.scores["silhouette"]),
        _figure(candidate.scores["r2"]),
        _figure(candidate.least_jaccard, 2),
        role.lower(),
    ]


def _points(title: str, items: list[str]) -> None:
    if items:
        say(f"\n{title}")
    for item in items:
        say(f"- {item}")


def _answer(narrator: TerminalNarrator) -> None:
    brief = narrator.brief()
    text = narrator.text
    _points(brief.headline, brief.sentences)

    roles = {option.candidate.name: option.role for option in brief.options}
    names = list(dict.fromkeys([*roles, *narrator.evidence.finalists]))[:_MOST_LINES]
    head = [*narrator.texts("candidate", "sizes", "score_silhouette"), "R2", text("row_stability"), ""]
    say()
    table([head, *(_line(narrator, narrator.candidates[name], roles.get(name, "")) for name in names)])

    adds = [text("terminal_adds", k=option.candidate.k, adds=option.adds) for option in brief.options if option.adds]
    _points(text("adds"), adds)
    _points(text("findings"), brief.findings)
    _points(text("findings_elsewhere"), brief.other_findings)


def _cautions(narrator: TerminalNarrator) -> None:
    names = narrator.files.options.names
    k = narrator.chosen.k if narrator.candidates else 0
    if names and names.labels and len(names.labels) != k:
        say("\n" + narrator.text("terminal_names_unfit", count=len(names.labels), k=k))
    skipped = narrator.results.skipped
    if skipped:
        reason = narrator.message(skipped[0].message)
        say("\n" + narrator.text("terminal_skipped", count=len(skipped), name=skipped[0].name, reason=reason))


def _reproduction(narrator: TerminalNarrator) -> None:
    figures = narrator.results.expect
    if not figures:
        return
    missed = [outcome for outcome in figures if not outcome.met]
    say("\n" + narrator.text("published_met", count=len(figures) - len(missed), total=len(figures)))
    for outcome in missed:
        ours = narrator.text("terminal_nothing") if outcome.reproduced is None else f"{outcome.reproduced:.7g}"
        line = narrator.text(
            "terminal_missed", figure=outcome.figure, subject=outcome.subject, published=outcome.published, ours=ours
        )
        say(f"- {line}")


def show(narrator: TerminalNarrator) -> None:
    run = narrator.files.run
    say(f"\n{run.title}")
    _table_read(narrator)
    if narrator.candidates:
        _answer(narrator)
    else:
        components.show(narrator)
        findings = narrator.messages(finding.to_message() for finding in narrator.results.findings)
        _points(narrator.text("findings"), findings)
    _cautions(narrator)
    _reproduction(narrator)
    work = narrator.text(
        "terminal_work", computed=run.steps.computed, cached=run.steps.cached, seconds=run.timings["total"]
    )
    say(f"\n{work}")


def show_changes(before: ResultFiles, narrator: TerminalNarrator, moves: Movement) -> None:
    """What an edit did, under --watch."""
    text = narrator.text
    say(text("terminal_recomputed", steps=listing(narrator.files.run.computed) or text("terminal_no_step")))
    old = before.results.verdict.best
    new = narrator.results.verdict.best
    say(text("terminal_same_best" if old == new else "terminal_new_best", old=old, new=new))
    say(text("terminal_moved", moved=moves.moved_count, rows=moves.common))
