"""All that is known of how to read a file before it is opened. Every reader is given this one record."""

from dataclasses import dataclass, field

from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """How a study's own table was read. It holds for new rows, unless they show that they were saved in another way.

    The defaults stand for no study.
    """

    names: list[str] = field(default_factory=list)
    headerless: bool = False
    header_row: int | None = None
    label_rows: int | None = None
    """How many rows of units or labels lay between the names and the data."""
    encoding: str | None = None
    stated_encoding: str | None = None
    likely_encodings: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """Names or categories beyond ASCII, whose bytes tell the likely encodings apart."""
    stated_delimiter: str | None = None
    sheets: list[str] = field(default_factory=list)
    """By name or position, the likeliest first."""
    decimal: str | None = None
    stated_decimal: str | None = None
    proven_marks: set[str] = field(default_factory=set)
    delimiters: set[str | None] = field(default_factory=set)
    """Those that `decimal` goes with. None stands for a sheet."""
    value_labels: dict[str, dict[str, str] | None] = field(default_factory=dict)
    """For each column that the study needs, the labels of its codes, or None if it was no coded category."""
    non_answers: dict[str, list[float]] = field(default_factory=dict)
    ignores_cell_formats: bool = False
    """Whether a cell shown as 58% is 0.58."""

    def decimal_in(self, delimiter: str | None, proven: set[str]) -> str | None:
        """The study's decimal mark, if it suits a file with this delimiter whose own values prove these marks."""
        suits = delimiter in self.delimiters and proven <= {self.decimal, *self.proven_marks}
        return self.decimal if suits else None


class ResolvedReading(Reading):
    """The keys that are stated for this file, and what is usual for those that are not."""

    usual: Precedent


def _precedent(study: Recipe) -> Precedent:
    spec = study.spec
    origin = study.origin
    names = [name for name in study.header if not name.isascii()]
    levels = [level for labels in study.levels.values() for level in labels if not level.isascii()]
    return Precedent(
        names=study.header,
        headerless=study.headerless,
        header_row=spec.header_row,
        label_rows=origin.label_rows,
        encoding=origin.encoding,
        stated_encoding=spec.encoding,
        likely_encodings=[origin.encoding] if origin.encoding else origin.likely_encodings,
        words=names or levels,
        stated_delimiter=spec.delimiter,
        sheets=[sheet for sheet in (origin.sheet, spec.sheet) if sheet],
        decimal=study.decimal,
        stated_decimal=spec.decimal,
        proven_marks=set(origin.proven_marks),
        delimiters=set(origin.likely_delimiters or [origin.delimiter]),
        value_labels=dict.fromkeys(study.inputs) | study.value_labels,
        non_answers=origin.non_answers,
        ignores_cell_formats=origin.ignores_cell_formats,
    )


def resolved(stated: Reading, study: Recipe | None = None) -> ResolvedReading:
    """For new rows, `study` is the recipe of their study. What is `stated` about this one file overrides it."""
    keys = {key: getattr(stated, key) for key in Reading.model_fields}
    if study is None:
        return ResolvedReading(**keys, usual=Precedent())
    keys["na"] = [*study.spec.na, *stated.na]
    keys["totals"] = stated.totals or study.spec.totals
    keys["non_answers"] = stated.non_answers or study.spec.non_answers
    return ResolvedReading(**keys, usual=_precedent(study))
