"""Saying so if most of the usual rules for k pick another k than we do, and why we do not follow them."""

from ksweep.report.narrator import Narrator
from ksweep.report.parts.usual_rules import votes
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.rule import RULE

_FEWEST_RULES = 3
_PARTS_OF_MERIT = {"distinctness": 1, "balance": RULE.balance, "separation": RULE.separation}


def _weakness(chosen: CandidateRecord, rival: CandidateRecord) -> str:
    """The part of its merit in which the rival falls furthest behind."""

    def shortfall(part: str) -> float:
        return _PARTS_OF_MERIT[part] * ((chosen.scores.get(part) or 0) - (rival.scores.get(part) or 0))

    return max(_PARTS_OF_MERIT, key=shortfall)


def _why_not(narrator: Narrator, k: int) -> str:
    chosen = narrator.chosen
    if k == 1:
        return narrator.text("rules_see_one")
    at_k = [one for one in narrator.results.candidates if one.pipeline == chosen.pipeline and one.k == k]
    if narrator.is_asked_for:
        at_k = [one for one in at_k if one.method == chosen.method]
    if not at_k:
        return narrator.text("rules_untried", k=k)
    rival = min(at_k, key=lambda one: one.rank or 0)
    if not rival.sound:
        return narrator.text("rules_unsound", k=k)
    flaws = [flaw for flaw in rival.flaws if flaw not in chosen.flaws]
    if flaws:
        return narrator.text(f"rules_flaw_{flaws[0]}", k=k)
    ours = chosen.scores.get("merit")
    theirs = rival.scores.get("merit")
    if ours is None or theirs is None or narrator.results.verdict.rule != "stable":
        return ""
    if theirs >= ours:
        return narrator.text("rules_less_backed", k=k)
    return narrator.text(f"rules_lose_{_weakness(chosen, rival)}", k=k)


def with_usual_rules(narrator: Narrator) -> str:
    """Nothing if half of them agree, or if k is the user's own."""
    chosen = narrator.chosen
    counted = votes(narrator)
    against = counted.total() - counted[chosen.k]
    is_outvoted = counted.total() >= _FEWEST_RULES and against > counted[chosen.k]
    if not is_outvoted or not chosen.sound or narrator.results.choice.sets_k:
        return ""
    most = max(counted.values())
    favourites = sorted(k for k in counted if counted[k] == most)
    if len(favourites) > 1:
        ks = narrator.series([str(k) for k in favourites])
        return narrator.text("rules_tie", total=counted.total(), ks=ks, votes=most)
    if favourites == [chosen.k]:
        return narrator.text("rules_scatter", total=counted.total(), k=chosen.k, votes=most)
    told = narrator.text("rules_disagree", against=against, total=counted.total(), k=favourites[0])
    return narrator.sentences(told, _why_not(narrator, favourites[0]))
