"""details.json: the rows, profiles and distributions that the report draws. A large table is sampled."""

from dataclasses import dataclass, field

from ksweep_steps.describe.transitions import Transitions
from ksweep_steps.facts import OMITTED_IF_EMPTY, OMITTED_IF_NONE
from ksweep_steps.message import Message
from ksweep_steps.table.ledger import Ledger

Cells = list[float | str | None]
"""A column on the shown rows: numbers, or the names of categories."""


@dataclass(frozen=True, kw_only=True)
class TableDetails:
    id_name: str
    has_ids: bool
    describe: list[str]
    truth: str | None
    decisions: list[Message]
    ledger: Ledger
    labels: dict[str, str] = field(default_factory=dict, metadata=OMITTED_IF_EMPTY)
    """What the report calls a column, by its name."""


@dataclass(frozen=True, kw_only=True)
class ShownRows:
    """Every list in the file that is by row has an entry for each of these."""

    sampled: bool
    quantiles_sampled: bool
    positions: list[int]
    """Among all rows of the table."""
    ids: list[str]
    columns: dict[str, Cells]
    filled: dict[str, list[int]] = field(default_factory=dict, metadata=OMITTED_IF_EMPTY)
    """By column, the shown rows whose value was missing and has been filled in."""


@dataclass(frozen=True, kw_only=True)
class DistributionRecord:
    count: int
    mean: float
    sd: float | None
    skew: float | None
    min: float
    q1: float
    median: float
    q3: float
    max: float
    edges: list[float]
    counts: list[int]


@dataclass(frozen=True, kw_only=True)
class Correlation:
    columns: list[str]
    matrix: list[list[float | None]]


@dataclass(frozen=True, kw_only=True)
class MatrixRecord:
    """A figure for each pair of rows, or of some of them if they are many."""

    names: list[str]
    values: list[list[float]]


@dataclass(frozen=True, kw_only=True)
class ViewRecord:
    """A space in three dimensions or fewer."""

    projected: bool
    """Whether the axes are the space's principal axes, rather than its own columns."""
    axes: list[str]
    shares: list[float | None]
    points: list[list[float | None]]


@dataclass(frozen=True, kw_only=True)
class Ranking:
    score: list[float | None]
    rank: list[int]


@dataclass(frozen=True, kw_only=True)
class ComponentScores:
    """The last PCA or factor analysis of a pipeline. Each innermost list has an entry for each of `axes`."""

    axes: list[str]
    """The first ones."""
    rows: list[list[float]]
    correlations: dict[str, list[float | None]]
    """Of the numeric `describe` columns."""
    categories: dict[str, dict[str, list[float]]]
    """The mean scores in each category of the other `describe` columns."""


@dataclass(frozen=True, kw_only=True)
class SpaceDetails:
    view: ViewRecord
    values: dict[str, Cells] | None
    distributions: dict[str, DistributionRecord]
    ranking: Ranking | None
    components: ComponentScores | None = None
    indices: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """For each named index, its correlation with each of its indicators."""


@dataclass(frozen=True, kw_only=True)
class NumericRecord:
    """One column by cluster. The lists have an entry for each cluster."""

    mean: list[float | None]
    sd: list[float | None]
    whisker_low: list[float | None]
    q1: list[float | None]
    median: list[float | None]
    q3: list[float | None]
    whisker_high: list[float | None]
    f: float | None
    eta2: float | None


@dataclass(frozen=True, kw_only=True)
class IndexRecord:
    """One named index by cluster."""

    mean: list[float | None]
    contrasts: list[float | None]
    eta2: float | None


@dataclass(frozen=True, kw_only=True)
class CategoryRecord:
    levels: list[str]
    """The commonest ones."""
    counts: list[list[int]]
    """Clusters by levels."""
    overall: list[int]


@dataclass(frozen=True, kw_only=True)
class AgainstChosen:
    table: list[list[int]]
    """The chosen clusters by this candidate's. Row and column 0 are noise."""
    moved_count: int
    moved: list[int]
    """Positions among the shown rows."""


@dataclass(frozen=True, kw_only=True)
class CandidateDetails:
    labels: list[int]
    silhouettes: list[float | None] | None
    centres: list[list[float | None]]
    """In the view of its space."""
    typical: list[list[int]]
    """For each cluster, positions among the shown rows."""
    numeric: dict[str, NumericRecord]
    contrasts: dict[str, list[float | None]]
    """Each cluster's mean, in standard deviations from the mean of all rows."""
    leaves: list[int] | None
    """The cluster of each leaf of its tree."""
    categorical: dict[str, CategoryRecord]
    stability: list[float | None] | None
    memberships: list[list[float | None]] | None
    against_chosen: AgainstChosen | None
    indices: dict[str, IndexRecord] = field(default_factory=dict)
    transitions: Transitions | None = field(default=None, metadata=OMITTED_IF_NONE)


@dataclass(frozen=True, kw_only=True)
class PanelRecord:
    unit_name: str
    units: int
    periods: list[str]
    """The earliest first."""
    map_period: str
    map_units: dict[str, int]
    """For a study with a map, each unit of that period, with its position among the shown rows."""


@dataclass(frozen=True, kw_only=True)
class Details:
    format: int
    dataset: TableDetails
    rows: ShownRows
    distributions: dict[str, DistributionRecord]
    leaf_ids: list[list[str]] = field(default_factory=list)
    """For each of the trees in results.json."""
    correlation: Correlation
    matrix: MatrixRecord | None = field(default=None, metadata=OMITTED_IF_NONE)
    distances: MatrixRecord | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Between some rows in the chosen candidate's space, cluster by cluster."""
    panel: PanelRecord | None = field(default=None, metadata=OMITTED_IF_NONE)
    spaces: dict[str, SpaceDetails]
    """By pipeline."""
    candidates: dict[str, CandidateDetails] = field(default_factory=dict)
    analyses: dict[str, dict[str, Cells]] = field(default_factory=dict, metadata=OMITTED_IF_EMPTY)
    """What an entry of the spec's `analyses` says of each shown row, by its name."""
