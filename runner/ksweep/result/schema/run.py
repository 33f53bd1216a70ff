"""run.json: where a result came from."""

from dataclasses import dataclass, field
from typing import Any

from ksweep_steps.facts import OMITTED_IF_NONE
from ksweep_steps.message import Message


@dataclass(frozen=True, kw_only=True)
class DataRecord:
    name: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class WorkCount:
    """Nodes of the graph."""

    computed: int
    cached: int


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    format: int
    title: str
    spec: str
    """As it was written, but for paths of this machine."""
    dataset: dict[str, Any]
    """The keys that the spec sets under `dataset`."""
    report: dict[str, Any]
    """The keys that it sets under `report`."""
    data: DataRecord
    versions: dict[str, str]
    drafted_roles: dict[str, Message] = field(default_factory=dict)
    """If the spec was drafted for the run, its reason for the role of each column that is no plain measurement."""
    drafted_shapes: list[Message] = field(default_factory=list)
    """What the draft took the table for."""
    steps: WorkCount = WorkCount(computed=0, cached=0)
    computed: dict[str, int] = field(default_factory=dict)
    """How many nodes were computed, by label."""
    timings: dict[str, float] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    """With the title and the table, they tell one study from Python from another."""
    spec_tag: str | None = None
    """A hash of where the spec's file is. None for a spec from Python."""
    spec_file: str | None = None
    """Relative to the folder, as `data_file` is. None where that would name a home folder."""
    data_file: str | None = None
    drafted_spec: DataRecord | None = field(default=None, metadata=OMITTED_IF_NONE)
    """The drafted spec that was left in the folder, to be edited. From then on it is the user's."""
    files: dict[str, str] | None = field(default=None, metadata=OMITTED_IF_NONE)
    """The SHA-256 of each file of ours in the folder. None until the result is saved."""
