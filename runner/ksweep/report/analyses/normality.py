"""Tests of normality."""

from collections.abc import Iterator

from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.blocks import Block, p_is, p_value
from ksweep.report.narrator import Narrator
from ksweep.report.parts.tables import Column, by_columns, figures
from ksweep_steps.analyses.normality import NormalityRecord
from ksweep_steps.verdict.thresholds import LEVEL


class NormalityPresenter(RecordPresenter[NormalityRecord]):
    kind = "normality"
    record_type = NormalityRecord
    is_about_the_data = True

    def sentences(self, narrator: Narrator) -> list[str]:
        record = self.record(narrator)
        rejected = narrator.labels.each(test.name for test in record.shapiro if test.p <= LEVEL)
        lowest = min(record.shapiro, key=lambda test: test.p)
        code = "normality_rejected" if rejected else "normality_kept"
        sentences = [narrator.text(code, columns=narrator.series(rejected), w=lowest.statistic, p=p_is(lowest.p))]
        if record.mardia:
            skewness, kurtosis = record.mardia
            code = "mardia_rejected" if min(skewness.p, kurtosis.p) <= LEVEL else "mardia_kept"
            blanks = {
                "b1": skewness.statistic,
                "p1": p_is(skewness.p),
                "b2": kurtosis.statistic,
                "p2": p_is(kurtosis.p),
            }
            sentences.append(narrator.text(code, **blanks))
        return sentences

    def results(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        columns: list[tuple[str, Column]] = [
            (narrator.text("column"), narrator.labels.each(test.name for test in record.shapiro)),
            ("W", figures(test.statistic for test in record.shapiro)),
            ("p", [p_value(test.p) for test in record.shapiro]),
        ]
        note = narrator.text("on_sample", rows=record.rows) if record.rows < narrator.results.dataset.rows_used else ""
        yield by_columns(self.section, narrator.text("shapiro_title"), columns, note)
