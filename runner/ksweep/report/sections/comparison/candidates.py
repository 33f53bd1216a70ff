"""Every candidate's figures, and the candidates that were skipped."""

from collections import defaultdict
from collections.abc import Iterator

from ksweep.report.blocks import Block, Row, Table, number, percent
from ksweep.report.narrator import Narrator
from ksweep.report.sections.comparison.scores import main_scores, score_cell

_MOST_UNFOLDED = 20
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


def _table(narrator: Narrator, key: str, *, scores: list[str], extra: dict[str, Row], folded: bool) -> Table:
    """A row for each candidate. `extra` holds the columns after the scores, by the code of their title."""
    candidates = narrator.results.candidates
    rows: list[Row] = []
    for i, candidate in enumerate(candidates):
        identity: Row = [candidate.pipeline, narrator.method(candidate.method), number(candidate.k)]
        figures = [score_cell(narrator, candidate, score) for score in scores]
        rows.append([*identity, *figures, *(column[i] for column in extra.values())])
    terms = [narrator.term("score", score) for score in scores]
    return Table(
        key=key,
        title=narrator.text(f"{key}_title".replace("-", "_")),
        head=[*narrator.texts("pipeline", "algorithm", "k"), *terms, *narrator.texts(*extra)],
        rows=rows,
        note=_scores_note(narrator, scores),
        folded=folded,
        marked=candidates.index(narrator.chosen),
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
    if any(candidate.noise for candidate in candidates):
        extra["noise"] = [percent(candidate.noise_share) for candidate in candidates]
    if any(candidate.distance != "euclidean" for candidate in candidates):
        extra["distance"] = [narrator.term("distance", candidate.distance) for candidate in candidates]
    sizes = [narrator.sizes(candidate, _MOST_SIZES) for candidate in candidates]

    yield _table(narrator, "scores", scores=main, extra=extra, folded=len(candidates) > _MOST_UNFOLDED)
    yield _table(narrator, "further-scores", scores=further, extra={}, folded=True)
    yield _table(narrator, "all-sizes", scores=[], extra={"sizes": sizes}, folded=True)
    if narrator.results.skipped:
        yield _skipped(narrator)
