"""The files of SPSS, Stata and SAS, which say what their codes mean."""

import io
import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import pyreadstat

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.table.formats.codes import Coding, of_coded_frame
from ksweep_steps.table.formats.content import Content, reading_as
from ksweep_steps.table.formats.time_formats import as_times
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.roles.weights import is_called_sampling_weight
from ksweep_steps.table.table import RawTable

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_SPSS_FILTER = "filter_$"
_LAYOUT = slice(64, 68)
_WEIGHT_PLACE = slice(76, 80)
"""Where the header of a .sav file has its byte order, and the place of the weight in a row."""
_BYTES_A_PLACE = 8


def read_statistical(content: Content, reading: ResolvedReading) -> RawTable:
    """The encoding that a study's spec states holds for its new rows too, unless they are sound UTF-8."""
    encoding = reading.encoding
    if encoding is None and reading.usual.stated_encoding:
        with suppress(StudyError):
            raw = _read(content, None, reading)
            if raw.origin.encoding == "utf-8":
                return raw
        encoding = reading.usual.stated_encoding
    return _read(content, encoding, reading)


def _read(content: Content, encoding: str | None, reading: ResolvedReading) -> RawTable:
    kind = content.format
    program = _PROGRAMS[kind]

    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        if encoding and kind != "por":
            options["encoding"] = encoding
        try:
            return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(content.data), **options)
        except (pyreadstat.ReadstatError, UnicodeError) as error:
            if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
                wrong = encoding or say("error_stated_encoding")
                text = say("error_wrong_encoding", wrong=wrong)
                raise StudyError(Problem(text, ("encoding",))) from None
            raise

    with reading_as(say("error_format_program", program=program)):
        _, about = read(metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        # pyreadstat knows only some formats of dates, and would make 2 o'clock of 26 hours.
        frame, about = read(disable_datetime_conversion=True)

    codings = {}
    for name, stored_as in about.readstat_variable_types.items():
        if stored_as == "string":
            continue
        shown_as = about.original_variable_types.get(name) or ""
        times = as_times(frame[name], program, shown_as)
        if times is not None:
            frame[name] = times
            continue
        if shown_as.startswith("PERCENT"):
            # SAS stores 58% as 0.58.
            frame[name] = frame[name].map(lambda share: float(f"{share * 100:.15g}"))
        elif stored_as == "float":
            frame[name] = frame[name].astype("float32")
        labels = about.variable_value_labels.get(name, {})
        codings[name] = Coding(
            labels={code: label for code, label in labels.items() if not isinstance(code, str)},
            level=about.variable_measure.get(name, "unknown"),
        )
    raw = of_coded_frame(frame, codings, keeps_non_answers=reading.non_answers == "keep")
    weight = _spss_weight(content.data, about.variable_storage_width) if kind == "sav" else None
    described = about.column_names_to_labels
    return replace(
        raw,
        origin=Origin(
            encoding=encoding or (about.file_encoding or "utf-8").lower(), non_answers=raw.origin.non_answers
        ),
        decisions=[*raw.decisions, *_saved_filter(frame)],
        labels={name: label for name, label in described.items() if label},
        weights=tuple(name for name in codings if name == weight or is_called_sampling_weight(described[name] or "")),
    )


def _saved_filter(frame: pd.DataFrame) -> list[Message]:
    """Select Cases leaves this column behind, and the file does not say whether it was still on."""
    if _SPSS_FILTER not in frame:
        return []
    return [say("read_saved_filter", column=_SPSS_FILTER, count=int((frame[_SPSS_FILTER] != 1).sum()))]


def _spss_weight(data: bytes, widths: dict[str, int]) -> str | None:
    """The variable that Weight Cases named when the file was saved. pyreadstat does not tell it."""
    is_little_endian = data[_LAYOUT][0] != 0
    wanted = int.from_bytes(data[_WEIGHT_PLACE], "little" if is_little_endian else "big")
    place = 1
    for name, width in widths.items():
        if place == wanted:
            return name
        place += math.ceil(width / _BYTES_A_PLACE)
    return None
