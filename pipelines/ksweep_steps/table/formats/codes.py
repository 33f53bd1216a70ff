"""Variables whose file says what their numbers mean: the codes of categories, and the codes for no answer."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ksweep_steps.message import say
from ksweep_steps.space import Floats
from ksweep_steps.table.formats.frames import of_frame
from ksweep_steps.table.ledger import Entry
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.roles.keys import MOST_LEVELS
from ksweep_steps.table.roles.survey import FEWEST_ITEMS
from ksweep_steps.table.spelling import is_no_answer
from ksweep_steps.table.table import RawTable, as_text, is_whole

_SHORTEST_SCALE = 4


@dataclass(frozen=True, kw_only=True)
class Coding:
    """What a file says of one numeric variable."""

    labels: dict[float, str] = field(default_factory=dict)
    level: str = "unknown"
    """SPSS's level of measurement: nominal, ordinal or scale."""


def of_coded_frame(frame: pd.DataFrame, codings: dict[str, Coding], *, keeps_non_answers: bool) -> RawTable:
    """With its categories, and with a gap for each code that stands for no answer."""
    frame = frame.copy(deep=False)
    codings = dict(codings)
    emptied = {}
    non_answers = {}
    for name, coding in () if keeps_non_answers else codings.items():
        codes = _non_answers(_codes_in(frame[name]), coding)
        if codes:
            non_answers[name] = codes
            is_code = frame[name].isin(codes)
            emptied[name] = int(is_code.sum())
            frame[name] = frame[name].mask(is_code)
            labels = {code: label for code, label in coding.labels.items() if code not in codes}
            codings[name] = replace(coding, labels=labels)
    raw = replace(of_frame(frame), categories=_categories(frame, codings), origin=Origin(non_answers=non_answers))
    count = sum(emptied.values())
    if not count:
        return raw
    names = [name for name, cells in emptied.items() if cells]
    reason = say("read_non_answers", cells=count, columns=names)
    entry = Entry(fate="emptied", count=count, reason=reason, key="non_answers: keep", names=names)
    return replace(raw, ledger=raw.ledger.plus(cells=[entry]))


def _codes_in(column: pd.Series) -> Floats:
    return pd.to_numeric(column, errors="coerce").dropna().unique().astype(float)


def _non_answers(present: Floats, coding: Coding) -> list[float]:
    """The codes that are labelled so and lie beyond the answers.

    After Accepted and Pending, a 3 labelled Refused is an answer too. So a code must stand apart, or end a scale.
    """
    labelled = [code for code, label in coding.labels.items() if is_no_answer(label)]
    if not labelled:
        return []
    answers = np.setdiff1d([*present, *coding.labels], labelled)
    if not len(answers):
        return labelled
    gap = 0 if len(answers) >= _SHORTEST_SCALE else 1
    return [code for code in labelled if code < min(answers[0] - gap, 0) or code > answers[-1] + gap]


def _categories(frame: pd.DataFrame, codings: dict[str, Coding]) -> dict[str, dict[str, str]]:
    """The variables whose numbers are codes, each with its labels.

    A nominal variable with labels is one. Where either the level or the labels are missing, the other may be a default
    of the program, so variables that share one scale are taken for the items of a questionnaire, and stay numbers.
    """
    categories = {}
    unsure: dict[str, tuple[Any, ...]] = {}
    for name, coding in codings.items():
        is_nominal = coding.level == "nominal"
        if not (is_nominal or (coding.level == "unknown" and coding.labels)):
            continue
        codes = _codes_in(frame[name])
        labelled = np.array([code in coding.labels for code in codes])
        few = 0 < len(codes) <= min(MOST_LEVELS, len(frame) // 2) and is_whole(codes)
        if is_nominal and coding.labels and (few or 2 * labelled.sum() > len(codes)):
            categories[name] = _spelt(coding.labels)
        elif is_nominal and few:
            unsure[name] = (codes.min(), codes.max())
        elif len(codes) and labelled.all():
            unsure[name] = tuple(coding.labels.items())
    sharing = Counter(unsure.values())
    for name, scale in unsure.items():
        if sharing[scale] < FEWEST_ITEMS:
            categories[name] = _spelt(codings[name].labels)
    return categories


def _spelt(labels: dict[float, str]) -> dict[str, str]:
    """The labels by their codes as text. Codes that share a label stay apart."""
    numbered = {code: label.strip() for code, label in labels.items() if label.strip()}
    codes = as_text(pa.array(map(float, numbered), pa.float64())).to_pylist()
    uses = Counter(numbered.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({code})"
        for code, label in zip(codes, numbered.values(), strict=True)
    }
