"""Which format a file is in, judged by its first bytes, and what a compressed file holds."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import fold, listing
from ksweep_steps.table import limits
from ksweep_steps.table.formats.decoding import detect
from ksweep_steps.table.resolved import ResolvedReading

Format = Literal["text", "workbook", "parquet", "sav", "por", "dta", "sas7bdat", "xport", "r", "arff"]

_SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "sav": rb"\$FL[23]",
    "por": rb".{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "r": rb"RD[XA][23]\r?\n|X\n\x00\x00\x00[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n",
    "arff": rb"(?i:(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@relation\s)",
}
_REFUSED_SIGNATURES = {
    "PDF": rb"%PDF-",
    "RTF": rb"\{\\rtf",
    "SQLite": rb"SQLite format 3",
    "DuckDB": rb".{8}DUCK.\x00",
    "Access": rb"\x00\x01\x00\x00Standard (Jet|ACE)",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "HDF5": rb"\x89HDF",
    "NetCDF": rb"CDF[\x01\x02\x05]",
    "NumPy": rb"\x93NUMPY",
    "Python pickle": rb"\x80[\x02-\x05]",
    "Feather": rb"ARROW1\x00|FEA1\x00",
    "Avro": rb"Obj\x01",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "tar": rb".{257}ustar(\x00|  \x00)",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
}
_REFUSED_ENDINGS = {
    ".doc": "Word",
    ".ppt": "PowerPoint",
    ".dbf": "dBase",
    ".shp": "Shapefile",
    ".orc": "ORC",
    ".jmp": "JMP",
    ".mtw": "Minitab",
    ".mwx": "Minitab",
    ".mpx": "Minitab",
    ".wf1": "EViews",
    ".omv": "jamovi",
    ".jasp": "JASP",
    ".spv": "SPSS output",
    ".npz": "NumPy",
    ".numbers": "Apple Numbers",
}
_REFUSED_PARTS = {
    "word/document.xml": "Word",
    "ppt/presentation.xml": "PowerPoint",
    "Index/Document.iwa": "Apple Numbers",
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_NO_TABLE = re.compile(r"(^|/)(__MACOSX/|\.[^/])|\.(md|pdf|docx?|html?|xml|json|png|jpe?g|names)$", re.IGNORECASE)
_PAPERS = re.compile(r"read.?me.*|licen[cs]e|.*(metadata|codebook|说明).*", re.IGNORECASE)
"""The whole name, less its ending, of a file that tells about the table."""
_PROSE_DIGITS = 0.03
"""A text in which fewer of the bytes are digits is no table of numbers."""
_UTF8_NAME = 0x800
"""The flag of a zip's member whose name is in UTF-8. Windows writes the others in its own code page."""
_SIGNATURE_BYTES = 1 << 18
_MOST_LAYERS = 2
"""An R file is compressed itself, and may lie in a zip."""


@dataclass(frozen=True)
class Content:
    format: Format
    data: bytes
    member: str | None = None
    """Its name in the zip that it came from."""


def refusal(name: str | Message) -> StudyError:
    """The error for a format that is known but not read."""
    return StudyError(say("error_format_not_read", name=name))


@contextmanager
def reading_as(kind: str | Message) -> Iterator[None]:
    """Turns whatever a library raises on a damaged file into a message."""
    try:
        yield
    except StudyError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    # These libraries raise many types, and a panic in calamine is not even an Exception.
    except BaseException as error:
        raise StudyError(say("error_damaged_file", kind=kind, error=str(error))) from None


def identify(data: bytes, name: str, reading: ResolvedReading) -> Content:
    """What a file holds, once unpacked. Its name counts for little: many an export named .xls is text."""
    member = None
    for _ in range(_MOST_LAYERS + 1):
        ending = PurePosixPath(member or name).suffix.lower()
        if ending in _REFUSED_ENDINGS and b"\0" in data[:_SIGNATURE_BYTES]:
            raise refusal(_REFUSED_ENDINGS[ending])
        if re.match(rb"\x1f\x8b|BZh[1-9]1AY&SY|\xfd7zXZ", data):
            data = _decompressed(data)
        elif data.startswith(b"PK\x03\x04") and not _is_workbook(data):
            member, data = _table_in_zip(data, reading)
        else:
            return Content(_format(data), data, member)
    raise StudyError(say("error_nested_archives"))


def _format(data: bytes) -> Format:
    start = data[:_SIGNATURE_BYTES]
    if start.startswith(b"PAR1") and b"\0" in start:
        return "parquet"
    for name, signature in _REFUSED_SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise refusal(name)
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), "text")


def _is_workbook(data: bytes) -> bool:
    with reading_as(say("error_format_zip")):
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    names = {part.filename for part in parts}
    for part, program in _REFUSED_PARTS.items():
        if part in names:
            raise refusal(program)
    if not names & _WORKBOOK_PARTS:
        return False
    limits.check_bytes(sum(part.file_size for part in parts))
    return True


def is_named(member: str, sheet: str) -> bool:
    """Whether `sheet` names this member of a zip, with or without its folder and its ending."""
    path = PurePosixPath(member)
    return fold(sheet) in map(fold, (member, path.name, path.stem))


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files = [part for part in archive.infolist() if not part.is_dir()]
    written = [part.filename.encode("utf-8" if part.flag_bits & _UTF8_NAME else "cp437") for part in files]
    encoding = detect(b"\n".join(written))
    return {name.decode(encoding, "replace"): part for name, part in zip(written, files, strict=True)}


def _is_prose(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    with archive.open(part) as member:
        start = member.read(_SIGNATURE_BYTES)
    is_text = b"\0" not in start
    return is_text and len(re.findall(rb"\d", start)) < _PROSE_DIGITS * len(start)


def _table_in_zip(data: bytes, reading: ResolvedReading) -> tuple[str, bytes]:
    """The member that `sheet` names, or else the only one that could be the table."""
    with reading_as("a zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = _members(archive)
        sheets = [reading.sheet] if reading.sheet else reading.usual.sheets
        names = [name for name in members if any(is_named(name, sheet) for sheet in sheets)] or list(members)
        names = [name for name in names if not _NO_TABLE.search(name)] or names
        names = [name for name in names if not _PAPERS.fullmatch(PurePosixPath(name).stem)] or names
        names = [name for name in names if not _is_prose(archive, members[name])] or names
        if len(names) != 1:
            text = say("error_zip_tables", count=len(names), names=listing(names))
            raise StudyError(Problem(text, ("sheet",)))
        part = members[names[0]]
        limits.check_bytes(part.file_size)
        with archive.open(part) as member:
            return names[0], member.read(part.file_size)


def _decompressed(data: bytes) -> bytes:
    compression = {b"\x1f": gzip, b"B": bz2, b"\xfd": lzma}[data[:1]]
    with reading_as(say("error_format_compressed")), compression.open(io.BytesIO(data)) as stream:
        # Seeking measures the content without keeping it.
        size = stream.seek(limits.MOST_BYTES + 1)
        if size > limits.MOST_BYTES:
            raise limits.too_large(say("error_too_much_unpacked"))
        stream.seek(0)
        return stream.read(size)
