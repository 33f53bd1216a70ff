"""What is added to the candidates' records for a write-up: tests of their columns, and `report.show`."""

from dataclasses import replace

from ksweep.result.schema.results import CandidateRecord, Results
from ksweep.spec.selection import MOST_SHOWN, Shown
from ksweep.study.clustering.fit import Fits
from ksweep.study.plan import Plan
from ksweep_steps.describe.differences import Tester
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say


def _with_tests(plan: Plan, fits: Fits, results: Results) -> list[CandidateRecord]:
    features = Tester(fits.dataset.features)
    described = Tester(fits.dataset.described)
    records = []
    for candidate, record in zip(fits.candidates, results.candidates, strict=True):
        labels = candidate.clustering.labels
        # Given classes were not made from the features, so those may be tested too.
        testers = [described] if candidate.algorithm.fitted else [features, described]
        own = candidate.algorithm.columns_needed()
        tests = [test for tester in testers for test in tester.differences(labels) if test.column not in own]
        anova = []
        if plan.spec.report.anova and candidate.algorithm.fitted:
            anova = list(Tester(fits.pipelines[candidate.pipeline].space, anova_only=True).differences(labels))
        records.append(replace(record, tests=tests, anova=anova))
    return records


def _selected(selector: Shown, fits: Fits, results: Results) -> list[str]:
    """One candidate of each pipeline and algorithm that fit: at the chosen k, or else with the best silhouette."""
    by_method: dict[tuple[str, str], list[CandidateRecord]] = {}
    for planned, record in zip(fits.planned.values(), results.candidates, strict=True):
        if planned.matches(selector) and selector.k in (None, record.k):
            by_method.setdefault((record.pipeline, record.method), []).append(record)
    chosen_k = results.candidate().k

    def merit(record: CandidateRecord) -> tuple[bool, float]:
        silhouette = record.scores.get("silhouette")
        return record.k == chosen_k, -1 if silhouette is None else silhouette

    return [max(records, key=merit).name for records in by_method.values()]


def _shown(plan: Plan, fits: Fits, results: Results) -> list[str]:
    shown: list[str] = []
    for position, selector in enumerate(plan.spec.report.show):
        names = _selected(selector, fits, results)
        if not names:
            raise StudyError(Problem(say("error_none_to_show"), ("report", "show", position)))
        shown += [name for name in names if name not in shown]
    if len(shown) > MOST_SHOWN:
        text = say("error_too_many_shown", count=len(shown), most_shown=MOST_SHOWN)
        raise StudyError(Problem(text, ("report", "show")))
    return shown


def completed(plan: Plan, fits: Fits, results: Results) -> Results:
    """The results with each candidate's tests, and with the candidates that `report.show` asks for."""
    return replace(results, candidates=_with_tests(plan, fits, results), shown=_shown(plan, fits, results))
