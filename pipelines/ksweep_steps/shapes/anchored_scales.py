"""Rating scales with words at some points only: `1 - Strongly disagree`, 2, 3, 4, `5 - Strongly agree`."""

import re

from ksweep_steps.names import fold
from ksweep_steps.shapes.answer_words import read_scale

_POINT = re.compile(r"\d|10")
_NUMBERED = re.compile(r"\(?(\d|10)\D+|\D+?(\d|10)\)?")


def is_point(cell: str) -> bool:
    """Whether a cell is a bare number from 0 to 10."""
    return bool(_POINT.fullmatch(fold(cell)))


def _own_number(cell: str) -> int | None:
    match = _NUMBERED.fullmatch(fold(cell))
    return int(match[1] or match[2]) if match else None


def _ends(words: list[str], points: list[int]) -> dict[str, int]:
    """Two opposite words lie just beyond the bare numbers, and a third one half way."""
    answers = read_scale(words)
    if answers is None or len(answers) not in (2, 3):
        return {}
    lowest, *middle, highest = sorted(answers, key=lambda word: answers[word].level)
    first = min(points) - 1
    last = max(points) + 1
    return {lowest: first, highest: last} | dict.fromkeys(middle, (first + last) // 2)


def anchored_key(cells: set[str]) -> dict[str, int] | None:
    """The number of each cell, if between them they are the points of one scale."""
    points = {cell: int(fold(cell)) for cell in cells if is_point(cell)}
    words = sorted(cells - set(points))
    are_words = all(any(map(str.isalpha, word)) for word in words)
    if not points or len(words) < 2 or not are_words:
        return None
    own_numbers = {word: _own_number(word) for word in words}
    numbered = {word: number for word, number in own_numbers.items() if number is not None}
    key = points | (numbered or _ends(words, list(points.values())))
    if len(key) < len(cells):
        return None
    # Counts that end in `5 or more` have no words at their lower end.
    lowest = min(key.values())
    highest = max(key.values())
    if lowest not in (0, 1) or not {lowest, highest} <= {key[word] for word in words}:
        return None
    return {cell: key[cell] for cell in sorted(key, key=lambda cell: (key[cell], cell))}
