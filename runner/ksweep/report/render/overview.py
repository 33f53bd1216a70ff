"""Light pages about several runs: the index of a folder of results, and the comparison of two or more."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ksweep.report.blocks import Block, Cell, Heading, Table, Text, number
from ksweep.report.context import Context
from ksweep.report.render.markup import fill
from ksweep.report.sections.answer import least_stable
from ksweep.report.sections.evidence import crossed
from ksweep.result.files import ResultFiles
from ksweep.texts import tell

if TYPE_CHECKING:
    from ksweep.result.compare import Comparison, Movement


def _language(runs: Sequence[ResultFiles]) -> str:
    """The runs' own, if they agree."""
    languages = {stored.options.language for stored in runs}
    return languages.pop() if len(languages) == 1 else "en"


def _page(code: str, blocks: list[Block], language: str) -> str:
    def t(word: str) -> str:
        return tell(word, {}, language)

    return fill("base.html", title=t(code), language=language, blocks=blocks, t=t)


def _chosen(names: Sequence[str | Cell], runs: list[Context]) -> Table:
    structure = {True: "structure_real", False: "structure_continuum"}
    rows = [
        [
            name,
            c.label(c.chosen, full=True),
            number(c.results["dataset"]["rows_used"]),
            c.score(c.chosen, "silhouette"),
            c.score(c.chosen, "r2"),
            number(least_stable(c.chosen), 2),
            c.t(structure[found]) if (found := c.results["verdict"]["structure"]) is not None else "–",
            number(len(c.results["findings"])),
        ]
        for name, c in zip(names, runs, strict=True)
    ]
    head = ("study", "chosen", "rows", "score_silhouette", "score_r2", "least_jaccard", "structure", "finding_count")
    t = runs[0].t
    return Table("runs", t("compare_scores"), [*map(t, head)], rows, t("compare_note"))


def render_index(entries: list[tuple[str, str | None, ResultFiles | str]]) -> str:
    """Each entry is a spec's name, the relative link to its report if it has one, and its result or its error."""
    done = [(name, link, found) for name, link, found in entries if isinstance(found, ResultFiles)]
    language, blocks = _language([stored for *_, stored in done]), list[Block]()
    if done:
        names = [Cell(name, link=link) if link else name for name, link, _ in done]
        blocks.append(_chosen(names, [Context(stored, language) for *_, stored in done]))
    for name, _, found in entries:
        if isinstance(found, str):
            blocks += [Heading(tell("failed", {"study": name}, language)), Text(found, "code")]
    return _page("index_title", blocks, language)


def _movement(key: str, a: str, b: str, first: Context, second: Context, found: "Movement") -> Iterator[Block]:
    t = first.t
    yield Heading(t("compare_pair", a=a, b=b))
    yield Text(
        first.sentences(
            t("compare_common", common=found.common, first=found.only_first, second=found.only_second, a=a, b=b),
            t("compare_moved", count=found.moved_count, index=found.adjusted_rand) if found.common else "",
            "" if found.by_id else t("compare_by_number"),
        )
    )
    if found.common:
        title = t("crossed_title", a=a, b=b)
        yield crossed(f"crossed-{key}", title, found.table.tolist(), first.names(first.chosen), t("cluster"), False)
    if rows := [[x, first.cluster(first.chosen, i), second.cluster(second.chosen, j)] for x, i, j in found.moved]:
        note = t("compare_first", shown=len(rows), total=found.moved_count) if len(rows) < found.moved_count else ""
        head = [first.details["dataset"]["id_name"], a, b]
        yield Table(f"moved-{key}", t("moved_title"), head, rows, note, folded=len(rows) > 30)


def render_comparison(comparison: "Comparison") -> str:
    language, names = _language(comparison.runs), comparison.names
    runs = [Context(stored, language) for stored in comparison.runs]
    t, blocks = runs[0].t, list[Block]([_chosen(names, runs)])
    for name, run, lines in zip(names[1:], runs[1:], comparison.spec_differences, strict=True):
        blocks.append(Heading(t("compare_spec", a=names[0], b=name)))
        blocks.append(Text("\n".join(lines), "diff") if lines else Text(t("compare_same_spec")))
        if run.stored.old_run["data"]["sha256"] != runs[0].stored.old_run["data"]["sha256"]:
            blocks.append(Text(t("compare_other_data")))
    for (i, j), found in comparison.movements.items():
        blocks += _movement(f"{i}-{j}", names[i], names[j], runs[i], runs[j], found)
    return _page("compare_title", blocks, language)
