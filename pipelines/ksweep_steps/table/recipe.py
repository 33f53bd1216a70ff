"""What a study keeps of its preparation, to prepare new rows in the same way. It is data and holds no code."""

import datetime as dt
import re
from operator import not_
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.options import Options
from ksweep_steps.table.expression import columns_in_expressions
from ksweep_steps.table.spec import DatasetSpec


def source_columns(spec: DatasetSpec, patterns: dict[str, list[str]]) -> list[str]:
    """The columns that a spec makes others from."""
    recoded = [name for recoding in spec.recode for name in recoding.columns]
    pivoted = [*spec.pivot.names, spec.pivot.values] if spec.pivot else []
    named = [*columns_in_expressions(spec), *spec.numeric, *recoded, *spec.split, *pivoted]
    return [column for name in named for column in patterns.get(name, [name])]


class Filling(Options):
    """What fills the gaps of each feature."""

    centres: list[float]
    """A mean, a median, 0, or the position of the commonest level."""
    scales: list[float] = Field(default_factory=list)
    donors: list[list[float | None]] = Field(default_factory=list)
    """For knn, the numeric features of the rows that lend their values."""


class Choices(Options):
    """What `split` found in a column."""

    separator: str = Field(min_length=1)
    options: list[str]


class Span(Options):
    """The dates of the rows that `aggregate` summed up."""

    column: str
    first: dt.date
    last: dt.date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


class Origin(Options):
    """How a file turned out to be written, whether the spec said so or not."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    label_rows: int | None = 0
    """How many rows of units or labels lay between the names and the data."""
    proven_marks: list[str] = Field(default_factory=list)
    """The decimal marks that some column's own values proved."""
    non_answers: dict[str, list[float]] = Field(default_factory=dict)
    """By column, the codes that the file labels Refused or the like."""
    likely_encodings: list[str] = Field(default_factory=list, exclude_if=not_)
    likely_delimiters: list[str | None] = Field(default_factory=list, exclude_if=not_)
    """These two stand in for an `encoding` and a `delimiter` that are not known."""
    ignores_cell_formats: bool = Field(False, exclude_if=not_)
    """Whether a cell shown as 58% was read as 0.58."""


class Recipe(Options):
    spec: DatasetSpec
    header: list[str]
    decimal: Literal[".", ","] | None
    dates: dict[str, str]
    """The format that each column of dates turned out to have."""
    id: list[str]
    features: list[str]
    levels: dict[str, list[str]]
    filling: Filling | None
    origin: Origin
    value_labels: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For each coded category that the study needs, the label of each code."""
    days_to_spare: float | None = None
    """The fewest days from a date in the table to the spec's reference date, if it has one."""
    patterns: dict[str, list[str]] = Field(default_factory=dict)
    """The columns that each pattern or range in the spec's `recode` and expressions stood for."""
    choices: dict[str, Choices] = Field(default_factory=dict)
    span: Span | None = None

    @property
    def headerless(self) -> bool:
        return all(re.fullmatch(r"col\d+", name) for name in self.header)

    @property
    def inputs(self) -> list[str]:
        """The columns that the ids and features are made from."""
        return [*self.id, *self.features, *source_columns(self.spec, self.patterns)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numeric = sum(name not in self.levels for name in self.features)
        if not self.features:
            raise ValueError("no features")
        filling = self.filling
        if filling and (
            len(filling.centres) != len(self.features)
            or any(len(row) != numeric or len(filling.scales) != numeric for row in filling.donors)
            or any(scale <= 0 for scale in filling.scales)
        ):
            raise ValueError("the filling does not fit the features")
        return self

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Recipe:
        try:
            return cls.model_validate(saved)
        except ValidationError:
            raise StudyError(say("error_damaged_recipe")) from None
