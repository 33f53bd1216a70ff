"""The paper from its parts. What it says of a step or an analysis comes from their presenters."""

from collections.abc import Iterator
from dataclasses import dataclass

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, Heading, own_words
from ksweep.report.outline import Chapter
from ksweep.report.paper import conclusion, data
from ksweep.report.paper.author import Author
from ksweep.report.steps import space, steps_of


@dataclass(frozen=True, kw_only=True)
class Paper:
    front: dict[str, str]
    """The abstract and the keywords, by their labels."""
    chapters: list[Chapter]
    references: list[str]


def _introduction(author: Author) -> Iterator[Block]:
    yield from own_words(author.files.options.introduction)


def _preparation(author: Author) -> Iterator[Block]:
    """A paragraph on each pipeline's steps."""
    kinds = {own.step.kind for own in steps_of(author, *author.pipelines)}
    if author.results.dataset.matrix and not kinds & {"scale", "mds", "nmds"}:
        return
    if not kinds and not author.candidates:
        return
    yield Heading(author.text("preparation"))
    for pipeline in author.pipelines:
        steps = author.sentences(*(step.in_methods(author) for step in steps_of(author, pipeline)))
        opening = author.text("pipeline_opening", name=pipeline) if len(author.pipelines) > 1 else ""
        yield author.paragraph(opening, steps or author.text("unchanged"))


def _methods(author: Author) -> Iterator[Block]:
    yield from _preparation(author)
    steps = steps_of(author, *author.pipelines)
    # A reduction has a heading of its own, so it comes after all that stands under the preparation's.
    for presenter in dict.fromkeys(type(step) for step in sorted(steps, key=lambda step: step.has_own_heading)):
        yield from presenter.explained(author, [step for step in steps if type(step) is presenter])
    for analysis in analyses_of(author):
        yield from analysis.in_methods(author)


def _results(author: Author) -> Iterator[Block]:
    for pipeline in author.pipelines if author.wants("components") else []:
        steps = steps_of(author, pipeline)
        for step in steps:
            yield from step.in_results(author)
        if space.is_untold(author, pipeline):
            yield steps[-1].heading(author, author.text("space_heading"))
            yield from author.with_mentions(space.in_brief(author, pipeline))
    for analysis in analyses_of(author):
        if not analysis.is_about_the_data:
            yield from analysis.in_results(author)


def _numbered(chapter: int, blocks: list[Block]) -> list[Block]:
    numbered: list[Block] = []
    count = 0
    for block in blocks:
        if isinstance(block, Heading):
            count += 1
            numbered.append(Heading(f"{chapter}.{count}  {block.text[:1].upper()}{block.text[1:]}"))
        else:
            numbered.append(block)
    return numbered


def write_paper(author: Author) -> Paper:
    parts = {
        "introduction": _introduction,
        "data": data.blocks,
        "methods": _methods,
        "results": _results,
        "conclusion": conclusion.blocks,
    }
    chapters: list[Chapter] = []
    for key, part in parts.items():
        blocks = list(part(author)) if key == "results" or author.wants(key) else []
        if blocks:
            number = len(chapters) + 1
            title = f"{number}  {author.text(f'chapter_{key}')}"
            chapters.append(Chapter(key=key, title=title, blocks=_numbered(number, blocks)))
    front = conclusion.front(author) if author.wants("abstract") else {}
    return Paper(front=front, chapters=chapters, references=author.references())
