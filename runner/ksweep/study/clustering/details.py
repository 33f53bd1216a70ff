"""The clustering's part of details.json."""

from dataclasses import replace

import numpy as np

from ksweep.result.plain import plain, recast
from ksweep.result.schema.details import (
    AgainstChosen,
    CandidateDetails,
    CategoryRecord,
    Details,
    IndexRecord,
    MatrixRecord,
    NumericRecord,
)
from ksweep.spec.model import Spec
from ksweep.study.clustering.fit import Fits
from ksweep.study.clustering.judge import Judgement
from ksweep.study.details import MOST_OF_A_MATRIX, ShownTable
from ksweep_steps import threads
from ksweep_steps.candidate import Candidate
from ksweep_steps.describe.distributions import distributions
from ksweep_steps.describe.profiles import WIDE, Profiler, Sieve
from ksweep_steps.describe.transitions import Transitions, transitions
from ksweep_steps.describe.view import typical_rows
from ksweep_steps.facts import listed
from ksweep_steps.geometry import Geometry
from ksweep_steps.names import find_columns
from ksweep_steps.scores import agreement
from ksweep_steps.scores.pair_summaries import summarise
from ksweep_steps.space import Floats, Ints, evenly_spaced
from ksweep_steps.table.dataset import Dataset

_MOST_MOVERS = 100
_PROFILED_OF_WIDE = 12
_ROWS_FOR_THREADS = 20_000


def _naming_column(dataset: Dataset, spec: Spec) -> str | None:
    if not spec.report.names or not spec.report.names.by:
        return None
    columns = [*dataset.features.columns, *dataset.described.columns]
    [position] = find_columns([spec.report.names.by], columns)
    return columns[position]


