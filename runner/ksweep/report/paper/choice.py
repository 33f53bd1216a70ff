"""The paper's account of the number of clusters."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Figure, Heading
from ksweep.report.paper.author import Author
from ksweep.report.parts.usual_rules import choice_for_chosen, picks_by_method
from ksweep.report.sections.comparison import curves

_CURVES = {"within-ss-by-k": "within_ss", "silhouette-by-k": "silhouette", "bic-by-k": "bic"}
"""The score of each figure, by the figure's key."""
_RULES = ("elbow", "silhouette", "bic")
_FEWEST_KS = 3


def _picks(author: Author) -> str:
    """What the curves show in the described pipeline."""
    choice = choice_for_chosen(author)
    if choice is None:
        return ""
    own = picks_by_method(author, choice)[choice.method]
    picks = [author.text(f"picks_{rule}", k=own[rule].k) for rule in _RULES if rule in own and own[rule].k]
    joined = author.text("and_also").join(picks)
    aside = [author.text("of_pipeline", name=choice.pipeline)] if len(author.results.pipelines) > 1 else []
    label = author.with_aside(author.method(choice.method), aside)
    return author.text("curves_show", label=label, picks=joined) if picks else ""


def _exhibit(author: Author, figure: Figure) -> tuple[str, Figure]:
    score = _CURVES[figure.key]
    has_ring = author.chosen.scores.get(score) is not None
    return author.exhibit(figure, author.text(f"{score}_by_k"), author.text("ring") if has_ring else "")


def blocks(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    same_method = [
        other
        for other in author.results.candidates
        if (other.pipeline, other.method) == (chosen.pipeline, chosen.method)
    ]
    ks = sorted(candidate.k for candidate in same_method)
    figures = [block for block in curves.blocks(author) if isinstance(block, Figure) and block.key in _CURVES]
    if len(ks) < _FEWEST_KS or not figures:
        return
    exhibits = [_exhibit(author, figure) for figure in figures]
    mentions = author.series([mention for mention, _ in exhibits])
    yield Heading(author.text("number_of_clusters"))
    yield author.paragraph(
        author.text("ks_tried", low=ks[0], high=ks[-1], figures=mentions),
        _picks(author),
        author.text("k_set" if author.results.choice.sets_k or author.results.shown else "k_taken", k=chosen.k),
    )
    yield from (figure for _, figure in exhibits)
