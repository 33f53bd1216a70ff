"""The first screen: what to use, why, and how far to trust it."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Chips, Points, Text, Tile, Tiles, Tone, percent
from ksweep.report.narrator import Narrator
from ksweep.report.parts.findings import about_the_answer
from ksweep.report.section import Section
from ksweep_steps.verdict.thresholds import DOUBTFUL, LEVEL, STABLE

_MOST_CHIPS = 8


def _headline(narrator: Narrator) -> Text:
    chosen = narrator.chosen
    code = "headline" if chosen.sound else "headline_unsound"
    text = narrator.text(code, k=chosen.k, method=narrator.method(chosen.method), pipeline=chosen.pipeline)
    return Text(text, "lead")


def _chips(narrator: Narrator) -> Chips:
    chosen = narrator.chosen
    return Chips(
        [
            cluster._replace(text=narrator.text("sized", name=cluster.text, size=size))
            for cluster, size in zip(narrator.clusters(chosen), chosen.sizes, strict=True)
        ]
    )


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
        real = narrator.results.verdict.structure and test.p <= LEVEL
        note = text("tile_real" if real else "tile_continuum")
        yield Tile(text("null_test"), f"p = {test.p:.2g}", note, "good" if real else "fair")

    if chosen.noise:
        yield Tile(text("noise"), percent(chosen.noise_share).text, text("tile_noise", count=chosen.noise))

    published = narrator.results.expect
    if published:
        met = sum(figure.met for figure in published)
        tone = "good" if met == len(published) else "poor"
        yield Tile(text("published"), f"{met} / {len(published)}", text("tile_met"), tone)


def blocks(narrator: Narrator) -> Iterator[Block]:
    chosen = narrator.chosen
    verdict = narrator.results.verdict
    choice = narrator.results.choice

    yield _headline(narrator)
    if 1 < chosen.k <= _MOST_CHIPS:
        yield _chips(narrator)
    if verdict.structure is False:
        yield Text(narrator.text("continuum"))
    tiles = list(_tiles(narrator)) if chosen.sound else []  # two outliers against the rest would score splendidly
    if tiles:
        yield Tiles(tiles)

    overruled = verdict.best != chosen.name
    best = narrator.label(narrator.results.candidate(verdict.best))
    if overruled:
        wishes = [f"{key}: {value}" for key, value in choice.choose.items()]
        yield Text(narrator.text("overruled", choose=wishes, best=best))
        yield Points(narrator.text("why_chosen"), narrator.messages(choice.messages))
    else:
        yield Points(narrator.text("why_best"), narrator.messages(verdict.messages))

    findings = about_the_answer(narrator)
    if findings:
        yield Points(narrator.text("findings"), narrator.messages(findings), warning=True)
    if overruled:
        yield Points(narrator.text("why_free", best=best), narrator.messages(verdict.messages))


SECTION = Section(key="answer", position=10, blocks=blocks)
