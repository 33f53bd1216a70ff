"""The numeric columns by cluster: means, medians and spreads, and the heatmap of contrasts."""

from typing import NamedTuple

from ksweep.report.blocks import Figure, Row, Table, Units, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.heatmap import heatmap
from ksweep.report.sections.clusters import layout
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.thresholds import STANDS_OUT

_REACH = 2
"""The contrast that has the heatmap's fullest colour."""
_MOST_MAPPED = 60
_MOST_ACROSS = 14
"""With more columns than this, the heatmap lists them downwards."""


def _head(narrator: Narrator, candidate: CandidateRecord) -> Row:
    return [narrator.text("column"), *layout.cluster_heads(narrator, candidate), narrator.text("overall")]


def _columns_note(narrator: Narrator, candidate: CandidateRecord) -> str:
    """Which of a table's columns only describe, and whether some are missing."""
    columns = layout.profiled(narrator, candidate)
    described = set(columns) - set(narrator.results.pipelines[candidate.pipeline].clustered)
    some_missing = layout.most_telling_note(narrator, len(columns))
    return narrator.sentences(
        narrator.text("described_note") if described else "",
        some_missing,
        narrator.text("choose_for_all") if some_missing and layout.is_abridged(narrator, candidate) else "",
    )


def means(narrator: Narrator, candidate: CandidateRecord) -> Table:
    details = narrator.details_of(candidate)
    rows: list[Row] = []
    for column in layout.profiled(narrator, candidate):
        profile = details.numeric[column]
        units = Units.of(narrator.details.distributions[column])
        figures = [
            units.cell(mean, strong=abs(contrast or 0) >= STANDS_OUT)
            for mean, contrast in zip(profile.mean, details.contrasts[column], strict=True)
        ]
        overall = units.cell(narrator.details.distributions[column].mean)
        label = layout.column_label(narrator, candidate, column)
        rows.append([label, *figures, overall, number(profile.f, 1), number(profile.eta2, 3)])
    return Table(
        key="means",
        title=narrator.text("means_title"),
        head=[*_head(narrator, candidate), "F", "η²"],
        rows=rows,
        note=narrator.sentences(narrator.text("means_note", least=STANDS_OUT), _columns_note(narrator, candidate)),
    )


def _row(
    narrator: Narrator, candidate: CandidateRecord, column: str, by_cluster: list[float | None], overall: float | None
) -> Row:
    units = Units.of(narrator.details.distributions[column])
    return [
        layout.column_label(narrator, candidate, column),
        *map(units.cell, [*by_cluster, overall]),
    ]


def medians(narrator: Narrator, candidate: CandidateRecord) -> Table:
    details = narrator.details_of(candidate)
    overall = narrator.details.distributions
    return Table(
        key="medians",
        title=narrator.text("medians_title"),
        head=_head(narrator, candidate),
        rows=[
            _row(narrator, candidate, name, details.numeric[name].median, overall[name].median)
            for name in layout.profiled(narrator, candidate)
        ],
        note=narrator.sentences(_columns_note(narrator, candidate), narrator.quantile_note()),
        folded=True,
    )


def standard_deviations(narrator: Narrator, candidate: CandidateRecord) -> Table:
    details = narrator.details_of(candidate)
    overall = narrator.details.distributions
    return Table(
        key="sds",
        title=narrator.text("sds_title"),
        head=_head(narrator, candidate),
        rows=[
            _row(narrator, candidate, name, details.numeric[name].sd, overall[name].sd)
            for name in layout.profiled(narrator, candidate)
        ],
        note=_columns_note(narrator, candidate),
        folded=True,
    )


class _Contrast(NamedTuple):
    column: str
    cluster: int
    z: float


def _sharpest_note(narrator: Narrator, shown: dict[str, list[float | None]]) -> str:
    every = (
        _Contrast(column, cluster, z or 0)
        for column, by_cluster in shown.items()
        for cluster, z in enumerate(by_cluster, 1)
    )
    sharpest = max(every, key=lambda contrast: abs(contrast.z))
    code = "heat_above" if sharpest.z > 0 else "heat_below"
    return narrator.text(code, column=sharpest.column, cluster=sharpest.cluster, z=abs(sharpest.z))


def contrasts(narrator: Narrator, candidate: CandidateRecord) -> Figure:
    """How far each cluster's means lie from the overall means."""
    details = narrator.details_of(candidate)
    shown = {name: details.contrasts[name] for name in layout.most_telling(narrator, candidate, _MOST_MAPPED)}
    labels = [layout.column_label(narrator, candidate, name) for name in shown]
    if len(shown) <= _MOST_ACROSS:
        by_cluster = list(zip(*shown.values(), strict=True))
        chart = heatmap(narrator.titles(candidate)[1:], labels, by_cluster, reach=_REACH)
        legend = []
    else:
        numbers = [str(label) for label in range(1, candidate.k + 1)]
        chart = heatmap(labels, numbers, list(shown.values()), reach=_REACH)
        legend = narrator.legend(candidate, noise=False)
    note = narrator.sentences(
        narrator.text("heat_note"),
        _sharpest_note(narrator, shown),
        layout.most_telling_note(narrator, len(shown)),
    )
    return Figure(key="profile", title=narrator.text("heat_title"), note=note, panels=[chart], legend=legend)
