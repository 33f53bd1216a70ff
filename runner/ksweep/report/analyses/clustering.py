"""The clustering's presenter. Its sections, and its parts of the paper, are large enough to have files of their own."""

from collections.abc import Iterator, Sequence

lazy import pandas as pd

from ksweep.report.analyses.base import Presenter
from ksweep.report.blocks import Block, Cell, Heading, Points, Table, Text, number
from ksweep.report.brief import brief
from ksweep.report.narrator import Narrator
from ksweep.report.rivals import words
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.thresholds import LEVEL, STABLE
lazy from ksweep.report.paper import choice, clusters, methods, profiles
lazy from ksweep.report.paper.author import Author
lazy from ksweep.report.sections import answer
lazy from ksweep.report.sections.method import graph, paragraphs

_MOST_LINES = 12
_MOST_SIZES = 6
_MOST_PORTRAITS = 6
_TRAITS_IN_BRIEF = 3
_TRAITS_IN_ABSTRACT = 2


def _figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _line(narrator: Narrator, candidate: CandidateRecord, role: str) -> list[str]:
    noise = narrator.text("terminal_noise", count=candidate.noise) if candidate.noise else ""
    return [
        candidate.name,
        narrator.sizes(candidate, _MOST_SIZES) + noise,
        ("~" if candidate.sampled else "") + _figure(candidate.scores["silhouette"]),
        _figure(candidate.scores["r2"]),
        _figure(candidate.least_jaccard, 2),
        role.lower(),
    ]


def _left_undone(narrator: Narrator) -> Iterator[Block]:
    names = narrator.files.options.names
    k = narrator.chosen.k
    if names and names.labels and len(names.labels) != k:
        yield Heading(narrator.text("terminal_names_unfit", count=len(names.labels), k=k))
    skipped = narrator.results.skipped
    if skipped:
        reason = narrator.message(skipped[0].message)
        yield Heading(narrator.text("terminal_skipped", count=len(skipped), name=skipped[0].name, reason=reason))


class Clustering(Presenter):
    kind = "clustering"
    section = "answer"

    def answer(self, narrator: Narrator) -> Iterator[Block]:
        return answer.blocks(narrator)

    def cautions(self, narrator: Narrator) -> Iterator[Block]:
        """Its answer has them in their places."""
        yield from ()

    def terminal(self, narrator: Narrator) -> Iterator[Block]:
        told = brief(narrator)
        text = narrator.text
        roles = {option.candidate.name: option.role for option in told.options}
        names = list(dict.fromkeys([*roles, *narrator.evidence.finalists]))[:_MOST_LINES]
        head = [*narrator.texts("candidate", "sizes", "score_silhouette"), "R2", text("row_stability"), ""]
        rows = [_line(narrator, narrator.candidates[name], roles.get(name, "")) for name in names]
        adds = [text("terminal_adds", k=option.candidate.k, adds=option.adds) for option in told.options if option.adds]
        yield Points(told.headline, told.sentences)
        yield Text("")
        yield Table(key="finalists", title="", head=head, rows=rows)
        yield Points(text("adds"), adds)
        yield Points(text("findings"), told.findings)
        yield Points(text("findings_elsewhere"), told.other_findings)
        yield from _left_undone(narrator)

    def in_method_section(self, narrator: Narrator) -> Iterator[Block]:
        yield Text(paragraphs.on_the_data(narrator))
        yield Text(paragraphs.on_the_algorithms(narrator))
        yield Text(paragraphs.on_the_evidence(narrator))
        yield graph.figure(narrator)

    def label(self, narrator: Narrator) -> str:
        return narrator.label(narrator.chosen)

    def row_cells(self, narrator: Narrator) -> dict[str, Sequence[Cell]]:
        by_label = narrator.clusters_by_label(narrator.chosen)
        return {narrator.text("cluster"): [by_label[label] for label in narrator.details_of(narrator.chosen).labels]}

    def in_workbook(self, narrator: Narrator, members: pd.DataFrame) -> dict[str, pd.Series]:
        labels = members.pop("cluster")
        names = dict(enumerate(narrator.names(narrator.chosen)))
        return {narrator.text("cluster"): labels, narrator.text("cluster_name"): labels.map(names)}

    def member_titles(self, narrator: Narrator) -> dict[str, str]:
        titles = {"silhouette": narrator.text("score_silhouette"), "stability": narrator.text("row_stability")}
        for cluster in range(1, narrator.chosen.k + 1):
            titles[f"membership {cluster}"] = narrator.text("membership", cluster=cluster)
        return titles

    def in_overview(self, narrator: Narrator) -> dict[str, Cell | str]:
        chosen = narrator.chosen
        cells: dict[str, Cell | str] = {
            "chosen": narrator.label(chosen, full=True),
            "score_silhouette": narrator.score(chosen, "silhouette"),
            "score_r2": narrator.score(chosen, "r2"),
            "least_jaccard": number(chosen.least_jaccard, 2),
        }
        test = narrator.evidence.structure.get(chosen.pipeline)
        if test:
            cells["structure"] = narrator.text("structure_real" if test.p <= LEVEL else "structure_continuum")
        return cells

    def method_names(self, author: Author) -> list[str]:
        return [author.term("algorithm", candidate.algorithm) for candidate in author.tried]

    def keywords(self, author: Author) -> list[str]:
        return [*self.method_names(author), author.text("cluster_analysis")]

    def in_methods(self, author: Author) -> Iterator[Block]:
        return methods.blocks(author)

    def in_results(self, author: Author) -> Iterator[Block]:
        parts = {
            "choice": choice.blocks,
            "clusters": clusters.blocks,
            "profiles": profiles.blocks,
            "tests": profiles.tests,
        }
        for section, blocks in parts.items():
            if author.wants(section):
                yield from blocks(author)

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        """The abstract has the figures and the members. The conclusion says what they come to."""
        chosen = author.chosen
        told = range(1, chosen.k + 1) if 1 < chosen.k <= _MOST_PORTRAITS else ()
        sentences = []
        for standings in author.standings:
            sentences.append(words.verdict(author, standings))
            if not in_full:
                sentences.append(words.in_brief(author, standings))
            if words.confounding(author, standings):
                sentences.append(author.text("best_confounded_briefly"))
        if not in_full:
            portraits = [profiles.portrait(author, chosen, label, _TRAITS_IN_ABSTRACT) for label in told]
            return [*sentences, clusters.division(author, chosen), *portraits]
        sketches = [profiles.sketch(author, label, _TRAITS_IN_BRIEF) for label in told]
        outcomes = profiles.outcomes_of_tests(author) if author.wants("tests") else []
        return [*sentences, clusters.division(author, chosen), *sketches, profiles.quality(author), *outcomes]

    def limitations(self, author: Author) -> list[str]:
        chosen = author.chosen
        test = author.evidence.structure.get(chosen.pipeline)
        limits = []
        if chosen.least_jaccard is not None and chosen.least_jaccard < STABLE:
            limits.append(author.text("limit_stability"))
        if test and test.p > LEVEL and chosen.algorithm != "given":
            limits.append(author.text("limit_continuum"))
        return limits
