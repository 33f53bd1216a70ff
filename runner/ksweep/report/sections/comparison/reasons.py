"""The chosen candidate's main figures, and the rule's reasons in full."""

from collections.abc import Iterator
from typing import Any

from ksweep.report.blocks import Block, Points, Text, Tile, Tiles, Tone, p_is, percent
from ksweep.report.narrator import Narrator
from ksweep_steps.message import Message
from ksweep_steps.verdict.thresholds import DOUBTFUL, LEVEL, STABLE

_OF_THE_TEST = ("why_untested", "why_matrix", "why_continuum", "why_structure", "why_structure_elsewhere")
"""The test for clusters has no part in the choice, and is told in places of its own."""


def _silhouette_grade(width: float) -> tuple[str, Tone]:
    """The code of a text, and its tone. After Kaufman and Rousseeuw (1990)."""
    if width > 0.7:
        return "tile_strong", "good"
    if width > 0.5:
        return "tile_reasonable", "good"
    if width > 0.25:
        return "tile_weak", "fair"
    return "tile_none", "poor"


def _stability_tone(jaccard: float) -> Tone:
    if jaccard >= STABLE:
        return "good"
    return "fair" if jaccard >= DOUBTFUL else "poor"


def _tiles(narrator: Narrator) -> Iterator[Tile]:
    chosen = narrator.chosen
    text = narrator.text

    width = chosen.scores.get("silhouette")
    if width is not None:
        grade, tone = _silhouette_grade(width)
        value = f"≈ {width:.3f}" if chosen.sampled else f"{width:.3f}"
        yield Tile(text("score_silhouette"), value, text(grade), tone)

    r2 = chosen.scores.get("r2")
    if r2 is not None:
        yield Tile(text("score_r2"), f"{r2:.3f}", text("tile_r2", share=r2))

    jaccard = chosen.least_jaccard
    if jaccard is not None:
        tone = _stability_tone(jaccard)
        yield Tile(text("least_jaccard"), f"{jaccard:.2f}", text(f"tile_stable_{tone}"), tone)

    test = narrator.evidence.structure.get(chosen.pipeline)
    if test:
        real = test.p <= LEVEL
        note = text("tile_real" if real else "tile_continuum")
        yield Tile(text("null_test"), f"p {p_is(test.p)}", note, "good" if real else "fair")

    if chosen.noise:
        yield Tile(text("noise"), percent(chosen.noise_share).text, text("tile_noise", count=chosen.noise))


def _told(narrator: Narrator, messages: list[Message]) -> list[str]:
    return narrator.messages(message for message in messages if message.code not in _OF_THE_TEST)


def _wish(narrator: Narrator, key: str, value: Any) -> str:
    if key == "pipeline":
        return f"{narrator.text(key)} = {narrator.pipeline(str(value))}"
    if key == "algorithm":
        said = narrator.method(narrator.chosen.method)
        return f"{narrator.text(key)} = {said}"
    if key == "min_share":
        return narrator.text("wish_min_share", share=value)
    return f"{key} = {narrator.text('comma').join(map(str, value)) if isinstance(value, list) else value}"


def blocks(narrator: Narrator) -> Iterator[Block]:
    verdict = narrator.results.verdict
    choice = narrator.results.choice
    tiles = list(_tiles(narrator)) if narrator.chosen.sound else []  # two outliers against the rest score splendidly
    if tiles:
        yield Text(narrator.text("tiles_of", label=narrator.label(narrator.chosen)))
        yield Tiles(tiles)
    if verdict.best == narrator.chosen.name:
        yield Points(narrator.text("why_best"), _told(narrator, choice.messages))
        return
    best = narrator.results.candidate(verdict.best)
    wishes = [_wish(narrator, key, value) for key, value in choice.choose.items()]
    yield Points(narrator.text("why_chosen", choose=wishes), _told(narrator, choice.messages))
    if best.sound:
        yield Points(narrator.text("why_free", best=narrator.label(best)), _told(narrator, verdict.messages))
