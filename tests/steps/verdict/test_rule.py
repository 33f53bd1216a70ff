"""The rule on numbers that are made up, so that each expected pick can be worked out by hand."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ksweep_steps.texts import tell
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.contest import runner_up, shortlist
from ksweep_steps.verdict.race import Depth, Race
from ksweep_steps.verdict.rule import Assessment, decide


def assessment(name, distinctness, **more):
    usual = {"pipeline": "p", "k": 3, "rows": 1000, "gain": 1, "algorithm": "gmm"}
    return Assessment(name=name, distinctness=distinctness, **usual | more)


def division(name, distinctness, **more):
    """Of a continuum."""
    return assessment(name, distinctness, gain=-0.2, **more)


def race_of(assessments, stabilities=None, asked=None):
    """`stabilities` has a number for a name, or one for each depth. Any other is 1."""

    def resample(names, depth):
        if asked is not None:
            asked.extend(names)
        found = {name: (stabilities or {}).get(name, 1) for name in names}
        return {name: own[depth - 1] if isinstance(own, list) else own for name, own in found.items()}

    return Race(assessments, resample)


RING = assessment("ring", -0.5, has_gaps=True, separation=1.2, silhouette=-0.1, k=2)


def test_merit_and_score_have_the_values_of_their_formulas():
    one = assessment("a", 0.3, balance=0.8, separation=-1, stability=0.7)
    assert (one.merit, one.score) == pytest.approx((0.3 + 0.4 - 0.2, 0.5 - 0.15))


@pytest.mark.parametrize(
    "flaw",
    [
        {"stability": 0.59},
        {"silhouette": -0.01},
        {"is_one_column": True},
        {"has_collapsed": True},
        {"isolates_outliers": True},
        {"sound": False},
        {"fitted": False},
    ],
)
def test_a_flawed_candidate_wins_only_when_alone(flaw):
    flawed = assessment("flawed", 9, **flaw)
    assert decide([flawed, assessment("dull", -1)]).winner.name == "dull"
    assert decide([flawed]).winner is flawed


@pytest.mark.parametrize(
    "assessments",
    [
        [assessment("yes", 0.5), assessment("no", 0.4, k=4)],
        [assessment("yes", 0.5, stability=0.95), assessment("no", 0.6, stability=0.65)],
        # Three good fits at one k outweigh a lucky one at another, but not one that is far ahead.
        [assessment("yes", 0.5), assessment("b", 0.45), assessment("c", 0.45), assessment("no", 0.55, k=7)],
        [assessment("a", 0.5), assessment("b", 0.45), assessment("c", 0.45), assessment("yes", 0.8, k=7)],
        [assessment("no", 0.5), assessment("yes", 0.49, algorithm="kmeans")],
        [assessment("yes", 0.5), assessment("no", 0.4, algorithm="kmeans")],
        [assessment("no", 0.5, is_reduced=True), assessment("yes", 0.49)],
        [division("no", 0, k=2), division("yes", -0.3)],
        [division("yes", 0, k=2), division("no", -0.3, stability=0.7)],
        [division("yes", 0, k=2), division("no", -0.3, smallest_share=0.04)],
        [division("no", 0), division("yes", -0.2, algorithm="kmeans")],
        [assessment("yes", 0.3, k=2), division("no", -0.1)],
        [replace(RING, name="yes"), assessment("no", 0.3, k=8, separation=-1)],
        [replace(RING, name="no", smallest_share=0.01), assessment("yes", 0.3, k=8, separation=-1)],
    ],
)
def test_the_rule(assessments):
    assert decide(assessments).winner.name == decide(assessments[::-1]).winner.name == "yes"


FIELDS = st.lists(
    st.tuples(st.integers(0, 20), st.integers(2, 5), st.sampled_from([0.3, 0.7, 0.9, 1]), st.sampled_from([-0.2, 1])),
    min_size=1,
    max_size=15,
)


@given(FIELDS)
def test_the_race_picks_what_resampling_every_candidate_would(field):
    measured = [
        assessment(f"c{i}", merit / 37 + i / 1009, k=k, stability=stability, gain=gain)
        for i, (merit, k, stability, gain) in enumerate(field)
    ]
    race = race_of([replace(own, stability=None) for own in measured], {own.name: own.stability for own in measured})
    assert race.settle(list(race.assessments), Depth.LEADER).winner == decide(measured).winner


def test_those_far_behind_are_not_resampled():
    asked = []
    race = race_of([assessment("a", 2), assessment("b", 1.9), assessment("far", 0, k=4)], {"a": 0.3}, asked)
    assert race.settle(list(race.assessments), Depth.WINNER).winner.name == "b"
    assert set(asked) == {"a", "b"}


def test_a_leader_that_fails_the_longer_check_gives_way():
    race = race_of([assessment("a", 2), assessment("b", 1)], {"a": [0.65, 0.62, 0.55]})
    assert race.settle(list(race.assessments), Depth.WINNER).winner.name == "b"


def test_a_winner_that_passes_the_longer_check_is_cleared():
    race = race_of([assessment("a", 2)], {"a": [0.55, 0.6, 0.65]})
    assert race.settle(["a"], Depth.WINNER).winner.flaws == []


@pytest.mark.parametrize(
    "other, agreement, stability, is_toss_up",
    [
        (assessment("b", 0.48, k=4), 0.9, 1, True),
        (assessment("b", 0.48, k=4), 0.9, 0.7, False),
        (assessment("b", 0.2, k=4), 0.5, 1, False),
        (assessment("b", 0.47), 0.5, 1, True),
        (assessment("b", 0.47), 0.95, 1, False),
    ],
)
def test_a_toss_up_is_a_different_answer_that_is_as_good(other, agreement, stability, is_toss_up):
    race = race_of([assessment("a", 0.5), other], {"b": stability})
    rival = runner_up(race.settle(["a", "b"], Depth.WINNER), race, lambda *_: agreement)
    assert (rival is not None) == is_toss_up


@pytest.mark.parametrize(
    "stabilities, agreement, listed",
    [
        ({}, 0.5, "abd"),
        ({}, 0.8, "a"),
        ({"b": 0.5}, 0.5, "acd"),
        ({"d": [0.7, 0.55]}, 0.5, "abc"),
        (dict.fromkeys("abcd", 0.5), 0.5, "abd"),
    ],
)
def test_the_shortlist_holds_different_answers_that_are_stable_if_any_is(stabilities, agreement, listed):
    assessments = [assessment("a", 2), assessment("b", 1.5, k=5), assessment("c", 1.4, k=6), assessment("d", 1, k=2)]
    race = race_of(assessments, stabilities)
    decision = race.settle(list("abcd"), Depth.WINNER)
    assert "".join(own.name for own in shortlist(decision, race, lambda *_: agreement)) == listed


@pytest.mark.parametrize(
    "assessments, expected",
    [
        ([assessment("a", 0.5), assessment("b", 0.1)], "backed distinct"),
        ([assessment("a", -0.1)], "sole overlapping"),
        ([assessment("a", 0.5, sound=False)], "unsound"),
        ([assessment("a", 0.5, stability=0.2)], "flawed_unstable distinct"),
        ([assessment("a", 0.5), assessment("b", 0.9, has_collapsed=True)], "backed not_collapsed distinct"),
        ([RING, assessment("b", -0.2)], "shape"),
        (
            [division("a", 0, k=2), division("b", -0.1), division("c", -0.2, algorithm="kmeans")],
            "segmented not_halves plainer overlapping",
        ),
    ],
)
def test_reasons_follow_the_decision(assessments, expected):
    messages = list(reasons.of_winner(decide(assessments)))
    assert [message.code.removeprefix("why_") for message in messages] == expected.split()
    assert all(tell(message.code, message.args) for message in messages)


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
