"""What the clusters are called: as their classes are, as the spec says, or else by what sets each apart."""

from collections import defaultdict

from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord
from ksweep.result.traits import Trait, Traits
from ksweep_steps.names import find_columns
from ksweep_steps.texts import tell

_USUAL_TRAITS = 2


def ruled_by(files: ResultFiles, candidate: CandidateRecord) -> str | None:
    """The column that orders the names, if the labels of `report.names` apply to this candidate."""
    rule = files.options.names
    if not rule or not rule.by or len(rule.labels) != candidate.k or candidate.classes:
        return None
    columns = list(files.details.candidates[candidate.name].numeric)
    [position] = find_columns([rule.by], columns, ("report", "names", "by"))
    return columns[position]


def _by_rising_mean(labels: list[str], means: list[float | None]) -> dict[int, str]:
    """The labels dealt out to the clusters. A cluster without a mean comes last."""
    rising = sorted(range(len(means)), key=lambda cluster: (means[cluster] is None, means[cluster] or 0))
    return dict(zip(rising, labels, strict=True))


def _by_contained_row(files: ResultFiles, candidate: CandidateRecord, containing: dict[str, str]) -> dict[int, str]:
    """A cluster that holds rows with different names gets none of them."""
    labels = files.details.candidates[candidate.name].labels
    offered = defaultdict(set)
    for row, name in zip(find_columns(containing, files.details.rows.ids), containing.values(), strict=True):
        offered[labels[row]].add(name)
    return {label - 1: names.pop() for label, names in offered.items() if label and len(names) == 1}


def given_names(files: ResultFiles, candidate: CandidateRecord) -> dict[int, str]:
    """The names that the user gave, by cluster from 0."""
    if candidate.classes:
        return dict(enumerate(candidate.classes))
    rule = files.options.names
    if not rule:
        return {}
    column = ruled_by(files, candidate)
    means = files.details.candidates[candidate.name].numeric[column].mean if column else None
    by_mean = _by_rising_mean(rule.labels, means) if means else {}
    return by_mean | _by_contained_row(files, candidate, rule.containing)


def _alike(descriptions: list[list[Trait]]) -> list[list[int]]:
    """The groups of clusters that have the same words, in whatever order."""
    by_words = defaultdict(list)
    for cluster, description in enumerate(descriptions):
        by_words[frozenset(trait.text for trait in description)].append(cluster)
    return [clusters for clusters in by_words.values() if len(clusters) > 1]


def _tell_apart(descriptions: list[list[Trait]], traits: Traits) -> None:
    """Adds to descriptions that are alike until none are. A column's figure replaces its "high" or "low"."""
    sharpened: set[tuple[int, str]] = set()
    groups = _alike(descriptions)
    while groups:
        for clusters in groups:
            difference = traits.sharpest_difference(clusters)
            for cluster, text in zip(clusters, difference.texts, strict=True):
                kept = descriptions[cluster]
                if (cluster, difference.column) not in sharpened:
                    kept = [trait for trait in kept if trait.column != difference.column]
                descriptions[cluster] = [*kept, Trait(difference.strength, difference.column, text)]
                sharpened.add((cluster, difference.column))
        groups = _alike(descriptions)


def _of_typical_rows(files: ResultFiles, candidate: CandidateRecord, cluster: int) -> str:
    """A matrix has no columns to describe a cluster by, so it is called after its most typical rows."""
    typical = files.details.candidates[candidate.name].typical[cluster]
    ids = [files.details.rows.ids[row] for row in typical]
    names = [files.details.dataset.labels.get(name, name) for name in ids]
    if len(names) < candidate.sizes[cluster]:
        names[_USUAL_TRAITS:] = ["…"]
    return tell("comma", {}, files.options.language).join(names)


def cluster_names(files: ResultFiles, candidate: str | None = None) -> list[str]:
    """Distinct names for clusters 1..k of a candidate, by default the chosen one."""
    record = files.results.candidate(candidate)
    traits = Traits(files, record)
    given = given_names(files, record)
    if files.results.dataset.matrix:
        return [given.get(cluster) or _of_typical_rows(files, record, cluster) for cluster in range(record.k)]
    descriptions = [
        [Trait(0, "", given[cluster])] if cluster in given else traits.marked(cluster)[:_USUAL_TRAITS]
        for cluster in range(record.k)
    ]
    _tell_apart(descriptions, traits)
    language = files.options.language
    comma = tell("comma", {}, language)
    return [comma.join(trait.text for trait in words) or tell("trait_none", {}, language) for words in descriptions]
