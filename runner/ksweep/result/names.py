"""What the clusters are called: by the spec's rule, or else by what sets each apart."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord
from ksweep.texts import tell
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns

_MARKED = 0.4
"""A mean this many standard deviations from the overall mean is worth a word."""
_COMMON = 0.6
_RAISED = 0.15
"""A category is worth a word if its share of a cluster is at least _COMMON, and _RAISED above its overall share."""
_CATEGORY_WEIGHT = 3
"""Makes a difference in shares comparable with one in standard deviations."""


class _Trait(NamedTuple):
    strength: float
    message: Message


def ruled_by(files: ResultFiles, candidate: CandidateRecord) -> str | None:
    """The column that orders the names, if `report.names` applies to this candidate."""
    rule = files.options.names
    if not rule or len(rule.labels) != candidate.k:
        return None
    columns = list(files.details.candidates[candidate.name].numeric)
    [position] = find_columns([rule.by], columns, ("report", "names", "by"))
    return columns[position]


def _by_rising_mean(labels: list[str], means: list[float | None]) -> list[str]:
    """The labels dealt out to the clusters. A cluster without a mean comes last."""
    clusters = range(len(means))
    rising = sorted(clusters, key=lambda cluster: (means[cluster] is None, means[cluster] or 0))
    return [labels[rising.index(cluster)] for cluster in clusters]


def _traits(files: ResultFiles, candidate: CandidateRecord, cluster: int) -> Iterator[_Trait]:
    """What sets a cluster apart in the clustered columns. `cluster` counts from 0."""
    details = files.details.candidates[candidate.name]
    table = files.results.dataset
    for column in table.features:
        if column in details.contrasts:
            z = details.contrasts[column][cluster] or 0
            if abs(z) >= _MARKED:
                yield _Trait(abs(z), say("trait_high" if z > 0 else "trait_low", column=column))
        if column in details.categorical:
            profile = details.categorical[column]
            for level, count, overall in zip(profile.levels, profile.counts[cluster], profile.overall, strict=True):
                share = count / candidate.sizes[cluster]
                excess = share - overall / table.rows_used
                if share >= _COMMON and excess >= _RAISED:
                    yield _Trait(_CATEGORY_WEIGHT * excess, say("trait_level", column=column, level=level))


def _by_traits(files: ResultFiles, candidate: CandidateRecord) -> list[str]:
    """Each cluster's two strongest traits, and a third where another cluster has the same two."""
    language = files.options.language
    descriptions = []
    for cluster in range(candidate.k):
        traits = sorted(_traits(files, candidate, cluster), key=lambda trait: -trait.strength)
        messages = [trait.message for trait in traits[:3]] or [say("trait_none")]
        descriptions.append([tell(message.code, message.args, language) for message in messages])

    uses = Counter(frozenset(words[:2]) for words in descriptions)
    names = []
    for words in descriptions:
        two_suffice = uses[frozenset(words[:2])] == 1
        names.append(tell("comma", {}, language).join(words[:2] if two_suffice else words))
    return names


def cluster_names(files: ResultFiles, candidate: str | None = None) -> list[str]:
    """Distinct names for clusters 1..k of a candidate, by default the chosen one."""
    record = files.results.candidate(candidate)
    rule = files.options.names
    column = ruled_by(files, record)
    if rule and column:
        names = _by_rising_mean(rule.labels, files.details.candidates[record.name].numeric[column].mean)
    else:
        names = _by_traits(files, record)
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{label}" for label, name in enumerate(names, 1)]
