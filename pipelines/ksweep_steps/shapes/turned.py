"""A table that lies on its side: the samples in columns, and a row for each variable."""

import re

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.shapes.base import Question, Shape, Stage, recogniser
from ksweep_steps.space import Floats
from ksweep_steps.table.table import Table

_NAMES_VARIABLES = re.compile(
    r"(variable|indicator|feature|attribute|measure|parameter|metabolite|probe(set)?|gene)s?([ _.-]?(name|id|symbol))?"
    r"|(变量|指标|基因|探针)(名|名称)?"
)
_FEWEST_SAMPLES = 4
_SAMPLES_A_VARIABLE = 3
_SIZES_BY_ROW = 0.75
"""The share of the variance in orders of magnitude that must lie between the rows."""


def _rows_differ_in_size(values: Floats) -> bool:
    """Whether the size of a number depends on its row, as where each row has a unit of its own, and by far."""
    with np.errstate(all="ignore"):
        sizes = np.log10(np.abs(values))
    sizes = np.ma.masked_invalid(sizes)
    by_row = sizes.mean(axis=1)
    return bool(sizes.count() and by_row.ptp() > 1 and by_row.var() > _SIZES_BY_ROW * sizes.var())


@recogniser(Stage.MATRIX)
def samples_in_columns(table: Table) -> Shape | Question | None:
    (corner, labels), *others = table.columns.items()
    samples = {name: column.values for name, column in others if column.values is not None}
    names_each_row = labels.values is None and labels.distinct == len(table)
    if not names_each_row or len(samples) < max(_FEWEST_SAMPLES, len(others)) or len(table) < 2:
        return None
    if _NAMES_VARIABLES.fullmatch(fold(corner)):
        seen = say("shape_turned", column=corner, count=len(samples))
        return Shape(seen=seen, keys={"id": [corner], "transpose": True}, final=True)
    # Years or numbered columns are a series, measured on each row.
    is_series = len({re.sub(r"\d+", "", name) for name in samples}) == 1
    is_wide = len(samples) >= _SAMPLES_A_VARIABLE * len(table)
    if is_wide and not is_series and _rows_differ_in_size(np.column_stack(list(samples.values()))):
        asked = say("shape_maybe_turned", rows=len(table), columns=len(samples))
        return Question(asked=asked, choices=[{"transpose": True}, {"transpose": False}])
    return None
