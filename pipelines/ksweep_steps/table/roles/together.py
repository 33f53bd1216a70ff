"""The role of each column in a drafted spec, seen beside the others."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

import numpy as np

from ksweep_steps.message import say
from ksweep_steps.names import words_of
from ksweep_steps.space import Floats
from ksweep_steps.table.roles.alone import MEASUREMENT, Guess, in_doubt, judge
from ksweep_steps.table.roles.copies import copies, is_ranking_of
from ksweep_steps.table.roles.keys import has_no_ties_by_design, names_rows
from ksweep_steps.table.roles.survey import FEWEST_ITEMS, not_items, platform_columns
from ksweep_steps.table.roles.weights import may_be_weights, weights_among
from ksweep_steps.table.table import Table

Guesses = dict[str, Guess]

_ITEMS_A_NUMBER = 2 / 3
"""Categories and yes-or-no items are clustered if there are so many for each numeric column."""
_ARRAY_COLUMNS = 500
_LATITUDE = re.compile(r"lat|latitude|纬度")
_LONGITUDE = re.compile(r"lon|lng|long|longitude|经度")
_OUTCOME = re.compile(r"^(class|label|target|cluster|segment|species|variety|outcome|diagnosis|y|类别|分类|标签)$")
"""A column that holds an answer, which must not help to find it."""


def _with_reason(guesses: Guesses, code: str) -> list[str]:
    return [name for name, guess in guesses.items() if guess.reason.code == code]


def _features(guesses: Guesses) -> list[str]:
    return [name for name, guess in guesses.items() if guess.role == "feature"]


def _as_array(table: Table, guesses: Guesses, features: list[str]) -> Guesses:
    """Amid thousands of genes or pixels, one that has only one or two values is still a gene or a pixel."""
    names = list(table.columns)
    amid = names[names.index(features[0]) : names.index(features[-1])]
    sparse = [name for name in amid if guesses[name].reason.code in ("role_flag", "role_constant")]
    doubted = [name for name in features if guesses[name].doubtful]
    return dict.fromkeys([name for name in [*sparse, *doubted] if table.columns[name].numeric], MEASUREMENT)


def _places(numbers: dict[str, Floats]) -> Guesses:
    """A latitude and a longitude, each within its range."""

    def named(pattern: re.Pattern[str], low: int, high: int) -> list[str]:
        fitting = (name for name in numbers if pattern.fullmatch(words_of(name)))
        return [name for name in fitting if low <= np.nanmin(numbers[name]) and np.nanmax(numbers[name]) <= high]

    latitudes = named(_LATITUDE, -90, 90)
    longitudes = named(_LONGITUDE, -180, 360)
    pair = [*latitudes, *longitudes] if latitudes and longitudes else []
    return dict.fromkeys(pair, Guess("describe", say("role_place")))


def _rankings(table: Table, guesses: Guesses) -> Guesses:
    """A ranking by another column adds nothing. Several rankings are the measurements, and one alone stays in doubt."""
    numbers = table.numbers
    measured = [name for name, guess in guesses.items() if guess.is_measurement and name in numbers]
    rankings = {}
    for name in _with_reason(guesses, "role_rank"):
        source = next((other for other in measured if is_ranking_of(numbers[name], numbers[other])), None)
        rankings[name] = Guess("left out", say("role_ranks", source=source)) if source else guesses[name]
    own = _features(rankings)
    if len(own) < 2:
        return rankings
    # The file may be sorted by one of them.
    serials = [name for name in _with_reason(guesses, "role_serial") if not names_rows(name, table.columns[name])]
    sorted_by = [name for name in serials if has_no_ties_by_design(table.columns[name])]
    return rankings | dict.fromkeys(own, MEASUREMENT) | dict.fromkeys(sorted_by, in_doubt("role_rank"))


def _count_questions(table: Table, items: list[str]) -> int:
    """Adjoining flags of which no row has two are one category, spread out."""
    numbers = table.numbers
    count = 0
    for are_flags, run in groupby(table.columns, lambda name: name in items and name in numbers):
        own = [name for name in run if name in items]
        is_one = are_flags and np.nansum([numbers[name] for name in own], axis=0).max() <= 1
        count += 1 if is_one else len(own)
    return count


def _with_more_features(table: Table, guesses: Guesses) -> Guesses:
    """The guesses, in which columns that are usually only described are features where they are the data."""
    guesses = dict(guesses)
    # A few categories beside many numbers mostly say who the rows are. Where they are many, they are the data.
    items = [*_with_reason(guesses, "role_category"), *_with_reason(guesses, "role_flag")]
    items = [name for name in items if not _OUTCOME.search(words_of(name))]
    if _count_questions(table, items) >= max(FEWEST_ITEMS, len(_features(guesses)) * _ITEMS_A_NUMBER):
        guesses |= {name: replace(guesses[name], role="feature") for name in items}

    # Where little else was measured, the places, the yes-or-no answers or the sparse columns are the data.
    for code, fewest in (("role_place", 2), ("role_flag", 2), ("role_mostly_empty", 1)):
        if len(_features(guesses)) < fewest:
            numeric = [name for name in _with_reason(guesses, code) if table.columns[name].numeric]
            guesses |= {name: MEASUREMENT for name in numeric if table.columns[name].distinct > 1}
    categories = [*_with_reason(guesses, "role_category"), *_with_reason(guesses, "role_coded_category")]
    if len(categories) > 1 and not _features(guesses):
        guesses |= {name: replace(guesses[name], role="feature") for name in categories}
    if all(guesses[name].doubtful for name in _features(guesses)):
        guesses |= {name: replace(guesses[name], doubtful=False) for name in _features(guesses)}
    return guesses


def guess_roles(table: Table, ids: Collection[str], known: Guesses | None = None) -> Guesses:
    """Each column's role, with the reason. `known` roles follow from the table's shape."""
    guesses = {name: judge(name, column) for name, column in table.columns.items()} | (known or {})
    for name in not_items(table):
        if guesses[name].role == "feature":
            guesses[name] = Guess("describe", say("role_single_question"), categorical=True)
    guesses |= {name: Guess("left out", say("role_survey_record")) for name in platform_columns(table)}
    guesses |= {name: in_doubt("role_maybe_weight") for name in may_be_weights(table) if guesses[name].is_measurement}
    guesses |= {name: Guess("describe", reason) for name, reason in weights_among(table).items()}
    guesses |= {name: Guess("id", say("role_id")) for name in ids}

    features = _features(guesses)
    if len(features) > _ARRAY_COLUMNS:
        return guesses | _as_array(table, guesses, features)

    numbers = {name: values for name, values in table.numbers.items() if guesses[name].role in ("feature", "describe")}
    guesses |= _places(numbers)
    # A feature is never left out as the copy of a column that is none.
    features_first = dict(sorted(numbers.items(), key=lambda item: not guesses[item[0]].is_measurement))
    guesses |= {name: Guess("left out", say("role_copy", source=own)) for name, own in copies(features_first).items()}
    guesses |= _rankings(table, guesses)
    return _with_more_features(table, guesses)
