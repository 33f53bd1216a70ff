"""One presenter for each analysis. It serves the page, the paper, the workbook and the terminal."""

from functools import cache

from ksweep.report.analyses.base import Presenter
from ksweep.report.narrator import Narrator
from ksweep_steps.discovery import declared_in


@cache
def presenters() -> dict[str, type[Presenter]]:
    """By the kind of analysis."""
    classes = [value for value in declared_in(__package__) if isinstance(value, type)]
    return {own.kind: own for own in classes if issubclass(own, Presenter) and "kind" in vars(own)}


def analyses_of(narrator: Narrator) -> list[Presenter]:
    """Those of a result. The first has the first screen."""
    named = list(narrator.results.analyses)
    names = ["clustering", *named] if narrator.candidates else [*named, "pipelines"]
    every = [presenters()[name.partition("#")[0]](name) for name in names]
    return sorted(every, key=lambda analysis: analysis.is_about_the_data)


def lead_of(narrator: Narrator) -> Presenter:
    return analyses_of(narrator)[0]
