"""The page that follows a study's clusters through later tables."""

import base64
import itertools
from collections.abc import Iterator, Sequence

from ksweep.report import charts
from ksweep.report.blocks import Block, Cell, Figure, Heading, Points, Row, Table, Text, number, percent
from ksweep.report.narrator import Narrator
from ksweep.report.parts.cross_table import cross_table
from ksweep.report.render import images
from ksweep.report.render.markup import fill
from ksweep.result.tracking import ENOUGH_ROWS, MOST_FAR, Wave, moves
from ksweep_steps.describe.drift import LARGE

_MOST_LISTED = 2000


def verdict(narrator: Narrator, last: Wave) -> str:
    """Whether it is time to refit, and why."""
    if last.verdict == "too_few":
        return narrator.text("track_too_few", name=last.name, count=len(last.labels), enough=ENOUGH_ROWS)
    drifted = [name for name, column in last.drifts.items() if column.drifted]
    sentences = [narrator.text(f"track_{last.verdict}", name=last.name)]
    if last.changed_columns:
        changed = narrator.series(narrator.labels.each(last.changed_columns))
        sentences.append(narrator.text("track_changed", names=changed))
    elif drifted:
        sentences.append(narrator.text("track_by_sizes", names=narrator.series(narrator.labels.each(drifted))))
    else:
        sentences.append(narrator.text("track_no_drift"))
    if last.far_share > MOST_FAR:
        sentences.append(narrator.text("track_far", share=last.far_share))
    return narrator.sentences(*sentences)


def _labels_in(waves: Sequence[Wave]) -> list[int]:
    """Noise counts only if there is any."""
    has_noise = any(wave.sizes[0] for wave in waves)
    return list(range(0 if has_noise else 1, len(waves[0].sizes)))


def _shares_figure(narrator: Narrator, waves: Sequence[Wave]) -> Figure:
    points = [(place, label) for place in range(len(waves)) for label in _labels_in(waves)]
    data: charts.Columns = {
        "x": [place for place, _ in points],
        "y": [float(waves[place].shares[label]) for place, label in points],
        "cluster": [label for _, label in points],
    }
    lines = charts.layer(
        {"type": "line", "point": True},
        data,
        x=charts.band("x", [wave.name for wave in waves], labelAngle=-30),
        y=charts.amount("y", None, {"format": ".0%"}, zero=True),
        color=charts.by_cluster(narrator.palette(narrator.chosen)),
    )
    return Figure(
        key="shares",
        title=narrator.text("track_shares"),
        note="",
        panels=[charts.panel([lines], 260)],
        legend=narrator.legend(narrator.chosen),
    )


def _sizes_table(narrator: Narrator, waves: Sequence[Wave]) -> Table:
    labels = _labels_in(waves)
    clusters = narrator.clusters_by_label(narrator.chosen)
    rows: list[Row] = [
        [
            wave.name,
            number(len(wave.labels)),
            *(percent(float(wave.shares[label])) for label in labels),
            number(wave.far),
            number(wave.rows - len(wave.labels)),
        ]
        for wave in waves
    ]
    head: Row = [
        *narrator.texts("track_table", "rows"),
        *(clusters[label] for label in labels),
        *narrator.texts("track_far_rows", "track_unassigned"),
    ]
    return Table(key="sizes", title=narrator.text("track_sizes"), head=head, rows=rows)


def _drift_table(narrator: Narrator, later: Sequence[Wave]) -> Table:
    latest = later[-1].drifts
    rows: list[Row] = []
    for name in sorted(latest, key=lambda name: -latest[name].stability_index):
        drifts = [wave.drifts[name] for wave in later]
        indices = [number(drift.stability_index, 2, strong=drift.drifted) for drift in drifts]
        original = narrator.details.distributions.get(name)
        means: list[Cell] = [number(original.mean if original else None), number(latest[name].mean)]
        rows.append([narrator.labels.of(name), *indices, *means])
    head = [
        narrator.text("column"),
        *(wave.name for wave in later),
        narrator.text("track_mean_in", name=narrator.text("track_study")),
        narrator.text("track_mean_in", name=later[-1].name),
    ]
    note = narrator.sentences(
        narrator.text("track_drift_note", large=LARGE),
        narrator.first_columns_note(len(latest), len(narrator.results.dataset.features)),
    )
    return Table(key="drift", title=narrator.text("track_drift"), head=head, rows=rows, note=note)


def _moves(narrator: Narrator, key: int, before: Wave, after: Wave) -> Iterator[Block]:
    names = {"a": before.name, "b": after.name}
    found = moves(before, after)
    common = int(found.table.sum())
    count = len(found.moved)
    yield Heading(narrator.text("track_pair", **names))
    if not common:
        yield Text(narrator.text("track_no_common"))
        return
    others = {"first": len(before.labels) - common, "second": len(after.labels) - common}
    sentences = [narrator.text("track_moved", common=common, count=count, share=count / common)]
    if any(others.values()):
        sentences.append(narrator.text("track_unmatched", **others, **names))
    yield Text(narrator.sentences(*sentences))
    clusters = narrator.clusters_by_label(narrator.chosen)
    title = narrator.text("crossed_title", **names)
    yield cross_table(found.table.tolist(), clusters, clusters, key=f"crossed-{key}", title=title)
    if count:
        listed = found.moved.head(_MOST_LISTED).itertuples()
        yield Table(
            key=f"moved-{key}",
            title=narrator.text("moved_title"),
            head=[narrator.id_title(), before.name, after.name],
            rows=[[name, clusters[old], clusters[new]] for name, old, new in listed],
            note=narrator.text("compare_first", shown=_MOST_LISTED, total=count) if count > _MOST_LISTED else "",
            folded=True,
        )


def _picture(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(images.svg(figure).encode()).decode()


def render_tracking(narrator: Narrator, waves: Sequence[Wave]) -> str:
    """The first wave is the study's own."""
    later = waves[1:]
    blocks: list[Block] = [
        Text(verdict(narrator, later[-1]), "lead"),
        _shares_figure(narrator, waves),
        _sizes_table(narrator, waves),
        _drift_table(narrator, later),
    ]
    for key, (before, after) in enumerate(itertools.pairwise(waves)):
        blocks.extend(_moves(narrator, key, before, after))
    blocks += [Points(narrator.text("track_notices", name=wave.name), wave.notices) for wave in later if wave.notices]
    title = narrator.text("track_title", title=narrator.files.run.title)
    language = narrator.files.options.language
    return fill("tracking.html", title=title, language=language, blocks=blocks, text=narrator.text, picture=_picture)
