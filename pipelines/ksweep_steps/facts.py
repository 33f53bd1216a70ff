"""What results.json says of a fitted step. The records hold lists, with None for an undefined figure, as the file does.

A step of a user's own may give a plain dictionary instead. A new kind of record must be added to `StepFacts`.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ksweep_steps.message import Message

OMITTED_IF_NONE = {"omitted_if_none": True}
"""The metadata of a field that is written only where it applies."""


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
class Bartlett:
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
    bartlett: Bartlett | None = None
    undefined: str | None = field(default=None, metadata=OMITTED_IF_NONE)
    """`undefined_message` in English. The runner fills it in, since a step knows no language."""
    uniquenesses: list[float] | None = field(default=None, metadata=OMITTED_IF_NONE)
    factor_correlation: list[list[float]] | None = field(default=None, metadata=OMITTED_IF_NONE)
    coefficients: list[list[float]]
    undefined_message: Message | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Why there is no KMO and no Bartlett's test."""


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


EigenFacts = ComponentFacts | FamdFacts
StepFacts = ComponentFacts | FamdFacts | CompositeFacts | ScaleFacts | PowerFacts | dict[str, Any]
