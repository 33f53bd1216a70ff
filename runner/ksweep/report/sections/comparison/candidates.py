"""Every candidate's figures, and the candidates that were skipped."""

from collections import defaultdict
from collections.abc import Iterator

from ksweep.report.blocks import Block, Cell, Row, Table, number, percent
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores.base import Direction
from ksweep_steps.scores.registry import SCORES


def main_scores() -> list[str]:
    """The names of those that get the first table, in its order."""
    places = {name: score.headline for name, score in SCORES.items() if score.headline is not None}
    return sorted(places, key=lambda name: places[name])


def score_cell(narrator: Narrator, candidate: CandidateRecord, name: str) -> Cell:
    """With the decimals that the score declares, or else as many as its size calls for."""
    places = SCORES[name].decimals if name in SCORES else None
    return narrator.score(candidate, name, places)


_ARROWS = {Direction.HIGHER: "\u00a0↑", Direction.LOWER: "\u00a0↓", Direction.NEITHER: ""}
_MOST_UNFOLDED_SKIPS = 6
_MOST_SIZES = 30


def _scores_note(narrator: Narrator, scores: list[str]) -> str:
    """Why some of these scores are undefined or only estimates."""
    candidates = narrator.results.candidates
    terms_by_reason: dict[str, list[str]] = defaultdict(list)
    for candidate in candidates:
        for score in scores:
            reason = candidate.undefined_messages.get(score)
            if reason:
                terms_by_reason[narrator.message(reason)].append(narrator.term("score", score))
    notes = [
        narrator.text("undefined", scores=list(dict.fromkeys(terms)), reason=reason)
        for reason, terms in terms_by_reason.items()
    ]
    if "silhouette" in scores and any(candidate.sampled for candidate in candidates):
        notes.append(narrator.text("sampled_note"))
    return narrator.sentences(*notes)


def _heading(narrator: Narrator, score: str) -> str:
    """With an arrow that points the better way."""
    direction = SCORES[score].direction if score in SCORES else Direction.NEITHER
    return narrator.term("score", score) + _ARROWS[direction]


def _table(narrator: Narrator, key: str, *, scores: list[str], extra: dict[str, Row], folded: bool) -> Table:
    """A row for each candidate, by rank. `extra` holds the columns after the scores, by the code of their title."""
    candidates = narrator.results.candidates
    rows: list[Row] = []
    order = sorted(range(len(candidates)), key=lambda i: candidates[i].rank or 0)
    for i in order:
        candidate = candidates[i]
        identity: Row = [
            narrator.linked_pipeline(candidate),
            narrator.method(candidate.method),
            number(candidate.k or None),
            number(candidate.rank),
        ]
        figures = [score_cell(narrator, candidate, score) for score in scores]
        rows.append([*identity, *figures, *(column[i] for column in extra.values())])
    headings = [_heading(narrator, score) for score in scores]
    note = narrator.sentences(
        narrator.text(f"ranks_{narrator.results.verdict.rule}") if "merit" in scores else "",
        narrator.text("arrows_note") if scores else "",
        _scores_note(narrator, scores),
    )
    return Table(
        key=key,
        title=narrator.text(f"{key}_title".replace("-", "_")),
        head=[*narrator.texts("pipeline", "algorithm", "k", "rank"), *headings, *narrator.texts(*extra)],
        rows=rows,
        note=note,
        folded=folded,
        marked=order.index(candidates.index(narrator.chosen)),
        filters=(0, 1, 2),
    )


def _skipped(narrator: Narrator) -> Table:
    rows = [[skip.name, narrator.message(skip.message)] for skip in narrator.results.skipped]
    return Table(
        key="skipped",
        title=narrator.text("left_undone"),
        head=narrator.texts("candidate", "reason"),
        rows=rows,
        folded=len(rows) > _MOST_UNFOLDED_SKIPS,
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    candidates = narrator.results.candidates
    present = dict.fromkeys(score for candidate in candidates for score in candidate.scores)
    main = [score for score in main_scores() if score in present]
    further = [score for score in present if score not in main]

    extra: dict[str, Row] = {}
    if not all(candidate.sound for candidate in candidates):
        extra["sound"] = [narrator.text("is_sound" if candidate.sound else "not_sound") for candidate in candidates]
    if any(candidate.noise for candidate in candidates):
        extra["noise"] = [percent(candidate.noise_share) for candidate in candidates]
    if any(candidate.distance != "euclidean" for candidate in candidates):
        extra["distance"] = [narrator.term("distance", candidate.distance) for candidate in candidates]
    sizes = [narrator.sizes(candidate, _MOST_SIZES) for candidate in candidates]

    yield _table(narrator, "scores", scores=main, extra=extra, folded=False)
    yield _table(narrator, "further-scores", scores=further, extra={}, folded=True)
    yield _table(narrator, "all-sizes", scores=[], extra={"sizes": sizes}, folded=True)
    if narrator.results.skipped:
        yield _skipped(narrator)
