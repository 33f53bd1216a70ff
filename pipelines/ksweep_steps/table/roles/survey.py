"""Exports of online surveys, in which the answers stand among columns that the platform added."""

import re
from collections import Counter

import numpy as np

from ksweep_steps.names import fold
from ksweep_steps.table.table import Column, Table, is_whole

FEWEST_ITEMS = 3
"""This many questions on one scale are taken for the items of a questionnaire."""
_MOST_CHOICES = 12

# As Qualtrics, LimeSurvey, SoSci Survey, SurveyMonkey and 问卷星 name them, less spaces and underscores.
_TELLTALE = re.compile(
    r"responseid|respondentid|collectorid|duration\(inseconds\)|distributionchannel|recordeddate|submitdate|lastpage"
    r"|提交答卷时间|来自ip"
)
_RECORD = re.compile(
    r"startdate|enddate|status|ipaddress|ipaddr|progress|finished|started|recipient\w+|external(data)?reference"
    r"|location(latitude|longitude|accuracy)|userlanguage|startlanguage|seed|maxpage|missing|missrel|time(sum|rsi|\d+)"
    r"|interviewtime|q(recaptcha|relevantid|totalduration)\w*|.*(firstclick|lastclick|pagesubmit|clickcount)"
    r"|.*consent.*|所用时间|来源|来源详情|.*知情同意.*"
)
_RESPONDENT = re.compile(r"responseid|respondentid")
_MATRIX_ITEM = re.compile(r"(.+)_\d+")


def _squeezed(name: str) -> str:
    return re.sub(r"[ _]", "", fold(name))


def platform_columns(table: Table) -> list[str]:
    """The columns that record how a survey was taken. Elsewhere, `progress` or `status` may be what is studied."""
    names = {name: _squeezed(name) for name in table.columns}
    if not any(map(_TELLTALE.fullmatch, names.values())):
        return []
    recorded = [name for name, plain in names.items() if _TELLTALE.fullmatch(plain) or _RECORD.fullmatch(plain)]
    return [name for name in recorded if not _RESPONDENT.fullmatch(names[name])]


def not_items(table: Table) -> list[str]:
    """In a survey with a matrix of items, the questions that stand alone and have coded answers.

    Such a question asks for a campus or a job far more often than for a degree of something.
    """
    recorded = platform_columns(table)
    if not recorded:
        return []
    coded = {name: column for name, column in table.columns.items() if name not in recorded and _is_coded(column)}
    stems = {match[0]: match[1] for match in map(_MATRIX_ITEM.fullmatch, coded) if match}
    stem_sizes = Counter(stems.values())
    items = {name for name, stem in stems.items() if stem_sizes[stem] >= FEWEST_ITEMS}
    if not items:
        return []
    scales = {name: _scale(column) for name, column in coded.items() if name not in items}
    scale_sizes = Counter(scales.values())
    return [name for name, scale in scales.items() if scale_sizes[scale] < FEWEST_ITEMS]


def _is_coded(column: Column) -> bool:
    if column.values is None or not 0 < column.distinct <= _MOST_CHOICES:
        return False
    return is_whole(column.values) and column.numeric


def _scale(column: Column) -> tuple[float, float]:
    assert column.values is not None
    return float(np.nanmin(column.values)), float(np.nanmax(column.values))
