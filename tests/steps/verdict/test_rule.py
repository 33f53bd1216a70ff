"""The rule and its reasons on bare numbers."""

from dataclasses import replace

import pytest

from ksweep.texts import tell
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.rule import Entrant, Measure, decide, shortlist


def entrant(name, distinctness, k=2, rows=100, **more):
    return Entrant(name=name, pipeline="p", k=k, rows=rows, distinctness=distinctness, **more)


CUTTING = entrant("a", 0.5, k=8, worst_border=1, separation=-1)
RING = entrant("b", -0.5, follows_gaps=True, separation=1)
HALVES = entrant("a", -0.2, gain=-0.19)
THIRDS = entrant("b", -0.3, k=3)


def test_merit_is_distinctness_and_balance_and_half_the_consensus():
    assert entrant("a", 0.3, balance=0.9, consensus=0.8).merit == pytest.approx(1.6)
    assert entrant("a", 0.3, balance=0.9).merit == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("entrants", "order", "measure"),
    [
        ([entrant("a", 0.3), entrant("b", 0.5)], "ba", Measure.MERIT),
        ([entrant("a", 0.5), entrant("b", 0.5)], "ab", Measure.MERIT),
        ([entrant("a", 0.5, balance=0.3), entrant("b", 0.3)], "ba", Measure.MERIT),
        ([entrant("a", 0.5, consensus=0.2), entrant("b", 0.3, consensus=0.9)], "ba", Measure.MERIT),
        ([entrant("a", 0.9, sound=False), entrant("b", 0.1)], "ba", Measure.MERIT),
        ([entrant("a", 0.9, fitted=False), entrant("b", 0.1, sound=False)], "ba", Measure.MERIT),
        ([CUTTING, RING], "ba", Measure.GAPS),
        ([CUTTING, RING, replace(RING, name="c", distinctness=-1, separation=2)], "cab", Measure.GAPS),
        ([replace(CUTTING, worst_border=0.9), RING], "ba", Measure.GAPS),
        ([replace(CUTTING, worst_border=0.9, separation=0.5), RING], "ab", Measure.MERIT),
        ([replace(CUTTING, separation=2), RING], "ab", Measure.MERIT),
        ([CUTTING, replace(RING, follows_gaps=False)], "ab", Measure.MERIT),
        ([CUTTING, replace(RING, sound=False)], "ab", Measure.MERIT),
        ([CUTTING, replace(RING, fitted=False)], "ab", Measure.MERIT),
        ([HALVES, THIRDS], "ba", Measure.SEGMENTS),
        ([HALVES, replace(THIRDS, gives_segments=False), entrant("c", -0.4, k=4)], "cab", Measure.SEGMENTS),
        ([HALVES, replace(THIRDS, gives_segments=False)], "ab", Measure.MERIT),
        ([replace(HALVES, gain=-0.05), THIRDS], "ab", Measure.MERIT),
        ([replace(HALVES, gain=0, worst_border=1, rows=1000), THIRDS], "ba", Measure.SEGMENTS),
        ([replace(HALVES, gain=0, worst_border=1), THIRDS], "ab", Measure.MERIT),
        ([replace(HALVES, gain=0.3, worst_border=1, rows=1000), THIRDS], "ab", Measure.MERIT),
        ([replace(HALVES, k=4), THIRDS], "ab", Measure.MERIT),
        ([replace(HALVES, k=4, gives_segments=False), THIRDS], "ba", Measure.SEGMENTS),
        ([replace(HALVES, follows_gaps=True), THIRDS], "ab", Measure.MERIT),
    ],
)
def test_the_rule(entrants, order, measure):
    decision = decide(entrants)
    assert ("".join(entrant.name for entrant in decision.order), decision.measure) == (order, measure)


@pytest.mark.parametrize(
    ("others", "agreement", "listed"),
    [
        ([], 0, "a"),
        ([entrant("b", 0.4, k=5), entrant("c", 0.3, k=6), entrant("d", 0.2, k=7)], 0.5, "abc"),
        ([entrant("b", 0.4, k=5), entrant("c", 0.3, k=6), entrant("d", 0.2, k=2)], 0.5, "abd"),
        ([entrant("b", 0.4, k=4), entrant("c", 0.3, k=3)], 0.5, "ac"),
        ([entrant("b", 0.4, k=3)], 0.95, "a"),
        ([entrant("b", 0.4, k=3, sound=False), entrant("c", 0.9, k=5, fitted=False)], 0.5, "a"),
    ],
)
def test_the_shortlist_holds_really_different_answers(others, agreement, listed):
    decision = decide([entrant("a", 0.5, k=4), *others])
    assert "".join(entrant.name for entrant in shortlist(decision, lambda *_: agreement)) == listed


IN_TWO_SPACES = [
    entrant("a", 0.5, distinctness_by_space={"p": 0.9, "q": 0.1}),
    entrant("b", 0.3, distinctness_by_space={"p": 0.1, "q": 0.5}),
]


@pytest.mark.parametrize(
    ("entrants", "agreement", "expected"),
    [
        ([entrant("a", 0.9, sound=False)], 0, "unsound"),
        ([entrant("a", 0.5)], 0, "alone distinct"),
        ([entrant("a", -0.1, consensus=0.4)], 0, "alone overlapping consensus"),
        ([entrant("a", 0.5), entrant("b", 0.3)], 0.5, "merit distinct different"),
        ([entrant("a", 0.5), entrant("b", 0.49)], 0.5, "merit distinct close_merit different"),
        ([entrant("a", 0.5), entrant("b", 0.5)], 1, "merit distinct same"),
        (IN_TWO_SPACES, 0.5, "merit distinct different space"),
        ([CUTTING, RING], 0.5, "gaps"),
        ([HALVES, THIRDS], 0.5, "segments overlapping"),
    ],
)
def test_reasons_follow_the_decision(entrants, agreement, expected):
    decision = decide(entrants)
    messages = [
        *reasons.of_winner(decision, lambda _: agreement),
        *reasons.of_pipelines(decision, ["b"], lambda _: agreement),
    ]
    assert [message.code.removeprefix("why_") for message in messages] == expected.split()
    assert all(tell(message.code, message.args, language) for message in messages for language in ("en", "zh"))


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
