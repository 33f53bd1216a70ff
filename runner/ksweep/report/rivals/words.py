"""Standings in sentences and in a table."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ksweep.report.blocks import Cell, Points, Row, Table, number, percent
from ksweep.report.narrator import Narrator
from ksweep.report.rivals.confounding import are_confounded
from ksweep.report.rivals.standings import (
    Outcome,
    Rival,
    Standings,
    adjusted_rand,
    common_silhouette,
    labels_of,
    merit,
    own_flaws,
)
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores import agreement
from ksweep_steps.verdict.rule import Flaw

_MOST_SIZES = 8
_MOST_ALL_NAMED = 8
_EXAMPLES = 4
_MOST_TOLD = 3
"""So many different pipelines get sentences of their own. Of methods, only the nearest does."""


def name_in(narrator: Narrator, standings: Standings, candidate: CandidateRecord) -> str:
    """With its k, if that is not the same for all."""
    if standings.subject == "pipeline":
        name = narrator.text("quoted", text=narrator.pipeline(candidate.pipeline))
    else:
        name = narrator.method(candidate.method)
    differ_in_k = len({own.k for own in standings.candidates}) > 1
    return narrator.with_aside(name, [f"k\u00a0=\u00a0{candidate.k}"] if differ_in_k else [])


def _names(narrator: Narrator, standings: Standings, candidates: list[CandidateRecord]) -> str:
    return narrator.series([name_in(narrator, standings, candidate) for candidate in candidates])


def verdict(narrator: Narrator, standings: Standings) -> str:
    """Who did best, with no figure."""
    alike = standings.those(Outcome.ALIKE)
    tied = standings.those(Outcome.TOSS_UP)
    if not standings.different:
        code = "best_all_alike"
    elif tied:
        code = "best_toss_up"
    else:
        code = "best_with_alike" if alike else "best_alone"
    return narrator.text(
        code,
        things=narrator.text(f"best_{standings.subject}s", count=len(standings.candidates)),
        winner=name_in(narrator, standings, standings.winner),
        tied=_names(narrator, standings, [standings.winner, *tied]),
        alike=_names(narrator, standings, alike),
    )


def _why_passed_over(rival: CandidateRecord, winner: CandidateRecord) -> str:
    if rival.k != winner.k:
        return "best_by_k"
    is_measured = rival.least_jaccard is not None and winner.least_jaccard is not None
    is_steadier = is_measured and (rival.least_jaccard or 0) < (winner.least_jaccard or 0)
    return "best_by_stability" if is_steadier else "best_by_plainness"


def _flaw(narrator: Narrator, rival: CandidateRecord, winner: CandidateRecord) -> str:
    flaw = own_flaws(rival, winner)[0]
    shares = narrator.results.pipelines[rival.pipeline].variance_shares
    if flaw == Flaw.ONE_COLUMN and shares:
        column = max(shares, key=lambda name: shares[name] or 0)
        return narrator.text("flaw_dominated", column=column, share=shares[column])
    return narrator.text(f"flaw_{flaw}")


def margin(narrator: Narrator, standings: Standings, rival: Rival, code: str = "best_merits") -> str:
    """By how much the winner leads one rival, or on what other ground."""
    winner = standings.winner
    other = rival.candidate
    names = {"winner": name_in(narrator, standings, winner), "other": name_in(narrator, standings, other)}
    figures = {
        "ours": merit(winner),
        "theirs": merit(other),
        "gap": abs(round(merit(winner), 2) - round(merit(other), 2)),
    }
    sentences = []
    if other.sound:
        sentences.append(narrator.text(code, **names, **figures))
    if rival.outcome is Outcome.FLAWED:
        sentences.append(narrator.text("best_flawed", **names, flaw=_flaw(narrator, other, winner)))
    elif rival.outcome is Outcome.PASSED_OVER:
        sentences.append(narrator.text(_why_passed_over(other, winner), **names))
    return narrator.sentences(*sentences)


def _silhouettes(narrator: Narrator, standings: Standings, other: CandidateRecord) -> str:
    """A second measure, where the two can be set side by side."""
    winner = standings.winner
    if standings.subject == "pipeline":
        ours, theirs = (common_silhouette(narrator, own) for own in (winner, other))
    else:
        ours, theirs = (own.scores.get("silhouette") for own in (winner, other))
    if ours is None or theirs is None or (standings.subject == "method" and winner.distance != other.distance):
        return ""
    names = {"winner": name_in(narrator, standings, winner), "other": name_in(narrator, standings, other)}
    told = narrator.text(f"best_silhouettes_{standings.subject}", ours=ours, theirs=theirs, **names)
    disagrees = theirs > ours and merit(winner) > merit(other)
    return narrator.sentences(told, narrator.text("best_silhouette_differs") if disagrees else "")


def _moved(narrator: Narrator, a: CandidateRecord, b: CandidateRecord) -> list[int]:
    """Among the shown rows."""
    return np.flatnonzero(agreement.moved(labels_of(narrator, a), labels_of(narrator, b))).tolist()


def _largest_stream(narrator: Narrator, a: CandidateRecord, b: CandidateRecord) -> list[int]:
    """Of the rows that move, the most that go from one cluster to one other."""
    streams = defaultdict(list)
    for row in _moved(narrator, a, b):
        streams[narrator.details_of(a).labels[row], narrator.details_of(b).labels[row]].append(row)
    return max(streams.values(), key=len, default=[])


def _rows_apart(narrator: Narrator, standings: Standings, other: CandidateRecord) -> str:
    """How many rows the two treat differently, and which."""
    winner = standings.winner
    moved = _moved(narrator, winner, other)
    count = narrator.text(
        "best_moved_sample" if narrator.details.rows.sampled else "best_moved",
        count=len(moved),
        total=len(narrator.ids),
        index=adjusted_rand(narrator, winner, other),
    )
    if len(moved) <= _MOST_ALL_NAMED:
        names = [narrator.ids[row] for row in moved]
        return narrator.sentences(count, narrator.text("best_moved_all", names=narrator.series(names)) if names else "")
    rows = _largest_stream(narrator, winner, other)
    largest = narrator.text(
        "best_moved_most",
        count=len(rows),
        names=narrator.series([narrator.ids[row] for row in rows[:_EXAMPLES]]),
        winner=name_in(narrator, standings, winner),
        other=name_in(narrator, standings, other),
        home=narrator.titles(winner)[narrator.details_of(winner).labels[rows[0]]],
        elsewhere=narrator.titles(other)[narrator.details_of(other).labels[rows[0]]],
    )
    return narrator.sentences(count, largest)


def in_brief(narrator: Narrator, standings: Standings) -> str:
    """The margin over the nearest rival and the rows that the two treat differently, for an abstract."""
    if not standings.different:
        return ""
    rival = standings.different[0]
    pair = (standings.winner, rival.candidate)
    share = len(_moved(narrator, *pair)) / len(narrator.ids)
    examples = narrator.series([narrator.ids[row] for row in _largest_stream(narrator, *pair)[:2]])
    rows = narrator.text(
        "best_moved_named" if narrator.has_named_rows else "best_moved_share", share=share, names=examples
    )
    return narrator.sentences(margin(narrator, standings, rival, "best_merits_explained"), rows)


def confounding(narrator: Narrator, standings: Standings) -> str:
    """Nothing unless scaling and reduction both differ between the winner and a pipeline with another result."""
    pipelines = narrator.results.pipelines
    others = [rival.candidate for rival in standings.different]
    confounded = [
        own for own in others if are_confounded(pipelines[standings.winner.pipeline], pipelines[own.pipeline])
    ]
    if not confounded:
        return ""
    winner = name_in(narrator, standings, standings.winner)
    return narrator.text("best_confounded", winner=winner, others=_names(narrator, standings, confounded))


def paragraphs(narrator: Narrator, standings: Standings) -> Iterator[str]:
    """What follows the verdict: for each of the nearest rivals the margin and the rows, and then what muddles it."""
    for rival in standings.different[: _MOST_TOLD if standings.subject == "pipeline" else 1]:
        other = rival.candidate
        yield narrator.sentences(
            margin(narrator, standings, rival),
            _silhouettes(narrator, standings, other),
            _rows_apart(narrator, standings, other),
        )
    yield from filter(None, [confounding(narrator, standings)])


def in_points(narrator: Narrator, standings: Standings) -> Points:
    """For the page."""
    return Points(verdict(narrator, standings), list(paragraphs(narrator, standings)))


def _remark(narrator: Narrator, rival: Rival, winner: CandidateRecord) -> str:
    if rival.outcome is Outcome.FLAWED:
        return narrator.text(f"flaw_short_{own_flaws(rival.candidate, winner)[0]}")
    return narrator.text(f"outcome_{rival.outcome}")


def table(narrator: Narrator, standings: Standings) -> Table:
    """A line for each, the winner first."""
    field = standings.candidates
    winner = standings.winner
    is_of_pipelines = standings.subject == "pipeline"
    columns: dict[str, Row] = {}
    if is_of_pipelines:
        columns["pipeline"] = [narrator.linked_pipeline(own) for own in field]
    if not is_of_pipelines:
        columns["algorithm"] = [Cell(narrator.method(own.method), link=narrator.link_to(own)) for own in field]
    elif len({own.method for own in field}) > 1:
        columns["algorithm"] = [narrator.method(own.method) for own in field]
    columns["sizes"] = [narrator.sizes(own, _MOST_SIZES) for own in field]
    columns["score_merit"] = [narrator.score(own, "merit", 2) for own in field]
    columns["score_silhouette"] = [narrator.score(own, "silhouette") for own in field]
    if is_of_pipelines:
        columns["common_silhouette"] = [number(common_silhouette(narrator, own), 3) for own in field]
    else:
        columns["score_r2"] = [narrator.score(own, "r2") for own in field]
    if any(own.stability for own in field):
        columns["least_jaccard"] = [number(own.least_jaccard, 2) for own in field]
    shares = [len(_moved(narrator, winner, rival.candidate)) / len(narrator.ids) for rival in standings.rivals]
    columns["rows_apart"] = [number(None), *map(percent, shares)]
    first = narrator.text("outcome_toss_up" if standings.those(Outcome.TOSS_UP) else "outcome_best")
    columns["outcome"] = [first, *(_remark(narrator, own, winner) for own in standings.rivals)]
    return Table(
        key=f"{standings.subject}s",
        title=narrator.text(f"best_{standings.subject}s_title", pipeline=winner.pipeline),
        head=narrator.texts(*columns),
        rows=list(zip(*columns.values(), strict=True)),
        note=narrator.sentences(narrator.text("merit_note"), narrator.text("own_spaces") if is_of_pipelines else ""),
        marked=0,
    )
