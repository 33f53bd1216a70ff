"""The paper's description of the clusters of one partition, and the tests of their differences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Figure, Heading, Table, Text, Varying, p_is
from ksweep.report.paper.author import Author
from ksweep.report.paper.clusters import member_names
from ksweep.report.sections import geography
from ksweep.report.sections.clusters import boxes, categories, differences, indices, layout, profiles
from ksweep.report.sections.shape import scatter
from ksweep_steps.verdict.thresholds import LEVEL, STABLE, STANDS_OUT

_MOST_TOLD = 12
_MOST_BOXED = 6
_FEWEST_BOXED = 5
"""A box of fewer rows says nothing."""


def portrait(author: Author, label: int, most: int = 8) -> str:
    """A sentence on one cluster: its members, and up to `most` variables in which it is high or low."""
    chosen = author.chosen
    details = author.details_of(chosen)
    contrasts = {name: by_cluster[label - 1] or 0 for name, by_cluster in details.contrasts.items()}
    marked = [name for name in contrasts if abs(contrasts[name]) >= STANDS_OUT]
    marked.sort(key=lambda name: -abs(contrasts[name]))
    high = [name for name in marked[:most] if contrasts[name] > 0]
    low = [name for name in marked[:most] if contrasts[name] < 0]
    traits = [
        author.text(code, columns=author.series(names)) for code, names in (("high_in", high), ("low_in", low)) if names
    ]

    size = chosen.sizes[label - 1]
    names = member_names(author, chosen, label)
    typical = [author.ids[row] for row in details.typical[label - 1]] if author.details.dataset.has_ids else []
    if names:
        who = author.text("consists_of", names=author.series(names))
    elif typical:
        who = author.text("has_such_as", size=size, names=author.series(typical))
    else:
        who = author.text("has_members", size=size)
    cluster = author.names(chosen)[label]
    if not contrasts:
        return author.text("portrait_bare", cluster=cluster, who=who)
    told = author.text("and_also").join(traits) or author.text("near_mean")
    return author.text("portrait", cluster=cluster, who=who, traits=told)


def quality(author: Author) -> str:
    """Sentences on the scores of the described partition."""
    scores = author.chosen.scores
    silhouette = scores.get("silhouette")
    return author.sentences(
        "" if scores.get("r2") is None else author.text("explains_share", share=scores["r2"]),
        "" if silhouette is None else author.text("mean_silhouette", value=silhouette),
    )


def _robustness(author: Author) -> list[str]:
    sentences = []
    lowest = author.chosen.least_jaccard
    if lowest is not None:
        sentences.append(author.text("stable" if lowest >= STABLE else "unstable", low=lowest, bar=STABLE))
    test = author.evidence.structure.get(author.chosen.pipeline)
    if test:
        sentences.append(author.text("gaps" if test.p <= LEVEL else "no_gaps", p=p_is(test.p)))
    return sentences


def _introduced(author: Author, blocks: Iterable[Block], code: str, note: str | None = None) -> Iterator[Block]:
    """The first table or figure of `blocks`, titled by the text `CODE_caption`, after the sentence `see_CODE`."""
    for block in blocks:
        if isinstance(block, Table | Figure):
            mention, exhibit = author.exhibit(block, author.text(f"{code}_caption"), note)
            yield Text(author.text(f"see_{code}", exhibit=mention))
            yield exhibit
            return


def _map(author: Author) -> Iterator[Block]:
    for block in geography.blocks(author):
        if isinstance(block, Varying):
            yield from block.blocks(author.chosen)


def _boxes(author: Author) -> Iterator[Block]:
    if min(author.chosen.sizes) >= _FEWEST_BOXED:
        figure = boxes.figure(author, author.chosen)
        yield replace(figure, panels=figure.panels[:_MOST_BOXED])


def _scatter_axes(author: Author) -> str:
    """A sentence on the scatter plot's axes, unless they are the pipeline's own columns."""
    pipeline = author.chosen.pipeline
    if not author.results.pipelines[pipeline].columns:
        return author.text("scatter_scaled")
    return author.text("scatter_axes") if author.details.spaces[pipeline].view.projected else ""


def blocks(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    if chosen.k < 2:
        return
    has_numbers = bool(author.details_of(chosen).contrasts)
    yield Heading(author.text("portraits"))
    if has_numbers:
        means = profiles.means(author, chosen)
        mention, means = author.exhibit(means, author.text("means_caption"))
        most_telling = layout.most_telling(author, chosen, 1)[0]
        yield Text(author.text("see_means", table=mention, column=most_telling, least=STANDS_OUT))
        yield means
        yield from (Text(portrait(author, label)) for label in range(1, min(chosen.k, _MOST_TOLD) + 1))
    yield from _introduced(author, indices.means(author, chosen), "indices")
    yield from _introduced(author, categories.shares(author, chosen), "categories")
    yield from _introduced(author, categories.known_classes(author, chosen), "classes")
    if has_numbers:
        yield from _introduced(author, _boxes(author), "boxes", author.text("boxes_legend"))
    note = author.sentences(_scatter_axes(author), author.text("scatter_legend"), author.sample_note())
    yield from _introduced(author, scatter.blocks(author, chosen), "scatter", note)
    yield from _introduced(author, _map(author), "map")
    closing = author.paragraph(quality(author), *_robustness(author))
    if closing.text:
        yield closing


def outcomes_of_tests(author: Author) -> list[str]:
    """Which variables differ at the 5% level by all their tests, by none, and by only one."""
    outcomes: dict[str, set[bool]] = {}
    for test in author.chosen.tests:
        outcomes.setdefault(test.column, set()).add(test.p <= LEVEL)
    sentences = []
    for code, wanted in (("differ", {True}), ("do_not_differ", {False}), ("tests_disagree", {True, False})):
        columns = [column for column, outcome in outcomes.items() if outcome == wanted]
        if columns:
            sentences.append(author.text(code, columns=author.series(columns)))
    return sentences


def tests(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    if chosen.tests or chosen.anova:
        yield Heading(author.text("differences"))
    for table in differences.tests(author, chosen):
        mention, table = author.exhibit(table, table.title)
        yield author.paragraph(author.text("see_tests", table=mention), *outcomes_of_tests(author))
        yield table
    yield from _introduced(author, differences.anova(author, chosen), "anova")
