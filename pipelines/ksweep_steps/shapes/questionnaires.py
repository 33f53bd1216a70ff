"""Questionnaires: the items are what is clustered, and the rest says who answered."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.shapes.anchored_scales import anchored_key, is_point
from ksweep_steps.shapes.answer_words import Answer, is_no_answer, numbered, read_scale
from ksweep_steps.shapes.base import Keys, Shape, Stage, recogniser
from ksweep_steps.table.roles import Guess, judge, words_of
from ksweep_steps.table.survey import FEWEST_ITEMS, not_items, platform_columns
from ksweep_steps.table.table import Column, Table, is_whole

_BACKGROUND = re.compile(
    r"(^| )(age|gender|sex|income|salary|education|edu|grade|marital|married|children|occupation|duration|seconds"
    r"|minutes|hours|progress|time taken|total|score)( |$)"
    r"|年龄|性别|收入|学历|教育程度|年级|婚|职业|时长|用时|所用时间|总分"
)
_YES_OR_NO = [{"yes", "no"}, {"y", "n"}, {"true", "false"}, {"是", "否"}, {"有", "无"}, {"选中", "未选中"}]
_CATEGORIES = ("role_category", "role_coded_category", "role_flag")
_GLANCE = 1000
"""Cells that are enough to pass over most columns of a long table."""
_MOST_ANSWERS = 14
_HIGHEST_RATING = 10
_FEWEST_ROWS = 10
_FEWEST_UNRELATED = 5
"""Columns of numbers whose names have no stem in common must be so many to be taken for items."""
_ITEMS_FOR_EACH_OTHER = 3
_MOST_COLUMNS = 1000
_NO_ANSWER_CODES = {*range(-9, 0), -66, -77, -88, -98, -99, -999, 77, 88, 97, 98, 99, 998, 999}
"""What survey programs write for a question that was skipped or refused."""
_SHORTEST_CODED_SCALE = 4


def _answers(column: Column) -> list[str]:
    """The different cells of a column of few words."""
    if column.values is not None or column.distinct > _MOST_ANSWERS:
        return []
    return pc.unique(column.labels).drop_null().to_pylist()


def _recodings(table: Table) -> list[Keys]:
    """An entry of `recode` for each scale."""
    recodings = _anchored_recodings(table)
    anchored = {name for recoding in recodings for name in recoding["columns"]}
    columns: dict[str, list[str]] = defaultdict(list)
    answers: dict[str, dict[str, Answer]] = defaultdict(dict)
    no_answers: dict[str, set[str]] = defaultdict(set)
    for name, column in table.columns.items():
        cells = _answers(column)
        meanings = read_scale([cell for cell in cells if not is_no_answer(cell)])
        if meanings and name not in anchored:
            scale = next(iter(meanings.values())).scale
            columns[scale].append(name)
            answers[scale] |= meanings
            no_answers[scale] |= set(filter(is_no_answer, cells))
    for scale, names in columns.items():
        one_spelling = {fold(word): word for word in sorted(answers[scale], reverse=True)}.values()
        key = numbered({word: answers[scale][word] for word in one_spelling})
        missing = {"missing": sorted(no_answers[scale])} if no_answers[scale] else {}
        recodings.append({"columns": names, "key": key} | missing)
    taken = {name for recoding in recodings for name in recoding["columns"]}
    return recodings + [coded for coded in _coded_recodings(table) if taken.isdisjoint(coded["columns"])]


def _anchored_recodings(table: Table) -> list[Keys]:
    """An entry of `recode` for each scale that mixes words and bare numbers."""
    cells = {
        name: set(pc.unique(column.labels).drop_null().to_pylist())
        for name, column in table.columns.items()
        if len(pc.unique(column.cells[:_GLANCE])) <= _MOST_ANSWERS and 0 < column.spellings <= _MOST_ANSWERS
    }
    answers = {name: {cell for cell in own if not is_no_answer(cell)} for name, own in cells.items()}
    words = {name: {cell for cell in own if not is_point(cell)} for name, own in answers.items()}
    mixed = [name for name in cells if words[name] and words[name] != answers[name]]
    recodings = []
    taken: set[str] = set()
    for leader in sorted(mixed, key=lambda name: -len(words[name])):
        # An item may lack either end of the scale, or both, since nobody chose it.
        alike = [name for name in cells if name not in taken and words[name] and words[name] <= words[leader]]
        key = anchored_key(set().union(*(answers[name] for name in alike)))
        if key is None:
            continue
        stems = set(map(_stem, alike))
        names = [name for name in cells if name in alike or (_stem(name) in stems and answers[name] <= set(key))]
        names = [name for name in names if name not in taken]
        taken.update(names)
        no_answers = sorted({cell for name in names for cell in cells[name] - answers[name]})
        recodings.append({"columns": names, "key": key} | ({"missing": no_answers} if no_answers else {}))
    return recodings


def _coded_recodings(table: Table) -> list[Keys]:
    """An entry of `recode` for ratings from 1 among which a code such as -3 or 99 stands for no answer."""
    allowed = {*range(1, _HIGHEST_RATING + 1), *_NO_ANSWER_CODES}
    numbers = {
        name: set(column.values[~column.absent].tolist())
        for name, column in table.columns.items()
        if column.values is not None and column.numeric and 2 < column.distinct <= _MOST_ANSWERS
    }
    rated = [name for name, own in numbers.items() if own <= allowed and not _BACKGROUND.search(words_of(name))]
    coded = [name for name in rated if numbers[name] & _NO_ANSWER_CODES]
    stems = set(map(_stem, coded))
    names = [name for name in rated if _stem(name) in stems]
    seen = {int(number) for name in names for number in numbers[name]}
    top = max(seen - _NO_ANSWER_CODES, default=0)
    # A scale from -4 to 4 may have no 0.
    is_two_sided = set(range(-top, 0)) <= seen
    if not _is_battery(names) or top < _SHORTEST_CODED_SCALE or is_two_sided:
        return []
    key = {str(point): point for point in range(1, top + 1)}
    return [{"columns": names, "key": key, "missing": [str(code) for code in sorted(seen & _NO_ANSWER_CODES)]}]


def _stem(name: str) -> str:
    """What Q1 shares with Q2, and uses_bus with uses_car."""
    return re.split(r"[\d ]", words_of(name))[0]


def _is_battery(names: list[str]) -> bool:
    """Whether these columns are enough, in number or by a shared stem, to be a set of items."""
    stems = Counter(map(_stem, names))
    return len(names) >= _FEWEST_UNRELATED or max(stems.values(), default=0) >= FEWEST_ITEMS


def _ratings(columns: dict[str, Column]) -> list[str]:
    """The columns of whole numbers that share a short scale with several others."""
    tops = {}
    for name, column in columns.items():
        values = column.values
        if values is None or not column.numeric or column.distinct <= 2 or not is_whole(values):
            continue
        if np.nanmin(values) >= 0 and np.nanmax(values) <= _HIGHEST_RATING:
            tops[name] = int(np.nanmax(values))
    # Nobody may have given an item the highest rating.
    scales = [[name for name, top in tops.items() if highest - 1 <= top <= highest] for highest in set(tops.values())]
    on_a_scale = {name for names in scales if _is_battery(names) for name in names}
    stems = set(map(_stem, on_a_scale))
    return [name for name in tops if name in on_a_scale or _stem(name) in stems]


def _ticks(columns: dict[str, Column]) -> list[str]:
    """The yes-or-no items."""
    numbers = {}
    words = []
    for name, column in columns.items():
        if column.distinct != 2:
            continue
        if column.values is not None and np.isin(column.values[~column.absent], (0, 1)).all():
            numbers[name] = np.nan_to_num(column.values)
        elif set(map(fold, _answers(column))) in _YES_OR_NO:
            words.append(name)
    # Columns of which no row ticks two are one category, spread out.
    for stem in set(map(_stem, numbers)):
        siblings = [name for name in numbers if _stem(name) == stem]
        if len(siblings) > 1 and np.sum([numbers[name] for name in siblings], axis=0).max() <= 1:
            numbers = {name: values for name, values in numbers.items() if name not in siblings}
    ticks = [name for name in columns if name in numbers or name in words]
    return ticks if _is_battery(ticks) else []


def _is_like_the_items(name: str, column: Column, items: list[str]) -> bool:
    """If C7 is small like C1 to C6 but passes the top of their scale, they are all counts and no ratings."""
    is_small = column.values is not None and np.nanmedian(column.values) <= _HIGHEST_RATING
    return bool(is_small and _stem(name) in map(_stem, items))


@recogniser(Stage.ITEMS)
def questionnaire(table: Table) -> Shape | None:
    if len(table) < _FEWEST_ROWS or len(table.columns) > _MOST_COLUMNS:
        return None
    recodings = _recodings(table)
    worded = [name for recoding in recodings for name in recoding["columns"]]
    if len(worded) < FEWEST_ITEMS:
        recodings = []
        worded = []

    passed_over = {*worded, *platform_columns(table), *not_items(table)}
    usual = {name: judge(name, column) for name, column in table.columns.items() if name not in passed_over}
    in_use = [name for name, guess in usual.items() if guess.role == "feature" or guess.reason.code in _CATEGORIES]
    questions = {name: table.columns[name] for name in in_use if not _BACKGROUND.search(words_of(name))}
    scaled = [*worded, *_ratings(questions)]
    ticks = _ticks(questions)
    items = [*scaled, *ticks] if len(ticks) >= len(scaled) else scaled
    others = [name for name in in_use if name not in items]
    # The items are what is clustered only if they outnumber the other questions that could be.
    rivals = [name for name in others if name in questions and (usual[name].role == "feature" or not scaled)]
    items_lead = len(items) >= len(rivals) * (1 if worded else _ITEMS_FOR_EACH_OTHER)
    if not worded:
        # With no words to recode, the shape matters only if it keeps some numbers from being features.
        displaces_a_feature = items and items_lead and any(usual[name].role == "feature" for name in others)
        if not displaces_a_feature or any(_is_like_the_items(name, table.columns[name], items) for name in rivals):
            return None

    roles = {name: Guess("feature", say("role_item"), categorical=name in ticks) for name in items}
    if items_lead:
        roles |= {name: Guess("describe", say("role_background"), usual[name].categorical) for name in others}
    return Shape(
        seen=say("shape_items", count=len(items)) if items_lead else say("shape_words", count=len(worded)),
        keys={"recode": recodings} if recodings else {},
        notes={"key": say("note_key")},
        roles=roles,
    )
