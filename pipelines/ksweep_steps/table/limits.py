"""How large a table may be."""

from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say

MOST_BYTES = 2_000_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 200_000_000
LARGEST_VALUE = 1e100
"""Of a feature. Sums of squares stay finite below this."""


def too_large(size: str | Message) -> StudyError:
    return StudyError(say("error_file_too_large", size=size, most_bytes=MOST_BYTES / 1000000000.0))


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise too_large(f"{size / 1e9:.1f} GB")


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise StudyError(
            say("error_table_too_large", rows=rows, columns=columns, most_columns=MOST_COLUMNS, most_cells=MOST_CELLS)
        )