class _Builder:
    def __init__(self, shown: ShownTable, spec: Spec, fits: Fits, judgement: Judgement) -> None:
        dataset = fits.dataset
        self.shown = shown
        self.rows = shown.rows
        self.fits = fits
        self.finalists = judgement.finalists
        self.chosen = judgement.chosen.winner
        self.seed = spec.seed
        self.profiler = Profiler([dataset.features, shown.described], self.seed)
        self.sieve = Sieve(dataset.features) if len(dataset.features.columns) > WIDE else None
        self.naming_column = _naming_column(dataset, spec)
        self.memberships = {candidate: fits.memberships(candidate, self.rows) for candidate in self.finalists}

    def _transitions(self, candidate: Candidate) -> Transitions | None:
        panel = self.fits.dataset.panel
        if panel is None:
            return None
        most_movers = _MOST_MOVERS if candidate in self.finalists else 0
        return transitions(panel, candidate.clustering.labels, candidate.k, most_movers)

    def _silhouettes(self, candidate: Candidate) -> Floats | None:
        """Exact where they were computed, and otherwise among the shown rows."""
        if candidate.scores.row_silhouettes is not None:
            return candidate.scores.row_silhouettes[self.rows]
        labels = candidate.clustering.labels[self.rows]
        placed = labels > 0
        present, renumbered = np.unique(labels[placed], return_inverse=True)
        if candidate.scores.interval is None or len(present) < 2:
            return None
        geometry = Geometry.of(self.shown.spaces[candidate.pipeline].rows(placed), candidate.scores.distance)
        (summary,) = summarise(geometry, [renumbered])
        widths = np.full(len(labels), np.nan)
        widths[placed] = summary.silhouettes
        return widths

    def _index_profiles(self, candidate: Candidate) -> dict[str, IndexRecord]:
        indices = self.shown.indices[candidate.pipeline]
        if indices is None:
            return {}
        overall = distributions(indices.space, self.seed)
        profiles = Profiler([indices.space], self.seed).numbers(candidate.clustering)
        return {
            name: IndexRecord(
                mean=listed(profile.mean), contrasts=listed(profile.contrast(overall[name])), eta2=listed(profile.eta2)
            )
            for name, profile in profiles.items()
        }

    def _against_chosen(self, labels: Ints) -> AgainstChosen:
        chosen = self.chosen.clustering.labels
        moved = agreement.moved(chosen, labels)
        return AgainstChosen(
            table=listed(agreement.cross_table(chosen, labels)),
            moved_count=int(moved.sum()),
            moved=listed(np.flatnonzero(moved[self.rows])),
        )

    def _profiler(self, candidate: Candidate) -> Profiler:
        """Of a wide table, only the chosen candidate has a profile of every column."""
        if self.sieve is None or candidate is self.chosen:
            return self.profiler
        features = self.fits.dataset.features
        kept = self.sieve.most_telling(candidate.clustering, _PROFILED_OF_WIDE) | {self.naming_column}
        telling = features.take([i for i, name in enumerate(features.columns) if name in kept])
        return Profiler([telling, self.shown.described], self.seed)

    @np.errstate(all="ignore")  # it may run in a thread of its own
    def candidate(self, candidate: Candidate) -> CandidateDetails:
        clustering = candidate.clustering
        labels = clustering.labels[self.rows]
        widths = self._silhouettes(candidate)
        profiler = self._profiler(candidate)
        numeric = profiler.numbers(clustering)
        categorical = profiler.categories(clustering)
        tree = self.fits.trees.get((candidate.pipeline, candidate.method))

        finalist = self.finalists.get(candidate)
        row_stability = None
        if finalist and finalist.stability:
            row_stability = listed(finalist.stability.of_rows(len(clustering.labels))[self.rows].round(3))
        memberships = self.memberships.get(candidate)
        return CandidateDetails(
            labels=listed(labels),
            silhouettes=None if widths is None else listed(widths.round(4)),
            centres=listed(self.shown.views[candidate.pipeline].centres(labels, candidate.k)),
            typical=plain(
                typical_rows(self.shown.spaces[candidate.pipeline], labels, candidate.k, candidate.scores.distance)
            ),
            numeric={name: recast(NumericRecord, profile) for name, profile in numeric.items()},
            contrasts={
                name: listed(profile.contrast(self.shown.overall[name]))
                for name, profile in numeric.items()
                if name in self.shown.overall
            },
            leaves=listed(clustering.labels[tree.facts["leaf_rows"]]) if tree else None,
            categorical={name: recast(CategoryRecord, profile) for name, profile in categorical.items()},
            stability=row_stability,
            memberships=None if memberships is None else listed(memberships.astype(float).round(4)),
            against_chosen=self._against_chosen(clustering.labels) if finalist else None,
            indices=self._index_profiles(candidate),
            transitions=self._transitions(candidate),
        )


def _distances(shown: ShownTable, chosen: Candidate) -> MatrixRecord | None:
    """Cluster by cluster, and within each along the space's first axis. A matrix has its own picture."""
    space = shown.spaces[chosen.pipeline]
    if shown.dataset.features.matrix:
        return None
    labels = chosen.clustering.labels[shown.rows]
    order = np.lexsort((shown.views[chosen.pipeline].points[:, 0].round(6), labels))
    rows = order[evenly_spaced(len(order), MOST_OF_A_MATRIX)]
    distances = Geometry.of(space, chosen.scores.distance).subset(rows).square()
    names = shown.dataset.ids_of(shown.dataset.used[shown.rows[rows]])
    return MatrixRecord(names=names, values=[[float(f"{value:.4g}") for value in row] for row in distances.tolist()])


def with_clusters(details: Details, shown: ShownTable, spec: Spec, fits: Fits, judgement: Judgement) -> Details:
    dataset = fits.dataset
    builder = _Builder(shown, spec, fits, judgement)
    candidates = threads.spread(builder.candidate, fits.candidates, len(dataset.used) > _ROWS_FOR_THREADS)
    return replace(
        details,
        distances=_distances(shown, judgement.chosen.winner),
        leaf_ids=[dataset.ids_of(dataset.used[tree.facts["leaf_rows"]]) for tree in fits.trees.values()],
        candidates={candidate.name: own for candidate, own in zip(fits.candidates, candidates, strict=True)},
    )
