"""Builds details.json."""

import numpy as np

from ksweep.result.plain import plain, recast
from ksweep.result.schema import FORMAT
from ksweep.result.schema.details import (
    AgainstChosen,
    CandidateDetails,
    CategoryRecord,
    Cells,
    ComponentScores,
    Correlation,
    Details,
    DistributionRecord,
    IndexRecord,
    MatrixRecord,
    NumericRecord,
    PanelRecord,
    Ranking,
    ShownRows,
    SpaceDetails,
    TableDetails,
    ViewRecord,
)
from ksweep.spec.model import Spec
from ksweep.study.fit import Fits
from ksweep.study.judge import Judgement
from ksweep_steps import threads
from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.describe.distributions import QUANTILE_ROWS, Distribution, distributions, ranks
from ksweep_steps.describe.indices import indices_of
from ksweep_steps.describe.profiles import WIDE, Profiler, Sieve
from ksweep_steps.describe.supplementary import axis_correlations, category_means
from ksweep_steps.describe.transitions import Transitions, transitions
from ksweep_steps.describe.view import View, typical_rows, view_of
from ksweep_steps.evidence import stability
from ksweep_steps.facts import listed
from ksweep_steps.geometry import Geometry
from ksweep_steps.names import find_columns
from ksweep_steps.scores import agreement
from ksweep_steps.scores.pair_summaries import summarise
from ksweep_steps.space import Floats, Ints, Space, evenly_spaced, sample_rows
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.loadings import correlations

_MOST_ROWS = 5000
_MOST_CELLS = 500_000
_FEWEST_OF_A_CLUSTER = 5
_MOST_CORRELATED = 100
_MOST_OF_A_MATRIX = 60
_MOST_AXES = 8
_MOST_LISTED = 200
_MOST_MOVERS = 100
_PROFILED_OF_WIDE = 12
_MOST_SPACE_COLUMNS = 20
_ROWS_FOR_THREADS = 20_000


def _rows_on_map(dataset: Dataset, spec: Spec) -> Ints:
    """Those of a panel's mapped period. A sample of all periods would leave the map full of holes."""
    panel = dataset.panel
    if panel is None or not spec.report.map:
        return np.empty(0, np.intp)
    rows = np.flatnonzero(panel.period_of == panel.find_period(spec.report.map_period))
    return rows[sample_rows(len(rows), _MOST_ROWS, spec.seed)]


