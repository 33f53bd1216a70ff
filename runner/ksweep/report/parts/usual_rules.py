"""What the usual rules for k pick in the chosen pipeline, and which algorithm each pick is about."""

from collections import Counter

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import ChoiceOfKRecord, PickRecord

_BY_K_MEANS = ("gap", "prediction_strength")


def choice_for_chosen(narrator: Narrator) -> ChoiceOfKRecord | None:
    """The rules' picks in the chosen pipeline."""
    choices = narrator.evidence.choice_of_k
    return next((choice for choice in choices if choice.pipeline == narrator.chosen.pipeline), None)


def _method_of(narrator: Narrator, choice: ChoiceOfKRecord, rule: str) -> str:
    if rule in _BY_K_MEANS:
        return "kmeans"
    if rule == "bic":
        in_pipeline = (candidate for candidate in narrator.results.candidates if candidate.pipeline == choice.pipeline)
        mixtures = [candidate.method for candidate in in_pipeline if "bic" in candidate.scores]
        if mixtures and choice.method not in mixtures:
            return mixtures[0]
    return choice.method


def picks_by_method(narrator: Narrator, choice: ChoiceOfKRecord) -> dict[str, dict[str, PickRecord]]:
    """Each method's picks, by rule. BIC needs a mixture and two rules run k-means, whatever the record's method."""
    by_method: dict[str, dict[str, PickRecord]] = {choice.method: {}}
    for pick in choice.picks:
        by_method.setdefault(_method_of(narrator, choice, pick.rule), {})[pick.rule] = pick
    return by_method


def votes(narrator: Narrator) -> Counter[int]:
    """How many rules pick each k in the chosen pipeline."""
    choice = choice_for_chosen(narrator)
    return Counter(pick.k for pick in choice.picks if pick.k) if choice else Counter()
