"""The report's first screen, as a fragment for a notebook."""

from ksweep.report.context import Context
from ksweep.report.render.markup import fill
from ksweep.report.sections import answer
from ksweep.result.files import ResultFiles


def summary_html(stored: ResultFiles) -> str:
    c = Context(stored)
    return fill(
        "summary.html", title=stored.old_run["title"], scope=answer.scope(c), blocks=list(answer.blocks(c)), t=c.t
    )
