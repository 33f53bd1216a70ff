"""The report's first screen, as a fragment for a notebook."""

from ksweep.report.narrator import Narrator
from ksweep.report.render.markup import fill
from ksweep.report.sections import answer
from ksweep.result.files import ResultFiles


def summary_html(files: ResultFiles) -> str:
    narrator = Narrator(files)
    blocks = list(answer.blocks(narrator))
    return fill("summary.html", title=files.run.title, scope=narrator.scope(), blocks=blocks, text=narrator.text)
