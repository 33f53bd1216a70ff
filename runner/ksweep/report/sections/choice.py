"""How many clusters: the scores over k, what each rule picks, and every candidate's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Candidate, Cell, Figure, Heading, Spec, Table, number, percent
from ksweep.report.context import Context

_MAIN = ("silhouette", "r2", "within_ss", "calinski_harabasz", "davies_bouldin")
_PLACES = {"r2": 4, "semipartial_r2": 4, "silhouette": 3, "adjusted_rand": 3, "ami": 3, "ccc": 2, "separation": 2}
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")
_DASHES = ([1, 0], [5, 3], [2, 2])


def across(count: int) -> int:
    """How many panels go in a row."""
    return 2 if count == 4 else min(count, 3)


def _curves(c: Context, score: str, note: str, shared: bool = True) -> Iterator[Block]:
    """A panel for each pipeline, and a line for each algorithm."""
    known = [item for item in c.candidates.values() if item["scores"].get(score) is not None]
    if len(ks := sorted({item["k"] for item in known})) < 2:
        return
    methods = list(dict.fromkeys(item["method"] for item in c.candidates.values()))
    cycle = range(len(methods))
    colour = charts.coloured("method", cycle, [colours.SERIES[i % len(colours.SERIES)] for i in cycle])
    values, title = [item["scores"][score] for item in known], c.word("score", score)
    scale: dict[str, Any] = {"domain": [min(values), max(values)], "nice": True} if shared else {"zero": score != "bic"}
    x, y, panels = charts.counts("k", ks, "k"), charts.amount("y", title, **scale), []
    for pipeline in dict.fromkeys(item["pipeline"] for item in known):
        own = [item for item in known if item["pipeline"] == pipeline]
        data = {
            "k": [item["k"] for item in own],
            "y": [item["scores"][score] for item in own],
            "method": [methods.index(item["method"]) for item in own],
            "tip": [f"{c.label(item)}\n{c.score(item, score, _PLACES.get(score)).text}" for item in own],
        }
        shape, dash = charts.coloured("method", cycle, _SHAPES), charts.coloured("method", cycle, _DASHES)
        layers = [
            charts.layer({"type": "line", "strokeWidth": 1.5}, data, x=x, y=y, color=colour, strokeDash=dash),
            charts.layer({"type": "point", "filled": True, "opacity": 1}, data, x=x, y=y, color=colour, shape=shape),
        ]
        if any(item is c.chosen for item in own):
            ring = {"type": "point", "size": 220, "color": colours.INK, "strokeWidth": 1.3, "opacity": 1}
            layers.insert(0, charts.layer(ring, {"k": [c.chosen["k"]], "y": [c.chosen["scores"][score]]}, x=x, y=y))
        panels.append(charts.panel(layers, 170 if len(c.results["pipelines"]) > 1 else 230, pipeline))
    drawn = {item["method"] for item in known}
    legend = [(colours.SERIES[i % len(colours.SERIES)], c.method(m)) for i, m in enumerate(methods) if m in drawn]
    key, legend = f"{score}-by-k".replace("_", "-"), legend if len(methods) > 1 else []
    yield Figure(key, c.t(f"curve_{score}"), note, panels, across(len(panels)), legend)


def _own_choice(c: Context) -> dict[str, Any]:
    """The rules' picks in the chosen pipeline; for the chosen algorithm, if there are any."""
    found = (x for x in c.evidence["choice_of_k"] if x["pipeline"] == c.chosen["pipeline"])
    return max(found, key=lambda x: x["method"] == c.chosen["method"], default={"picks": [], "method": ""})


def _scores_by_k(c: Context) -> Iterator[Block]:
    mine = _own_choice(c)
    picks = {pick["rule"]: pick["k"] for pick in mine["picks"]}
    where = {"pipeline": c.chosen["pipeline"], "method": c.method(mine["method"])}
    elbow = c.t("elbow_at" if picks.get("elbow") else "elbow_none", k=picks.get("elbow"), **where)
    yield from _curves(c, "within_ss", c.sentences(elbow if picks else "", c.t("elbow_note")), shared=False)
    r2 = c.chosen["scores"].get("r2")
    yield from _curves(c, "r2", c.t("r2_note", k=c.chosen["k"], share=r2) if r2 is not None else "")
    peak = c.t("silhouette_peak", k=picks["silhouette"], **where) if picks.get("silhouette") else ""
    yield from _curves(c, "silhouette", c.sentences(peak, c.t("own_space") if len(c.results["pipelines"]) > 1 else ""))
    yield from _curves(c, "bic", c.t("bic_note"), shared=False)


