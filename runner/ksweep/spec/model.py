"""What a spec may say."""

import typing
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from ksweep.spec import entries
from ksweep.spec.report_options import ReportOptions
from ksweep.spec.selection import Choose, Ks, Selection
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.distance import BY_CORRELATION
from ksweep_steps.message import say
from ksweep_steps.options import Options
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.transform.base import Step

_FEWEST_DRAWS = 19
AUTO = ["kmeans", "gmm", {"hierarchical": ["ward.D2", "average", "single"]}, "spectral", "hdbscan"]
_FOR_MATRIX = [{"hierarchical": ["average", "complete"]}, "kmedoids"]


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The groups of keys that a field's type holds, at any depth."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from models_in(argument)


def _several(written: Any) -> Any:
    if written is None:
        return []
    return written if isinstance(written, list | tuple) else [written]


_AS_IDENTITY = PlainSerializer(entries.Entry.identity, return_type=Any)
StepEntry = Annotated[
    Any, PlainValidator(partial(entries.parse, Step)), _AS_IDENTITY, WithJsonSchema({"title": "step"})
]
AlgorithmEntry = Annotated[
    Any, PlainValidator(partial(entries.parse, Algorithm)), _AS_IDENTITY, WithJsonSchema({"title": "algorithm"})
]


AnalysisEntry = Annotated[
    Any, PlainValidator(partial(entries.parse, AnalysisMethod)), _AS_IDENTITY, WithJsonSchema({"title": "analysis"})
]


class Expectation(Selection):
    figure: str = Field(
        description="A score such as silhouette or r2, or sizes; or kmo, bartlett_chi2, variance_kept, components or "
        "eigenvalues of a pipeline."
    )
    k: Ks | None = Field(None, description="The k of the candidate. With several, `value` has one entry for each.")
    value: Annotated[list[Decimal], BeforeValidator(_several, json_schema_input_type=float | list[float])] = Field(
        min_length=1, description="The published figure or figures."
    )
    tolerance: float | None = Field(None, ge=0, description="Default: half a unit of the last digit as written.")


class Evidence(Options):
    resamples: int = Field(100, ge=0, le=10_000, description="Bootstrap resamples for stability. 0 turns it off.")
    null_draws: int = Field(
        99,
        ge=0,
        le=10_000,
        description="Simulated tables for the test for clusters and the gap statistic. 0 turns both off.",
    )

    @model_validator(mode="after")
    def _enough_draws(self) -> Self:
        if 0 < self.null_draws < _FEWEST_DRAWS:
            raise ValueError(say("error_few_draws", fewest=_FEWEST_DRAWS))
        return self


class Spec(Options):
    """A clustering study."""

    title: str | None = Field(None, description="The report's heading. Default: the spec's file name.")
    dataset: DatasetSpec = Field(DatasetSpec(), description="The table.")
    pipelines: dict[str, Annotated[list[StepEntry], BeforeValidator(_several), Field(max_length=50)]] = Field(
        {"standardised": [{"scale": "standard"}]},
        validate_default=True,
        min_length=1,
        description="Each pipeline's name and its steps, in order. `[]` clusters the raw columns.",
    )
    cluster: Annotated[list[AlgorithmEntry], BeforeValidator(_several)] = Field(
        ["kmeans"],
        validate_default=True,
        description="The algorithms. `auto` tries k-means, mixtures, three trees, spectral clustering and HDBSCAN. "
        "`[]` runs the pipelines alone, as for a PCA or a factor analysis.",
    )
    analyses: Annotated[list[AnalysisEntry], BeforeValidator(_several)] = Field(
        [],
        max_length=20,
        description="Further analyses of the table: beside the clustering, or alone with `cluster: []`.",
    )
    k: Ks = Field("2..10", validate_default=True, description="The numbers of clusters: 3, 2..10 or [2, 3, 5].")
    choose: Choose = Field(Choose(), description="Overrides the recommendation. The report shows both.")
    seed: int = Field(0, ge=0, lt=2**63, description="For the random starts and samples of steps and algorithms.")
    evidence: Evidence = Field(Evidence(), description="How much simulation backs the verdict.")
    scores: Annotated[list[Literal["c_index"]], BeforeValidator(_several)] = Field(
        [], description="Costly scores to compute on a large table too."
    )
    expect: Annotated[list[Expectation], BeforeValidator(_several)] = Field(
        [], description="Published figures to reproduce. A miss makes the command exit 1."
    )
    report: ReportOptions = Field(ReportOptions(), description="How the report reads. Editing it refits nothing.")

    @property
    def correlates_columns(self) -> bool:
        """Whether a transposed study needs nothing of its table but the correlations between the columns."""
        return self.dataset.transpose and all(self._by_correlation()) and not any(self.pipelines.values())

    @property
    def from_matrix(self) -> bool:
        """Whether there are no rows of measurements: nothing to resample, to simulate or to predict."""
        return self.dataset.is_matrix or self.correlates_columns

    def _by_correlation(self) -> list[bool]:
        """For each algorithm, whether its distance is a correlation."""
        algorithms = [algorithm for entry in self.cluster for algorithm in entry.variants]
        return [algorithm.metric in BY_CORRELATION for algorithm in algorithms] or [False]

    def suited_to_its_table(self) -> Spec:
        """With the defaults that a matrix or a transposed table needs, where the spec gives nothing."""
        changes: dict[str, Any] = {}
        if "pipelines" not in self.model_fields_set:
            # Scaling each row of the file would change the correlations between its columns.
            if self.dataset.transpose and any(self._by_correlation()):
                changes["pipelines"] = {"columns": []}
            if self.dataset.is_matrix:
                changes["pipelines"] = {"matrix": []}
            if self.analyses and not self.cluster:
                changes.setdefault("pipelines", {"columns": []})
        if self.dataset.is_matrix and "cluster" not in self.model_fields_set:
            changes["cluster"] = [entries.parse(Algorithm, entry) for entry in _FOR_MATRIX]
        spec = self.model_copy(update=changes)
        return spec.model_copy(update={"evidence": Evidence(resamples=0, null_draws=0)}) if spec.from_matrix else spec
