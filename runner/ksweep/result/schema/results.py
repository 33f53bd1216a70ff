"""results.json: every figure of a study that is not per row. docs/outputs.md describes it for users."""

import dataclasses
import typing
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Tag

from ksweep_steps.describe.differences import Difference
from ksweep_steps.errors import StudyError
from ksweep_steps.facts import OMITTED_IF_EMPTY, OMITTED_IF_NONE, CompositeFacts, EigenFacts, StepFacts
from ksweep_steps.message import Message, say

Number = int | float
"""Whole numbers stay whole, since they are printed without decimals."""


@dataclass(frozen=True, kw_only=True)
class TableSize:
    rows: int
    rows_used: int
    features: list[str]
    matrix: str | None = field(default=None, metadata=OMITTED_IF_NONE)
    """What the table holds, if it is a matrix. There are then no features."""
    observations: int | None = field(default=None, metadata=OMITTED_IF_NONE)


@dataclass(frozen=True, kw_only=True)
class SplitRecord:
    """What one candidate of the shortlist adds to the one with the next smaller k."""

    coarser: str
    finer: str
    r2_gain: float | None
    """Measured in the recommended pipeline's space. None where that holds categories."""
    nested: float
    """The share of the rows whose finer cluster lies mostly within their coarser one. At 1 it only subdivides."""
    cluster: int
    """The coarser cluster that is divided most."""
    into: list[int]
    """The finer clusters that its rows go to, the largest part first."""
    sizes: list[int]
    """How many of its rows go to each."""
    columns: list[str]
    """Up to three features that tell those parts apart, the clearest first."""


@dataclass(frozen=True, kw_only=True)
class Recommendation:
    rule: str = "consensus"
    """What it was picked by: today's `stable`, or `consensus` or `silhouette` in a result of an earlier release."""
    best: str | None = None
    """None, as `chosen` is, for a study with no candidates."""
    structure: bool | None = None
    """Whether there are clusters at all; None if that was not tested."""
    reasons: list[str] = field(default_factory=list)
    """`messages` in English."""
    messages: list[Message] = field(default_factory=list)
    ranking: list[str] = field(default_factory=list)
    """The best candidate of each pipeline, the winner first."""
    shortlist: list[str] = field(default_factory=list)
    """Up to three really different answers, the winner first."""
    splits: list[SplitRecord] = field(default_factory=list)
    """By rising k."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The same contest among the candidates that fit the spec's `choose`."""

    choose: dict[str, Any] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    ranking: list[str] = field(default_factory=list)

    @property
    def sets_k(self) -> bool:
        """Whether the user named one k, and not a range."""
        return isinstance(self.choose.get("k"), int)


@dataclass(frozen=True, kw_only=True)
class FindingRecord:
    code: str
    pipeline: str | None
    args: dict[str, Any]
    message: str
    """In English."""

    def to_message(self) -> Message:
        return Message(self.code, self.args)


_FACT_RECORDS = [kind for kind in typing.get_args(StepFacts) if dataclasses.is_dataclass(kind)]


def _kind_of_facts(facts: dict[str, Any]) -> str:
    """The first record whose required fields are all there. A user's own method may match none."""
    for kind in _FACT_RECORDS:
        fields = dataclasses.fields(kind)
        required = (own.name for own in fields if own.default is own.default_factory is dataclasses.MISSING)
        if all(name in facts for name in required):
            return str(kind)
    return "own"


_OF_STEP = ("kind", "params", "columns")


def is_plain_facts(facts: dict[str, Any]) -> bool:
    """Whether they would be read back as the dictionary that they are."""
    return _kind_of_facts(facts) == "own" and not facts.keys() & _OF_STEP


if typing.TYPE_CHECKING:
    _TaggedFacts = StepFacts
else:
    _TAGGED = [*(Annotated[kind, Tag(str(kind))] for kind in _FACT_RECORDS), Annotated[dict[str, Any], Tag("own")]]
    _TaggedFacts = Annotated[typing.Union[*_TAGGED], Discriminator(_kind_of_facts)]


