"""How a report that is open in a browser learns that it has been written anew. No server runs.

A page on the disk may not read other files, but it may load a picture and see its size. So each page carries a stamp,
and beside it lies an empty picture whose size is the stamp of the newest page. `script/watch.js` compares them.
"""

import re
import zlib
from pathlib import Path

from ksweep.result import writer

_PICTURE = ".ksweep-stamp.svg"
_LONGEST_SIDE = 4096
_STAMP = re.compile(rb'<meta name="stamp" content="(\d+)x(\d+)"')


def with_stamp(page: bytes) -> bytes:
    """The same page, such that it looks out for its successor."""
    width, height = divmod(zlib.crc32(page) % _LONGEST_SIDE**2, _LONGEST_SIDE)
    stamp = f'<meta name="stamp" content="{width + 1}x{height + 1}" data-file="{_PICTURE}">'
    page = page.replace(b"img-src data:", b"img-src data: file: 'self'", 1)
    return page.replace(b"<title>", stamp.encode() + b"\n<title>", 1)


def announce(folder: Path, page: bytes) -> None:
    """Tell the open pages of a folder that this stamped page has been saved there."""
    [(width, height)] = _STAMP.findall(page[: page.index(b"<title>")])
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="%b" height="%b"/>' % (width, height)
    writer.write_hidden(folder / _PICTURE, picture)
