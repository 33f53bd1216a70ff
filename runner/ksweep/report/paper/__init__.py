"""The study as a paper to hand in. It has the report's tables and figures, in a text of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from ksweep.report.blocks import Block, Heading
from ksweep.report.outline import Chapter
from ksweep.report.paper import choice, clusters, components, conclusion, data, methods, profiles
from ksweep.report.paper.author import Author

__all__ = ["Author", "Paper", "write"]

_RESULTS = {
    "components": components.blocks,
    "choice": choice.blocks,
    "clusters": clusters.blocks,
    "profiles": profiles.blocks,
    "tests": profiles.tests,
}


@dataclass(frozen=True, kw_only=True)
class Paper:
    front: dict[str, str]
    """The abstract and the keywords, by their labels."""
    chapters: list[Chapter]
    references: list[str]


def _results(author: Author) -> Iterator[Block]:
    for section, blocks in _RESULTS.items():
        if author.wants(section) and (author.candidates or section == "components"):
            yield from blocks(author)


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


def write(author: Author) -> Paper:
    parts = {"data": data.blocks, "methods": methods.blocks, "results": _results, "conclusion": conclusion.blocks}
    chapters: list[Chapter] = []
    for key, part in parts.items():
        blocks = list(part(author)) if key == "results" or author.wants(key) else []
        if blocks:
            number = len(chapters) + 1
            title = f"{number}  {author.text(f'chapter_{key}')}"
            chapters.append(Chapter(key=key, title=title, blocks=_numbered(number, blocks)))
    front = conclusion.front(author) if author.wants("abstract") else {}
    return Paper(front=front, chapters=chapters, references=author.references())
