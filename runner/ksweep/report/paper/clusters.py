"""The paper's partitions: each with its dendrogram and members, then side by side, and which is taken."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Chart, Figure, Heading, Text
from ksweep.report.paper.author import Author
from ksweep.report.parts import matrix as pictures
from ksweep.report.rivals import words
from ksweep.report.rivals.standings import Standings
from ksweep.report.sections import shown
from ksweep.report.sections.clusters import members
from ksweep.report.sections.shape import tree
from ksweep.result.schema.results import CandidateRecord

_MOST_NAMED = 5
"""The text names the members of a cluster up to this size."""
_GROUNDS = ("why_backed", "why_shape", "why_segmented", "why_merit", "why_gaps", "why_segments")
_DRAWN_WIDTH = 600
_LEAF_PITCH = 12


def member_names(author: Author, candidate: CandidateRecord, label: int) -> list[str]:
    """Of a cluster that is small enough to name in a sentence, else none."""
    size = candidate.sizes[label - 1]
    if size > _MOST_NAMED or not author.details.dataset.has_ids:
        return []
    names = [name for name, own in zip(author.ids, author.details_of(candidate).labels, strict=True) if own == label]
    return names if len(names) == size else []


def division(author: Author, candidate: CandidateRecord) -> str:
    """A sentence on its clusters' sizes."""
    rows = author.results.dataset.rows_used
    if candidate.k < 2:
        return author.text("no_division", label=author.label(candidate))
    sizes = author.series([f"{size:,}" for size in candidate.sizes])
    return author.sentences(
        author.text("division", label=author.label(candidate), rows=rows, k=candidate.k, sizes=sizes),
        author.text("unassigned", count=candidate.noise) if candidate.noise else "",
    )


def _small_clusters(author: Author, candidate: CandidateRecord) -> list[str]:
    groups = [member_names(author, candidate, label) for label in range(1, candidate.k + 1)]
    sentences = [author.text("group_of", names=author.series(names)) for names in groups if len(names) > 1]
    alone = [names[0] for names in groups if len(names) == 1]
    if alone:
        sentences.append(author.text("alone" if len(alone) == 1 else "each_alone", names=author.series(alone)))
    return sentences


def _compact(author: Author, dendrogram: Chart) -> Chart:
    """A tree that lies on its side takes no more of the page than its names need."""
    if "width" in dendrogram:
        return dendrogram
    return dendrogram | {"width": _DRAWN_WIDTH, "height": min(dendrogram["height"], _LEAF_PITCH * len(author.ids))}


def _partition(author: Author, candidate: CandidateRecord, prefix: str, with_tree: bool) -> Iterator[Block]:
    """`prefix` begins the keys of its figure and its table."""
    label = author.label(candidate)
    sentences = [
        division(author, candidate),
        *(_small_clusters(author, candidate) if candidate is author.chosen else []),
    ]
    exhibits: list[Block] = []
    for block in tree.blocks(author, candidate):
        if with_tree and isinstance(block, Figure):
            panels = [_compact(author, panel) for panel in block.panels]
            narrow = replace(block, key=prefix + block.key, panels=panels)
            mention, figure = author.exhibit(narrow, author.text("tree_caption", label=label))
            sentences.append(author.text("see_tree", figure=mention))
            exhibits.append(figure)
    if author.details.dataset.has_ids:
        for block in members.by_cluster(author, candidate):
            mention, table = author.exhibit(
                replace(block, key=prefix + block.key), author.text("members_caption", label=label)
            )
            sentences.append(author.text("see_members", table=mention))
            exhibits.append(table)
    yield author.paragraph(*sentences)
    yield from exhibits


def agreements(author: Author) -> list[str]:
    """A sentence for each group of compared candidates that are the same partition."""
    if author.details.rows.sampled:
        return []
    alike = defaultdict(list)
    for candidate in author.compared:
        alike[tuple(author.details_of(candidate).labels)].append(author.label(candidate))
    return [author.text("identical", labels=author.series(labels)) for labels in alike.values() if len(labels) > 1]


def _standings(author: Author, standings: Standings) -> Iterator[Block]:
    """Where the candidates are those of `report.show`, their table stands already."""
    verdict = words.verdict(author, standings)
    paragraphs = [Text(paragraph) for paragraph in words.paragraphs(author, standings)]
    if author.results.shown:
        yield Text(verdict)
        yield from paragraphs
        return
    table = words.table(author, standings)
    mention, table = author.exhibit(table, table.title)
    yield author.paragraph(verdict, author.text("see_standings", table=mention))
    yield table
    yield from paragraphs


def _comparison(author: Author) -> Iterator[Block]:
    if author.standings:
        yield Heading(author.text("which_did_best"))
    if len(author.results.shown) > 1:
        table = shown.scores(author, author.compared)
        note = author.sentences(
            table.note, author.text("own_spaces_shown") if len(author.clustered_pipelines) > 1 else ""
        )
        mention, table = author.exhibit(table, author.text("comparison"), note)
        yield author.paragraph(author.text("see_comparison", table=mention), *agreements(author))
        yield table
    for standings in author.standings:
        yield from _standings(author, standings)


def _how_chosen(author: Author) -> Iterator[Block]:
    """The rule's own ground, where the rule picked the described candidate from several."""
    chosen = author.chosen
    reasons = [message.code for message in author.results.choice.messages if message.code in _GROUNDS]
    is_the_rules = chosen.name == author.results.chosen and not author.results.choice.sets_k
    ground = author.text(reasons[0]) if reasons and is_the_rules else ""
    if ground or len(author.results.shown) > 1:
        yield author.paragraph(ground, author.text("described_below", label=author.label(chosen), k=chosen.k))


def _distances(author: Author) -> Iterator[Block]:
    """Only where the picture has every row."""
    matrix = author.details.distances
    if matrix and len(matrix.names) == author.results.dataset.rows_used:
        for block in pictures.distances(author):
            mention, figure = author.exhibit(block, block.title)
            yield Text(author.text("see_distances", figure=mention))
            yield figure


def blocks(author: Author) -> Iterator[Block]:
    if author.results.shown:
        yield Heading(author.text("partitions"))
        yield from _distances(author)
        drawn = set()
        for position, candidate in enumerate(author.compared, 1):
            grown_by = (candidate.pipeline, candidate.method)
            yield from _partition(author, candidate, f"shown-{position}-", with_tree=grown_by not in drawn)
            drawn.add(grown_by)
    yield from _comparison(author)
    if not author.results.shown:
        yield Heading(author.text("partition"))
    yield from _how_chosen(author)
    if not author.results.shown:
        yield from _partition(author, author.chosen, "", with_tree=True)
        yield from _distances(author)
