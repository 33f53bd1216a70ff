"""From bytes to text, and what to tell the user when the encoding may be wrong."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.space import Ints
from ksweep_steps.table.resolved import Precedent, ResolvedReading
from ksweep_steps.table.table import Cells, Table, pick

# More candidates, such as Big5 or cp1251, would be picked for files that are in one of these.
_DETECTED = ["utf-8", "utf-16", "utf-16-le", "gb18030", "cp1252"]
_SUGGESTED = ["utf-8", "gbk", "cp1252", "big5", "cp1250", "cp1251", "cp1253", "cp1254", "shift_jis", "cp949"]
_MOST_LINES = 2000
_BLOCK_BYTES = 1 << 16
_MOST_WORDS = 1000


def encoding_of(raw: bytes, reading: ResolvedReading) -> str:
    """The stated encoding, or else that of the study, or else a guess."""
    return reading.encoding or _usual_encoding(raw, reading.usual) or detect(raw)


def detect(raw: bytes) -> str:
    """The encoding. It is judged on the cells that are not ASCII, which a table's digits would drown."""
    if _has_wide_characters(raw):
        evidence = raw
    else:
        lines = islice(_lines_beyond_ascii(raw), _MOST_LINES)
        cells = (cell for line in lines for cell in re.split(rb"[,;\t\r\n]", line) if not cell.isascii())
        evidence = b"\n".join(dict.fromkeys(cells))
    guess = chardet.detect(
        evidence,
        max_bytes=len(evidence) + 1,
        include_encodings=_DETECTED,
        compat_names=False,
        no_match_encoding="utf-8",
    )
    return guess["encoding"] or "utf-8"


def _lines_beyond_ascii(raw: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(raw)
    while block := stream.read(_BLOCK_BYTES) + stream.readline():
        if not block.isascii():
            yield from (line for line in block.splitlines() if not line.isascii())


def _usual_encoding(raw: bytes, usual: Precedent) -> str | None:
    """The study's encoding, unless the file was saved as Unicode or cannot be in that encoding."""
    # The words that the study read show its encoding, even where they came out garbled.
    for encoding in usual.likely_encodings if usual.words else []:
        with suppress(UnicodeError, LookupError):
            if all(word.encode(encoding) in raw for word in usual.words) and _decodes(raw, encoding):
                return encoding
    if usual.encoding is None or usual.encoding.lower().startswith("utf"):
        return None
    is_unicode = _has_wide_characters(raw) or _decodes(raw, "utf-8")
    return usual.encoding if not is_unicode and _decodes(raw, usual.encoding) else None


def _has_wide_characters(raw: bytes) -> bool:
    """In UTF-16, every digit and delimiter has a zero byte."""
    return b"\0" in raw[:2000]


def _decodes(raw: bytes, encoding: str) -> bool:
    try:
        raw.decode(encoding)
    except UnicodeError, LookupError:
        return False
    return True


def as_utf8(raw: bytes, encoding: str) -> bytes:
    """Without a byte-order mark. Raises StudyError if the bytes are not in this encoding."""
    try:
        if codecs.lookup(encoding).name == "utf-8":
            # Arrow checks the bytes without making two copies of a large file.
            with suppress(pa.ArrowInvalid):
                _as_one_cell(raw).validate(full=True)
                return raw.removeprefix(codecs.BOM_UTF8)
        return raw.decode(encoding).encode("utf-8").removeprefix(codecs.BOM_UTF8)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        text = say("error_not_this_encoding", encoding=encoding, line=line)
        cure = say("error_set_encoding")
        raise StudyError(Problem(in_turn(text, cure), ("encoding",))) from None


def _as_one_cell(data: bytes) -> pa.Array:
    """The bytes as an Arrow array of one text, without a copy."""
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    return pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(data))


def _beyond_ascii(cells: Cells) -> Cells:
    return cells.filter(pc.invert(pc.string_is_ascii(cells)))


def spelling_notice(table: Table, columns: Iterable[str], rows: Ints | None = None) -> list[Message]:
    """One name as it was read, so that a wrong encoding shows: a column's name, or else a cell of these columns."""
    if table.origin.encoding is None:
        return []
    for name in table.columns:
        if not name.isascii():
            return [say("read_spelling", name=name[:40], encoding=table.origin.encoding)]
    for name in columns:
        column = table.columns[name]
        if column.values is None:
            cells = _beyond_ascii(column.text if rows is None else pick(column.text, rows))
            if len(cells):
                return [say("read_spelling", name=cells[0].as_py()[:40], encoding=table.origin.encoding)]
    return []


@contextmanager
def blaming_encoding(table: Table, wanted: str) -> Iterator[None]:
    """Puts the encoding first among the faults, if words of `wanted` would be in the table under another one."""
    try:
        yield
    except StudyError as error:
        cause = _wrong_encoding(table, wanted)
        if cause is None:
            raise
        raise StudyError(cause, *error.problems) from None


def check_quoted_words(table: Table, words: list[str]) -> None:
    """Refuses a guessed encoding under which a word in a spec's quotes would quietly match no cell."""
    if table.origin.encoding and not table.origin.encoding.startswith("utf"):
        cause = _wrong_encoding(table, [word for word in words if not word.isascii()])
        if cause:
            raise StudyError(cause)


def _wrong_encoding(table: Table, wanted: str | list[str]) -> Problem | None:
    """`wanted` is a text that words are sought in, or the whole words themselves."""
    used = table.origin.encoding
    if used is None or "".join(wanted).isascii():
        return None
    words = [name for name in table.columns if not name.isascii()]
    for column in table.columns.values():
        if column.values is None and len(words) < _MOST_WORDS:
            words += pc.unique(_beyond_ascii(column.text))[:_MOST_WORDS].to_pylist()
    for word in words:
        if word in wanted:
            continue
        for encoding in _SUGGESTED:
            with suppress(UnicodeError, LookupError):
                meant = word.encode(used).decode(encoding)
                if meant in wanted:
                    text = say("error_garbled", used=used, meant=meant, word=word)
                    return Problem(say("error_set_this_encoding", text=text, encoding=encoding), ("encoding",))
    return None
