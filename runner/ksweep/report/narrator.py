"""One result in the words of its report's language."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from ksweep.report import colours
from ksweep.report.blocks import Cell, LegendEntry, Pooled, number
from ksweep.result.files import ResultFiles
from ksweep.result.names import cluster_names
from ksweep.result.schema.details import CandidateDetails
from ksweep.result.schema.results import CandidateRecord
from ksweep.texts import catalogue, filled
from ksweep_steps.message import Message
from ksweep_steps.verdict.thresholds import ORIGINAL

T = TypeVar("T")
_SPACE_IN_CHINESE = re.compile("(?<=[\u3001-\u9fff，：；）]) (?=[\u3001-\u9fff，：；（])")
"""Chinese texts set a blank off by spaces, which are wanted only if Latin letters or digits fill it."""
_CANDIDATE_BLANKS = ("name", "other", "others")
"""The blanks of a message that may hold a candidate's name."""
_CLUSTER_BLANKS = ("home", "elsewhere")
"""The blanks that hold the number of one of the chosen clusters."""


class Narrator:
    """What every section is given: the records of a result, and the ways to put them into words."""

    def __init__(self, files: ResultFiles, language: str | None = None) -> None:
        self.files = files
        self.language = language or files.options.language
        self.results = files.results
        self.details = files.details
        self.evidence = self.results.evidence
        self.candidates = {candidate.name: candidate for candidate in self.results.candidates}
        self.finalists = [self.candidates[name] for name in self.evidence.finalists]
        self.methods = list(dict.fromkeys(candidate.method for candidate in self.results.candidates))
        self.ids = self.details.rows.ids
        """Of the shown rows."""
        self._kept: dict[Hashable, object] = {}

    @cached_property
    def chosen(self) -> CandidateRecord:
        """Only a study with `candidates` has one."""
        return self.results.candidate()

    @property
    def chosen_if_any(self) -> CandidateRecord | None:
        return self.chosen if self.candidates else None

    # Words

    def template(self, code: str) -> str:
        return catalogue(self.language)[code]

    def text(self, code: str, /, **blanks: object) -> str:
        """The catalogue's text for `code`, with its blanks filled."""
        return _SPACE_IN_CHINESE.sub("", filled(self.template(code), blanks, self.language))

    def texts(self, *codes: str) -> list[str]:
        """Several texts without blanks, as for the head of a table."""
        return [self.text(code) for code in codes]

    def term(self, group: str, name: str) -> str:
        """The word for a score, step or algorithm. One that a user has added keeps its own name."""
        return catalogue(self.language).get(f"{group}_{name}", name)

    def sentences(self, *texts: str) -> str:
        """A paragraph of the texts that are not empty."""
        return self.text("space").join(filter(None, texts))

    def with_aside(self, text: str, aside: Sequence[str]) -> str:
        """The text, then the parts of the aside in brackets, if it has any."""
        return text + self.text("bracketed", text=aside) if aside else text

    def listing(self, names: Sequence[str], most: int, total: int | None = None) -> str:
        """The first names, and how many more there are. Give `total` if `names` is already cut short."""
        total = total or len(names)
        shown = names[:most]
        listed = self.text("comma").join(shown)
        if total == len(shown):
            return listed
        return self.text("and_more", names=listed, count=total - len(shown), total=total)

    def message(self, message: Message) -> str:
        """A stored message, with the candidates and spaces in it named as the report names them."""
        blanks = {blank: self._filling(blank, value) for blank, value in message.args.items()}
        return self.text(message.code, **blanks)

    def messages(self, messages: Iterable[Message]) -> list[str]:
        return [self.message(message) for message in messages]

    def _filling(self, blank: str, value: object) -> object:
        if isinstance(value, list):
            return [self._filling(blank, item) for item in value]
        if value is None:
            return math.nan
        if isinstance(value, str) and blank in _CANDIDATE_BLANKS and value in self.candidates:
            return self.text("quoted", text=self.label(self.candidates[value]))
        if isinstance(value, int) and blank in _CLUSTER_BLANKS:
            return self.with_aside(str(value), [self.names(self.chosen)[value]])
        if isinstance(value, str) and blank == "space":
            return self.space(value)
        return value

    # The study

    def scope(self) -> str:
        """The line under the title: the table, and how much was tried on it."""
        code = "scope" if self.candidates else "scope_alone"
        return self.text(
            "scope_matrix" if self.results.dataset.matrix else code,
            data=self.files.run.data.name,
            rows=self.results.dataset.rows_used,
            columns=len(self.results.dataset.features),
            pipelines=len(self.results.pipelines),
            candidates=len(self.candidates),
        )

    def sample_note(self) -> str:
        """A sentence if the shown rows are only a sample, else nothing."""
        if not self.details.rows.sampled:
            return ""
        return self.text("rows_sampled", shown=len(self.ids), total=self.results.dataset.rows_used)

    def quantile_note(self) -> str:
        """A sentence if the quantiles come from a sample, else nothing."""
        return self.text("quantiles_sampled") if self.details.rows.quantiles_sampled else ""

    def first_columns_note(self, shown: int, total: int) -> str:
        """A sentence if only the first columns are shown, else nothing."""
        return self.text("first_columns", shown=shown, total=total) if shown < total else ""

    def space(self, name: str) -> str:
        """A space's name as it is said."""
        original = "our_matrix" if self.results.dataset.matrix else "our_space"
        return self.text(original) if name == ORIGINAL else name

    def method(self, method: str) -> str:
        """`hierarchical(ward.D2)` as it is said."""
        kind, bracket, settings = method.partition("(")
        aside = [settings.removesuffix(")")] if bracket else []
        return self.with_aside(self.term("algorithm", kind), aside)

    # A candidate

    def details_of(self, candidate: CandidateRecord) -> CandidateDetails:
        return self.details.candidates[candidate.name]

    def label(self, candidate: CandidateRecord, full: bool = False) -> str:
        """Its pipeline, algorithm and k. Unless `full`, without the algorithm where the study has only one."""
        parts = [candidate.pipeline]
        if full or len(self.methods) > 1:
            parts.append(self.method(candidate.method))
        parts.append(f"k\u00a0=\u00a0{candidate.k}")
        return " · ".join(parts)

    def score(self, candidate: CandidateRecord, name: str, places: int | None = 3) -> Cell:
        """With the reason where it is undefined, and with its interval where it is an estimate."""
        reason = candidate.undefined_messages.get(name)
        figure = number(candidate.scores.get(name), places, hint=self.message(reason) if reason else "")
        interval = candidate.silhouette_interval
        if name == "silhouette" and interval and None not in interval:
            low, high = interval
            return figure._replace(text=f"≈ {figure.text} [{low:.3f}, {high:.3f}]")
        return figure

    def sizes(self, candidate: CandidateRecord, most: int) -> str:
        """The sizes of its first clusters."""
        listed = ", ".join(map(str, candidate.sizes[:most]))
        return f"{listed} …" if candidate.k > most else listed

    # Its clusters

    def names(self, candidate: CandidateRecord) -> list[str]:
        """By label, so that 0 is noise."""
        return self.once(
            ("names", candidate.name), lambda: [self.text("noise"), *cluster_names(self.files, candidate.name)]
        )

    def titles(self, candidate: CandidateRecord) -> list[str]:
        """By label: the number and the name."""
        return [f"{label} · {name}" if label else name for label, name in enumerate(self.names(candidate))]

    def cluster(self, candidate: CandidateRecord, label: int) -> Cell:
        """A cluster's name, beside its number and colour."""
        return Cell(self.names(candidate)[label], cluster=label)

    def clusters(self, candidate: CandidateRecord) -> list[Cell]:
        """Clusters 1 to k."""
        return [self.cluster(candidate, label) for label in range(1, candidate.k + 1)]

    def labels_in_use(self, candidate: CandidateRecord) -> list[int]:
        """1 to k, and then 0 if there is noise."""
        labels = list(range(1, candidate.k + 1))
        return [*labels, 0] if candidate.noise else labels

    def legend(self, candidate: CandidateRecord, *, noise: bool = True) -> list[LegendEntry]:
        titles = self.titles(candidate)
        labels = [label for label in self.labels_in_use(candidate) if label or noise]
        return [LegendEntry(colours.of_cluster(label), titles[label]) for label in labels]

    # What is made once for the whole page

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave the first time that this key was asked for."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(T, self._kept[key])

    def pooled(self, key: Hashable, values: Sequence[object]) -> Pooled:
        """The same `Pooled` for the same key, so that the page holds the values once."""
        return self.once(("pooled", key), lambda: Pooled(values))

    def pooled_ids(self) -> Pooled:
        return self.pooled("ids", self.ids)

    def pooled_labels(self, candidate: CandidateRecord) -> Pooled:
        return self.pooled(("labels", candidate.name), self.details_of(candidate).labels)