def _shown_rows(fits: Fits, chosen: Candidate | None, spec: Spec) -> Ints:
    """A seeded sample, with a few rows of any chosen cluster that it would miss, and those that name a cluster."""
    width = len(fits.candidates) + len(fits.dataset.features.columns)
    count = min(_MOST_ROWS, max(stability.MOST_ROWS, _MOST_CELLS // max(width, 1)))
    sample = sample_rows(len(fits.dataset.used), count, spec.seed)
    if chosen is None:
        return sample
    labels = chosen.clustering.labels
    drawn = np.bincount(labels[sample], minlength=chosen.k + 1)[1:]
    rare = np.flatnonzero(drawn < _FEWEST_OF_A_CLUSTER) + 1
    more = [np.flatnonzero(labels == label)[:_FEWEST_OF_A_CLUSTER] for label in rare]
    naming = fits.dataset.find_rows(list(spec.report.names.containing)) if spec.report.names else []
    return np.unique(np.concatenate([sample, *more, _rows_on_map(fits.dataset, spec), np.array(naming, np.intp)]))


def _cells(space: Space) -> dict[str, Cells]:
    cells = {}
    for name, column in zip(space.columns, space.values.T, strict=True):
        values = listed(column)
        if name in space.levels:
            values = [None if code is None else space.levels[name][int(code)] for code in values]
        cells[name] = values
    return cells


def _distribution_records(by_column: dict[str, Distribution]) -> dict[str, DistributionRecord]:
    return {name: recast(DistributionRecord, distribution) for name, distribution in by_column.items()}


def _table(dataset: Dataset) -> TableDetails:
    return TableDetails(
        id_name=dataset.id_name,
        has_ids=dataset.ids is not None,
        describe=list(dataset.describe),
        truth=dataset.truth,
        decisions=dataset.decisions,
        ledger=dataset.ledger,
    )


def _correlation(features: Space) -> Correlation:
    numeric = features.take(features.numeric[:_MOST_CORRELATED])
    matrix = listed(correlations(numeric.values)) if numeric.columns else []
    return Correlation(columns=list(numeric.columns), matrix=matrix)


def _naming_column(dataset: Dataset, spec: Spec) -> str | None:
    if not spec.report.names or not spec.report.names.by:
        return None
    columns = [*dataset.features.columns, *dataset.described.columns]
    [position] = find_columns([spec.report.names.by], columns)
    return columns[position]


class _Builder:
    def __init__(self, fits: Fits, judgement: Judgement | None, spec: Spec) -> None:
        self.fits = fits
        self.finalists = judgement.finalists if judgement else {}
        self.chosen = judgement.chosen.winner if judgement else None
        self.seed = spec.seed
        dataset = fits.dataset
        self.described = dataset.described
        self.profiler = Profiler([dataset.features, self.described], self.seed)
        self.sieve = Sieve(dataset.features) if len(dataset.features.columns) > WIDE else None
        self.naming_column = _naming_column(dataset, spec)
        self.overall = distributions(dataset.features, self.seed) | distributions(self.described, self.seed)
        self.rows = _shown_rows(fits, self.chosen, spec)
        self.memberships = {candidate: fits.memberships(candidate, self.rows) for candidate in self.finalists}
        self.spaces = {name: pipeline.space.rows(self.rows) for name, pipeline in fits.pipelines.items()}
        self.views = {name: self._view(pipeline) for name, pipeline in fits.pipelines.items()}
        self.indices = {name: indices_of(pipeline.named_stages()) for name, pipeline in fits.pipelines.items()}

    def _view(self, pipeline: Pipeline) -> View:
        own = [candidate for candidate in self.fits.candidates if candidate.pipeline == pipeline.name]
        distance = next((candidate.scores.distance for candidate in own if candidate in self.finalists), "euclidean")
        return view_of(self.spaces[pipeline.name], pipeline.explained(), distance)

    def matrix(self) -> MatrixRecord | None:
        """Its rows by their chosen cluster, so that the clusters show as blocks."""
        matrix = self.fits.dataset.features.matrix
        if matrix is None:
            return None
        order = np.arange(len(matrix.names))
        if self.chosen:
            order = np.argsort(self.chosen.clustering.labels, kind="stable")
        shown = matrix.among(order[evenly_spaced(len(order), _MOST_OF_A_MATRIX)])
        return MatrixRecord(names=list(shown.names), values=listed(shown.values))

    def panel(self, spec: Spec) -> PanelRecord | None:
        panel = self.fits.dataset.panel
        if panel is None:
            return None
        on_map = np.flatnonzero(np.isin(self.rows, _rows_on_map(self.fits.dataset, spec)))
        return PanelRecord(
            unit_name=panel.unit_name,
            units=len(panel.units),
            periods=panel.periods,
            map_period=panel.periods[panel.find_period(spec.report.map_period)],
            map_units={panel.units[panel.unit_of[self.rows[shown]]]: shown for shown in on_map.tolist()},
        )

    def _transitions(self, candidate: Candidate) -> Transitions | None:
        panel = self.fits.dataset.panel
        if panel is None:
            return None
        most_movers = _MOST_MOVERS if candidate in self.finalists else 0
        return transitions(panel, candidate.clustering.labels, candidate.k, most_movers)

    def shown_rows(self) -> ShownRows:
        dataset = self.fits.dataset
        positions = dataset.used[self.rows]
        return ShownRows(
            sampled=len(self.rows) < len(dataset.used),
            quantiles_sampled=len(dataset.used) > QUANTILE_ROWS,
            positions=listed(positions),
            ids=dataset.ids_of(positions),
            columns=_cells(dataset.features.rows(self.rows)) | _cells(self.described.rows(self.rows)),
        )

    def _components(self, pipeline: Pipeline) -> ComponentScores | None:
        stage = pipeline.last_components()
        if stage is None or pipeline.from_matrix:
            return None
        scores = stage.space.values[:, :_MOST_AXES]
        return ComponentScores(
            axes=list(stage.space.columns[:_MOST_AXES]),
            rows=listed(scores[self.rows]),
            correlations=plain(axis_correlations(self.described, scores)),
            categories=plain(category_means(self.described, scores)),
        )

    def space(self, pipeline: Pipeline) -> SpaceDetails:
        shown = self.spaces[pipeline.name]
        overall = pipeline.overall()
        indices = self.indices[pipeline.name]
        spread = {} if pipeline.from_matrix else distributions(pipeline.space, self.seed)
        ranking = None
        if overall is not None:
            ranking = Ranking(score=listed(overall[self.rows]), rank=listed(ranks(overall)[self.rows]))
        return SpaceDetails(
            view=recast(ViewRecord, self.views[pipeline.name]),
            values=_cells(shown) if len(shown.columns) <= _MOST_SPACE_COLUMNS else None,
            distributions=_distribution_records(spread),
            ranking=ranking,
            components=self._components(pipeline),
            indices=plain(indices.directions) if indices else {},
        )

    def _silhouettes(self, candidate: Candidate) -> Floats | None:
        """Exact where they were computed, and otherwise among the shown rows."""
        if candidate.scores.row_silhouettes is not None:
            return candidate.scores.row_silhouettes[self.rows]
        labels = candidate.clustering.labels[self.rows]
        placed = labels > 0
        present, renumbered = np.unique(labels[placed], return_inverse=True)
        if candidate.scores.interval is None or len(present) < 2:
            return None
        geometry = Geometry.of(self.spaces[candidate.pipeline].rows(placed), candidate.scores.distance)
        (summary,) = summarise(geometry, [renumbered])
        widths = np.full(len(labels), np.nan)
        widths[placed] = summary.silhouettes
        return widths

    def _index_profiles(self, candidate: Candidate) -> dict[str, IndexRecord]:
        indices = self.indices[candidate.pipeline]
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

    def _against_chosen(self, labels: Ints) -> AgainstChosen | None:
        if self.chosen is None:
            return None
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
        return Profiler([telling, self.described], self.seed)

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
            centres=listed(self.views[candidate.pipeline].centres(labels, candidate.k)),
            typical=plain(
                typical_rows(self.spaces[candidate.pipeline], labels, candidate.k, candidate.scores.distance)
            ),
            numeric={name: recast(NumericRecord, profile) for name, profile in numeric.items()},
            contrasts={
                name: listed(profile.contrast(self.overall[name]))
                for name, profile in numeric.items()
                if name in self.overall
            },
            leaves=listed(clustering.labels[tree.facts["leaf_rows"]]) if tree else None,
            categorical={name: recast(CategoryRecord, profile) for name, profile in categorical.items()},
            stability=row_stability,
            memberships=None if memberships is None else listed(memberships.astype(float).round(4)),
            against_chosen=self._against_chosen(clustering.labels) if finalist else None,
            indices=self._index_profiles(candidate),
            transitions=self._transitions(candidate),
        )


def build_details(fits: Fits, judgement: Judgement | None, spec: Spec) -> Details:
    dataset = fits.dataset
    builder = _Builder(fits, judgement, spec)
    candidates = threads.spread(builder.candidate, fits.candidates, len(dataset.used) > _ROWS_FOR_THREADS)
    return Details(
        format=FORMAT,
        dataset=_table(dataset),
        rows=builder.shown_rows(),
        distributions=_distribution_records(builder.overall),
        leaf_ids=[dataset.ids_of(dataset.used[tree.facts["leaf_rows"]]) for tree in fits.trees.values()],
        correlation=_correlation(dataset.features),
        matrix=builder.matrix(),
        panel=builder.panel(spec),
        spaces={name: builder.space(pipeline) for name, pipeline in fits.pipelines.items()},
        candidates={candidate.name: details for candidate, details in zip(fits.candidates, candidates, strict=True)},
    )
