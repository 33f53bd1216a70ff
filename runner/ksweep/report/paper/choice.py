"""The paper's account of the number of clusters."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Figure, Heading
from ksweep.report.paper.author import Author
from ksweep.report.parts.usual_rules import picks_by_method
from ksweep.report.sections.comparison import curves

_CURVES = ("within-ss-by-k", "silhouette-by-k", "bic-by-k")
_RULES = ("elbow", "silhouette", "bic")


def _picks(author: Author) -> list[str]:
    """What the curves of the described method show."""
    chosen = author.chosen
    for choice in author.evidence.choice_of_k:
        if (choice.pipeline, choice.method) == (chosen.pipeline, chosen.method):
            own = picks_by_method(author, choice)[chosen.method]
            picked = {rule: own[rule].k for rule in _RULES if rule in own}
            return [author.text(f"picks_{rule}", k=k) for rule, k in picked.items() if k]
    return []


def blocks(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    same_method = [
        other for other in author.tried if (other.pipeline, other.method) == (chosen.pipeline, chosen.method)
    ]
    ks = sorted(candidate.k for candidate in same_method)
    figures = [block for block in curves.blocks(author) if isinstance(block, Figure) and block.key in _CURVES]
    if len(ks) < 3 or not figures or author.results.shown:
        return
    exhibits = [
        author.exhibit(figure, author.text(figure.key.replace("-", "_")), author.text("ring")) for figure in figures
    ]
    mentions = author.series([mention for mention, _ in exhibits])
    picks = _picks(author)
    yield Heading(author.text("number_of_clusters"))
    yield author.paragraph(
        author.text("ks_tried", low=ks[0], high=ks[-1], figures=mentions),
        author.text("curves_show", label=author.label(chosen), picks=author.text("and_also").join(picks))
        if picks
        else "",
        author.text("k_set" if "k" in author.results.choice.choose else "k_taken", k=chosen.k),
    )
    yield from (figure for _, figure in exhibits)
