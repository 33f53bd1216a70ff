"""The files of SPSS, Stata and SAS, which say what their codes mean."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.table.formats.content import Content, Format, reading_as
from ksweep_steps.table.formats.frames import of_frame
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.roles import MOST_LEVELS
from ksweep_steps.table.survey import FEWEST_ITEMS
from ksweep_steps.table.table import RawTable, as_text, is_whole

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_DURATION_FORMAT = re.compile(r"[DM]?TIME[\d.]*")


def read_statistical(content: Content, reading: ResolvedReading) -> RawTable:
    """The encoding that a study's spec states holds for its new rows too, unless they are sound UTF-8."""
    encoding = reading.encoding
    if encoding is None and reading.usual.stated_encoding:
        with suppress(StudyError):
            raw = _read(content.data, content.format, None)
            if raw.origin.encoding == "utf-8":
                return raw
        encoding = reading.usual.stated_encoding
    return _read(content.data, content.format, encoding)


def _read(data: bytes, kind: Format, encoding: str | None) -> RawTable:
    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        if encoding and kind != "por":
            options["encoding"] = encoding
        try:
            return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(data), **options)
        except (pyreadstat.ReadstatError, UnicodeError) as error:
            if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
                wrong = encoding or "the one that the file states"
                text = f"The encoding is not {wrong}. Set `encoding`, for example to gbk or cp1252."
                raise StudyError(Problem(text, ("encoding",))) from None
            raise

    with reading_as(f"{_PROGRAMS[kind]} data"):
        _, about = read(metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read()
        shown_as = {name: code or "" for name, code in about.original_variable_types.items()}
        durations = [name for name, code in shown_as.items() if _DURATION_FORMAT.fullmatch(code)]
        if durations:
            # As a time of day, which is what pyreadstat makes of it, 26 hours would be 2.
            seconds, _ = read(usecols=durations, disable_datetime_conversion=True)
            frame[durations] = seconds[durations].apply(pd.to_timedelta, unit="s")
    for name, code in shown_as.items():
        if code.startswith("PERCENT") and frame[name].dtype.kind == "f":
            # SAS stores 58% as 0.58.
            frame[name] = frame[name].map(lambda share: float(f"{share * 100:.15g}"))
        elif about.readstat_variable_types.get(name) == "float":
            frame[name] = frame[name].astype("float32")
    origin = Origin(encoding=encoding or (about.file_encoding or "utf-8").lower())
    return replace(of_frame(frame), origin=origin, categories=_categories(frame, about))


def _categories(frame: pd.DataFrame, about: Any) -> dict[str, dict[str, str]]:
    """The variables whose numbers are codes, each with its labels.

    A nominal variable with labels is one. Where either the level or the labels are missing, the other may be a default
    of the program, so variables that share one scale are taken for the items of a questionnaire, and stay numbers.
    """
    categories = {}
    unsure: dict[str, tuple[Any, ...]] = {}
    for name in frame.columns:
        level = about.variable_measure.get(name, "unknown")
        labels = about.variable_value_labels.get(name, {})
        is_text = about.readstat_variable_types.get(name) == "string"
        if is_text or not (level == "nominal" or (level == "unknown" and labels)):
            continue
        codes = pd.to_numeric(frame[name], errors="coerce").dropna().unique().astype(float)
        labelled = np.array([code in labels for code in codes])
        few = 0 < len(codes) <= min(MOST_LEVELS, len(frame) // 2) and is_whole(codes)
        if level == "nominal" and labels and (few or 2 * labelled.sum() > len(codes)):
            categories[name] = _spelt(labels)
        elif level == "nominal" and few:
            unsure[name] = (codes.min(), codes.max())
        elif len(codes) and labelled.all():
            unsure[name] = tuple(labels.items())
    sharing = Counter(unsure.values())
    for name, scale in unsure.items():
        if sharing[scale] < FEWEST_ITEMS:
            categories[name] = _spelt(about.variable_value_labels.get(name, {}))
    return categories


def _spelt(labels: dict[Any, str]) -> dict[str, str]:
    """The labels by their codes as text. Codes that share a label stay apart."""
    numbered = {code: label.strip() for code, label in labels.items() if not isinstance(code, str) and label.strip()}
    codes = as_text(pa.array(map(float, numbered), pa.float64())).to_pylist()
    uses = Counter(numbered.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({code})"
        for code, label in zip(codes, numbered.values(), strict=True)
    }
