"""The paper's description of the clusters of one partition, and the tests of their differences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Figure, Heading, Table, Text, Varying, p_is
from ksweep.report.paper.author import Author
from ksweep.report.paper.clusters import division, member_names
from ksweep.report.parts import chosen_plots
from ksweep.report.rivals.standings import adjusted_rand
from ksweep.report.sections import geography
from ksweep.report.sections.clusters import boxes, categories, differences, indices, layout, profiles
from ksweep.report.sections.shape import scatter
from ksweep.result.schema.details import CandidateDetails
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.thresholds import LEVEL, SAME_PARTITION, STABLE, STANDS_OUT

_MOST_TOLD = 12
_MOST_BOXED = 6
_FEWEST_BOXED = 5
"""A box of fewer rows says nothing."""


def _against_the_others(details: CandidateDetails, label: int) -> dict[str, float]:
    """For each variable in which a cluster is clearly the highest or the lowest, its lead over the nearest other."""
    leads = {}
    for name, by_cluster in details.contrasts.items():
        gaps = [(by_cluster[label - 1] or 0) - (z or 0) for i, z in enumerate(by_cluster, 1) if i != label]
        if min(gaps) >= STANDS_OUT or max(gaps) <= -STANDS_OUT:
            leads[name] = min(gaps, key=abs)
    return leads


def _traits(author: Author, candidate: CandidateRecord, label: int, most: int) -> str:
    """Up to `most` variables in which it is high or low. A large cluster makes the overall mean, so it is then set
    against the other clusters.
    """
    details = author.details_of(candidate)
    contrasts = {name: by_cluster[label - 1] or 0 for name, by_cluster in details.contrasts.items()}
    marked = {name: z for name, z in contrasts.items() if abs(z) >= STANDS_OUT}
    codes = ("high_in", "low_in") if marked else ("highest_in", "lowest_in")
    marked = marked or _against_the_others(details, label)
    strongest = sorted(marked, key=lambda name: -abs(marked[name]))[:most]
    high = [name for name in strongest if marked[name] > 0]
    low = [name for name in strongest if marked[name] < 0]
    traits = [
        author.text(code, columns=author.series(names)) for code, names in zip(codes, (high, low), strict=True) if names
    ]
    return author.text("and_also").join(traits) or author.text("near_mean")


def _who(author: Author, candidate: CandidateRecord, label: int) -> str:
    size = candidate.sizes[label - 1]
    names = member_names(author, candidate, label)
    if names:
        return author.text("consists_of", names=author.series(names))
    typical = [author.ids[row] for row in author.details_of(candidate).typical[label - 1]]
    if typical and author.has_named_rows:
        return author.text("has_such_as", size=size, names=author.series(typical))
    return author.text("has_members", size=size)


def portrait(author: Author, candidate: CandidateRecord, label: int, most: int = 8) -> str:
    """One cluster's members, and up to `most` variables that mark it."""
    cluster = author.names(candidate)[label]
    who = _who(author, candidate, label)
    if not author.details_of(candidate).contrasts:
        return author.text("portrait_bare", cluster=cluster, who=who)
    return author.text("portrait", cluster=cluster, who=who, traits=_traits(author, candidate, label, most))


def sketch(author: Author, label: int, most: int) -> str:
    """Only what marks one of the described clusters. Nothing if there are no numbers to tell by."""
    chosen = author.chosen
    if not author.details_of(chosen).contrasts:
        return ""
    return author.text("sketch", cluster=author.names(chosen)[label], traits=_traits(author, chosen, label, most))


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
    if test and author.chosen.algorithm != "given":  # known classes need no test that there are any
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


def _map(author: Author, candidate: CandidateRecord) -> Iterator[Block]:
    for block in geography.blocks(author):
        if isinstance(block, Varying):
            yield from block.blocks(candidate)


def _boxes(author: Author, candidate: CandidateRecord) -> Iterator[Block]:
    if not author.details_of(candidate).contrasts:
        return
    if author.files.options.boxes:
        yield boxes.figure(author, candidate)
    elif candidate is author.chosen and min(candidate.sizes) >= _FEWEST_BOXED:
        figure = boxes.figure(author, candidate)
        yield replace(figure, panels=figure.panels[:_MOST_BOXED])


