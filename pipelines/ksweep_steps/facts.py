"""What results.json says of a fitted step. The records hold lists, with None for an undefined figure, as the file does.

A step of a user's own may give a plain dictionary instead. A new kind of record must be added to `StepFacts`.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ksweep_steps.message import Message

OMITTED_IF_NONE = {"omitted_if_none": True}
"""The metadata of a field that is written only where it applies."""
OMITTED_IF_EMPTY = {"omitted_if_empty": True}


def listed(values: Any) -> Any:
    """An array as nested lists, or a number as a Python number. What is not finite becomes None."""
    array = np.asarray(values)
    if array.dtype.kind != "f":
        return array.tolist()
    finite = np.isfinite(array)
    return array.tolist() if finite.all() else np.where(finite, array, np.array(None)).tolist()


@dataclass(frozen=True, kw_only=True)
class ScaleFacts:
    scalers: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class PowerFacts:
    lambdas: list[float]
    variables: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Index:
    name: str
    columns: list[str]
    weights: list[float]
    reversed: list[str]
    correlation: list[list[float | None]]
    """Between its indicators, each in the direction in which it is added."""


@dataclass(frozen=True, kw_only=True)
class CompositeFacts:
    indices: list[Index]


@dataclass(frozen=True, kw_only=True)
class ChiSquare:
    chi2: float
    df: int
    p: float


@dataclass(frozen=True, kw_only=True)
class ComponentFacts:
    """Of a PCA or a factor analysis. A matrix has a row for each variable."""

    components: int
    variables: list[str]
    eigenvalues: list[float]
    proportion: list[float]
    cumulative: list[float]
    loadings: list[list[float]]
    ss_loadings: list[float]
    communalities: list[float]
    variance_kept: float
    kmo: float | None = None
    kmo_per_variable: list[float | None] | None = None
    bartlett: ChiSquare | None = None
    undefined: str | None = field(default=None, metadata=OMITTED_IF_NONE)
    """`undefined_message` in English."""
    uniquenesses: list[float] | None = field(default=None, metadata=OMITTED_IF_NONE)
    factor_correlation: list[list[float]] | None = field(default=None, metadata=OMITTED_IF_NONE)
    coefficients: list[list[float]]
    undefined_message: Message | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Why there is no KMO and no Bartlett's test."""
    likelihood_test: ChiSquare | None = field(default=None, metadata=OMITTED_IF_NONE)
    rescaled_loadings: list[list[float]] = field(default_factory=list)
    """Divided by each variable's deviation. Unless the rotation is oblique, they are its correlations with the axes."""
    rescaled_unrotated: list[list[float]] | None = None
    """None if they were not rotated."""
    rescaled_communalities: list[float] = field(default_factory=list)
    """The share of each variable's variance that is kept."""
    unrotated_ss_loadings: list[float] = field(default_factory=list)
    overall_weights: list[float] | None = None
    """What each axis is multiplied by in the overall score."""
    in_own_units: bool | None = field(default=None, metadata=OMITTED_IF_NONE)
    """True where the variables' deviations are not known, so that nothing could be rescaled."""

    @property
    def is_rotated(self) -> bool:
        return self.rescaled_unrotated is not None

    @property
    def unrotated_shares(self) -> list[float]:
        return [variance / sum(self.eigenvalues) for variance in self.unrotated_ss_loadings]

    @property
    def is_oblique(self) -> bool:
        between = np.array(self.factor_correlation or [[1]])
        return not np.allclose(between, np.eye(len(between)), atol=1e-8)

    @property
    def correlations(self) -> list[list[float]]:
        """Of the variables with the axes: the structure matrix."""
        return listed(np.array(self.rescaled_loadings) @ (self.factor_correlation or np.eye(self.components)))

    @property
    def shares(self) -> list[float]:
        """Each kept axis's share of all the variance."""
        return [variance / sum(self.eigenvalues) for variance in self.ss_loadings]

    def leading_variables(self, axis: int, most: int = 3) -> list[str]:
        """Those that load most on an axis, down to 70% of the first."""
        sizes = {name: abs(row[axis]) for name, row in zip(self.variables, self.rescaled_loadings, strict=True)}
        falling = sorted(sizes, key=lambda name: -sizes[name])[:most]
        return [name for name in falling if sizes[name] >= 0.7 * sizes[falling[0]]]


@dataclass(frozen=True, kw_only=True)
class FamdFacts:
    components: int
    variables: list[str]
    eigenvalues: list[float]
    proportion: list[float]
    cumulative: list[float]
    associations: list[list[float]]
    """Variables by components: the squared correlation of a number, or eta² of a categorical column."""
    variance_kept: float

    @property
    def shares(self) -> list[float]:
        return self.proportion[: self.components]


@dataclass(frozen=True, kw_only=True)
class CategoryPoint:
    """A row or a column of a table of counts. Each list has an entry for each axis that is kept."""

    name: str
    mass: float
    coordinates: list[float]
    contributions: list[float]
    """Its share of each axis's inertia."""
    quality: float | None
    """The share of its own inertia that the axes show."""


@dataclass(frozen=True, kw_only=True)
class CorrespondenceFacts:
    components: int
    variables: list[str]
    eigenvalues: list[float]
    """The principal inertias."""
    proportion: list[float]
    cumulative: list[float]
    variance_kept: float
    independence: ChiSquare
    row_points: list[CategoryPoint]
    """Unless two columns were crossed, they are the table's rows, and have no name here. A long table has none."""
    column_points: list[CategoryPoint]
    is_crossed: bool

    @property
    def shares(self) -> list[float]:
        return self.proportion[: self.components]


@dataclass(frozen=True, kw_only=True)
class StressFacts:
    """Of non-metric scaling. The lists are for a Shepard plot, on some of the pairs by rising dissimilarity."""

    stress: float
    dissimilarities: list[float]
    distances: list[float]
    fitted: list[float]


EigenFacts = ComponentFacts | FamdFacts | CorrespondenceFacts
StepFacts = (
    ComponentFacts
    | FamdFacts
    | CorrespondenceFacts
    | StressFacts
    | CompositeFacts
    | ScaleFacts
    | PowerFacts
    | dict[str, Any]
)