@dataclass(frozen=True, kw_only=True)
class StepRecord:
    kind: str
    params: dict[str, Any]
    columns: list[str]
    """Those that come out."""
    facts: _TaggedFacts = field(metadata={"inline": True})
    """In the file they stand beside the other three keys."""

    @property
    def reduces(self) -> bool:
        """Whether it makes new columns out of those that go in."""
        return isinstance(self.facts, CompositeFacts | EigenFacts) or "components" in self.params


def _gather_facts(step: Any) -> Any:
    if not isinstance(step, dict):
        return step
    own = {key: value for key, value in step.items() if key in _OF_STEP}
    return own | {"facts": {key: value for key, value in step.items() if key not in own}}


@dataclass(frozen=True, kw_only=True)
class FidelityRecord:
    """What a pipeline's space keeps of the standardised original."""

    trustworthiness: float | None
    continuity: float | None
    distance_correlation: float | None
    neighbours: int
    rows: int


@dataclass(frozen=True, kw_only=True)
class PipelineRecord:
    steps: list[Annotated[StepRecord, BeforeValidator(_gather_facts)]]
    columns: list[str]
    fidelity: FidelityRecord | None = None
    variance_shares: dict[str, float | None]
    clustered: list[str]
    """The features that reach its space."""


@dataclass(frozen=True, kw_only=True)
class KnownClasses:
    classes: list[str]
    table: list[list[int]]
    """Clusters by classes."""
    noise: list[int]
    unlisted: int = 0
    """How many rarer classes are left out."""


@dataclass(frozen=True, kw_only=True)
class StabilityRecord:
    jaccard: list[float | None]
    dissolved: list[float | None]
    resamples: int
    rows: int


@dataclass(frozen=True, kw_only=True)
class CandidateRecord:
    name: str
    pipeline: str
    method: str
    """The algorithm with the settings that tell it from the study's others."""
    algorithm: str
    params: dict[str, Any]
    distance: str
    k: int
    sizes: list[int]
    noise: int
    noise_share: float
    sound: bool
    flaws: list[str] = field(default_factory=list)
    """Why the rule sets it aside while there is another. Only a candidate that was resampled can be `unstable`."""
    rank: int | None = None
    """Its place in the rule's order, from 1. None under a rule that gave no order."""
    scores: dict[str, Number | None]
    undefined: dict[str, str]
    undefined_messages: dict[str, Message]
    sampled: bool
    silhouette_interval: list[float | None] | None
    cluster_silhouettes: list[float | None] | None
    borders: list[float | None]
    facts: dict[str, Any]
    """Whatever else its algorithm tells."""
    truth: KnownClasses | None
    stability: StabilityRecord | None
    tests: list[Difference] = field(default_factory=list)
    """Of the columns that had no part in making the clusters."""
    anova: list[Difference] = field(default_factory=list)
    """Of the clustered columns, if `report.anova` asks for it. Its p-values only describe."""

    @property
    def was_given_k(self) -> bool:
        """False where the algorithm finds its own number of clusters."""
        return self.name.endswith(f"/k={self.k}")

    @property
    def least_jaccard(self) -> float | None:
        """The stability of its weakest cluster."""
        indices = self.stability.jaccard if self.stability else []
        return min((index for index in indices if index is not None), default=None)

    @property
    def medoids(self) -> list[str] | None:
        """The id of each cluster's medoid."""
        return self.facts.get("medoids")

    @property
    def classes(self) -> list[str] | None:
        """For given labels, what the table calls each cluster."""
        return self.facts.get("classes")

    @property
    def k_distances(self) -> list[float] | None:
        """The rising distances from which DBSCAN's eps is read."""
        return self.facts.get("k_distances")

    @property
    def searched_rows(self) -> int | None:
        """The size of the sample on which its starts were compared, if that was not the whole table."""
        return self.facts.get("searched_rows")


@dataclass(frozen=True, kw_only=True)
class Skipped:
    name: str
    pipeline: str
    k: int | None
    reason: str
    """`message` in English."""
    message: Message


