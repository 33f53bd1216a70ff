"""Correspondence analysis (Greenacre 2017), in principal coordinates, as FactoMineR's CA gives it."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import CategoryPoint, CorrespondenceFacts, listed
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Reduction

_MOST_LISTED_ROWS = 200
_USUAL_AXES = 2
_NO_INERTIA = 1e-13


def _is_crossed(space: Space) -> bool:
    return len(space.columns) == len(space.levels) == 2


def _counts(space: Space) -> Floats:
    """The table itself, or that of its first column's categories by its second's."""
    if not _is_crossed(space):
        return space.values
    down, across = (len(space.levels[name]) for name in space.columns)
    first, second = space.values.astype(np.intp).T
    return np.bincount(first * across + second, minlength=down * across).reshape(down, across).astype(float)


def _inverse_roots(totals: Floats) -> Floats:
    """0 for a category that does not occur."""
    return np.where(totals > 0, 1 / np.sqrt(totals), 0)


@dataclass(frozen=True, eq=False)
class _Side:
    """The rows or the columns of a table of counts."""

    counts: Floats
    """With a line for each of them."""
    coordinates: Floats

    def points(self, names: list[str], inertias: Floats) -> list[CategoryPoint]:
        totals = self.counts.sum(axis=1)
        masses = totals / totals.sum()
        usual = self.counts.sum(axis=0) / totals.sum()
        remoteness = ((self.counts / totals[:, None] - usual) ** 2) @ _inverse_roots(usual) ** 2
        squares = self.coordinates**2
        return [
            CategoryPoint(
                name=name,
                mass=float(masses[i]),
                coordinates=listed(self.coordinates[i]),
                contributions=listed(masses[i] * squares[i] / inertias),
                quality=listed(squares[i].sum() / remoteness[i]),
            )
            for i, name in enumerate(names)
            if totals[i]
        ]


class Correspondence(Reduction):
    """Correspondence analysis of a table of counts or amounts, or of two columns of categories. It needs no `scale`.

    With two columns of categories, each row is placed midway between its two categories.
    """

    kind = "correspondence"
    prefix = "Dim"
    components: int | None = Field(None, ge=1, description="How many axes to keep. Default: 2, if there are so many.")

    @property
    def standardises(self) -> bool:
        return True

    def outline(self, space: Space) -> Space:
        if space.levels and not _is_crossed(space):
            raise StudyError(say("error_correspondence_kinds", names=listing(space.levels)))
        categories = min(map(len, space.levels.values())) if space.levels else len(space.columns)
        if categories < 2:
            raise StudyError(say("error_nothing_to_reduce"))
        return self.outline_axes(categories - 1 if self.components else min(categories - 1, _USUAL_AXES))

    def _check(self, space: Space) -> None:
        lows = space.values.min(axis=0)
        if (lows < 0).any():
            negative = [name for name, low in zip(space.columns, lows, strict=True) if low < 0]
            raise StudyError(say("error_negative_counts", names=listing(negative), low=float(lows.min())))
        empty = int(np.count_nonzero(~space.values.any(axis=1)))
        if empty:
            raise StudyError(say("error_empty_counts", count=empty))

    def fit(self, space: Space, seed: int) -> State:
        if not _is_crossed(space):
            self._check(space)
        counts = _counts(space)
        totals = counts.sum(axis=1)
        masses = counts.sum(axis=0) / totals.sum()
        residuals = np.outer(totals, -masses)
        residuals += counts
        residuals *= _inverse_roots(totals * totals.sum())[:, None]
        residuals *= _inverse_roots(masses)
        if len(counts) >= len(masses):
            values, vectors = np.linalg.eigh(residuals.T @ residuals)
            inertias, vectors = values[::-1], vectors[:, ::-1]
        else:
            _, singular, axes = np.linalg.svd(residuals, full_matrices=False)
            inertias, vectors = singular**2, axes.T
        inertias = inertias[inertias > _NO_INERTIA]
        if not len(inertias):
            raise StudyError(say("error_nothing_to_reduce"))
        vectors = vectors[:, : min(self.components or _USUAL_AXES, len(inertias))]
        standard = vectors * loadings.signs(vectors) * _inverse_roots(masses)[:, None]
        state = {"eigenvalues": inertias, "weights": standard}
        if _is_crossed(space):
            state["rows"] = counts @ standard * _inverse_roots(totals)[:, None] ** 2
        return state

    def _columns(self, state: State) -> Floats:
        """Their principal coordinates."""
        return state["weights"] * np.sqrt(state["eigenvalues"][: state["weights"].shape[1]])

    def apply(self, state: State, space: Space) -> Space:
        """A category that the fit has not seen lies at the origin."""
        if "rows" not in state:
            totals = np.where(space.values.min(axis=1) < 0, np.nan, space.values.sum(axis=1))
            return self.axes(np.einsum("ij,jk->ik", space.values, state["weights"]) / totals[:, None])
        first, second = space.values.astype(np.intp).T
        down, across = (np.pad(side, ((0, 1), (0, 0))) for side in (state["rows"], self._columns(state)))
        return self.axes((down[first] + across[second]) / 2)

    def facts(self, state: State, space: Space) -> CorrespondenceFacts:
        counts = _counts(space)
        inertias = state["eigenvalues"]
        kept = inertias[: state["weights"].shape[1]]
        across = list(space.columns)
        rows = []
        if _is_crossed(space):
            down, across = (list(space.levels[name]) for name in space.columns)
            rows = _Side(counts, state["rows"]).points(down, kept)
        elif len(space) <= _MOST_LISTED_ROWS:
            rows = _Side(counts, self.apply(state, space).values).points([""] * len(space), kept)
        df = int(np.count_nonzero(counts.any(axis=1)) - 1) * int(np.count_nonzero(counts.any(axis=0)) - 1)
        return CorrespondenceFacts(
            components=len(kept),
            variables=list(space.columns),
            eigenvalues=listed(inertias),
            proportion=listed(inertias / inertias.sum()),
            cumulative=listed(inertias.cumsum() / inertias.sum()),
            variance_kept=float(kept.sum() / inertias.sum()),
            independence=loadings.chi_square(counts.sum() * inertias.sum(), df),
            row_points=rows,
            column_points=_Side(counts.T, self._columns(state)).points(across, kept),
            is_crossed=_is_crossed(space),
        )
