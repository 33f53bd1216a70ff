"""One result in the words of its report's language."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import cast
from urllib.parse import quote

import numpy as np

from ksweep.report.blocks import Cell, LegendEntry, Pooled, number
from ksweep.report.labelled import Labels, labelled_details, labelled_results
from ksweep.report.palettes import palettes
from ksweep.result.files import ResultFiles
from ksweep.result.names import cluster_names
from ksweep.result.schema.details import CandidateDetails, Details
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.facts import listed
from ksweep_steps.message import Message
from ksweep_steps.texts import catalogue, filled, joined_by_commas
from ksweep_steps.verdict.thresholds import ORIGINAL

_SETTING_WORD = re.compile(r"[A-Za-z][\w.]*")
_SETTING = re.compile(r"[^,()\s][^,()]*")
_ENOUGH_NAMES = 20
_MOST_FINE_ROWS = 500
_CANDIDATE_BLANKS = ("name", "other", "others")
"""The blanks of a message that may hold a candidate's name."""
_COLUMN_BLANKS = ("column", "columns", "other", "parts")
_CROSSED = " × "
_CLUSTER_BLANKS = ("home", "elsewhere")
"""The blanks that hold the number of one of the chosen clusters."""


class Narrator:
    """What every section is given: the records of a result, and the ways to put them into words."""

    def __init__(self, files: ResultFiles, language: str | None = None) -> None:
        self.files = files
        self.language = language or files.options.language
        self.labels = Labels(files.table_details.labels)
        self.results = labelled_results(files.results, self.labels)
        self.evidence = self.results.evidence
        self.candidates = {candidate.name: candidate for candidate in self.results.candidates}
        self.finalists = [self.candidates[name] for name in self.evidence.finalists]
        self.methods = list(dict.fromkeys(candidate.method for candidate in self.results.candidates))
        self._kept: dict[Hashable, object] = {}

    @cached_property
    def details(self) -> Details:
        """Read only when it is wanted, since it is by far the largest file."""
        rows_are_columns = not self.files.dataset_spec.keeps_its_rows
        return labelled_details(self.files.details, self.results, self.labels, rows_are_columns=rows_are_columns)

    @cached_property
    def ids(self) -> list[str]:
        """Of the shown rows."""
        return self.details.rows.ids

    @cached_property
    def has_named_rows(self) -> bool:
        """Whether the ids are names that a reader would know, and not serial numbers such as R017."""
        stems = {re.sub(r"\d+", "", name) for name in self.ids}
        return self.details.dataset.has_ids and 2 * len(stems) > min(len(self.ids), _ENOUGH_NAMES)

    @cached_property
    def chosen(self) -> CandidateRecord:
        """Only a study with `candidates` has one."""
        return self.results.candidate()

    @cached_property
    def chosen_pipeline(self) -> str | None:
        """The one that the answer rests on, if there is one."""
        return next((own.pipeline for own in self.results.candidates if own.name == self.results.chosen), None)

    @cached_property
    def leaders(self) -> list[CandidateRecord]:
        """The best candidate of each pipeline, the chosen one first. One that fits `choose` goes before any other."""
        by_pipeline: dict[str, CandidateRecord] = {}
        for name in (*self.results.choice.ranking, *self.results.verdict.ranking):
            by_pipeline.setdefault(self.candidates[name].pipeline, self.candidates[name])
        return list(by_pipeline.values())

    @property
    def is_asked_for(self) -> bool:
        """Whether the chosen candidate is the user's own choice, and not the rule's."""
        choice = self.results.choice
        return bool(choice.choose) or any(message.code.startswith("why_asked") for message in choice.messages)

    # Words

    def template(self, code: str) -> str:
        return catalogue(self.language)[code]

    def has_text(self, code: str) -> bool:
        return code in catalogue(self.language)

    def text(self, code: str, /, **blanks: object) -> str:
        """The catalogue's text for `code`, with its blanks filled. `pipeline` takes a pipeline's name.

        A study without clusters takes the text `CODE_unclustered` instead, and a `count` of 1 takes `CODE_one`, where
        there is such a text.
        """
        if not self.candidates and self.has_text(f"{code}_unclustered"):
            code = f"{code}_unclustered"
        if blanks.get("count") == 1 and self.has_text(f"{code}_one"):
            code = f"{code}_one"
        if isinstance(blanks.get("pipeline"), str):
            blanks["pipeline"] = self.pipeline(str(blanks["pipeline"]))
        return filled(self.template(code), blanks, self.language)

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
        joined = joined_by_commas(shown, self.language)
        if total == len(shown):
            return joined
        return self.text("and_more", names=joined, count=total - len(shown), total=total)

    def series(self, items: Sequence[str], most: int = 12) -> str:
        """As in "a, b and c"."""
        if not 1 < len(items) <= most:
            return self.listing(items, most)
        return self.text("series", others=list(items[:-1]), last=items[-1])

    def column(self, name: str) -> str:
        """A column in a message. It has its name beside its label, since the reader may have to find it in the spec."""
        return self.with_aside(self.labels.of(name), [name] if name in self.labels.by_name else [])

    def _columns(self, names: object) -> object:
        if isinstance(names, list):
            return [self._columns(name) for name in names]
        return _CROSSED.join(map(self.column, names.split(_CROSSED))) if isinstance(names, str) else names

    def message(self, message: Message) -> str:
        """A stored message, with the candidates and spaces in it named as the report names them."""
        blanks = {blank: self._filling(blank, value) for blank, value in message.args.items()}
        told = self.text(message.code, **blanks)
        if not self.labels.by_name:
            return told
        labelled = blanks | {blank: self._columns(blanks[blank]) for blank in _COLUMN_BLANKS if blank in blanks}
        pieces = self.text(message.code, **labelled).split("`")
        as_written = told.split("`")
        if len(pieces) == len(as_written):
            pieces[1::2] = as_written[1::2]  # what stands between backticks goes into a spec
        return "`".join(pieces)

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
        return self.text(
            "scope_matrix" if self.results.dataset.matrix else "scope",
            data=self.files.run.data.name,
            rows=self.results.dataset.rows_used,
            columns=len(self.results.dataset.features),
            pipelines=len(self.results.pipelines),
            candidates=len(self.candidates),
        )

    def id_title(self) -> str:
        """The heading of a column of ids."""
        table = self.details.dataset
        return table.id_name if table.has_ids else self.text("row_number")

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

    def pipeline(self, name: str) -> str:
        """Its name as it is said. Only the names that ksweep gives are translated, and never into another's."""
        said = self.term("drafted", name)
        return name if said in self.results.pipelines else said

    def key_of(self, pipeline: str) -> str:
        """It begins the keys of the pipeline's tables and figures."""
        return f"pipeline-{list(self.results.pipelines).index(pipeline) + 1}"

    def space(self, name: str) -> str:
        """A space's name as it is said."""
        original = "our_matrix" if self.results.dataset.matrix else "our_space"
        return self.text(original) if name == ORIGINAL else self.pipeline(name)

    def settings(self, written: str) -> str:
        """Options and their values, as in `linkage = average`, in the language's own terms where it has any."""
        return _SETTING_WORD.sub(lambda word: self.term("setting", word[0]), written)

    def _setting(self, value: object) -> str:
        """As a spec would have it. What stands in braces or brackets is the names of columns, and is not translated."""
        match value:
            case dict():
                return "{" + ", ".join(f"{key}: {self._setting(item)}" for key, item in value.items()) + "}"
            case list():
                return "[" + ", ".join(map(str, value)) + "]"
            case bool():
                return self.term("setting", str(value).lower())
            case float():
                return f"{value:.4g}"
        return self.term("setting", str(value))

    def with_settings(self, text: str, params: Mapping[str, object]) -> str:
        """The text, then in brackets the settings that are not empty."""
        settings = [
            f"{self.term('setting', key)} = {self._setting(value)}"
            for key, value in params.items()
            if value not in (None, [], {})
        ]
        return self.with_aside(text, settings)

    def linkage(self, name: str) -> str:
        return self.text(f"linkage_{name}".replace(".", "_"))

    def distance(self, name: str) -> str:
        return self.text("a_distance", name=self.term("distance", name))

    def _plain_name(self, candidate: CandidateRecord) -> str:
        if candidate.algorithm == "hierarchical":
            return self.linkage(candidate.params["linkage"])
        return self.term("algorithm", candidate.algorithm)

    def variant(self, method: str, namesakes: list[str]) -> list[str]:
        """What tells a method from the others that have its plain name: the settings that not all of them share."""
        settings = {own: _SETTING.findall(own.partition("(")[2]) for own in namesakes}
        if len({tuple(own) for own in settings.values()}) < len(namesakes):
            return [str(namesakes.index(method) + 1)]
        differing = [setting for setting in settings[method] if any(setting not in own for own in settings.values())]
        return [self.settings(self.term("plain", setting)) for setting in differing]

    @cached_property
    def _method_names(self) -> dict[str, str]:
        examples = {candidate.method: candidate for candidate in self.results.candidates}
        plain = {method: self._plain_name(candidate) for method, candidate in examples.items()}
        names = {}
        for method, name in plain.items():
            namesakes = [other for other in plain if plain[other] == name]
            if len(namesakes) == 1:
                aside = []
            elif len({examples[other].distance for other in namesakes}) == len(namesakes):
                aside = [self.distance(examples[method].distance)]
            else:
                aside = self.variant(method, namesakes)
            names[method] = self.with_aside(name, aside)
        return names

    def method(self, method: str) -> str:
        """Its name in a textbook, with only what it takes to tell it from the study's other methods."""
        return self._method_names.get(method) or self.term("algorithm", method)

    # A candidate

    def details_of(self, candidate: CandidateRecord) -> CandidateDetails:
        return self.details.candidates[candidate.name]

    def label(self, candidate: CandidateRecord, full: bool = False) -> str:
        """Its pipeline, algorithm and k. Unless `full`, without the algorithm where the study has only one."""
        parts = [self.pipeline(candidate.pipeline)]
        if full or len(self.methods) > 1:
            parts.append(self.method(candidate.method))
        parts.append(f"k\u00a0=\u00a0{candidate.k}" if candidate.k else self.text("all_noise"))
        return " · ".join(parts)

    def link_to(self, candidate: CandidateRecord) -> str:
        """The address at which the page shows its clusters."""
        return f"#at=clusters&candidate={quote(candidate.name, safe='/=')}"

    def linked_pipeline(self, candidate: CandidateRecord) -> Cell:
        """The name of its pipeline, as a link to its clusters."""
        return Cell(self.pipeline(candidate.pipeline), link=self.link_to(candidate))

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
        joined = ", ".join(map(str, candidate.sizes[:most]))
        return f"{joined} …" if candidate.k > most else joined

    # Its clusters

    def names(self, candidate: CandidateRecord) -> list[str]:
        """By label, so that 0 is noise."""
        return self.once(
            ("names", candidate.name), lambda: [self.text("noise"), *cluster_names(self.files, candidate.name)]
        )

    def titles(self, candidate: CandidateRecord) -> list[str]:
        """By label: the number and the name."""
        return [f"{label} · {name}" if label else name for label, name in enumerate(self.names(candidate))]

    def palette(self, candidate: CandidateRecord) -> list[str]:
        """The colours by label. A cluster has the colour of those that it matches in other candidates."""
        every = self.once("palettes", lambda: palettes(self.results.candidates, self.chosen, self.details.candidates))
        return every[candidate.name]

    def cluster(self, candidate: CandidateRecord, label: int) -> Cell:
        """A cluster's name, beside its number and colour."""
        return Cell(self.names(candidate)[label], cluster=label, matched_colour=self.palette(candidate)[label])

    def clusters(self, candidate: CandidateRecord) -> list[Cell]:
        """Clusters 1 to k."""
        return [self.cluster(candidate, label) for label in range(1, candidate.k + 1)]

    def clusters_by_label(self, candidate: CandidateRecord) -> list[Cell]:
        """Noise, and then clusters 1 to k."""
        return [self.cluster(candidate, 0), *self.clusters(candidate)]

    def labels_in_use(self, candidate: CandidateRecord) -> list[int]:
        """1 to k, and then 0 if there is noise."""
        labels = list(range(1, candidate.k + 1))
        return [*labels, 0] if candidate.noise else labels

    def legend(self, candidate: CandidateRecord, *, noise: bool = True) -> list[LegendEntry]:
        titles = self.titles(candidate)
        labels = [label for label in self.labels_in_use(candidate) if label or noise]
        return [LegendEntry(self.palette(candidate)[label], titles[label]) for label in labels]

    # What is made once for the whole page

    def once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave the first time that this key was asked for."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(T, self._kept[key])

    def pooled(self, key: Hashable, values: Sequence[object]) -> Pooled:
        """The same `Pooled` for the same key, so that the page holds the values once."""
        return self.once(("pooled", key), lambda: Pooled(values))

    def pooled_ids(self) -> Pooled:
        return self.pooled("ids", self.ids)

    def pooled_rows(self) -> Pooled:
        """The positions of the shown rows. Marks that have them as the field `row` are linked across figures."""
        return self.pooled("rows", list(range(len(self.ids))))

    def pooled_silhouettes(self, candidate: CandidateRecord) -> Pooled:
        """Those of many rows have a digit less, since they would be most of the page's size."""
        places = 3 if len(self.ids) <= _MOST_FINE_ROWS else 2

        def rounded() -> Pooled:
            widths = np.array(self.details_of(candidate).silhouettes, dtype=float)
            return Pooled(listed(widths.round(places)))

        return self.once(("silhouettes", candidate.name), rounded)

    def pooled_labels(self, candidate: CandidateRecord) -> Pooled:
        return self.pooled(("labels", candidate.name), self.details_of(candidate).labels)
