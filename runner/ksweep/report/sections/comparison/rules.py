"""The k that each rule picks, and the curves of the rules that simulate."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Cell, Chart, Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.usual_rules import choice_for_chosen, picks_by_method, votes
from ksweep.result.schema.results import ChoiceOfKRecord, PickRecord, SimulatedPoint
from ksweep_steps.verdict.thresholds import STRONG_PREDICTION

_LINE = {"type": "line", "color": colours.INK, "point": {"color": colours.INK}}
_ERROR_BAR = {"type": "rule", "color": colours.INK}


def _pick_cell(narrator: Narrator, pick: PickRecord | None) -> Cell:
    """Starred if the rule has a remark on the k that it picks."""
    if pick is None:
        return number(None)
    if pick.note is None:
        return number(pick.k)
    figure = number(pick.k, hint=narrator.message(pick.note))
    return figure._replace(text=f"{figure.text}*") if pick.k else figure


def _votes_note(narrator: Narrator) -> str:
    counted = votes(narrator)
    if not counted:
        return ""
    chosen = narrator.chosen
    return narrator.text("votes", pipeline=chosen.pipeline, count=counted[chosen.k], total=counted.total(), k=chosen.k)


def _picks_table(narrator: Narrator, choices: list[ChoiceOfKRecord]) -> Table:
    picks = [pick for choice in choices for pick in choice.picks]
    rules = dict.fromkeys(pick.rule for pick in picks if pick.k or pick.rule == "elbow")
    lines = {
        (choice.pipeline, method): by_rule
        for choice in choices
        for method, by_rule in picks_by_method(narrator, choice).items()
        if any(pick.k for pick in by_rule.values())
    }
    rows: list[Row] = [
        [
            narrator.pipeline(pipeline),
            narrator.method(method),
            *(_pick_cell(narrator, by_rule.get(rule)) for rule in rules),
        ]
        for (pipeline, method), by_rule in lines.items()
    ]
    starred = any(pick.k and pick.note for pick in picks)
    note = narrator.sentences(
        _votes_note(narrator),
        narrator.text("rules_note"),
        narrator.text("rules_edge") if starred else "",
    )
    chosen = (narrator.chosen.pipeline, narrator.chosen.method)
    return Table(
        key="choice-of-k",
        title=narrator.text("rules_title"),
        head=[*narrator.texts("pipeline", "algorithm"), *(narrator.term("score", rule) for rule in rules)],
        rows=rows,
        note=note,
        marked=list(lines).index(chosen) if chosen in lines else None,
    )


def _simulated_panel(narrator: Narrator, rule: str, points: list[SimulatedPoint], picked: int | None) -> Chart:
    """Each value with a bar of one standard error either way."""
    values = {point.k: point.value for point in points if point.value is not None}
    errors = {point.k: point.se or 0 for point in points}
    data: charts.Columns = {
        "k": list(values),
        "y": list(values.values()),
        "low": [value - errors[k] for k, value in values.items()],
        "high": [value + errors[k] for k, value in values.items()],
        "tip": [f"k = {k}\n{value:.3f}" for k, value in values.items()],
    }
    x = charts.counts("k", list(values), "k")
    layers = [
        charts.layer(_LINE, data, x=x, y=charts.amount("y")),
        charts.layer(_ERROR_BAR, data, x=x, y=charts.field("low"), y2={"field": "high"}),
    ]
    if rule == "prediction_strength":
        layers.append(charts.guide("y", STRONG_PREDICTION))
    subtitle = narrator.text("picks", k=picked) if picked else ""
    return charts.panel(layers, 150, narrator.term("score", rule), subtitle)


def _simulated(narrator: Narrator, choices: list[ChoiceOfKRecord]) -> Iterator[Figure]:
    """For the chosen candidate's pipeline and algorithm if they have a gap curve, else for the first with a curve."""
    for_chosen = choice_for_chosen(narrator)
    if for_chosen and for_chosen.gap:
        choices = [choice for choice in choices if choice is for_chosen]
    for choice in choices:
        curves = {"gap": choice.gap, "prediction_strength": choice.prediction_strength}
        panels = [
            _simulated_panel(narrator, rule, points, choice.k_by(rule))
            for rule, points in curves.items()
            if any(point.value is not None for point in points)
        ]
        if panels:
            note = narrator.text("simulated_note", pipeline=choice.pipeline)
            yield Figure(
                key="gap", title=narrator.text("simulated_title"), note=note, panels=panels, columns=len(panels)
            )
            return


def blocks(narrator: Narrator) -> Iterator[Block]:
    choices = [choice for choice in narrator.evidence.choice_of_k if any(pick.k for pick in choice.picks)]
    if choices:
        yield _picks_table(narrator, choices)
        yield from _simulated(narrator, choices)
