"""A study without clusters in a screenful of text: its components or factors."""

from ksweep.cli.console import say, table
lazy from ksweep.api import TerminalNarrator
lazy from ksweep_steps.facts import ComponentFacts, EigenFacts

_MOST_AXES = 12
_MOST_PIPELINES = 6


def _axes(narrator: TerminalNarrator, names: list[str], facts: ComponentFacts) -> None:
    rows = [
        [name, f"{facts.ss_loadings[axis]:.4f}", f"{facts.shares[axis]:.1%}", ", ".join(facts.leading_variables(axis))]
        for axis, name in enumerate(names[:_MOST_AXES])
    ]
    table([["", *narrator.texts("terminal_variance", "terminal_share", "terminal_follows")], *rows])
    if facts.kmo is not None and facts.bartlett:
        test = facts.bartlett
        say(narrator.text("terminal_bartlett", kmo=facts.kmo, chi2=test.chi2, df=test.df, p=test.p))
    elif facts.kmo is not None:
        say(narrator.text("terminal_no_bartlett", kmo=facts.kmo))


def show(narrator: TerminalNarrator) -> None:
    for name, pipeline in list(narrator.results.pipelines.items())[:_MOST_PIPELINES]:
        say("\n" + narrator.text("terminal_pipeline", pipeline=name, count=len(pipeline.columns)))
        for step in pipeline.steps:
            if isinstance(step.facts, EigenFacts):
                kind = narrator.term("step", step.kind)
                say(narrator.text("terminal_keeps", step=kind, share=step.facts.variance_kept))
            if isinstance(step.facts, ComponentFacts):
                _axes(narrator, step.columns, step.facts)
    say("\n" + narrator.text("terminal_places" if narrator.results.dataset.matrix else "terminal_scores"))
