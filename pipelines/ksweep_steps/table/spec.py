"""The `dataset` part of a spec. Every run loads this, so it imports no scientific library."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ksweep_steps.message import say
from ksweep_steps.options import Names, Options

WHITESPACE = "whitespace"
OF_VARIABLES = ("correlations", "covariances")
_RESHAPING = ("numeric", "recode", "split", "derive", "filter", "aggregate", "pivot")
_NOT_FOR_MATRIX = ("builtin", "transpose", "period", "missing", *_RESHAPING)
SOURCE_KEYS = ("path", "url", "sha256", "builtin")
_SPELT = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": WHITESPACE, " ": WHITESPACE}


def _none_is_zero(value: Any) -> Any:
    return 0 if isinstance(value, str) and value.lower() == "none" else value


HeaderRow = Annotated[int, Field(ge=0), BeforeValidator(_none_is_zero, json_schema_input_type=int | Literal["none"])]


class Reading(Options):
    """How a file is read. Whatever is not set is worked out from the file."""

    encoding: str | None = Field(
        None, description="The encoding of a text, SPSS, Stata, SAS or R file, such as utf-8, gbk or cp1252."
    )
    delimiter: str | None = Field(
        None, description="What separates the cells of a text file: one character, `tab` or `whitespace`."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. The other of the two is then read as a thousands mark."
    )
    header_row: HeaderRow | None = Field(
        None, description="The line or sheet row that holds the column names, counted from 1. 0 means there is none."
    )
    sheet: str | None = Field(
        None,
        description="A workbook's sheet, by name or by position from 1; or a table in a zip or .RData file.",
    )
    na: Names = Field(
        [], description="Further marks for a missing value, such as -999. The usual ones need no listing."
    )
    totals: Literal["keep"] | None = Field(
        None, description="`keep` treats a first or last row that sums up the others as an ordinary row."
    )
    non_answers: Literal["keep"] | None = Field(
        None, description="`keep` takes the codes that a file labels Refused, No answer or the like for values."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name if name is not None else "utf-8")
        except LookupError, ValueError:
            raise ValueError(say("error_not_an_encoding", name=name)) from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, mark: str | None) -> str | None:
        if mark is None:
            return None
        mark = _SPELT.get(mark.lower(), mark)
        if mark != WHITESPACE and (len(mark) != 1 or mark in '"\r\n\0'):
            raise ValueError(say("error_bad_delimiter"))
        return mark


class Aggregate(Options):
    """One row for each key, from a table that has several, such as orders by customer."""

    by: Names = Field(min_length=1, description="The column or columns of the key. They become the id.")
    columns: dict[str, str] = Field(
        min_length=1, description="Each new column and its expression, such as `spend: sum(amount)`."
    )


class Pivot(Options):
    """One column for each indicator, from a table in long form."""

    names: Names = Field(min_length=1, description="The column or columns that say which indicator a row holds.")
    values: str = Field(description="The column of the values.")


class Recoding(Options):
    """Numbers for answers that are given in words."""

    columns: Names = Field(min_length=1, description="The columns that share this key.")
    key: dict[str, float] = Field(min_length=1, description="Each answer and its number, such as `Agree: 4`.")
    missing: Names = Field([], description="Answers that count as missing, such as `Don't know`.")


class DatasetSpec(Reading):
    """The table of a study: where it is, how it is read, and what each column is for."""

    path: str | None = Field(None, min_length=1, description="The data file, relative to the spec.")
    url: str | None = Field(None, description="An http or https address to fetch the file from, once. Needs `sha256`.")
    sha256: str | None = Field(None, description="The SHA-256 of the file at `url`, as 64 hexadecimal digits.")
    builtin: Literal["iris", "wine"] | None = Field(None, description="A table that comes with scikit-learn.")
    matrix: Literal["distances", "similarities", "correlations", "covariances", "none"] | None = Field(
        None,
        description="What the table holds, if it is a matrix: square, or one triangle. `none` reads a symmetric table "
        "as ordinary rows.",
    )
    observations: int | None = Field(
        None, ge=2, description="The rows behind a correlation or covariance matrix. Its tests need them."
    )
    transpose: bool = Field(
        False, description="Cluster the columns. The other keys apply to the file as it is; the steps, once turned."
    )
    id: Names | None = Field(
        None, description="The column or columns that name a row. Found from the table if not set; [] numbers the rows."
    )
    period: str | None = Field(
        None, description="In a panel, the column of the year or wave. Each `id` appears once a period."
    )
    features: Names | None = Field(
        None, min_length=1, description="The columns to cluster on. Default: every numeric column with no other role."
    )
    exclude: Names = Field([], description="Columns to leave out.")
    describe: Names = Field([], description="Columns that are profiled for each cluster but never clustered.")
    truth: str | None = Field(None, description="A column of known classes to compare the clusters with.")
    labels: dict[str, str] | Literal["none"] = Field(
        {},
        description="What the report and the paper call a column, as `x1: Population`. They add to the file's own "
        "variable labels or row of questions; `none` keeps the names.",
    )
    categorical: Names = Field([], description="Columns of codes or text to be treated as categories.")
    numeric: Names = Field([], description="Coded variables of an SPSS, Stata or R file to be taken as numbers.")
    recode: list[Recoding] = Field([], description="Keys that turn words into numbers.")
    split: Names = Field(
        [], description="Columns of answers such as `Bus;Train`. Each option becomes a column of 0 and 1."
    )
    derive: dict[str, str] = Field(
        {}, description="New columns and their expressions, such as `ratio: debt / income`, computed in order."
    )
    filter: Names = Field([], description="One condition or several, such as `age >= 18`. A row must meet them all.")
    aggregate: Aggregate | None = Field(None, description="One row for each key, made after `derive` and `filter`.")
    pivot: Pivot | None = Field(None, description="For long form: one row for each `id`, one column an indicator.")
    missing: Literal["drop", "mean", "median", "knn", "zero"] | None = Field(
        None,
        description="What to do with rows that lack a feature. If not set, they are dropped when that loses at most "
        "10% of the rows, and otherwise the run stops.",
    )

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not url.lower().startswith(("http://", "https://")):
            raise ValueError(say("error_bad_address"))
        if url is not None and not urlsplit(url).hostname:
            raise ValueError(say("error_no_server"))
        return url

    @field_validator("sha256")
    @classmethod
    def _digest(cls, digest: str | None) -> str | None:
        if digest is not None and (len(digest) != 64 or set(digest.lower()) - set("0123456789abcdef")):
            raise ValueError(say("error_bad_hash"))
        return digest and digest.lower()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = [key for key in ("path", "url", "builtin") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(say("error_two_tables", names=say("error_both", others=sources[:-1], last=sources[-1])))
        if self.url and not self.sha256:
            raise ValueError(say("error_url_needs_hash"))
        return self

    @model_validator(mode="after")
    def _suits_its_shape(self) -> Self:
        for key in _NOT_FOR_MATRIX:
            if self.is_matrix and getattr(self, key):
                raise ValueError(say("error_not_for_matrix", key=key))
        if self.observations and self.matrix not in OF_VARIABLES:
            raise ValueError(say("error_observations_misplaced"))
        if self.transpose and (self.describe or self.truth or self.period):
            raise ValueError(say("error_not_for_transpose"))
        return self

    @model_validator(mode="after")
    def _units_are_named(self) -> Self:
        if self.pivot and not self.id:
            raise ValueError(say("error_pivot_needs_id"))
        if self.period and not (self.id or self.aggregate):
            raise ValueError(say("error_period_needs_id"))
        return self

    @property
    def is_matrix(self) -> bool:
        return self.matrix not in (None, "none")

    @property
    def keeps_its_rows(self) -> bool:
        """Whether the study's rows are rows of measurements in the file."""
        return not self.is_matrix and not self.transpose

    @property
    def pivot_keys(self) -> list[str]:
        """The columns that make one row of a pivoted table."""
        return [*(self.id or []), *([self.period] if self.period else [])]

    def without_source(self) -> Self:
        """The same settings, less the table's place, which may be private, and the labels, which change no figure."""
        return self.model_copy(update={**dict.fromkeys(SOURCE_KEYS), "labels": {}})
