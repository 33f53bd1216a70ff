"""The words of rating scales in English, Chinese and German, and the order that they come in."""

import re
from dataclasses import dataclass

from ksweep_steps.table.spelling import bare_answer

FREQUENCY = "frequency"
_STRONG = 3
_PLAIN = 2

# How strongly an opinion is held.
_DEGREES = {
    4: "completely|totally|entirely|extremely|完全|极其|极为|极|voll und ganz|voll|völlig|vollkommen|überhaupt|gar",
    _STRONG: "strongly|very|highly|非常|十分|特别|强烈|sehr",
    2.5: "很",
    _PLAIN: "",
    1.5: "mostly|moderately|fairly|quite|rather|比较|较为|较|基本|大致|大部分|überwiegend|weitgehend|ziemlich",
    1: "somewhat|slightly|mildly|partly|partially|a little|tend to|有点|有些|有一点|稍微|略微|部分|eher",
}
# Each opinion, and its opposite.
_OPINIONS = {"agree": "disagree", "satisfied": "dissatisfied", "likely": "unlikely", "important": "unimportant"} | {
    word: f"不{word}" for word in ("同意", "赞同", "赞成", "认同", "满意", "符合", "重要", "喜欢", "愿意", "滿意")
}
_OPINIONS |= {
    "good": "poor",
    "好": "差",
    "stimme zu": "stimme nicht zu",
    "trifft zu": "trifft nicht zu",
    "zufrieden": "unzufrieden",
    "wichtig": "unwichtig",
}
# The lowest and the highest answer, where they are not the opinion with "very" before it.
_ENDS = {
    "agree": ("Strongly disagree", "Strongly agree"),
    "stimme zu": ("stimme gar nicht zu", "stimme voll zu"),
    "trifft zu": ("trifft gar nicht zu", "trifft voll zu"),
    "zufrieden": ("sehr unzufrieden", "sehr zufrieden"),
    "wichtig": ("sehr unwichtig", "sehr wichtig"),
}
_NEUTRAL = re.compile(
    r"neutral|neither( .*)?|undecided|unsure|not sure|uncertain|no opinion|fair|average"
    r"|teils\W+teils|weder\W+noch|unentschieden"
    r"|一般|中立|中性|普通|不确定|不一定|说不清楚?|无所谓|没意见|既不.*也不.*"
)
_FREQUENCIES = [
    "never|not at all|none of the time|从不|从来不|从未|从没有?|从来没有|完全没有|完全不会|没有",
    "almost never|hardly ever|very rarely|几乎不|几乎没有|几乎从不|极少",
    "rarely|seldom|a little of the time|很少|较少",
    "occasionally|once in a while|several days|yearly|偶尔|有几天",
    "sometimes|some of the time|monthly|有时候?|每月",
    "about half the time|一般",
    "often|frequently|fairly often|more than half the days|weekly|经常|常常|时常|较多|每周|一半以上的?(天数|时间)",
    "usually|most of the time|通常|大部分时间",
    "very often|very frequently|频繁|非常频繁",
    "almost always|nearly always|nearly every day|几乎总是|几乎每天",
    "always|all of the time|all the time|daily|every day|总是|一直|每天",
]


@dataclass(frozen=True)
class Answer:
    scale: str
    """The opinion that it is a degree of, or FREQUENCY."""
    level: float
    """Only the order of the levels counts."""


def _opinion(word: str) -> Answer | None:
    word = {"excellent": "extremely good"}.get(word, word)
    # In Chinese, the mild disagreement has its own form.
    word = re.sub("^不(太|大|怎么|很)", "有点不", word)
    # In German, the degree stands inside the phrase.
    word = re.sub(r"^(stimme|trifft) (?!nicht )(.+?) ((nicht )?zu)$", r"\2 \1 \3", word)
    for opinion, opposite in _OPINIONS.items():
        for sign, stem in ((-1, opposite), (1, opinion)):
            for degree, adverbs in _DEGREES.items():
                if stem in word and re.fullmatch(rf"(i )?({adverbs}) ?{stem}|{stem} ({adverbs})", word):
                    return Answer(opinion, sign * degree)
    return None


def _frequency(word: str) -> Answer | None:
    levels = [level for level, words in enumerate(_FREQUENCIES) if re.fullmatch(words, word)]
    return Answer(FREQUENCY, levels[0]) if levels else None


def read_scale(cells: list[str]) -> dict[str, Answer] | None:
    """What each of a column's different answers means, if they are all on one scale."""
    words = {cell: bare_answer(cell) for cell in cells}
    opinions = {cell: _opinion(word) for cell, word in words.items() if not _NEUTRAL.fullmatch(word)}
    scales = {answer and answer.scale for answer in opinions.values()}
    if len(scales) == 1 and None not in scales:
        neutral = Answer(str(scales.pop()), 0)
        return {cell: opinions.get(cell) or neutral for cell in cells}
    frequencies = {}
    for cell, word in words.items():
        answer = _frequency(word)
        if answer is None:
            return None
        frequencies[cell] = answer
    return frequencies if len(frequencies) > 1 else None


def numbered(answers: dict[str, Answer]) -> dict[str, int]:
    """The answers of one scale, numbered from 1. An end of the scale that nobody chose keeps its place."""
    levels = {word: answer.level for word, answer in answers.items()}
    scale = next(iter(answers.values())).scale
    if scale != FREQUENCY:
        very = "Very " if scale.isascii() else "非常"
        lowest, highest = _ENDS.get(scale, (very + _OPINIONS[scale], very + scale))
        if min(levels.values()) >= -_PLAIN:
            levels[lowest] = -_STRONG
        if max(levels.values()) <= _PLAIN:
            levels[highest] = _STRONG
    rising = sorted(set(levels.values()))
    return {word: rising.index(levels[word]) + 1 for word in sorted(levels, key=lambda word: (levels[word], word))}
