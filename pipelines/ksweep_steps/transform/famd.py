"""Factor analysis of mixed data (Pagès 2004), as FactoMineR's FAMD, MCA and PCA give it."""

import numpy as np
from pydantic import Field

from ksweep_steps.facts import FamdFacts, listed
from ksweep_steps.indicators import Indicators
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.rounding import column_sizes
from ksweep_steps.space import Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Reduction
from ksweep_steps.transform.scale import shift_and_spread

_MOST_BY_DEFAULT = 10


class Famd(Reduction):
    """Principal components of numbers and categories together, each column with an equal say. It needs no `scale`.

    With only categories it is multiple correspondence analysis, and with only numbers PCA of the correlations.
    """

    kind = "famd"
    prefix = "Dim"
    instead = say("error_instead_of_famd")
    components: int | None = Field(
        None, ge=1, description="How many to keep. Default: those with an eigenvalue above the mean, from 2 to 10."
    )

    @property
    def standardises(self) -> bool:
        return True

    def outline(self, space: Space) -> Space:
        most = len(Indicators(space, space.levels).sources) - len(space.levels)
        return self.outline_axes(most if self.components else min(most, _MOST_BY_DEFAULT))

    def fit(self, space: Space, seed: int) -> State:
        rows = len(space)
        indicators = Indicators(space, space.levels)
        sources = indicators.sources
        self.check_memory(4 * 8 * rows * len(sources), say("error_for_categories", rows=rows, count=len(sources)))
        coded = indicators.values()
        numeric = ~indicators.is_indicator
        centre = coded.mean(axis=0)
        spread = np.sqrt(np.where(numeric | (centre == 0), 1, centre))
        if space.numeric:
            centre[numeric], spread[numeric] = shift_and_spread(space.take(space.numeric), "standard")
        # Correspondence analysis takes the mean over the columns, where the other two take the sum.
        divisor = 1 if space.numeric else len(space.columns)
        spread *= np.sqrt(divisor)

        eigenvalues, vectors = loadings.eigen((coded - centre) / spread, column_sizes(coded) / spread)
        eigenvalues = eigenvalues[: vectors.shape[1]] * (rows - 1) / rows
        above_mean = int((eigenvalues > eigenvalues.mean() * (1 + 1e-12)).sum())
        vectors = vectors[:, : self.components or min(max(above_mean, 2), _MOST_BY_DEFAULT)]
        associations = np.zeros((len(space.columns), vectors.shape[1]))
        np.add.at(associations, sources, divisor * vectors**2 * eigenvalues[: vectors.shape[1]])
        return {
            "centre": centre,
            "weights": vectors / spread[:, None],
            "eigenvalues": eigenvalues,
            "associations": associations,
        }

    def apply(self, state: State, space: Space) -> Space:
        """A category that the fit has not seen counts as the average of those that it has."""
        indicators = Indicators(space, space.levels)
        coded = indicators.values()
        counts = ~indicators.is_indicator | ((coded > 0) & (state["centre"] > 0))
        is_known = np.logical_or.reduceat(counts, indicators.firsts, axis=1)
        centred = np.where(is_known[:, indicators.sources], coded - state["centre"], 0)
        return self.axes(np.einsum("ij,jk->ik", centred, state["weights"]))

    def facts(self, state: State, space: Space) -> FamdFacts:
        shares = state["eigenvalues"] / state["eigenvalues"].sum()
        kept = state["weights"].shape[1]
        return FamdFacts(
            components=kept,
            variables=list(space.columns),
            eigenvalues=listed(state["eigenvalues"]),
            proportion=listed(shares),
            cumulative=listed(shares.cumsum()),
            associations=listed(state["associations"]),
            variance_kept=float(shares[:kept].sum()),
        )
