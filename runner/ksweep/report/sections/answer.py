"""The first screen: a picture of the clusters, who they are, why, how far to trust them, and what else to look at."""

from collections.abc import Iterator

from ksweep.report import charts
from ksweep.report.blocks import Block, Cell, Figure, Points, Row, Table, Text, Units, number
from ksweep.report.brief import Option, brief, ledger
from ksweep.report.narrator import Narrator
from ksweep.report.parts.view import View
from ksweep.report.sections.shape import scatter

_MOST_CLUSTERS = 10
_TELLING_COLUMNS = 2
_MOST_SIZES = 8
_MOST_WITH_THREE_EXAMPLES = 3


def _picture(narrator: Narrator) -> Figure:
    chosen = narrator.chosen
    x, y = View.of(narrator, chosen.pipeline).plane(grid=False, tickCount=4)
    panel = charts.panel(scatter.marks(narrator, chosen, x=x, y=y, scale=0.7), 200)
    return Figure(
        key="answer",
        title=narrator.text("picture_title"),
        note=narrator.sentences(scatter.what_is_seen(narrator, chosen.pipeline), narrator.sample_note()),
        panels=[charts.with_traits(panel, rows=True)],
    )


def _telling_means(narrator: Narrator, label: int) -> str:
    """A cluster's means in the columns that set it apart most, in the table's own units."""
    chosen = narrator.chosen
    details = narrator.details_of(chosen)
    clustered = [name for name in narrator.results.pipelines[chosen.pipeline].clustered if name in details.contrasts]
    if not label or chosen.k < 2:
        return ""
    clustered.sort(key=lambda name: -abs(details.contrasts[name][label - 1] or 0))
    told = []
    for name in clustered[:_TELLING_COLUMNS]:
        overall = narrator.details.distributions[name]
        own, of_all = (
            Units.of(overall).cell(mean).text for mean in (details.numeric[name].mean[label - 1], overall.mean)
        )
        told.append(narrator.text("mean_against_all", column=name, own=own, overall=of_all))
    return "\n".join(told)


def _who(narrator: Narrator) -> Table:
    chosen = narrator.chosen
    labels = narrator.labels_in_use(chosen)[:_MOST_CLUSTERS]
    sizes = [chosen.noise, *chosen.sizes]
    columns: dict[str, Row] = {
        "cluster": [narrator.cluster(chosen, label) for label in labels],
        "rows": [number(sizes[label]) for label in labels],
    }
    means = [_telling_means(narrator, label) for label in labels]
    if any(means):
        columns["on_average"] = means
    if narrator.details.dataset.has_ids:
        count = 3 if chosen.k <= _MOST_WITH_THREE_EXAMPLES else 2
        typical = [[], *narrator.details_of(chosen).typical]
        examples = [[narrator.ids[row] for row in typical[label][:count]] for label in labels]
        columns["such_as"] = [narrator.listing(names, count) for names in examples]
    return Table(
        key="who",
        title=narrator.text("who_title"),
        head=narrator.texts(*columns),
        rows=list(zip(*columns.values(), strict=True)),
        note=narrator.text("who_first", shown=len(labels), total=chosen.k) if chosen.k > len(labels) else "",
    )


def _shortlist(narrator: Narrator, options: list[Option]) -> Table:
    listed = [option.candidate for option in options]
    columns: dict[str, Row] = {
        "role": [option.role for option in options],
        "candidate": [Cell(narrator.label(candidate), link=narrator.link_to(candidate)) for candidate in listed],
        "sizes": [narrator.sizes(candidate, _MOST_SIZES) for candidate in listed],
    }
    if any(candidate.stability for candidate in listed):
        columns["least_jaccard"] = [number(own.least_jaccard, 2, hint=narrator.text("least_jaccard")) for own in listed]
    if any(option.adds for option in options):
        columns["adds"] = [option.adds for option in options]
    return Table(
        key="shortlist",
        title=narrator.text("shortlist_title"),
        head=narrator.texts(*columns),
        rows=list(zip(*columns.values(), strict=True)),
        marked=listed.index(narrator.chosen),
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    answer = brief(narrator)
    yield Text(answer.headline, "lead")
    yield _who(narrator)
    yield _picture(narrator)
    yield from (Text(line, "note") for line in ledger.lines(narrator))
    yield Points(narrator.text("why_and_trust"), answer.sentences)
    if len(answer.options) > 1:
        yield _shortlist(narrator, answer.options)
    if answer.findings:
        yield Points(narrator.text("findings"), answer.findings, warning=True)
    published = narrator.results.expect
    if published:
        yield Text(narrator.text("published_met", count=sum(one.met for one in published), total=len(published)))
