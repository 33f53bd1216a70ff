"""Descriptions of clusters, from what sets each apart in the columns and indices that its pipeline clustered."""

from collections.abc import Iterator
from typing import NamedTuple

from ksweep.result.files import ResultFiles
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.texts import tell
from ksweep_steps.verdict.thresholds import STANDS_OUT

_COMMON = 0.6
_RAISED = 0.15
"""A category is worth a word if its share of a cluster is at least _COMMON, and _RAISED above its overall share."""
_CATEGORY_WEIGHT = 3
"""Makes a difference in shares comparable with one in standard deviations."""
_SPREAD_WEIGHT = 0.5
"""A difference in spread says less to a reader than one in means."""


class Trait(NamedTuple):
    strength: float
    column: str
    text: str


class Difference(NamedTuple):
    """One way to tell some clusters apart."""

    strength: float
    column: str
    texts: list[str]
    """One for each of those clusters."""


def _range(values: list[float]) -> float:
    return max(values) - min(values)


def _distinctly(values: list[float]) -> list[str]:
    """With two significant digits, or as many more as it takes to show that they differ."""
    for digits in range(2, 8):
        rounded = [float(f"{value:.{digits}g}") for value in values]
        if len(set(rounded)) == len(set(values)):
            break
    return [f"{value:.12g}" for value in rounded]


class Traits:
    """Of one candidate. Clusters count from 0 here."""

    def __init__(self, files: ResultFiles, candidate: CandidateRecord) -> None:
        self._candidate = candidate
        self._language = files.options.language
        self._labels = files.details.dataset.labels
        self._rows = files.results.dataset.rows_used
        self._overall = files.details.distributions
        self._details = files.details.candidates[candidate.name]
        self._directions = files.details.spaces[candidate.pipeline].indices
        clustered = files.results.pipelines[candidate.pipeline].clustered
        self._numeric = [column for column in clustered if column in self._details.contrasts]
        self._categorical = [column for column in clustered if column in self._details.categorical]

    def _say(self, code: str, **blanks: object) -> str:
        return tell(code, blanks, self._language)

    def _on(self, column: str, code: str, **blanks: object) -> str:
        """Words about one of the table's columns, which is called by its label."""
        return self._say(code, column=self._labels.get(column, column), **blanks)

    def _contrast(self, column: str, cluster: int) -> float:
        return self._details.contrasts[column][cluster] or 0

    def _of_indices(self, cluster: int) -> Iterator[Trait]:
        """An index's name does not say which way it points, so its most marked indicator goes with it."""
        for index, profile in self._details.indices.items():
            z = profile.contrasts[cluster] or 0
            if abs(z) < STANDS_OUT:
                continue
            text = self._say("trait_high" if z > 0 else "trait_low", column=index)
            indicators = [column for column in self._directions[index] if column in self._numeric]
            if indicators:
                indicator = max(indicators, key=lambda column: abs(self._contrast(column, cluster)))
                arrow = "↑" if self._contrast(indicator, cluster) > 0 else "↓"
                text = self._on(indicator, "trait_index", trait=text, arrow=arrow)
            yield Trait(abs(z), index, text)

    def _of_columns(self, cluster: int) -> Iterator[Trait]:
        for column in self._numeric:
            z = self._contrast(column, cluster)
            if abs(z) >= STANDS_OUT:
                yield Trait(abs(z), column, self._on(column, "trait_high" if z > 0 else "trait_low"))
        for column in self._categorical:
            profile = self._details.categorical[column]
            for level, count, overall in zip(profile.levels, profile.counts[cluster], profile.overall, strict=True):
                share = count / self._candidate.sizes[cluster]
                excess = share - overall / self._rows
                if share >= _COMMON and excess >= _RAISED:
                    yield Trait(_CATEGORY_WEIGHT * excess, column, self._on(column, "trait_level", level=level))

    def marked(self, cluster: int) -> list[Trait]:
        """How a cluster differs from the table as a whole, the strongest first."""
        traits = self._of_indices(cluster) if self._details.indices else self._of_columns(cluster)
        return sorted(traits, key=lambda trait: -trait.strength)

    def _differences(self, clusters: list[int]) -> Iterator[Difference]:
        for column in self._numeric:
            profile = self._details.numeric[column]
            unit = self._overall[column].sd or 1
            means = [profile.mean[cluster] or 0 for cluster in clusters]
            texts = [self._on(column, "trait_about", value=value) for value in _distinctly(means)]
            yield Difference(_range(means) / unit, column, texts)
            spreads = [profile.sd[cluster] or 0 for cluster in clusters]
            texts = [self._on(column, "trait_spread", value=value) for value in _distinctly(spreads)]
            yield Difference(_SPREAD_WEIGHT * _range(spreads) / unit, column, texts)
        for column in self._categorical:
            categories = self._details.categorical[column]
            for i, level in enumerate(categories.levels):
                shares = [categories.counts[cluster][i] / self._candidate.sizes[cluster] for cluster in clusters]
                texts = [self._on(column, "trait_share", level=level, share=share) for share in shares]
                yield Difference(_CATEGORY_WEIGHT * _range(shares), column, texts)

    def sharpest_difference(self, clusters: list[int]) -> Difference:
        """What best tells these clusters from each other. Where no column does, their numbers are all that is left."""
        telling = [difference for difference in self._differences(clusters) if len(set(difference.texts)) > 1]
        by_number = Difference(0, "", [self._say("trait_number", cluster=cluster + 1) for cluster in clusters])
        return max(telling, key=lambda difference: difference.strength, default=by_number)
