"""The rule and its reasons on bare numbers."""

import pytest

from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.rule import Entrant, Measure, decide


def entrant(name, merit, k=2, **more):
    return Entrant(name=name, pipeline="p", k=k, real_clusters=k, merit=merit, silhouette=merit, **more)


@pytest.mark.parametrize(
    ("entrants", "order", "measure"),
    [
        ([entrant("a", 0.3), entrant("b", 0.5)], "ba", Measure.SILHOUETTE),
        ([entrant("a", 0.5), entrant("b", 0.5)], "ab", Measure.SILHOUETTE),
        ([entrant("a", 0.9, sound=False), entrant("b", 0.1)], "ba", Measure.SILHOUETTE),
        ([entrant("a", 0.9, fitted=False), entrant("b", 0.1, sound=False)], "ba", Measure.SILHOUETTE),
        ([entrant("a", 0.5, separation=1), entrant("b", 0.3, k=3, separation=2)], "ba", Measure.SEPARATION),
        ([entrant("a", 0.5, k=3, separation=1), entrant("b", 0.3, separation=2)], "ab", Measure.SILHOUETTE),
        ([entrant("a", 0.5, k=3, cuts_a_group=True), entrant("b", 0.3, separation=1)], "ba", Measure.SEPARATION),
        ([entrant("a", 0.5), entrant("b", 0.3, k=3, separation=2, sound=False)], "ab", Measure.SILHOUETTE),
    ],
)
def test_the_rule(entrants, order, measure):
    decision = decide(entrants)
    assert ("".join(entrant.name for entrant in decision.order), decision.measure) == (order, measure)


@pytest.mark.parametrize(
    ("entrants", "agreement", "within", "between"),
    [
        ([entrant("a", 0.9, sound=False)], 0, ["why_unsound"], []),
        ([entrant("a", 0.5)], 0, ["why_only"], []),
        ([entrant("a", 0.5), entrant("b", 0.3)], 0.5, ["why_silhouette"], ["why_everywhere", "why_different"]),
        (
            [entrant("a", 0.5), entrant("b", 0.49)],
            0.5,
            ["why_silhouette", "why_close"],
            ["why_too_close", "why_different"],
        ),
        ([entrant("a", 0.5), entrant("b", 0.5)], 1, ["why_silhouette"], ["why_same"]),
        (
            [entrant("b", 0.5), entrant("a", 0.3, k=3, separation=1)],
            0.5,
            ["why_borders"],
            ["why_borders_everywhere", "why_different"],
        ),
    ],
)
def test_reasons_follow_the_decision(entrants, agreement, within, between):
    decision = decide(entrants)
    assert [message.code for message in reasons.within_pipeline(decision, {"b": agreement})] == within
    assert [message.code for message in reasons.between_pipelines(decision, {"b": agreement})] == between


@pytest.mark.parametrize(
    ("p_by_pipeline", "structure", "code"),
    [
        ({}, None, "why_untested"),
        ({"p": 0.06, "q": 0.4}, False, "why_continuum"),
        ({"p": 0.05, "q": 0.01}, True, "why_structure"),
        ({"p": 0.3, "q": 0.01}, True, "why_structure_elsewhere"),
    ],
)
def test_the_sentence_on_structure(p_by_pipeline, structure, code):
    answer, message = reasons.of_structure(p_by_pipeline, "p")
    assert (answer, message.code) == (structure, code)
