"""Standard output and error that cannot stop the work, though the disk be full or the reader gone."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class _Output(io.FileIO):
    """Keeps its first fault to itself, and drops whatever comes after."""

    fault: OSError | None = None

    def write(self, content: Any) -> int:
        if self.fault is None:
            try:
                return super().write(content)
            except OSError as error:
                self.fault = error
        return len(content)


class _Closed(_Output):
    """Stands in for a stream that was closed before we started."""

    def write(self, content: Any) -> int:
        self.fault = OSError(errno.EBADF, "it is closed")
        return len(content)


def _guarded(stream: TextIO | None, original: TextIO | None) -> Any:
    """In UTF-8: redirected on Windows, a stream could not otherwise hold Chinese names."""
    if stream is None:
        output: _Output = _Closed(os.open(os.devnull, os.O_WRONLY), "w", closefd=False)
    elif stream is original and not stream.isatty():
        output = _Output(stream.fileno(), "w", closefd=False)
    else:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
        return stream
    return io.TextIOWrapper(io.BufferedWriter(output), encoding="utf-8", errors="replace", line_buffering=True)


def guard() -> None:
    """Replace both streams by ones that write UTF-8 and never raise. `output_fault` tells what went wrong."""
    sys.stdout = _guarded(sys.stdout, sys.__stdout__)
    sys.stderr = _guarded(sys.stderr, sys.__stderr__)


def output_fault() -> str | None:
    """Why some of standard output was lost. A reader such as `head` that has had enough is no fault."""
    sys.stdout.flush()
    output = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(output, _Output) or output.fault is None:
        return None
    reader_left = output.fault.errno in (errno.EPIPE, errno.EINVAL)  # Windows reports the second
    return None if reader_left else output.fault.strerror
