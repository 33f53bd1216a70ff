"""Questionnaires: answers in words or with codes become numbers, and the items are set beside the other columns."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.shapes.anchored_scales import anchored_key, is_point
from ksweep_steps.shapes.answer_words import Answer, numbered, read_scale
from ksweep_steps.shapes.base import Keys, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import measurements
from ksweep_steps.space import Floats
from ksweep_steps.table.roles.alone import Guess, in_doubt, judge
from ksweep_steps.table.roles.survey import FEWEST_ITEMS
from ksweep_steps.table.spelling import is_no_answer
from ksweep_steps.table.table import Column, Table, is_whole

_GLANCE = 1000
"""Cells that are enough to pass over most columns of a long table."""
_MOST_ANSWERS = 14
_HIGHEST_RATING = 10
_FEWEST_ROWS = 10
_FEWEST_ON_ONE_SCALE = 4
_ROWS_TO_REACH_THE_TOP = 200
_ITEMS_FOR_EACH_OTHER = 2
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
        span = list(cells)[list(cells).index(alike[0]) : list(cells).index(alike[-1]) + 2]
        names = [name for name in span if name not in taken and answers[name] <= set(key)]
        taken.update(names)
        no_answers = sorted({cell for name in names for cell in cells[name] - answers[name]})
        recodings.append({"columns": names, "key": key} | ({"missing": no_answers} if no_answers else {}))
    return recodings


def _coded_recodings(table: Table) -> list[Keys]:
    """An entry of `recode` for ratings among which a code such as -3 or 99 stands for no answer."""
    allowed = {*range(_HIGHEST_RATING + 1), *_NO_ANSWER_CODES}
    numbers = {
        name: set(column.values[~column.absent].tolist())
        for name, column in table.columns.items()
        if column.values is not None and column.numeric and 2 < column.distinct <= _MOST_ANSWERS
    }
    rated = [name for name, own in numbers.items() if own <= allowed]
    coded = [name for name in rated if numbers[name] & _NO_ANSWER_CODES]
    seen = {int(number) for name in rated for number in numbers[name]}
    top = max(seen - _NO_ANSWER_CODES, default=0)
    # Beside a 0, or beside all its like, a negative number is a value.
    is_two_sided = set(range(-top, 0)) <= seen or {-1, 0} <= seen
    if not coded or len(rated) < FEWEST_ITEMS or top < _SHORTEST_CODED_SCALE or is_two_sided:
        return []
    key = {str(point): point for point in range(0 if 0 in seen else 1, top + 1)}
    return [{"columns": rated, "key": key, "missing": [str(code) for code in sorted(seen & _NO_ANSWER_CODES)]}]


@recogniser(Stage.WORDS)
def rating_scales(table: Table) -> Shape | None:
    recodings = _recodings(table) if len(table) >= _FEWEST_ROWS and len(table.columns) <= _MOST_COLUMNS else []
    count = sum(len(recoding["columns"]) for recoding in recodings)
    if count < FEWEST_ITEMS:
        return None
    return Shape(seen=say("shape_words", count=count), keys={"recode": recodings}, notes={"key": say("note_key")})


def _ratings(measured: dict[str, Floats]) -> list[str]:
    """The columns of small whole numbers, if most of them end at one top, as ratings do and counts do not."""
    small = {name: own for name, own in measured.items() if is_whole(own) and np.nanmax(np.abs(own)) <= _HIGHEST_RATING}
    tops = {name: np.nanmax(values) for name, values in small.items()}
    sharing = Counter(tops.values())
    if max(sharing.values(), default=0) < max(_FEWEST_ON_ONE_SCALE, len(small) / 2):
        return []
    # Among few answers, nobody may have given an item the highest rating.
    is_short = len(next(iter(small.values()))) < _ROWS_TO_REACH_THE_TOP
    places = [place for place, top in enumerate(tops.values()) if is_short or sharing[top] >= FEWEST_ITEMS]
    return list(small)[places[0] : places[-1] + 1]


@recogniser(Stage.ITEMS)
def questionnaire(table: Table) -> Shape | None:
    """Age or income may belong with the items, or only say who answered. That is a doubt, so both are tried."""
    measured = measurements(table) if len(table) >= _FEWEST_ROWS and len(table.columns) <= _MOST_COLUMNS else {}
    items = _ratings(measured)
    others = [name for name in measured if name not in items]
    if not items or len(items) < _ITEMS_FOR_EACH_OTHER * len(others):
        return None
    categories = [name for name, column in table.columns.items() if judge(name, column).reason.code == "role_category"]
    roles = dict.fromkeys(others, in_doubt("role_background"))
    if len(categories) < len(items):
        roles |= dict.fromkeys(categories, Guess("describe", say("role_background")))
    return Shape(seen=say("shape_items", count=len(items)), roles=roles) if roles else None
