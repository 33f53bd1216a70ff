"""Published figures against reproduced ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ksweep.spec.model import Expectation
from ksweep.study.plan import Plan
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.names import listing, suggest
from ksweep_steps.scores import scoring as scores
from ksweep_steps.scores import truth

_OF_PIPELINE = ("kmo", "bartlett_chi2", "variance_kept", "components", "eigenvalues")
_OF_ALGORITHM = ("semipartial_r2", "pseudo_t2", "bic", "medoid_distance", "fuzzy_objective", "partition_coefficient")
_FIGURES = (*scores.NAMES, *truth.NAMES, *_OF_ALGORITHM, "sizes", *_OF_PIPELINE)


@dataclass(frozen=True)
class Outcome:
    figure: str
    subject: str
    """A candidate or a pipeline."""
    published: str
    reproduced: float | None
    tolerance: float
    met: bool


def subjects(plan: Plan, expectation: Expectation) -> list[str]:
    """The pipeline, or the candidate for each k, that an expectation is about."""
    figure = expectation.figure
    found: list[str] = []
    if figure not in _FIGURES:
        raise StudyError(Problem(f"There is no figure '{figure}'. {suggest(figure, _FIGURES)}", ("figure",)))
    fitting = [item for item in plan.candidates if item.fits(expectation)]
    for k in expectation.k if expectation.k and figure not in _OF_PIPELINE else [0]:
        if figure in _OF_PIPELINE:
            names = {
                c.pipeline.name: None for c in fitting if any(s.kind in ("pca", "factor") for s in c.pipeline.steps)
            }
        else:
            names = {c.name: None for c in fitting if k in (0, c.k)}
        if len(names) != 1:
            many = f"Add `pipeline`, `algorithm` or `k` to pick one of: {listing(names)}."
            raise StudyError(many if names else f"Nothing in this study has {figure}{f' at k = {k}' if k else ''}.")
        found += names
    if figure not in ("sizes", "eigenvalues") and len(found) != len(expectation.value):
        raise StudyError(Problem(f"{len(found)} value(s) are needed here, not {len(expectation.value)}.", ("value",)))
    if figure == "sizes" and len(found) > 1:
        raise StudyError(Problem("sizes are for one k.", ("k",)))
    return found


def _figure(results: dict[str, Any], figure: str, subject: str) -> Any:
    if figure in _OF_PIPELINE:
        step = next(step for step in results["pipelines"][subject]["steps"] if "kmo" in step)
        return (step["bartlett"] or {}).get("chi2") if figure == "bartlett_chi2" else step[figure]
    candidate: Any = next(
        (item for item in results["candidates"] if item["name"] == subject), {"scores": {}, "sizes": []}
    )
    return candidate["sizes"] if figure == "sizes" else candidate["scores"].get(figure)


def outcomes(plan: Plan, results: dict[str, Any]) -> Iterator[Outcome]:
    for expectation in plan.spec.expect:
        figure, values = expectation.figure, expectation.value
        found = [(subject, _figure(results, figure, subject)) for subject in subjects(plan, expectation)]
        if figure in ("sizes", "eigenvalues"):
            subject, ours = found[0]
            ours = [] if figure == "sizes" and len(ours) != len(values) else ours
            found = [(subject, value) for value in [*ours, *[None] * len(values)]]
            values = sorted(values, reverse=True)
        for published, (subject, value) in zip(values, found, strict=False):
            written = 0.5 * 10.0 ** min(int(published.as_tuple().exponent), 100)
            tolerance = written if expectation.tolerance is None else expectation.tolerance
            met = value is not None and abs(value - float(published)) <= tolerance * (1 + 1e-9)
            yield Outcome(figure, subject, str(published), value, tolerance, met)
