"""The categorical columns by cluster, and the clusters against the known classes."""

from collections.abc import Iterator

from ksweep.report.blocks import Row, Table, cell, number, percent
from ksweep.report.narrator import Narrator
from ksweep.report.sections.clusters import layout
from ksweep.result.schema.details import CategoryRecord
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.describe.profiles import MOST_LEVELS

_MOST_UNFOLDED = 30


def _with_the_rest(narrator: Narrator, profile: CategoryRecord, sizes: list[int]) -> CategoryRecord:
    """With a last level for the rows that have none of the listed ones, so that the shares add up."""
    rest = narrator.results.dataset.rows_used - sum(profile.overall)
    if not rest:
        return profile
    every_level_is_listed = len(profile.levels) < MOST_LEVELS
    return CategoryRecord(
        levels=[*profile.levels, narrator.text("level_blank" if every_level_is_listed else "level_other")],
        counts=[[*counts, size - sum(counts)] for counts, size in zip(profile.counts, sizes, strict=True)],
        overall=[*profile.overall, rest],
    )


def shares(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """Each category's share of each cluster, if there are any categories."""
    total = narrator.results.dataset.rows_used
    rows: list[Row] = []
    for column, listed in narrator.details_of(candidate).categorical.items():
        if column == narrator.details.dataset.truth:
            continue
        profile = _with_the_rest(narrator, listed, candidate.sizes)
        for i, level in enumerate(profile.levels):
            label = layout.column_label(narrator, candidate, column) if i == 0 else ""
            within = [percent(counts[i] / size) for counts, size in zip(profile.counts, candidate.sizes, strict=True)]
            rows.append([label, level, *within, percent(profile.overall[i] / total)])
    if not rows:
        return
    described = any(layout.DESCRIBED in cell(row[0]).text for row in rows)
    clusters = layout.cluster_heads(narrator, candidate)
    yield Table(
        key="categories",
        title=narrator.text("categories_title"),
        head=[*narrator.texts("column", "category"), *clusters, narrator.text("overall")],
        rows=rows,
        note=narrator.sentences(narrator.text("categories_note"), narrator.text("described_note") if described else ""),
        folded=len(rows) > _MOST_UNFOLDED,
    )


def known_classes(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """The clusters by the classes of the spec's `truth` column, if it has one."""
    truth = candidate.truth
    if truth is None:
        return
    rows: list[Row] = []
    for label in narrator.labels_in_use(candidate):
        counts = truth.table[label - 1] if label else truth.noise
        figures = [number(count, strong=0 < count == max(counts)) for count in counts]
        rows.append([narrator.cluster(candidate, label), *figures])
    note = narrator.text(
        "truth_note",
        adjusted_rand=narrator.score(candidate, "adjusted_rand").text,
        ami=narrator.score(candidate, "ami").text,
    )
    if truth.unlisted:
        shown = len(truth.classes)
        note = narrator.sentences(narrator.text("truth_commonest", shown=shown, total=shown + truth.unlisted), note)
    yield Table(
        key="known-classes",
        title=narrator.text("truth_title", column=narrator.details.dataset.truth),
        head=[narrator.text("cluster"), *truth.classes],
        rows=rows,
        note=note,
    )
