"""The report's first screen, as a fragment for a notebook."""

from ksweep.report.blocks import Figure
from ksweep.report.narrator import Narrator
from ksweep.report.render.markup import fill
from ksweep.report.sections import answer
from ksweep.report.sections.reductions import opening
from ksweep.result.files import ResultFiles


def summary_html(files: ResultFiles) -> str:
    narrator = Narrator(files)
    every = answer.blocks(narrator) if narrator.candidates else opening.blocks(narrator)
    blocks = [block for block in every if not isinstance(block, Figure)]  # a fragment has no script to draw them
    return fill("summary.html", title=files.run.title, scope=narrator.scope(), blocks=blocks, text=narrator.text)
