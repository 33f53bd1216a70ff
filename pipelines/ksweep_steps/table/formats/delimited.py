"""Text files: from bytes to a grid of cells. Arrow splits every file, and gives no cell a type."""

import csv
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import either, fold
from ksweep_steps.space import Ints
from ksweep_steps.table.formats import decoding
from ksweep_steps.table.formats.content import refusal
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.formats.quotes import Checked, check_quotes
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import Precedent, ResolvedReading
from ksweep_steps.table.spec import WHITESPACE
from ksweep_steps.table.table import Cells

_DELIMITERS = ",;\t|，"
_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 200
_LONGEST_ROW = 1 << 22
_STAND_IN = "\x1f"
"""Takes the place of a delimiter of several bytes, which Arrow cannot split at."""


def read_text(raw: bytes, reading: ResolvedReading) -> Grid:
    encoding = decoding.encoding_of(raw, reading)
    data = decoding.as_utf8(raw, encoding)
    sample = data[:_SAMPLE_BYTES].decode("utf-8", "ignore")
    _check_is_table(sample[:4000])
    delimiter = reading.delimiter or _usual_delimiter(sample, reading.usual) or _delimiter(sample)
    shown = {"\t": "tab", WHITESPACE: WHITESPACE}.get(delimiter, f'"{delimiter}"')
    origin = Origin(encoding=encoding, delimiter=delimiter)
    return split(data, origin, [say("read_text", encoding=encoding, delimiter=shown)])


def _check_is_table(start: str) -> None:
    if re.match(r"\s*<[?!a-zA-Z][^\n]*>\s*[<\n]", start):
        raise refusal(say("error_format_markup"))
    if re.match(r'\s*(\[?\s*\{\s*"|\[\s*\[)', start):
        raise refusal("JSON")
    controls = len(re.findall(r"[\x01-\x08\x0e-\x19]", start))
    if 20 * controls + 3 * start.count("\0") > len(start):
        text = say("error_unknown_format")
        raise StudyError(Problem(text, ("encoding",)))


def _unquoted_lines(sample: str) -> list[str]:
    """The first lines that are not blank, with a letter in place of each quoted cell."""
    unquoted = re.sub(r'"[^"]*"', "q", sample)
    lines = (match[0] for match in re.finditer(r"[^\r\n]+", unquoted) if match[0].strip())
    return list(islice(lines, _SAMPLE_LINES))


def _in_most(mark: str, lines: list[str]) -> bool:
    return 2 * sum(mark in line for line in lines) > len(lines)


def _usual_delimiter(sample: str, usual: Precedent) -> str | None:
    """The delimiter that the study's spec states, if it also cuts this file into the study's columns."""
    delimiter = usual.stated_delimiter
    if delimiter is None:
        return None
    separator = None if delimiter == WHITESPACE else delimiter
    if usual.headerless:
        fits = any(len(line.split(separator)) >= len(usual.names) for line in _unquoted_lines(sample))
    else:
        names = set(map(fold, usual.names))
        rows = (line.replace('"', "").split(separator) for line in sample.splitlines()[:_SAMPLE_LINES])
        fits = any(len(names.intersection(map(fold, row))) >= min(2, len(names)) for row in rows)
    return delimiter if fits else None


