"""The answer in a few sentences. The page's first screen and the terminal both take their words from here."""

from dataclasses import dataclass

from ksweep.report.brief import shortlist, trust
from ksweep.report.brief.disagreement import with_usual_rules
from ksweep.report.brief.shortlist import Option
from ksweep.report.narrator import Narrator
from ksweep.report.parts.findings import about_other_pipelines, about_the_answer
from ksweep.report.rivals import standings, words
from ksweep.report.steps import steps_in_words
from ksweep_steps.verdict.rule import Flaw

__all__ = ["Brief", "Option", "brief"]


@dataclass(frozen=True, kw_only=True)
class Brief:
    headline: str
    sentences: list[str]
    """How it was found, why this one, whether it is a toss-up, whether it is stable, whether its groups are
    natural, whether the usual rules disagree, and whether a sample was used."""
    options: list[Option]
    findings: list[str]
    other_findings: list[str]
    """About pipelines and candidates that were not chosen."""


def _has_users_k(narrator: Narrator) -> bool:
    """Whether the user asked for this very clustering, and not just for the best of some."""
    return narrator.is_asked_for and (narrator.results.choice.sets_k or not narrator.chosen.sound)


def _headline(narrator: Narrator) -> str:
    chosen = narrator.chosen
    if _has_users_k(narrator):
        code = "headline_asked" if chosen.k > 1 else "headline_asked_whole"
    elif not chosen.sound or Flaw.COLLAPSED in chosen.flaws:
        code = "headline_unsound"
    elif Flaw.UNSTABLE in chosen.flaws:
        code = "headline_within_unstable" if narrator.is_asked_for else "headline_unstable"
    elif narrator.is_asked_for:
        code = "headline_within"
    else:
        code = "headline_worthless" if trust.is_worthless(narrator) else "headline"
    return narrator.text(code, k=chosen.k, rows=narrator.results.dataset.rows_used)


def _how(narrator: Narrator) -> str:
    chosen = narrator.chosen
    steps = steps_in_words(narrator, chosen.pipeline)
    pipeline = narrator.with_aside(
        narrator.text("quoted", text=narrator.pipeline(chosen.pipeline)), [steps] if steps else []
    )
    return narrator.text("found_by", method=narrator.method(chosen.method), named=pipeline)


def _which_pipeline(narrator: Narrator) -> str:
    """Nothing where the rule's own sentence on a toss-up says it."""
    pipelines = standings.of_pipelines(narrator)
    if pipelines is None or (_toss_up(narrator) and pipelines.those(standings.Outcome.TOSS_UP)):
        return ""
    return words.verdict(narrator, pipelines)


def _toss_up(narrator: Narrator) -> list[str]:
    return narrator.messages(own for own in narrator.results.choice.messages if own.code == "why_toss_up")


def _why(narrator: Narrator) -> str:
    """The rule's first reason. What the user asked for needs none, and is described instead."""
    chosen = narrator.chosen
    first = narrator.message(narrator.results.choice.messages[0])
    needs_no_reason = _has_users_k(narrator) or (len(narrator.candidates) == 1 and chosen.sound)
    if not needs_no_reason or chosen.k < 2:
        return first
    r2 = chosen.scores.get("r2")
    width = chosen.scores.get("silhouette")
    return narrator.sentences(
        "" if chosen.sound else first,
        "" if r2 is None else narrator.text("asked_r2", share=r2),
        "" if width is None else narrator.text("asked_silhouette", width=narrator.score(chosen, "silhouette").text),
    )


def brief(narrator: Narrator) -> Brief:
    """Of a study that has candidates."""
    sentences = [
        narrator.sentences(_how(narrator), _which_pipeline(narrator)),
        _why(narrator),
        *_toss_up(narrator),
        trust.stability(narrator),
        trust.structure(narrator),
        with_usual_rules(narrator),
        trust.sampling(narrator),
    ]
    return Brief(
        headline=_headline(narrator),
        sentences=[sentence for sentence in sentences if sentence],
        options=shortlist.options(narrator),
        findings=narrator.messages(about_the_answer(narrator)),
        other_findings=narrator.messages(about_other_pipelines(narrator)),
    )
