"""The first screen: what to use, why, and how far to trust it."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Candidate, Cell, Chips, Points, Table, Text, Tile, Tiles, number, percent
from ksweep.report.context import Context

LEVEL = 0.05
STABLE, _DOUBTFUL = 0.75, 0.6
"""Hennig's (2007) marks for the Jaccard index."""
_SILHOUETTES = ((0.7, "strong", "good"), (0.5, "reasonable", "good"), (0.25, "weak", "fair"), (-2, "none", "poor"))
"""After Kaufman and Rousseeuw (1990)."""


def least_stable(item: Candidate) -> float | None:
    return min((x for x in (item["stability"] or {}).get("jaccard", []) if x is not None), default=None)


def headline(c: Context) -> str:
    item = c.chosen
    code = "headline_unsound" if not item["sound"] else "headline"
    return c.t(code, k=item["k"], method=c.method(item["method"]), pipeline=item["pipeline"])


def scope(c: Context) -> str:
    dataset = c.results["dataset"]
    sizes = {"rows": dataset["rows_used"], "columns": len(dataset["features"]), "candidates": len(c.candidates)}
    return c.t("scope", data=c.stored.old_run["data"]["name"], pipelines=len(c.results["pipelines"]), **sizes)


def _tiles(c: Context) -> Iterator[Tile]:
    item, structure = c.chosen, c.results["verdict"]["structure"]
    if (width := item["scores"].get("silhouette")) is not None:
        grade, tone = next((grade, tone) for least, grade, tone in _SILHOUETTES if width > least)
        yield Tile(c.t("score_silhouette"), f"{'≈ ' * item['sampled']}{width:.3f}", c.t(f"tile_{grade}"), tone)
    if (r2 := item["scores"].get("r2")) is not None:
        yield Tile(c.t("score_r2"), f"{r2:.3f}", c.t("tile_r2", share=r2))
    if (low := least_stable(item)) is not None:
        tone = "good" if low >= STABLE else "fair" if low >= _DOUBTFUL else "poor"
        yield Tile(c.t("least_jaccard"), f"{low:.2f}", c.t(f"tile_stable_{tone}"), tone)
    if test := c.evidence["structure"].get(item["pipeline"]):
        real = structure and test["p"] <= LEVEL
        note = c.t("tile_real" if real else "tile_continuum")
        yield Tile(c.t("null_test"), f"p = {test['p']:.2g}", note, "good" if real else "fair")
    if item["noise"]:
        yield Tile(c.t("noise"), percent(item["noise_share"]).text, c.t("tile_noise", count=item["noise"]))
    if expected := c.results["expect"]:
        met = sum(outcome["met"] for outcome in expected)
        yield Tile(
            c.t("published"), f"{met} / {len(expected)}", c.t("tile_met"), "good" if met == len(expected) else "poor"
        )


def steps_of(c: Context, pipeline: str) -> str:
    return " → ".join(c.word("step", step["kind"]) for step in c.results["pipelines"][pipeline]["steps"]) or c.t(
        "no_steps"
    )


def _side_by_side(c: Context) -> Table:
    entrants = [c.candidates[name] for name in c.results["choice"]["ranking"]]
    at = c.evidence["finalists"].index
    columns: dict[str, list[str | Cell]] = {
        "pipeline": [item["pipeline"] for item in entrants],
        "steps": [steps_of(c, item["pipeline"]) for item in entrants],
        "algorithm": [c.method(item["method"]) for item in entrants],
        "k": [number(item["k"]) for item in entrants],
        "sizes": [c.sizes(item, 8) for item in entrants],
        "score_silhouette": [c.score(item, "silhouette") for item in entrants],
        "score_r2": [c.score(item, "r2") for item in entrants],
    }
    if any(item["stability"] for item in entrants):
        columns["least_jaccard"] = [number(least_stable(item), 2) for item in entrants]
    if len(entrants) > 1:
        agreement = c.evidence["agreement"][at(c.chosen["name"])]
        columns["agreement_with"] = [number(agreement[at(item["name"])], 3) for item in entrants]
    note, rows = c.t("side_note") if len(entrants) > 1 else "", list(zip(*columns.values(), strict=True))
    title = c.t("side_title_within" if c.results["choice"]["choose"] else "side_title")
    return Table("pipelines", title, [*map(c.t, columns)], rows, note, marked=0)


def blocks(c: Context) -> Iterator[Block]:
    verdict, choice = c.results["verdict"], c.results["choice"]
    yield Text(headline(c), "lead")
    if 1 < c.chosen["k"] <= 8:
        sized = zip(c.clusters(c.chosen), c.chosen["sizes"], strict=True)
        yield Chips([x._replace(text=c.t("sized", name=x.text, size=size)) for x, size in sized])
    if verdict["structure"] is False:
        yield Text(c.t("continuum"))
    if c.chosen["sound"] and (tiles := list(_tiles(c))):  # two outliers against the rest would score splendidly
        yield Tiles(tiles)
    overruled = verdict["best"] != c.chosen["name"]
    if overruled:
        wishes = [f"{key}: {value}" for key, value in choice["choose"].items()]
        yield Text(c.t("overruled", choose=wishes, best=c.label(c.candidates[verdict["best"]])))
    yield Points(
        c.t("why_chosen" if overruled else "why_best"), c.messages((choice if overruled else verdict)["messages"])
    )
    if c.results["findings"]:
        yield Points(c.t("findings"), c.messages(c.results["findings"]), warning=True)
    yield _side_by_side(c)
    if overruled:
        yield Points(c.t("why_free", best=c.label(c.candidates[verdict["best"]])), c.messages(verdict["messages"]))
