"""A table that lies on its side: the samples in columns, and a row for each variable."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ksweep_steps.message import say
from ksweep_steps.shapes.base import Question, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_named
from ksweep_steps.space import Floats, evenly_spaced
from ksweep_steps.table.roles.alone import MEASUREMENT, Guess
from ksweep_steps.table.table import Table

_VARIABLES = re.compile(
    r"(variable|indicator|feature|attribute|measure|parameter|metabolite|probe(set)?|gene|(# )?otu|asv)s?"
    r"( ?(name|id|symbol))?"
    r"|(变量|指标|基因|探针)(名|名称)?"
)
_FEWEST_SAMPLES = 4
_SAMPLES_A_VARIABLE = 3
_MOST_ROWS = 500
_BY_ROW = 0.75
"""Where rows are variables, this share of the variance in the numbers' sizes lies between rows, not columns."""
_FOLLOWS = 0.7
"""A sample's correlation with the typical sample. A gene's length or a compound's mass has less."""


def _sizes(table: Table) -> pd.DataFrame:
    """In orders of magnitude, for some of the rows."""
    rows = evenly_spaced(len(table), _MOST_ROWS)
    values = np.abs(np.array([column[rows] for column in table.numbers.values()])).T
    return pd.DataFrame(np.log10(np.where(values > 0, values, np.nan)), columns=list(table.numbers))


def _descriptors(sizes: pd.DataFrame) -> list[str]:
    """The first or last columns that do not follow the rest, where those follow each other."""
    edges = sizes.iloc[:, np.unique(np.r_[: _FEWEST_SAMPLES * 2, -_FEWEST_SAMPLES * 2 : 0] % sizes.shape[1])]
    follows = edges.corrwith(sizes.median(axis=1)).to_numpy() >= _FOLLOWS
    inside = np.maximum.accumulate(follows) & np.maximum.accumulate(follows[::-1])[::-1]
    return list(edges.columns[~inside]) if follows.mean() > 0.5 else []


def _share_between(sizes: Floats, axis: int) -> float:
    known = np.ma.masked_invalid(sizes)
    return float(known.mean(axis=axis).var() / known.var()) if known.count() and known.var() else 0


@recogniser(Stage.MATRIX)
def samples_in_columns(table: Table) -> Shape | Question | None:
    corner, labels = next(iter(table.columns.items()))
    if labels.values is not None or len(table.numbers) < _FEWEST_SAMPLES or not 1 < labels.distinct == len(table):
        return None
    sizes = _sizes(table)
    with np.errstate(all="ignore"):
        descriptors = _descriptors(sizes) if len(table) > 2 * _FEWEST_SAMPLES else []
    samples = sizes.drop(columns=descriptors)
    if samples.shape[1] < _FEWEST_SAMPLES or _share_between(samples.to_numpy(), axis=0) > 1 - _BY_ROW:
        return None

    others = [name for name in table.columns if name != corner and name not in samples]
    roles = dict.fromkeys(samples, MEASUREMENT) | dict.fromkeys(others, Guess("left out", say("role_no_sample")))
    seen = say("shape_turned", column=corner, count=samples.shape[1])
    turned = Shape(seen=seen, keys={"id": [corner], "transpose": True}, roles=roles, final=True)
    rows_differ = _share_between(samples.to_numpy(), axis=1) > _BY_ROW
    if rows_differ and is_named(_VARIABLES, corner):
        return turned

    # Regions differ in size as much as variables do, but their columns are years or named indicators.
    by_row = samples.mean(axis=1)
    has_units = rows_differ and by_row.max() - by_row.min() > 1
    are_numbered = all(name.isdigit() and int(name) <= len(table.columns) for name in samples)
    is_series = len({re.sub(r"\d+", "", name) for name in samples}) == 1 and not are_numbered
    is_wide = samples.shape[1] >= _SAMPLES_A_VARIABLE * len(table)
    if not is_named(_VARIABLES, corner) and not (has_units and not is_series and (is_wide or are_numbered)):
        return None
    aside = {"exclude": descriptors} if descriptors else {}
    asked = say("shape_maybe_turned", rows=len(table), columns=samples.shape[1])
    choices = [{"transpose": True} | aside, {"transpose": False} | aside]
    outcomes = [replace(turned, seen=say("shape_answered")), Shape(seen=say("shape_answered"), roles=roles)]
    return Question(asked=asked, choices=choices, outcomes=list(outcomes))
