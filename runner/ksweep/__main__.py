"""The start of the `ksweep` command. It imports almost nothing, so that Ctrl-C is in hand from the first moment."""

import gc
import os
import signal
import sys

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000
"""With Python's own figure, 700 or 2,000, it searches the same libraries and results for cycles again and again."""


def start() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Every computation holds OpenBLAS to one thread, so the others would only be started, spin and sleep.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        # Python cannot raise from some places, such as a library's callback, and would print a traceback there.
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    listening = signal.getsignal(signal.SIGINT) is signal.default_int_handler  # not so in a background job
    if listening:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from ksweep.cli import main

        main()
    except KeyboardInterrupt, Exception:  # a library that is interrupted while it loads may raise anything
        if not interrupted:
            raise
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # spares the search for cycles at exit
        if listening:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


if __name__ == "__main__":
    start()
