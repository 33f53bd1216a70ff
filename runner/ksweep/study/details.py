"""Builds the part of details.json that every study has."""

from collections.abc import Sequence

import numpy as np

from ksweep.result.plain import plain, recast
from ksweep.result.schema import FORMAT
from ksweep.result.schema.details import (
    Cells,
    ComponentScores,
    Correlation,
    Details,
    DistributionRecord,
    MatrixRecord,
    PanelRecord,
    Ranking,
    ShownRows,
    SpaceDetails,
    TableDetails,
    ViewRecord,
)
from ksweep.spec.model import Spec
from ksweep.spec.report_options import MOST_PLOTTED_AXES
from ksweep.study.analysis import Fitted, Outcome
from ksweep.study.column_labels import column_labels
from ksweep_steps.candidate import Pipeline
from ksweep_steps.describe.distributions import QUANTILE_ROWS, Distribution, distributions, ranks
from ksweep_steps.describe.made_columns import axis_correlations, category_means, indices_of
from ksweep_steps.describe.view import View, view_of
from ksweep_steps.evidence import stability
from ksweep_steps.facts import listed
from ksweep_steps.space import Ints, Space, evenly_spaced, sample_rows
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.loadings import correlations

_MOST_ROWS = 5000
_MOST_CELLS = 500_000
_MOST_CORRELATED = 100
MOST_OF_A_MATRIX = 60
_MOST_SPACE_COLUMNS = 20


def _rows_on_map(dataset: Dataset, spec: Spec) -> Ints:
    """Those of a panel's mapped period. A sample of all periods would leave the map full of holes."""
    panel = dataset.panel
    if panel is None or not spec.report.map:
        return np.empty(0, np.intp)
    rows = np.flatnonzero(panel.period_of == panel.find_period(spec.report.map_period))
    return rows[sample_rows(len(rows), _MOST_ROWS, spec.seed)]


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


def _table(dataset: Dataset, spec: Spec) -> TableDetails:
    return TableDetails(
        id_name=dataset.id_name,
        has_ids=dataset.ids is not None,
        describe=list(dataset.describe),
        truth=dataset.truth,
        decisions=dataset.decisions,
        ledger=dataset.ledger,
        labels=column_labels(dataset, spec.dataset),
    )


def _correlation(features: Space) -> Correlation:
    numeric = features.take(features.numeric[:_MOST_CORRELATED])
    matrix = listed(correlations(numeric.values)) if numeric.columns else []
    return Correlation(columns=list(numeric.columns), matrix=matrix)


class ShownTable:
    """The table and each pipeline's space, on the rows that the report draws."""

    def __init__(self, fitted: Fitted, spec: Spec, lead: Outcome) -> None:
        dataset = self.dataset = fitted.dataset
        self.seed = spec.seed
        self.has_plots = bool(spec.report.plots)
        self.described = dataset.described
        self.overall = distributions(dataset.features, self.seed) | distributions(self.described, self.seed)

        width = len(lead.labels()) + len(dataset.features.columns)
        count = min(_MOST_ROWS, max(stability.MOST_ROWS, _MOST_CELLS // max(width, 1)))
        sample = sample_rows(len(dataset.used), count, self.seed)
        self.emphasis = lead.emphasis(sample)
        self.rows = np.unique(np.concatenate([sample, self.emphasis.rows, _rows_on_map(dataset, spec)]))

        self.spaces = {name: pipeline.space.rows(self.rows) for name, pipeline in fitted.pipelines.items()}
        self.views = {name: self._view(pipeline) for name, pipeline in fitted.pipelines.items()}
        self.indices = {name: indices_of(pipeline.named_stages()) for name, pipeline in fitted.pipelines.items()}

    def _view(self, pipeline: Pipeline) -> View:
        distance = self.emphasis.distances.get(pipeline.name, "euclidean")
        return view_of(self.spaces[pipeline.name], pipeline.explained(), distance)

    def matrix(self) -> MatrixRecord | None:
        matrix = self.dataset.features.matrix
        if matrix is None:
            return None
        order = np.arange(len(matrix.names)) if self.emphasis.order is None else self.emphasis.order
        shown = matrix.among(order[evenly_spaced(len(order), MOST_OF_A_MATRIX)])
        return MatrixRecord(names=list(shown.names), values=listed(shown.values))

    def panel(self, spec: Spec) -> PanelRecord | None:
        panel = self.dataset.panel
        if panel is None:
            return None
        on_map = np.flatnonzero(np.isin(self.rows, _rows_on_map(self.dataset, spec)))
        return PanelRecord(
            unit_name=panel.unit_name,
            units=len(panel.units),
            periods=panel.periods,
            map_period=panel.periods[panel.find_period(spec.report.map_period)],
            map_units={panel.units[panel.unit_of[self.rows[shown]]]: shown for shown in on_map.tolist()},
        )

    def shown_rows(self) -> ShownRows:
        dataset = self.dataset
        positions = dataset.used[self.rows]
        return ShownRows(
            sampled=len(self.rows) < len(dataset.used),
            quantiles_sampled=len(dataset.used) > QUANTILE_ROWS,
            positions=listed(positions),
            ids=dataset.ids_of(positions),
            columns=_cells(dataset.features.rows(self.rows)) | _cells(self.described.rows(self.rows)),
            filled={name: listed(np.flatnonzero(np.isin(self.rows, gaps))) for name, gaps in dataset.gaps.items()},
        )

    def _components(self, pipeline: Pipeline) -> ComponentScores | None:
        stage = pipeline.last_components()
        if stage is None or pipeline.from_matrix:
            return None
        scores = stage.space.values[:, :MOST_PLOTTED_AXES]
        return ComponentScores(
            axes=list(stage.space.columns[:MOST_PLOTTED_AXES]),
            rows=listed(scores[self.rows]),
            correlations=plain(axis_correlations(self.described, scores)),
            categories=plain(category_means(self.described, scores)),
        )

    def _plotted(self, shown: Space) -> dict[str, Cells] | None:
        """Of a space with many columns, only those that a plot may ask for."""
        return _cells(shown.take(range(MOST_PLOTTED_AXES))) if self.has_plots else None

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
            values=_cells(shown) if len(shown.columns) <= _MOST_SPACE_COLUMNS else self._plotted(shown),
            distributions=_distribution_records(spread),
            ranking=ranking,
            components=self._components(pipeline),
            indices=plain(indices.directions) if indices else {},
        )


def build_details(fitted: Fitted, spec: Spec, outcomes: Sequence[Outcome]) -> Details:
    shown = ShownTable(fitted, spec, lead=outcomes[0])
    details = Details(
        format=FORMAT,
        dataset=_table(fitted.dataset, spec),
        rows=shown.shown_rows(),
        distributions=_distribution_records(shown.overall),
        correlation=_correlation(fitted.dataset.features),
        matrix=shown.matrix(),
        panel=shown.panel(spec),
        spaces={name: shown.space(pipeline) for name, pipeline in fitted.pipelines.items()},
    )
    for outcome in outcomes:
        details = outcome.in_details(details, shown)
    return details