def _delimiter(sample: str) -> str:
    told = re.match(r'"?sep=(.)"?\s*[\r\n]', sample)
    if told:
        return told[1]
    lines = _unquoted_lines(sample)
    marks = [mark for mark in _DELIMITERS if _in_most(mark, lines)]
    words = [len(line.split()) for line in lines]
    aligned = 2 * sum(count > 1 for count in words) > len(words)
    if not marks and aligned:
        return WHITESPACE
    if not marks:
        return next((mark for mark in _DELIMITERS if lines and mark in lines[0]), ",")
    if aligned and len(set(words)) == 1:
        # Columns lined up with runs of tabs, or with spaces between numbers that have decimal commas.
        uneven_tabs = marks == ["\t"] and len({line.count("\t") for line in lines}) > 1
        if uneven_tabs or (marks == [","] and "," not in lines[0]):
            return WHITESPACE
    if len(marks) == 1:
        return marks[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;|,")  # where two are as regular, the commas are decimal marks
    try:
        rows = [line[:2000].replace("'", "q") for line in lines if any(mark in line for mark in marks)]
        return sniffer.sniff("\n".join(rows[:50]), "".join(marks)).delimiter
    except csv.Error:
        choices = either(map(repr, marks))
        text = say("error_which_delimiter", choices=choices)
        raise StudyError(Problem(text, ("delimiter",))) from None


@dataclass(frozen=True, eq=False)
class _Rows:
    """All the rows of one width."""

    positions: Ints
    columns: list[Cells]


def split(data: bytes, origin: Origin, decisions: list[Message]) -> Grid:
    """The cells of UTF-8 text, cut at the origin's delimiter."""
    delimiter = str(origin.delimiter)
    if not data:
        raise StudyError(say("error_empty_file"))
    mark = delimiter
    if delimiter == WHITESPACE:
        mark = " "
        data = b"\n".join(" ".join(line.decode().split()).encode() for line in data.splitlines()) + b"\n"
    elif not delimiter.isascii():
        mark = _STAND_IN
        data = data.replace(delimiter.encode(), mark.encode())
    text = check_quotes(data, mark)
    columns, widths = _interleave(_rows_by_width(text, mark))
    if not delimiter.isascii():
        columns = [pc.replace_substring(column, mark, delimiter) for column in columns]
    lines = np.arange(1, len(widths) + 1)
    if text.may_span_lines:
        breaks = sum(pc.count_substring(column, "\n").fill_null(0).to_numpy() for column in columns)
        lines += np.cumsum(breaks) - breaks
    return Grid(columns, lines, widths, origin, decisions, open_quote=text.open_quote)


def _rows_by_width(text: Checked, mark: str) -> list[_Rows]:
    """Arrow reads rows of one width at a time, so the commonest width goes first and sets the others aside."""
    sample = _unquoted_lines(text.data[:_SAMPLE_BYTES].decode("utf-8", "ignore"))
    widths = Counter(line.count(mark) + 1 for line in sample or [""])
    usual = widths.most_common(1)[0][0]
    # Arrow numbers the rows that it sets aside only when it works on one thread.
    columns, others = _read_rows(text, mark, usual, threads=len(widths) == 1)
    if others and others[0].number is None:
        columns.clear()
        columns, others = _read_rows(text, mark, usual)

    count = len(columns[0]) + len(others)
    groups = [_Rows(np.delete(np.arange(count), [row.number - 1 for row in others]), columns)]
    by_width = defaultdict(list)
    for row in others:
        by_width[row.actual_columns].append(row)
    check_shape(count, max([usual, *by_width]))
    for width, rows in by_width.items():
        # Arrow drops one byte-order mark, and this one spares any that starts the first row.
        data = "".join(f"{row.text}\n" for row in rows).encode("utf-8-sig")
        columns, _ = _read_rows(replace(text, data=data), mark, width)
        groups.append(_Rows(np.array([row.number - 1 for row in rows]), columns))
    return groups


def _read_rows(
    text: Checked, mark: str, width: int, threads: bool = False
) -> tuple[list[Cells], list[arrow_csv.InvalidRow]]:
    """The columns of the rows that have this width or are empty, and the other rows."""
    check_shape(1, width)
    names = [str(position) for position in range(width)]
    others = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others.append(row)
        return "skip"

    splitting = arrow_csv.ParseOptions(
        delimiter=mark, ignore_empty_lines=False, newlines_in_values=text.may_span_lines, invalid_row_handler=set_aside
    )
    as_text = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True, check_utf8=False
    )
    blocks = arrow_csv.ReadOptions(column_names=names, block_size=_LONGEST_ROW, use_threads=threads)
    try:
        table = arrow_csv.read_csv(pa.BufferReader(text.data), blocks, splitting, as_text)
    except pa.ArrowInvalid as error:
        raise StudyError(say("error_cannot_split", error=str(error))) from None
    return table.columns, others


def _interleave(groups: list[_Rows]) -> tuple[list[Cells], Ints]:
    """The columns with their rows back in the file's order, and the width of each row."""
    widths = np.concatenate([np.full(len(group.positions), len(group.columns)) for group in groups])
    if len(groups) == 1:
        return groups[0].columns, widths
    order = np.argsort(np.concatenate([group.positions for group in groups]), kind="stable")
    columns = []
    for _ in range(widths.max()):
        chunks: list[Cells] = []
        for group in groups:
            # Each column is let go as it is copied, so that the table is never held twice.
            chunks += group.columns.pop(0).chunks if group.columns else [pa.nulls(len(group.positions), pa.string())]
        columns.append(pa.chunked_array(chunks, pa.string()).take(order))
    return columns, widths[order]
