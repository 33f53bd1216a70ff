"""The paper's abstract, its conclusion and its limitations."""

from collections import defaultdict
from collections.abc import Iterator

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block
from ksweep.report.paper.author import Author
from ksweep.report.steps import steps_of
from ksweep.result.schema.results import FindingRecord
from ksweep_steps.message import Message

_OF_ONE_CANDIDATE = ("repeats_column", "k_at_edge", "names_contradicted")
"""These findings are about the study's own pick without naming it."""


def _on_steps(author: Author, in_full: bool) -> list[str]:
    summaries = {step: step.summary(author, in_full=in_full) for step in steps_of(author, *author.pipelines)}
    told = {step: sentences for step, sentences in summaries.items() if sentences}
    pipelines_by_words = defaultdict(list)
    for step, own in told.items():
        pipelines_by_words[author.sentences(*own)].append(author.text("quoted", text=step.pipeline))
    if len(author.pipelines) == 1:
        return list(pipelines_by_words)
    return [author.text("said_of", said=said, names=author.series(names)) for said, names in pipelines_by_words.items()]


def front(author: Author) -> dict[str, str]:
    """The abstract and the keywords, by their labels."""
    dataset = author.results.dataset
    analyses = analyses_of(author)
    of_steps = [name for step in steps_of(author, *author.pipelines) for name in step.method_names(author)]
    methods = [*of_steps, *(name for analysis in analyses for name in analysis.method_names(author))]
    keywords = [*of_steps, *(name for analysis in analyses for name in analysis.keywords(author))]
    plain = [author.text("descriptive_statistics")]

    code = f"aim_{dataset.matrix}" if dataset.matrix else "aim"
    named = author.series(list(dict.fromkeys(methods)) or plain)
    sentences = [author.text(code, rows=dataset.rows_used, count=len(dataset.features), methods=named)]
    sentences += _on_steps(author, in_full=False)
    for analysis in analyses:
        sentences += analysis.summary(author, in_full=False)
    return {
        author.text("abstract"): author.sentences(*sentences),
        author.text("keywords"): author.text("semicolon").join(dict.fromkeys(keywords or plain)),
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
        where = author.text("in_pipeline", name=finding.pipeline) if named else ""
        yield author.message(Message(f"limit_{finding.code}", finding.args | {"where": where}))


def blocks(author: Author) -> Iterator[Block]:
    analyses = analyses_of(author)
    paragraphs = [_on_steps(author, in_full=True), *(analysis.summary(author, in_full=True) for analysis in analyses)]
    yield from (author.paragraph(*sentences) for sentences in paragraphs if sentences)
    limits = list(_from_findings(author))
    limits += [limit for step in steps_of(author, *author.pipelines) for limit in step.limitations(author)]
    limits += [limit for analysis in analyses for limit in analysis.limitations(author)]
    yield author.paragraph(author.text("limits"), *dict.fromkeys(limits))
