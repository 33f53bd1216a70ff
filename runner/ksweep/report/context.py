"""One result in the words of its report's language."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from ksweep.report import colours
from ksweep.report.blocks import Candidate, Cell, Shared, number
from ksweep.result.files import ResultFiles
from ksweep.result.names import cluster_names
from ksweep.texts import catalogue, tell

T = TypeVar("T")
_OUR_SPACE = "(standardised original)"
_SPACE_IN_CHINESE = re.compile("(?<=[\u3001-\u9fff，：；）]) (?=[\u3001-\u9fff，：；（])")
"""Chinese texts set a blank off by spaces, which are wanted only if Latin letters or digits fill it."""


class Context:
    def __init__(self, stored: ResultFiles, language: str | None = None) -> None:
        self.stored, self.results, self.details = stored, stored.old_results, stored.old_details
        self.language = language or stored.options.language
        self.candidates: dict[str, Candidate] = {item["name"]: item for item in self.results["candidates"]}
        self.chosen, self.evidence = self.candidates[self.results["chosen"]], self.results["evidence"]
        self.finalists = [self.candidates[name] for name in self.evidence["finalists"]]
        self.ids: list[str] = self.details["rows"]["ids"]
        self._kept: dict[Hashable, Any] = {}

    def t(self, code: str, /, **args: Any) -> str:
        return _SPACE_IN_CHINESE.sub("", tell(code, args, self.language))

    def word(self, group: str, name: str) -> str:
        """The term for a score, step or algorithm. One that a user has added keeps its own name."""
        return catalogue(self.language).get(f"{group}_{name}", name)

    def sentences(self, *texts: str) -> str:
        return self.t("space").join(filter(None, texts))

    def some(self, names: Sequence[str], most: int, total: int | None = None) -> str:
        more = (total or len(names)) - min(most, len(names))
        listed = self.t("comma").join(names[:most])
        return self.t("and_more", names=listed, count=more, total=total or len(names)) if more else listed

    def message(self, message: dict[str, Any]) -> str:
        def said(key: str, value: Any) -> Any:
            if isinstance(value, list):
                return [said(key, item) for item in value]
            if key in ("name", "other", "others") and value in self.candidates:
                return self.t("quoted", text=self.label(self.candidates[value]))
            return math.nan if value is None else self.space(value) if key == "space" else value

        return self.t(message["code"], **{key: said(key, value) for key, value in message["args"].items()})

    def messages(self, messages: Iterable[dict[str, Any]]) -> list[str]:
        return [self.message(message) for message in messages]

    def space(self, name: str) -> str:
        return self.t("our_space") if name == _OUR_SPACE else name

    def method(self, method: str) -> str:
        """`hierarchical(ward.D2)` as it is said."""
        kind, bracket, rest = method.partition("(")
        return self.word("algorithm", kind) + (self.t("bracketed", text=rest.removesuffix(")")) if bracket else "")

    def label(self, item: Candidate, full: bool = False) -> str:
        """Unless `full`, without the algorithm where the study has only one."""
        several = full or self.once("methods", lambda: len({c["method"] for c in self.candidates.values()}) > 1)
        return " · ".join([item["pipeline"], *[self.method(item["method"])] * several, f"k\u00a0=\u00a0{item['k']}"])

    def score(self, item: Candidate, name: str, places: int | None = 3) -> Cell:
        """With the reason, where it is undefined."""
        why = item["undefined_messages"].get(name)
        found = number(item["scores"].get(name), places, hint=self.message(why) if why else "")
        if name == "silhouette" and (interval := item["silhouette_interval"]) and None not in interval:
            return found._replace(text=f"≈ {found.text} [{interval[0]:.3f}, {interval[1]:.3f}]")
        return found

    def sizes(self, item: Candidate, most: int) -> str:
        return ", ".join(map(str, item["sizes"][:most])) + " …" * (item["k"] > most)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def shared(self, key: Hashable, make: Callable[[], Any]) -> Shared:
        return self.once(("shared", key), lambda: Shared(make()))

    def own(self, item: Candidate) -> dict[str, Any]:
        return self.details["candidates"][item["name"]]

    def labels(self, item: Candidate) -> Shared:
        return self.shared(("labels", item["name"]), lambda: self.own(item)["labels"])

    def names(self, item: Candidate) -> list[str]:
        """By label, so that 0 is noise."""
        return self.once(("names", item["name"]), lambda: [self.t("noise"), *cluster_names(self.stored, item["name"])])

    def cluster(self, item: Candidate, label: int, named: bool = True) -> Cell:
        return Cell(self.names(item)[label] if named or not label else "", cluster=label)

    def clusters(self, item: Candidate, named: bool = True) -> list[Cell]:
        return [self.cluster(item, label, named) for label in range(1, item["k"] + 1)]

    def titles(self, item: Candidate) -> list[str]:
        """By label: the number and the name."""
        return [f"{label} · {name}" if label else name for label, name in enumerate(self.names(item))]

    def legend(self, item: Candidate, noise: bool = True) -> list[tuple[str, str]]:
        labels = [*range(1, item["k"] + 1), *[0] * (noise and item["noise"] > 0)]
        titles = self.titles(item)
        return [(colours.of_cluster(label), titles[label]) for label in labels]

    def sample_note(self) -> str:
        total = self.results["dataset"]["rows_used"]
        return self.t("rows_sampled", shown=len(self.ids), total=total) if self.details["rows"]["sampled"] else ""