def _simulated(c: Context, rule: str, points: list[dict[str, Any]], pick: int | None) -> Spec:
    points = [point for point in points if point["value"] is not None]
    data = {"k": [point["k"] for point in points], "y": [point["value"] for point in points]}
    data |= {name: [p["value"] + sign * (p["se"] or 0) for p in points] for name, sign in (("low", -1), ("high", 1))}
    data["tip"] = [f"k = {point['k']}\n{point['value']:.3f}" for point in points]
    x, ink = charts.counts("k", data["k"], "k"), colours.INK
    layers = [
        charts.layer({"type": "line", "color": ink, "point": {"color": ink}}, data, x=x, y=charts.amount("y")),
        charts.layer({"type": "rule", "color": ink}, data, x=x, y=charts.field("low"), y2={"field": "high"}),
        *[charts.guide("y", 0.8)] * (rule == "prediction_strength"),
    ]
    return charts.panel(layers, 150, c.word("score", rule), c.t("picks", k=pick) if pick else "")


def _rules(c: Context) -> Iterator[Block]:
    choices = [x for x in c.evidence["choice_of_k"] if any(pick["k"] for pick in x["picks"])]
    if not choices:
        return
    picks = [{pick["rule"]: pick for pick in choice["picks"]} for choice in choices]
    rules = dict.fromkeys(rule for own in picks for rule, pick in own.items() if pick["k"] or rule == "elbow")

    def picked(pick: dict[str, Any] | None) -> Cell:
        pick = pick or {"k": None, "note": None}
        found = number(pick["k"], hint=c.message(pick["note"]) if pick["note"] else "")
        return found._replace(text=f"{found.text}*") if pick["k"] and pick["note"] else found

    rows = [
        [choice["pipeline"], c.method(choice["method"]), *(picked(own.get(rule)) for rule in rules)]
        for choice, own in zip(choices, picks, strict=True)
    ]
    mine = _own_choice(c)
    votes = Counter(pick["k"] for pick in mine["picks"] if pick["k"])
    tally = c.t("votes", count=votes[c.chosen["k"]], total=votes.total(), k=c.chosen["k"]) if votes else ""
    head = [c.t("pipeline"), c.t("algorithm"), *(c.word("score", rule) for rule in rules)]
    edge = c.t("rules_edge") if any(pick["k"] and pick["note"] for own in picks for pick in own.values()) else ""
    note = c.sentences(tally, c.t("rules_note"), edge)
    marked = choices.index(mine) if mine in choices else None
    yield Table("choice-of-k", c.t("rules_title"), head, rows, note, marked=marked)
    for choice, own in zip(choices, picks, strict=True):
        drawn = [rule for rule in ("gap", "prediction_strength") if any(p["value"] is not None for p in choice[rule])]
        if drawn and (choice is mine or not mine.get("gap")):
            panels = [_simulated(c, rule, choice[rule], own.get(rule, {}).get("k")) for rule in drawn]
            note = c.t("simulated_note", pipeline=choice["pipeline"])
            yield Figure("gap", c.t("simulated_title"), note, panels, len(panels))
            break


def _listing(c: Context, key: str, scores: list[str], more: dict[str, Any], folded: bool) -> Table:
    items: list[Candidate] = list(c.candidates.values())
    head = [*map(c.t, ("pipeline", "algorithm", "k")), *(c.word("score", name) for name in scores), *map(c.t, more)]
    rows = [
        [item["pipeline"], c.method(item["method"]), number(item["k"])]
        + [c.score(item, name, _PLACES.get(name)) for name in scores]
        + [of(item) for of in more.values()]
        for item in items
    ]
    why: dict[str, dict[str, None]] = defaultdict(dict)
    for item in items:
        for name in scores:
            if message := item["undefined_messages"].get(name):
                why[c.message(message)][c.word("score", name)] = None
    notes = [c.t("undefined", scores=list(names), reason=reason) for reason, names in why.items()]
    notes += [c.t("sampled_note")] * ("silhouette" in scores and any(item["sampled"] for item in items))
    title = c.t(f"{key}_title".replace("-", "_"))
    return Table(key, title, head, rows, c.sentences(*notes), folded, items.index(c.chosen))


def _candidates(c: Context) -> Iterator[Block]:
    items = c.candidates.values()
    names = dict.fromkeys(name for item in items for name in item["scores"])
    more: dict[str, Any] = {}
    if any(item["noise"] for item in items):
        more["noise"] = lambda item: percent(item["noise_share"])
    if any(item["distance"] != "euclidean" for item in items):
        more["distance"] = lambda item: c.word("distance", item["distance"])
    yield _listing(c, "scores", [name for name in _MAIN if name in names], more, len(items) > 20)
    yield _listing(c, "further-scores", [name for name in names if name not in _MAIN], {}, True)
    yield _listing(c, "all-sizes", [], {"sizes": lambda item: c.sizes(item, 30)}, True)
    if skipped := [[entry["name"], c.message(entry["message"])] for entry in c.results["skipped"]]:
        yield Table("skipped", c.t("left_undone"), [c.t("candidate"), c.t("reason")], skipped, folded=len(skipped) > 6)


def blocks(c: Context) -> Iterator[Block]:
    if by_k := [*_scores_by_k(c), *_rules(c)]:
        yield from (Heading(c.t("how_many")), *by_k)
    yield Heading(c.t("all_candidates"))
    yield from _candidates(c)
