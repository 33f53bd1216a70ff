"""Published figures against reproduced ones."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from ksweep.result.schema.results import CandidateRecord, Number, Reproduction, Results
from ksweep.spec.model import Expectation
from ksweep_steps.facts import ComponentFacts, EigenFacts
from ksweep_steps.scores.registry import SCORES

_OF_COMPONENTS: dict[str, Callable[[ComponentFacts], Sequence[Number | None]]] = {
    "kmo": lambda facts: [facts.kmo],
    "bartlett_chi2": lambda facts: [facts.bartlett.chi2 if facts.bartlett else None],
    "variance_kept": lambda facts: [facts.variance_kept],
    "components": lambda facts: [facts.components],
}
OF_PIPELINE = (*_OF_COMPONENTS, "eigenvalues")
FIGURES = (*SCORES, "sizes", *OF_PIPELINE)
SEVERAL_VALUES = ("sizes", "eigenvalues")
"""One subject has a list of these, from the largest down."""


def _of_candidate(candidate: CandidateRecord, expectation: Expectation) -> Sequence[Number | None]:
    if expectation.figure != "sizes":
        return [candidate.scores.get(expectation.figure)]
    return candidate.sizes if len(candidate.sizes) == len(expectation.value) else []


def _ours(results: Results, expectation: Expectation, subject: str) -> Sequence[Number | None]:
    """Empty where there is nothing to match, as for a candidate that was skipped."""
    if expectation.figure == "eigenvalues":
        steps = results.pipelines[subject].steps
        return next(step.facts.eigenvalues for step in steps if isinstance(step.facts, EigenFacts))
    if expectation.figure in _OF_COMPONENTS:
        steps = results.pipelines[subject].steps
        facts = next(step.facts for step in steps if isinstance(step.facts, ComponentFacts))
        return _OF_COMPONENTS[expectation.figure](facts)
    candidate = next((candidate for candidate in results.candidates if candidate.name == subject), None)
    return _of_candidate(candidate, expectation) if candidate else []


def _compare(expectation: Expectation, subject: str, published: Decimal, ours: Sequence[Number | None]) -> Reproduction:
    """Against the first of `ours`."""
    reproduced = ours[0] if ours else None
    half_of_last_digit = 0.5 * 10.0 ** min(int(published.as_tuple().exponent), 100)
    tolerance = half_of_last_digit if expectation.tolerance is None else expectation.tolerance
    return Reproduction(
        figure=expectation.figure,
        subject=subject,
        published=str(published),
        reproduced=reproduced,
        tolerance=tolerance,
        met=reproduced is not None and abs(reproduced - float(published)) <= tolerance * (1 + 1e-9),
    )


def reproductions(results: Results, expectation: Expectation, subjects: list[str]) -> list[Reproduction]:
    """One for each published value. `subjects` are the pipeline or the candidates that it is about."""
    if expectation.figure in SEVERAL_VALUES:
        ours = _ours(results, expectation, subjects[0])
        falling = sorted(expectation.value, reverse=True)
        return [_compare(expectation, subjects[0], value, ours[i : i + 1]) for i, value in enumerate(falling)]
    return [
        _compare(expectation, subject, value, _ours(results, expectation, subject))
        for subject, value in zip(subjects, expectation.value, strict=True)
    ]
