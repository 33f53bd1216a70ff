"""The scores over k: a panel for each pipeline, and a line for each algorithm."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Chart, Figure, LegendEntry
from ksweep.report.narrator import Narrator
from ksweep.report.parts.usual_rules import choice_for_chosen
from ksweep.report.sections.comparison.candidates import score_cell
from ksweep.result.schema.results import CandidateRecord

_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")
_DASHES = ([1, 0], [5, 3], [2, 2])
_LINE = {"type": "line", "strokeWidth": 1.5}
_POINT = {"type": "point", "filled": True, "opacity": 1}
_UNLESS_HIDDEN = {"filter": "indexof(hidden, datum.series) < 0"}
_RING = {"type": "point", "size": 220, "color": colours.INK, "strokeWidth": 1.3, "opacity": 1}


def _layers(
    narrator: Narrator, score: str, candidates: list[CandidateRecord], drawn: list[str], *, x: Chart, y: Chart
) -> list[Chart]:
    """The lines of one pipeline, with a ring around the chosen candidate. `drawn` are the methods of the legend."""
    data: charts.Columns = {
        "k": [candidate.k for candidate in candidates],
        "y": [candidate.scores[score] for candidate in candidates],
        "method": [narrator.methods.index(candidate.method) for candidate in candidates],
        "series": [drawn.index(candidate.method) for candidate in candidates],
        "tip": [
            f"{narrator.label(candidate)}\n{score_cell(narrator, candidate, score).text}" for candidate in candidates
        ],
    }
    series = range(len(narrator.methods))
    colour = charts.coloured("method", series, [colours.of_series(position) for position in series])
    shape = charts.coloured("method", series, _SHAPES)
    dash = charts.coloured("method", series, _DASHES)

    layers = []
    chosen = narrator.chosen
    if chosen in candidates:
        layers.append(charts.layer(_RING, {"k": [chosen.k], "y": [chosen.scores[score]]}, x=x, y=y))
    layers.append(charts.layer(_LINE, data, _UNLESS_HIDDEN, x=x, y=y, color=colour, strokeDash=dash))
    layers.append(charts.layer(_POINT, data, _UNLESS_HIDDEN, x=x, y=y, color=colour, shape=shape))
    return layers


def _legend(narrator: Narrator, drawn: list[str]) -> list[LegendEntry]:
    if len(narrator.methods) < 2:
        return []
    return [LegendEntry(colours.of_series(narrator.methods.index(method)), narrator.method(method)) for method in drawn]


def _figure(narrator: Narrator, score: str, note: str, scale: Chart | None = None) -> Iterator[Figure]:
    """Nothing unless the score is known for two values of k. Without a `scale`, all panels span the same range."""
    scored = []
    values = []
    for candidate in narrator.results.candidates:
        value = candidate.scores.get(score)
        if value is not None and candidate.k:
            scored.append(candidate)
            values.append(value)
    ks = sorted({candidate.k for candidate in scored})
    if len(ks) < 2:
        return

    scale = scale or {"domain": [min(values), max(values)], "nice": True}
    x = charts.counts("k", ks, "k")
    y = charts.amount("y", narrator.term("score", score), **scale)
    height = 170 if len(narrator.results.pipelines) > 1 else 230
    drawn = [method for method in narrator.methods if any(candidate.method == method for candidate in scored)]
    panels = []
    for pipeline in dict.fromkeys(candidate.pipeline for candidate in scored):
        within = [candidate for candidate in scored if candidate.pipeline == pipeline]
        panel = charts.panel(_layers(narrator, score, within, drawn, x=x, y=y), height, narrator.pipeline(pipeline))
        panels.append(panel | {"params": [{"name": "hidden", "value": []}]})
    yield Figure(
        key=f"{score}-by-k".replace("_", "-"),
        title=narrator.text(f"curve_{score}"),
        note=note,
        panels=panels,
        columns=charts.across(len(panels)),
        legend=_legend(narrator, drawn),
        hideable=True,
    )


def _elbow_note(narrator: Narrator) -> str:
    choice = choice_for_chosen(narrator)
    if choice is None or not choice.picks or narrator.chosen.scores.get("within_ss") is None:
        return ""
    k = choice.k_by("elbow")
    code = "elbow_at" if k else "elbow_none"
    note = narrator.text(code, k=k, pipeline=choice.pipeline, method=narrator.method(choice.method))
    bends_where_it_starts = k == 2 and all(candidate.k != 1 for candidate in narrator.results.candidates)
    return narrator.sentences(note, narrator.text("elbow_from_one") if bends_where_it_starts else "")


def _peak_note(narrator: Narrator) -> str:
    choice = choice_for_chosen(narrator)
    if choice is None or not choice.k_by("silhouette"):
        return ""
    method = narrator.method(choice.method)
    return narrator.text("silhouette_peak", k=choice.k_by("silhouette"), pipeline=choice.pipeline, method=method)


def blocks(narrator: Narrator) -> Iterator[Block]:
    note = narrator.sentences(_elbow_note(narrator), narrator.text("elbow_note"))
    yield from _figure(narrator, "within_ss", note, scale={"zero": True})

    r2 = narrator.chosen.scores.get("r2")
    note = "" if r2 is None else narrator.text("r2_note", k=narrator.chosen.k, share=r2)
    yield from _figure(narrator, "r2", note)

    caution = narrator.text("own_space") if len(narrator.results.pipelines) > 1 else ""
    yield from _figure(narrator, "silhouette", narrator.sentences(_peak_note(narrator), caution))

    yield from _figure(narrator, "bic", narrator.text("bic_note"), scale={"zero": False})