def _scatter_axes(author: Author, pipeline: str) -> str:
    """A sentence on the scatter plot's axes, unless they are the pipeline's own columns."""
    if not author.results.pipelines[pipeline].columns:
        return author.text("scatter_scaled")
    return author.text("scatter_axes") if author.details.spaces[pipeline].view.projected else ""


def _apartness(author: Author, candidate: CandidateRecord) -> str:
    """Which cluster stands most apart and which least, of those that have several members."""
    every = enumerate(candidate.cluster_silhouettes or [], 1)
    widths = {label: width for label, width in every if width is not None and candidate.sizes[label - 1] > 1}
    if len(widths) < 2:
        return ""
    least, *_, most = sorted(widths, key=widths.__getitem__)
    names = author.names(candidate)
    return author.text("apartness", most=names[most], high=widths[most], least=names[least], low=widths[least])


def _scatter(author: Author, candidate: CandidateRecord) -> Iterator[Block]:
    flat = next(block for block in scatter.blocks(author, candidate) if isinstance(block, Figure))
    note = author.sentences(
        _scatter_axes(author, candidate.pipeline), author.text("scatter_legend"), author.sample_note()
    )
    mention, figure = author.exhibit(flat, author.text("scatter_caption"), note)
    yield author.paragraph(author.text("see_scatter", exhibit=mention), _apartness(author, candidate))
    yield figure


def _profile(author: Author, candidate: CandidateRecord) -> Iterator[Block]:
    if not author.details_of(candidate).contrasts:
        return
    mention, means = author.exhibit(profiles.means(author, candidate), author.text("means_caption"))
    most_telling = layout.most_telling(author, candidate, 1)[0]
    rule = author.text("high_or_low", least=STANDS_OUT) if author.is_new("high or low") else ""
    yield author.paragraph(author.text("see_means", table=mention, column=most_telling), rule)
    yield means if rule else replace(means, note="")
    yield from (Text(portrait(author, candidate, label)) for label in range(1, min(candidate.k, _MOST_TOLD) + 1))


def _described(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    yield from _profile(author, chosen)
    yield from _introduced(author, indices.means(author, chosen), "indices")
    yield from _introduced(author, categories.shares(author, chosen), "categories")
    yield from _introduced(author, categories.known_classes(author, chosen), "classes")
    yield from _introduced(author, _boxes(author, chosen), "boxes", author.text("boxes_legend"))
    yield from _scatter(author, chosen)
    yield from author.plots(chosen_plots.figures(author, chosen))
    yield from _introduced(author, _map(author, chosen), "map")
    closing = author.paragraph(quality(author), *_robustness(author))
    if closing.text:
        yield closing


def _beside(author: Author, other: CandidateRecord) -> Iterator[Block]:
    """Another pipeline's clusters. Where there is a map, it takes the place of the scatter plot."""
    yield from _profile(author, other)
    yield from _introduced(author, _boxes(author, other), "boxes", author.text("boxes_legend"))
    yield from list(_introduced(author, _map(author, other), "map")) or _scatter(author, other)


def _of_pipeline(author: Author, pipeline: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """With the pipeline's name in each caption, if the paper has several."""
    for block in blocks:
        if isinstance(block, Table | Figure) and len(author.clustered_pipelines) > 1:
            title = author.with_aside(block.title, [author.text("of_pipeline", name=pipeline)])
            key = block.key if pipeline == author.chosen.pipeline else f"{author.key_of(pipeline)}-clusters-{block.key}"
            yield replace(block, title=title, key=key)
        else:
            yield block


def _other_results(author: Author) -> list[CandidateRecord]:
    """The best of each other pipeline, unless it would only repeat the described clusters."""
    for standings in author.standings:
        if standings.subject == "pipeline":
            others = [own for own in standings.candidates if own.pipeline != author.chosen.pipeline and own.k > 1]
            told = [own for own in others if own.pipeline in author.clustered_pipelines]
            return [own for own in told if adjusted_rand(author, own, author.chosen) < SAME_PARTITION]
    return []


def blocks(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    if chosen.k < 2:
        return
    yield Heading(author.text("portraits"))
    yield from _of_pipeline(author, chosen.pipeline, _described(author))
    for other in _other_results(author):
        yield Heading(author.text("portraits_of", pipeline=other.pipeline))
        yield Text(division(author, other))
        yield from _of_pipeline(author, other.pipeline, _beside(author, other))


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
