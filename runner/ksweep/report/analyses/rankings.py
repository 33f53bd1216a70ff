"""Several rankings side by side."""

from collections.abc import Iterator
from itertools import combinations

from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.blocks import Block, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.paper.author import Author
from ksweep.report.parts.tables import Column, by_columns, figures
from ksweep_steps.analyses.rankings import RankedRow, RankingsRecord

_NAMED = 3


class RankingsPresenter(RecordPresenter[RankingsRecord]):
    kind = "rankings"
    record_type = RankingsRecord

    def _names(self, narrator: Narrator) -> list[str]:
        return [narrator.pipeline(name) for name in self.record(narrator).pipelines]

    def sentences(self, narrator: Narrator) -> list[str]:
        record = self.record(narrator)
        names = self._names(narrator)
        agreement = {(a, b): record.spearman[a][b] or 0 for a, b in combinations(range(len(names)), 2)}
        a, b = min(agreement, key=agreement.__getitem__)
        code = "rankings_two" if len(names) == 2 else "rankings_agree"
        leaders = narrator.series([row.name for row in record.leaders[:_NAMED]])
        sentences = [
            narrator.text(
                code, count=len(names), low=agreement[a, b], high=max(agreement.values()), a=names[a], b=names[b]
            ),
            narrator.text("rankings_leaders", names=leaders),
        ]
        for row in record.movers[:1]:
            best, worst = min(row.ranks), max(row.ranks)
            by = {"a": names[row.ranks.index(best)], "b": names[row.ranks.index(worst)]}
            sentences.append(narrator.text("rankings_mover", name=row.name, best=best, worst=worst, **by))
        return sentences

    def _ranks(self, narrator: Narrator, code: str, rows: list[RankedRow]) -> Table:
        columns: list[tuple[str, Column]] = [(narrator.id_title(), [row.name for row in rows])]
        columns += [(name, [number(row.ranks[i]) for row in rows]) for i, name in enumerate(self._names(narrator))]
        columns.append((narrator.text("rank_span"), [number(max(row.ranks) - min(row.ranks)) for row in rows]))
        return by_columns(f"rankings-{code}", narrator.text(f"rankings_{code}_title"), columns)

    def results(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        names = self._names(narrator)
        columns = [(name, figures(own)) for name, own in zip(names, record.spearman, strict=True)]
        title = narrator.text("rankings_spearman_title")
        yield by_columns("rankings-spearman", title, [(narrator.text("pipeline"), names), *columns])
        yield self._ranks(narrator, "leaders", record.leaders)
        if record.movers:
            yield self._ranks(narrator, "movers", record.movers)

    def method_names(self, author: Author) -> list[str]:
        return [author.text("rank_correlation")]
