"""What was done, in words and as a picture, and what is needed to do it again."""

from collections.abc import Iterator
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Heading, Table, Text
from ksweep.report.context import Context


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_setting(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_setting, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def _with_settings(c: Context, text: str, params: dict[str, Any]) -> str:
    settings = [f"{key} = {_setting(value)}" for key, value in params.items() if value not in (None, [], {})]
    return text + (c.t("bracketed", text=settings) if settings else "")


def _step(c: Context, step: dict[str, Any]) -> str:
    kind, params = step["kind"], step["params"]
    if kind == "scale":
        others = [c.t("does_scale_one", column=x, scaler=c.word("scaler", s)) for x, s in params["columns"].items()]
        return c.t("does_scale", scaler=c.word("scaler", params["default"])) + (
            c.t("bracketed", text=others) if others else ""
        )
    if kind == "composite":
        weights = params["weights"] if isinstance(params["weights"], str) else "given"
        words = {"scaler": c.word("scaler", params["normalise"]), "weights": c.t(f"weights_{weights}")}
        return c.t("does_composite", count=len(step["columns"]), indices=step["columns"], **words)
    if "loadings" in step:
        manner = [
            c.word("manner", params[key]) for key in ("extraction", "rotation") if params.get(key, "none") != "none"
        ]
        text = c.t(f"does_{kind}", count=step["components"], share=step["variance_kept"])
        return text + (c.t("bracketed", text=manner) if manner else "")
    return _with_settings(c, c.t("does_other", step=c.word("step", kind)), params)


def recipe(c: Context, pipeline: str) -> str:
    steps = [_step(c, step) for step in c.results["pipelines"][pipeline]["steps"]]
    return c.t("recipe", pipeline=pipeline, steps=c.t("then").join(steps) or c.t("does_nothing"))


def _paragraphs(c: Context) -> Iterator[str]:
    dataset, items = c.results["dataset"], c.candidates.values()
    opening = c.t(
        "method_data",
        rows=dataset["rows_used"],
        columns=c.some(dataset["features"], 15),
    )
    dropped = dataset["rows"] - dataset["rows_used"]
    yield c.sentences(
        opening,
        c.t("method_dropped", count=dropped) if dropped else "",
        *(recipe(c, p) for p in c.results["pipelines"]),
    )
    methods = []
    for method in dict.fromkeys(item["method"] for item in items):
        first, *rest = (item for item in items if item["method"] == method)
        # A setting that was derived from each space differs between pipelines, and is not the method's own.
        common = {key: x for key, x in first["params"].items() if all(item["params"].get(key) == x for item in rest)}
        methods.append(_with_settings(c, c.word("algorithm", first["algorithm"]), common))
    ks = sorted({item["k"] for item in items})
    span = f"{ks[0]}–{ks[-1]}" if len(ks) > 2 and ks[-1] - ks[0] == len(ks) - 1 else ks
    distances = [c.word("distance", name) for name in dict.fromkeys(item["distance"] for item in items)]
    yield c.sentences(
        c.t(
            "method_algorithms",
            methods=methods,
            ks=span,
        ),
        c.t("method_count", count=len(items)) if len(items) > 1 else "",
        c.t("method_scores", distances=distances),
        c.t("method_rule"),
        c.t("method_choose") if c.results["choice"]["choose"] else "",
    )
    yield c.sentences(
        c.t("method_stability", resamples=c.evidence["resamples"]) if any(item["stability"] for item in items) else "",
        c.t("method_null", draws=c.evidence["null_draws"]) if c.evidence["structure"] else "",
        c.t("method_software", version=c.stored.old_run["versions"]["ksweep"], seed=c.results["seed"]),
    )


def _graph(c: Context) -> Figure:
    """The table, each pipeline's steps, the algorithms and the verdict, from left to right."""
    pipelines = c.results["pipelines"]
    methods = list(dict.fromkeys(item["method"] for item in c.candidates.values()))
    last, rows = max(len(pipeline["steps"]) for pipeline in pipelines.values()) + 1, max(len(pipelines), len(methods))
    room = min(190, charts.WIDTH / (last + 3))
    nodes: list[tuple[float, float, str, bool]] = []
    edges: list[tuple[float, float, float, float, bool]] = []

    def node(x: float, y: float, text: str, taken: bool, *parents: tuple[float, float, bool]) -> tuple[float, float]:
        nodes.append((x, y, charts.short(text, 0.84 * room - 4), taken))
        edges.extend((px + 0.42, py, x - 0.42, y, on and taken) for px, py, on in parents)
        return x, y

    root, ends, fits = node(0, 0, c.t("the_table"), True), [], []
    for i, (name, pipeline) in enumerate(pipelines.items()):
        at, y, taken = root, i - (len(pipelines) - 1) / 2, name == c.chosen["pipeline"]
        for x, step in enumerate(pipeline["steps"], 1):
            at = node(x, y, c.word("step", step["kind"]), taken, (*at, True))
        if not pipeline["steps"] and last > 1:
            at = node(1, y, c.t("no_steps"), taken, (*at, True))
        ends.append((*node(last, y, name, taken, (*at, True)), taken))
    for i, method in enumerate(methods):
        taken = method == c.chosen["method"]
        fits.append((*node(last + 1.3, i - (len(methods) - 1) / 2, c.method(method), taken, *ends), taken))
    node(last + 2.5, 0, c.t("the_verdict"), True, *fits)
    boxes = charts.by_columns("x y text taken", nodes)
    lines = charts.by_columns("x y x2 y2 taken", sorted(edges, key=lambda e: e[4]))
    place = {"x": charts.bare("x", -0.45, last + 2.95), "y": charts.bare("y", rows / 2, -rows / 2)}
    stroke = charts.coloured("taken", [True, False], [colours.INK, "#c0c7cf"])
    box = {"type": "rect", "width": 0.84 * room, "height": 26, "cornerRadius": 4, "fill": "#f6f8fa"}
    layers = [
        charts.layer({"type": "rule"}, lines, x2={"field": "x2"}, y2={"field": "y2"}, stroke=stroke, **place),
        charts.layer(box, boxes, stroke=stroke, **place),
        charts.layer({"type": "text", "fontSize": 10.5}, boxes, text={"field": "text"}, **place),
    ]
    chart = charts.drawing(layers, room * (last + 3.4), 40 * rows, 700)
    return Figure("study", c.t("graph_title"), c.t("graph_note", count=len(c.candidates)), [chart])


def blocks(c: Context) -> Iterator[Block]:
    run = c.stored.old_run
    yield from map(Text, _paragraphs(c))
    yield _graph(c)
    yield from (Heading(c.t("the_spec")), Text(run["spec"].strip(), "code"))
    versions = c.t("comma").join(f"{name} {version}" for name, version in run["versions"].items())
    rows = [[c.t("the_table"), run["data"]["name"]], ["SHA-256", run["data"]["sha256"] or "–"]]
    rows += [[c.t("seed"), str(c.results["seed"])], [c.t("versions"), versions]]
    yield Table("provenance", c.t("provenance_title"), [c.t("item"), c.t("value")], rows)
