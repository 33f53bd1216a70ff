"""The reliability of scales, with a table of the items of each."""

from collections.abc import Iterator
from dataclasses import replace

from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.blocks import Block, Formula, Row, Table, Text, number
from ksweep.report.narrator import Narrator
from ksweep_steps.analyses.reliability import ScaleRecord
lazy from ksweep.report.paper.author import Author

_GOOD = 0.8
_ACCEPTABLE = 0.7
"""Nunnally's (1978) marks."""
_FORMULA = r"α = \frac{m}{m − 1} (1 − \frac{\sum{j = 1}{m}{s_j^2}}{s_T^2})"


def _verdict(narrator: Narrator, name: str, scale: ScaleRecord) -> str:
    if scale.alpha is None:
        return narrator.text("alpha_undefined", scale=name)
    grade = "good" if scale.alpha >= _GOOD else "acceptable" if scale.alpha >= _ACCEPTABLE else "low"
    low, high = scale.interval
    return narrator.text(f"alpha_{grade}", scale=name, count=len(scale.items), alpha=scale.alpha, low=low, high=high)


def _on_items(narrator: Narrator, name: str, scale: ScaleRecord) -> str:
    opposed = [item.name for item in scale.items if (item.with_rest or 0) < 0]
    if opposed:
        return narrator.text("items_opposed", scale=name, items=opposed)
    weakest = max(scale.items, key=lambda item: item.alpha_without or 0)
    if weakest.alpha_without is None or scale.alpha is None:
        return narrator.text("items_pair", scale=name)
    if weakest.alpha_without > scale.alpha:
        return narrator.text("items_weak", scale=name, item=weakest.name, alpha=weakest.alpha_without)
    return narrator.text("items_all_help", scale=name)


class ReliabilityPresenter(RecordPresenter[dict[str, ScaleRecord]]):
    kind = "reliability"
    record_type = dict[str, ScaleRecord]

    def record(self, narrator: Narrator) -> dict[str, ScaleRecord]:
        return {
            name: replace(scale, items=[replace(item, name=narrator.labels.of(item.name)) for item in scale.items])
            for name, scale in super().record(narrator).items()
        }

    def sentences(self, narrator: Narrator) -> list[str]:
        return [_verdict(narrator, name, scale) for name, scale in self.record(narrator).items()]

    def results(self, narrator: Narrator) -> Iterator[Block]:
        for position, (name, scale) in enumerate(self.record(narrator).items(), 1):
            rows: list[Row] = [
                [
                    narrator.with_aside(item.name, narrator.texts("reversed") if item.reversed else []),
                    *(number(figure, 3) for figure in (item.mean, item.sd, item.with_rest, item.alpha_without)),
                ]
                for item in scale.items
            ]
            yield Text(_on_items(narrator, name, scale))
            yield Table(
                key=f"{self.section}-{position}",
                title=narrator.text("items_title", scale=name),
                head=narrator.texts("scale_item", "mean", "sd", "item_with_rest", "alpha_without"),
                rows=rows,
                note=narrator.text("items_note", alpha=number(scale.standardised_alpha, 3).text),
            )

    def formulas(self, author: Author) -> list[Block]:
        return [Text(author.text("explains_reliability", cite=author.cite("alpha")), "symbols"), Formula(_FORMULA)]
