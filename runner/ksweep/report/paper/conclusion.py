"""The paper's abstract, its conclusion and its limitations."""

from collections.abc import Iterator

from ksweep.report.blocks import Block
from ksweep.report.paper import clusters, components, profiles
from ksweep.report.paper.author import Author
from ksweep.result.schema.results import FindingRecord
from ksweep_steps.message import Message
from ksweep_steps.verdict.thresholds import LEVEL, STABLE

_MOST_PORTRAITS = 6
_TRAITS_IN_BRIEF = 3
_ROWS_A_VARIABLE = 5
"""A common lower bound for a factor analysis."""
_OF_ONE_CANDIDATE = ("repeats_column", "k_at_edge", "names_contradicted")
"""These findings are about the study's own pick without naming it."""


def _methods(author: Author) -> list[str]:
    names = [components.name_of(author, analysis) for analysis in components.analyses(author)]
    names += [author.term("algorithm", candidate.algorithm) for candidate in author.tried]
    return list(dict.fromkeys(names))


def _on_components(author: Author, in_full: bool) -> list[str]:
    sentences = []
    every = components.analyses(author)
    for analysis in every:
        if len(every) > 1:
            sentences.append(author.text("route_opening", name=analysis.pipeline))
        sentences.append(components.kept(author, analysis))
        if in_full and analysis.pipeline not in author.clustered_pipelines:
            sentences += components.meanings(author, analysis)
        if components.is_ranked(author, analysis):
            sentences.append(components.leaders(author, analysis))
    return sentences


def front(author: Author) -> dict[str, str]:
    """The abstract and the keywords, by their labels."""
    dataset = author.results.dataset
    methods = _methods(author) or [author.text("descriptive_statistics")]
    code = f"aim_{dataset.matrix}" if dataset.matrix else "aim"
    sentences = [author.text(code, rows=dataset.rows_used, count=len(dataset.features), methods=author.series(methods))]
    sentences += _on_components(author, in_full=False)
    if author.candidates:
        if len(author.compared) > 1:
            labels = [author.label(candidate) for candidate in author.compared]
            sentences.append(author.text("compares", labels=author.series(labels)))
        sentences += [clusters.division(author, author.chosen), profiles.quality(author)]
        methods.append(author.text("cluster_analysis"))
    return {
        author.text("abstract"): author.sentences(*sentences),
        author.text("keywords"): author.text("semicolon").join(methods),
    }


def _is_about_the_paper(author: Author, finding: FindingRecord) -> bool:
    """Whether the paper tells of the pipeline and the candidate that the finding is about."""
    if finding.pipeline not in (None, *author.pipelines):
        return False
    name = finding.args.get("name")
    if name in author.candidates and name not in [candidate.name for candidate in author.compared]:
        return False
    return finding.code not in _OF_ONE_CANDIDATE or author.chosen.name == author.results.chosen


def _from_findings(author: Author) -> Iterator[str]:
    """Each finding that has a text `paper_limit_CODE`, if it is about something in the paper; one of a kind."""
    told = set()
    for finding in author.results.findings:
        if not author.has_text(f"paper_limit_{finding.code}"):
            continue
        if not _is_about_the_paper(author, finding) or (finding.code, finding.pipeline) in told:
            continue
        told.add((finding.code, finding.pipeline))
        named = finding.pipeline and len(author.pipelines) > 1
        where = author.text("in_route", name=finding.pipeline) if named else ""
        yield author.message(Message(f"limit_{finding.code}", finding.args | {"where": where}))


def _limitations(author: Author) -> list[str]:
    limits = list(_from_findings(author))
    dataset = author.results.dataset
    rows = dataset.observations if dataset.matrix else dataset.rows_used
    widest = max((len(analysis.facts.variables) for analysis in components.analyses(author)), default=0)
    if rows and rows < _ROWS_A_VARIABLE * widest:
        limits.append(author.text("limit_few_rows", rows=rows, count=widest))
    if author.candidates:
        chosen = author.chosen
        if chosen.least_jaccard is not None and chosen.least_jaccard < STABLE:
            limits.append(author.text("limit_stability"))
        test = author.evidence.structure.get(chosen.pipeline)
        if test and test.p > LEVEL:
            limits.append(author.text("limit_continuum"))
    return limits


def blocks(author: Author) -> Iterator[Block]:
    on_components = _on_components(author, in_full=True)
    if on_components:
        yield author.paragraph(*on_components)
    if author.candidates:
        chosen = author.chosen
        labels = range(1, chosen.k + 1) if 1 < chosen.k <= _MOST_PORTRAITS else ()
        portraits = [profiles.portrait(author, label, _TRAITS_IN_BRIEF) for label in labels]
        outcomes = profiles.outcomes_of_tests(author) if author.wants("tests") else []
        yield author.paragraph(clusters.division(author, chosen), *portraits, *clusters.agreements(author), *outcomes)
    yield author.paragraph(author.text("limits"), *dict.fromkeys(_limitations(author)))