@dataclass(frozen=True, kw_only=True)
class TreeRecord:
    """The top of a tree. In `merges`, as in R, -i is the i-th leaf and i is the i-th merge, from 1."""

    pipeline: str
    method: str
    cophenetic_correlation: float | None
    order_dependent_k: list[int] = field(default_factory=list)
    """The k, up to 50, at which tied distances gave other clusters when the rows came in another order."""
    leaf_rows: list[int]
    leaf_sizes: list[int]
    merges: list[list[int]]
    heights: list[float]
    sizes: list[int]


@dataclass(frozen=True, kw_only=True)
class SpaceScores:
    """A finalist, measured in one space."""

    silhouette: Number | None
    separation: Number | None


@dataclass(frozen=True, kw_only=True)
class StructureTest:
    """One pipeline against the null tables. The lists have an entry for each k."""

    rows: int
    k: list[int]
    observed_r2: list[float | None]
    null_r2_mean: list[float | None]
    null_r2_low: list[float | None]
    null_r2_high: list[float | None]
    observed_valley: list[float | None]
    null_valley_mean: list[float | None]
    null_valley_low: list[float | None]
    null_valley_high: list[float | None]
    p_tight: float
    p_valley: float
    p_column: float
    p: float


@dataclass(frozen=True, kw_only=True)
class PickRecord:
    rule: str
    k: int | None
    note: Message | None


@dataclass(frozen=True, kw_only=True)
class SimulatedPoint:
    k: int
    value: float | None
    se: float | None


@dataclass(frozen=True, kw_only=True)
class ChoiceOfKRecord:
    pipeline: str
    method: str
    picks: list[PickRecord]
    gap: list[SimulatedPoint]
    prediction_strength: list[SimulatedPoint]

    def pick(self, rule: str) -> PickRecord | None:
        return next((pick for pick in self.picks if pick.rule == rule), None)

    def k_by(self, rule: str) -> int | None:
        """The k that this rule picks, if it was applied and picks one."""
        pick = self.pick(rule)
        return pick.k if pick else None


@dataclass(frozen=True, kw_only=True)
class EvidenceRecord:
    resamples: int = 0
    null_draws: int = 0
    finalists: list[str] = field(default_factory=list)
    cross_space: dict[str, dict[str, SpaceScores]] = field(default_factory=dict)
    """By finalist, then by space."""
    agreement: list[list[float]] = field(default_factory=list)
    """The adjusted Rand index between finalists."""
    structure: dict[str, StructureTest] = field(default_factory=dict)
    """By pipeline."""
    choice_of_k: list[ChoiceOfKRecord] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Reproduction:
    """A published figure against ours."""

    figure: str
    subject: str
    """A candidate or a pipeline."""
    published: str
    reproduced: Number | None
    tolerance: float
    met: bool


@dataclass(frozen=True, kw_only=True)
class Results:
    """The clustering's keys stand at the top level, and are empty in a study without one."""

    format: int
    seed: int
    dataset: TableSize
    verdict: Recommendation = field(default_factory=Recommendation)
    chosen: str | None = None
    choice: Choice = field(default_factory=Choice)
    findings: list[FindingRecord]
    pipelines: dict[str, PipelineRecord]
    candidates: list[CandidateRecord] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    trees: list[TreeRecord] = field(default_factory=list)
    evidence: EvidenceRecord = field(default_factory=EvidenceRecord)
    expect: list[Reproduction] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    """The candidates that `report.show` sets side by side."""
    analyses: dict[str, Any] = field(default_factory=dict, metadata=OMITTED_IF_EMPTY)
    """The record of each entry of the spec's `analyses`, as plain values, by its name."""

    def candidate(self, name: str | None = None) -> CandidateRecord:
        """By default the chosen one."""
        if not self.candidates:
            raise StudyError(say("error_no_clusters"))
        return next(candidate for candidate in self.candidates if candidate.name == (name or self.chosen))
