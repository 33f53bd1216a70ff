"""Text files: from bytes to a grid of cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from charset_normalizer import from_bytes

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.table.grid import Grid
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.spec import WHITESPACE, Reading

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_DELIMITERS = ",;\t|，"
_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 200
_NOT_A_TABLE = (
    "This is not a table in a known format: CSV or other delimited text, xlsx, xls, ods, SPSS .sav or Parquet."
)
_NOT_TEXT = Problem(f"{_NOT_A_TABLE} If it is text, set `encoding`.", ("encoding",))


def read_text(raw: bytes, reading: Reading) -> Grid:
    encoding = reading.encoding or _encoding(raw)
    data = _as_utf8(raw, encoding)
    sample = data[:_SAMPLE_BYTES].decode("utf-8", "ignore")
    if re.match(r'\s*(<[?!a-zA-Z][^\n]*>\s*[<\n]|\[?\s*\{\s*")', sample[:2000]):
        raise StudyError(
            f"{_NOT_A_TABLE} It looks like HTML, XML or JSON: open it in a spreadsheet and save it as CSV."
        )
    start = sample[:4000]
    if 20 * len(re.findall(r"[\x01-\x08\x0e-\x19]", start)) + 3 * start.count("\0") > len(start):
        raise StudyError(_NOT_TEXT)
    delimiter = reading.delimiter or _delimiter(sample)
    shown = {"\t": "tab", WHITESPACE: WHITESPACE}.get(delimiter, f'"{delimiter}"')
    decisions = [say("read_text", encoding=encoding.replace("_", "-"), delimiter=shown)]
    return _regular(data, delimiter, decisions) or Grid.of_rows(_records(data, delimiter), delimiter, decisions)


def _encoding(raw: bytes) -> str:
    match = from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise StudyError(_NOT_TEXT)
    return match.encoding


def _as_utf8(raw: bytes, encoding: str) -> bytes:
    try:
        # A large file of plain digits is not worth two copies.
        same = codecs.lookup(encoding).name == "utf-8" and raw.isascii()
        return raw if same else raw.decode(encoding).encode("utf-8").removeprefix(codecs.BOM_UTF8)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise StudyError(
            Problem(f"Line {line} is not {encoding} text. Set another `encoding`.", ("encoding",))
        ) from None


def _delimiter(sample: str) -> str:
    if told := re.match(r'"?sep=(.)"?\s*[\r\n]', sample):
        return told[1]
    unquoted = re.sub(r'"[^"]*"', "q", sample)
    lines = [line for line in unquoted.splitlines() if line.strip()][:_SAMPLE_LINES]
    marks = [mark for mark in _DELIMITERS if 2 * sum(mark in line for line in lines) > len(lines)]
    words = [len(line.split()) for line in lines]
    aligned = bool(words) and 2 * sum(count > 1 for count in words) > len(words)
    if not marks:
        return WHITESPACE if aligned else next((m for m in _DELIMITERS if lines and m in lines[0]), ",")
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
        choices = " or ".join(repr(mark) for mark in marks)
        text = f"The cells could be separated by {choices}. Set `delimiter`."
        raise StudyError(Problem(text, ("delimiter",))) from None


def _regular(data: bytes, delimiter: str, decisions: list[Message]) -> Grid | None:
    """The grid by Arrow's fast reader, if every line is one row of the same width."""
    if delimiter == WHITESPACE or not delimiter.isascii():
        return None
    quoted = b'"' in data
    if quoted and f'{delimiter} "'.encode() in data:
        return None
    first = re.match(rb"[^\r\n]*", data)
    assert first
    width = re.sub(rb'"[^"]*"', b"", first[0]).count(delimiter.encode()) + 1
    check_shape(1, width)
    names = [str(i) for i in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 22),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=quoted),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    rows = table.num_rows
    if quoted and (rows != data.count(b"\n") + (not data.endswith(b"\n")) or data.count(b'"') % 2):
        return None
    check_shape(rows, width)
    return Grid(table.columns, np.arange(1, rows + 1), np.full(rows, width), delimiter, decisions)


def _records(data: bytes, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line it starts on."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    if delimiter == WHITESPACE:
        lines, delimiter = (" ".join(line.split()) for line in lines), " "
    elif b'" ' in data:
        padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
        lines = (padding.sub('"', line) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise StudyError(
            f"Line {line} has a cell that does not end: a quote that is not closed, or more than "
            f'{csv.field_size_limit():,} characters. Inside a quoted cell, write a quote twice: "".'
        ) from None
