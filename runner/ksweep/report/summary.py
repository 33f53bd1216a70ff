"""The report's first screen, as a fragment for a notebook."""

from ksweep.report.context import Context
from ksweep.report.markup import fill
from ksweep.report.sections import answer
from ksweep.stored import Stored


def summary_html(stored: Stored) -> str:
    c = Context(stored)
    return fill("summary.html", title=stored.run["title"], scope=answer.scope(c), blocks=list(answer.blocks(c)), t=c.t)
