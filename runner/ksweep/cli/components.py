"""A study without clusters in a screenful of text: its components or factors."""

from typing import TYPE_CHECKING

from ksweep.cli.console import say, table

if TYPE_CHECKING:
    from ksweep.result.files import ResultFiles
    from ksweep_steps.facts import ComponentFacts

_MOST_AXES = 12
_MOST_PIPELINES = 6


def _axes(names: list[str], facts: "ComponentFacts") -> None:
    rows = [
        [name, f"{facts.ss_loadings[axis]:.4f}", f"{facts.shares[axis]:.1%}", ", ".join(facts.leading_variables(axis))]
        for axis, name in enumerate(names[:_MOST_AXES])
    ]
    table([["", "variance", "share", "follows"], *rows])
    if facts.kmo is not None and facts.bartlett:
        test = facts.bartlett
        say(f"KMO {facts.kmo:.3f}. Bartlett's chi2 {test.chi2:,.2f} on {test.df} df, p = {test.p:.2g}.")
    elif facts.kmo is not None:
        say(f"KMO {facts.kmo:.3f}. Bartlett's test needs `dataset.observations`.")


def show(files: "ResultFiles") -> None:
    from ksweep_steps.facts import ComponentFacts, EigenFacts

    for name, pipeline in list(files.results.pipelines.items())[:_MOST_PIPELINES]:
        say(f"\n{name}: {len(pipeline.columns)} column(s)")
        for step in pipeline.steps:
            if isinstance(step.facts, EigenFacts):
                say(f"{step.kind} keeps {step.facts.variance_kept:.1%} of the variance.")
            if isinstance(step.facts, ComponentFacts):
                _axes(step.columns, step.facts)
    held = "the place of each row of the matrix" if files.results.dataset.matrix else "every row's scores"
    say(f"\nNothing was clustered. coordinates.csv has {held}.")
