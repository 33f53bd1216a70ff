"""How a report that is open in a browser learns, under `run --watch`, that it has been written anew. No server runs.

A page on the disk may not read other files, but it may load a picture and see its size. So the watched page carries a
stamp, and beside it lies an empty picture whose size is the stamp of the newest page. `script/watch.js` compares them.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path

from ksweep.result import writer
from ksweep.result.files import ResultFiles
from ksweep.result.folder import REPORT

_PICTURE = ".ksweep-stamp.svg"
_LONGEST_SIDE = 4096
_STAMP = re.compile(rb'<meta name="stamp" content="(\d+)x(\d+)"')


def with_stamp(files: ResultFiles) -> ResultFiles:
    """The same result, with a report that looks out for its successor."""
    page = files.file(REPORT)
    width, height = divmod(zlib.crc32(page) % _LONGEST_SIDE**2, _LONGEST_SIDE)
    stamp = f'<meta name="stamp" content="{width + 1}x{height + 1}" data-file="{_PICTURE}">'
    page = page.replace(b"img-src data:", b"img-src data: file: 'self'", 1)
    page = page.replace(b"<title>", stamp.encode() + b"\n<title>", 1)
    return files.with_files({REPORT: page})


def announce(folder: Path, files: ResultFiles) -> None:
    """Tell the open pages of a folder that this stamped result has been saved there."""
    [(width, height)] = _STAMP.findall(files.file(REPORT))
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="%b" height="%b"/>' % (width, height)
    writer.write_hidden(folder / _PICTURE, picture)


def stop_announcing(folder: Path) -> None:
    with suppress(OSError):
        (folder / _PICTURE).unlink()
