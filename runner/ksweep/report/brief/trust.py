"""How far the chosen clusters can be trusted."""

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.rule import Flaw
from ksweep_steps.verdict.thresholds import DOUBTFUL, LEVEL, STABLE


def _clusters_below(mark: float, candidate: CandidateRecord) -> list[int]:
    indices = enumerate(candidate.stability.jaccard if candidate.stability else [], 1)
    return [label for label, index in indices if index is not None and index < mark]


def is_worthless(narrator: Narrator) -> bool:
    """Whether there are no natural groups, no chosen cluster is stable, and the shortlist has no stable answer."""
    chosen = narrator.chosen
    verdict = narrator.results.verdict
    none_holds = len(_clusters_below(STABLE, chosen)) == chosen.k
    others_fail = all(_clusters_below(STABLE, narrator.candidates[name]) for name in verdict.shortlist)
    return verdict.structure is False and none_holds and others_fail


def stability(narrator: Narrator) -> str:
    """Nothing if the rows were not resampled, or the fit has collapsed and so repeats itself for no good reason."""
    chosen = narrator.chosen
    lowest = chosen.least_jaccard
    if lowest is None or Flaw.COLLAPSED in chosen.flaws:
        return ""
    if lowest >= STABLE:
        return narrator.text("trust_stable", low=lowest)
    if lowest >= DOUBTFUL:
        return narrator.text("trust_fairly_stable", low=lowest, clusters=_clusters_below(STABLE, chosen))
    unstable = _clusters_below(DOUBTFUL, chosen)
    code = "trust_none_stable" if len(unstable) == chosen.k else "trust_some_stable"
    return narrator.text(code, low=lowest, clusters=unstable)


def sampling(narrator: Narrator) -> str:
    """Nothing if the search for the chosen clusters saw every row."""
    chosen = narrator.chosen
    if not chosen.searched_rows:
        return ""
    return narrator.text("trust_sampled", sample=chosen.searched_rows, rows=sum(chosen.sizes))


def structure(narrator: Narrator) -> str:
    """What the test for clusters says of the chosen pipeline, and of another if only that one shows clusters."""
    tests = narrator.evidence.structure
    own = tests.get(narrator.chosen.pipeline)
    if own is None:
        return narrator.text("why_matrix" if narrator.results.dataset.matrix else "why_untested")
    if own.p <= LEVEL:
        return narrator.text("trust_natural")
    clearest = min(tests, key=lambda pipeline: tests[pipeline].p)
    elsewhere = narrator.text("trust_elsewhere", pipeline=clearest) if tests[clearest].p <= LEVEL else ""
    return narrator.sentences(narrator.text("trust_continuum"), elsewhere)
