"""Light pages about several runs: the index of a folder of results, and the comparison of two or more."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ksweep.report.analyses import lead_of
from ksweep.report.blocks import Block, Cell, Heading, Row, Table, Text, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.cross_table import cross_table
from ksweep.report.render.markup import fill
from ksweep.result.files import ResultFiles
from ksweep.spec.load import UNTITLED
from ksweep_steps.texts import tell
lazy from ksweep.result.compare import Comparison, Movement, SpecChange

_MOST_UNFOLDED = 30
_BLANK_ROW: dict[str, Cell | str] = {
    "study": "–",
    "chosen": "–",
    "rows": number(None),
    "score_silhouette": number(None),
    "score_r2": number(None),
    "least_jaccard": number(None),
    "structure": "–",
    "finding_count": number(None),
}
"""By the code of each heading."""


class Listed(NamedTuple):
    """A result in the index."""

    name: str
    files: ResultFiles
    link: str


class _Named(NamedTuple):
    """A result, under the name by which the page calls it."""

    name: str
    narrator: Narrator
    link: str | None = None


def _language(results: Sequence[ResultFiles]) -> str:
    """The results' own, if they agree."""
    languages = {files.options.language for files in results}
    return languages.pop() if len(languages) == 1 else "en"


def _page(title_code: str, blocks: list[Block], language: str) -> str:
    text = partial(tell, language=language)
    return fill("base.html", title=text(title_code), language=language, blocks=blocks, text=text)


def _chosen_row(result: _Named) -> Row:
    narrator = result.narrator
    title = narrator.files.run.title
    called = result.name if title in (result.name, UNTITLED) else narrator.with_aside(title, [result.name])
    cells = lead_of(narrator).in_overview(narrator) | {
        "study": Cell(called, link=result.link) if result.link else called,
        "rows": number(narrator.results.dataset.rows_used),
        "finding_count": number(len(narrator.results.findings)),
    }
    return [cells.get(code, blank) for code, blank in _BLANK_ROW.items()]


def _chosen_table(results: list[_Named]) -> Table:
    narrator = results[0].narrator
    return Table(
        key="runs",
        title=narrator.text("compare_scores"),
        head=narrator.texts(*_BLANK_ROW),
        rows=[_chosen_row(result) for result in results],
        note=narrator.text("compare_note"),
    )


def render_index(listed: Sequence[Listed], failures: Mapping[str, str]) -> str:
    """`failures` tells why each spec failed, by its name."""
    language = _language([result.files for result in listed])
    results = [_Named(result.name, Narrator(result.files, language), result.link) for result in listed]
    blocks: list[Block] = [_chosen_table(results)] if results else []
    for name, why in failures.items():
        blocks.append(Heading(tell("failed", {"study": name}, language)))
        blocks.append(Text(why, "code"))
    return _page("index_title", blocks, language)


def _differences(key: str, first: _Named, other: _Named, changes: list[SpecChange]) -> Iterator[Block]:
    """In the spec and in the data."""
    text = first.narrator.text
    yield Heading(text("compare_spec", a=first.name, b=other.name))
    if changes:
        absent = text("compare_absent")
        rows = [[change.before or absent, change.after or absent] for change in changes]
        yield Table(key=f"spec-{key}", title=text("compare_lines"), head=[first.name, other.name], rows=rows)
    else:
        yield Text(text("compare_same_spec"))
    if other.narrator.files.run.data.sha256 != first.narrator.files.run.data.sha256:
        yield Text(text("compare_other_data"))


def _moved_rows(key: str, first: _Named, second: _Named, movement: Movement) -> Table:
    before = first.narrator
    after = second.narrator
    rows: list[Row] = [
        [name, before.cluster(before.chosen, old_label), after.cluster(after.chosen, new_label)]
        for name, old_label, new_label in movement.moved
    ]
    cut_short = len(rows) < movement.moved_count
    return Table(
        key=f"moved-{key}",
        title=before.text("moved_title"),
        head=[before.id_title(), first.name, second.name],
        rows=rows,
        note=before.text("compare_first", shown=len(rows), total=movement.moved_count) if cut_short else "",
        folded=len(rows) > _MOST_UNFOLDED,
    )


def _movement(key: str, first: _Named, second: _Named, movement: Movement) -> Iterator[Block]:
    narrator = first.narrator
    names = {"a": first.name, "b": second.name}
    yield Heading(narrator.text("compare_pair", **names))

    counts = {"common": movement.common, "first": movement.only_first, "second": movement.only_second}
    sentences = [narrator.text("compare_common", **counts, **names)]
    if movement.common:
        sentences.append(narrator.text("compare_moved", count=movement.moved_count, index=movement.adjusted_rand))
    if not movement.by_id:
        sentences.append(narrator.text("compare_by_number"))
    yield Text(narrator.sentences(*sentences))

    if movement.common:
        title = narrator.text("crossed_title", **names)
        down = narrator.clusters_by_label(narrator.chosen)
        across = second.narrator.clusters_by_label(second.narrator.chosen)
        yield cross_table(movement.table.tolist(), down, across, key=f"crossed-{key}", title=title)
    if movement.moved:
        yield _moved_rows(key, first, second, movement)


def render_comparison(comparison: Comparison, links: Sequence[str | None]) -> str:
    """`links` lead to each run's report."""
    language = _language(comparison.runs)
    results = [
        _Named(name, Narrator(files, language), link)
        for name, files, link in zip(comparison.names, comparison.runs, links, strict=True)
    ]
    blocks: list[Block] = [_chosen_table(results)]
    for position, changes in enumerate(comparison.spec_differences, 1):
        blocks.extend(_differences(str(position), results[0], results[position], changes))
    for (i, j), movement in comparison.movements.items():
        blocks.extend(_movement(f"{i}-{j}", results[i], results[j], movement))
    return _page("compare_title", blocks, language)
