"""What a study keeps of its preparation, to prepare new rows in the same way. It is data and holds no code."""

from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from ksweep_steps.errors import StudyError
from ksweep_steps.options import Options
from ksweep_steps.table.spec import DatasetSpec


class Filling(Options):
    """What fills the gaps of each feature."""

    centres: list[float]
    """A mean, a median, or the position of the commonest level."""
    scales: list[float] = Field(default_factory=list)
    donors: list[list[float | None]] = Field(default_factory=list)
    """For knn, the numeric features of the rows that lend their values."""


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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numeric = sum(name not in self.levels for name in self.features)
        if not self.features:
            raise ValueError("no features")
        if (filling := self.filling) and (
            len(filling.centres) != len(self.features)
            or any(len(row) != numeric or len(filling.scales) != numeric for row in filling.donors)
            or any(scale <= 0 for scale in filling.scales)
        ):
            raise ValueError("the filling does not fit the features")
        return self

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Recipe":
        try:
            return cls.model_validate(stored)
        except ValidationError:
            raise StudyError("The stored preparation of this study is damaged. Run the study again.") from None
