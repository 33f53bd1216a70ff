"""How large a table may be."""

from ksweep_steps.errors import StudyError

MOST_BYTES = 2_000_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 200_000_000
LARGEST_VALUE = 1e100
"""Of a feature. Sums of squares stay finite below this."""


def too_large(size: str) -> StudyError:
    return StudyError(
        f"The file holds {size}, and the limit is {MOST_BYTES / 1e9:g} GB. "
        "Save a sample of the rows, or only the columns you need."
    )


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise too_large(f"{size / 1e9:.1f} GB")


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise StudyError(
            f"The table has {rows:,} rows and {columns:,} columns. "
            f"The limits are {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
