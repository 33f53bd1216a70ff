"""A shortcut for large, clean text files: their first lines give the layout, and Arrow parses the numbers itself.

That spares holding every cell as text. An irregular file goes the ordinary way, which can say what and where.
"""

from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ksweep_steps.errors import StudyError
from ksweep_steps.table.cells import plain_numbers
from ksweep_steps.table.delimited import read_text
from ksweep_steps.table.layout import cut
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Cells, Column, Table, is_whole, mask, matching

LARGE_BYTES = 2_000_000
_HEAD_BYTES = 200_000


def read_large(file: BinaryIO, reading: Reading) -> tuple[list[str], list[Cells], Table] | None:
    """What `cut` would give for the whole file, or None."""
    head = file.read(_HEAD_BYTES).rpartition(b"\n")[0]
    try:
        grid = read_text(head, reading)
        names, sample, table = cut(grid, reading, ())
    except StudyError:
        return None
    # One unbroken run of lines down to the end of the head, with points for decimals and no padding before a quote.
    regular = len(table) > 100 and table.lines[0] + len(table) == head.count(b"\n") + 2
    points = reading.decimal != "," and not any(matching(cells, r"\d,\d").any() for cells in sample)
    utf8 = grid.decisions[0].args["encoding"].lower() in ("utf-8", "utf8")
    if not (regular and points and utf8) or grid.delimiter not in (",", "\t", "|") or b' "' in head:
        return None
    types = {str(i): pa.float64() if _is_quantity(cells) else pa.string() for i, cells in enumerate(sample)}
    file.seek(0)
    try:
        columns = arrow_csv.read_csv(
            file,
            arrow_csv.ReadOptions(column_names=list(types), skip_rows=int(table.lines[0]) - 1),
            arrow_csv.ParseOptions(delimiter=grid.delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, null_values=[""]),
        ).columns
    except pa.ArrowInvalid:
        return None
    check_shape(len(columns[0]), len(columns))
    numbers = [cells for cells in columns if cells.type == pa.float64()]
    words = [cells for cells in columns if cells.type == pa.string()]
    # A row with no number may be blank or a note, and a cell with a line break upsets the count of lines.
    hollow = all(cells.null_count for cells in numbers) and np.all([mask(c.is_null()) for c in numbers], axis=0).any()
    if hollow or any(pc.any(pc.match_substring(cells, "\n")).as_py() for cells in words):
        return None
    return names, columns, replace(table, lines=np.arange(table.lines[0], table.lines[0] + len(columns[0])))


def _is_quantity(cells: Cells) -> bool:
    """Whether these are numbers whose spelling does not matter, as that of an id or a code does."""
    values = plain_numbers(pc.if_else(pc.equal(cells, ""), None, cells))
    if values is None or np.isnan(values).all():
        return False
    column = Column(cells, np.isnan(values), values)
    return not column.spelt_as_code and not (is_whole(np.fmod(values, 1)) and column.distinct == len(values))
