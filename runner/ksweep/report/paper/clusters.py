"""The paper's partitions: each with its dendrogram and members, then side by side, and which is taken."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Chart, Figure, Heading
from ksweep.report.paper.author import Author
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
    sentences = [division(author, candidate), *_small_clusters(author, candidate)]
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


def _against_chosen(author: Author) -> Iterator[str]:
    """For the best of each other pipeline."""
    chosen = author.chosen
    for other in author.compared:
        index = author.agreement_with_chosen(other)
        if other.pipeline != chosen.pipeline and index is not None:
            cite = author.cite("adjusted_rand")
            yield author.text("agreement", a=author.label(chosen), b=author.label(other), index=index, cite=cite)


def _comparison(author: Author) -> Iterator[Block]:
    note = author.text("own_spaces") if len(author.clustered_pipelines) > 1 else ""
    mention, table = author.exhibit(shown.scores(author, author.compared), author.text("comparison"), note)
    yield author.paragraph(author.text("see_comparison", table=mention), *agreements(author), *_against_chosen(author))
    yield table


def _how_chosen(author: Author) -> Iterator[Block]:
    """The rule's own ground, where the rule picked the described candidate from several."""
    chosen = author.chosen
    reasons = [message.code for message in author.results.choice.messages if message.code in _GROUNDS]
    ground = author.text(reasons[0]) if reasons and chosen.name == author.results.chosen else ""
    if ground or len(author.compared) > 1:
        yield author.paragraph(ground, author.text("described_below", label=author.label(chosen), k=chosen.k))


def blocks(author: Author) -> Iterator[Block]:
    yield Heading(author.text("partitions"))
    drawn = set()
    if author.results.shown:
        for position, candidate in enumerate(author.compared, 1):
            grown_by = (candidate.pipeline, candidate.method)
            yield from _partition(author, candidate, f"shown-{position}-", with_tree=grown_by not in drawn)
            drawn.add(grown_by)
    if len(author.compared) > 1:
        yield from _comparison(author)
    yield from _how_chosen(author)
    if not author.results.shown:
        yield from _partition(author, author.chosen, "", with_tree=True)
