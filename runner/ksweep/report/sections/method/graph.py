"""The study as a picture: the table, each pipeline's steps, the algorithms and the verdict, from left to right.

Positions are in columns and rows of boxes, with the table at 0, 0.
"""

from itertools import groupby
from typing import NamedTuple

from ksweep.report import charts, colours
from ksweep.report.blocks import Figure
from ksweep.report.narrator import Narrator

_BOX_WIDTH = 0.84
"""As a share of a column."""
_WIDEST_COLUMN = 190
_ROW_HEIGHT = 40
_NOT_TAKEN = "#c0c7cf"


class _Box(NamedTuple):
    x: float
    y: float
    text: str
    taken: bool
    """Whether it is on the way to the chosen candidate."""


class _Link(NamedTuple):
    x: float
    y: float
    x2: float
    y2: float
    taken: bool


class _Graph:
    def __init__(self) -> None:
        self.boxes: list[_Box] = []
        self.links: list[_Link] = []

    def add(self, box: _Box, *parents: _Box) -> _Box:
        """The box, linked from each of its parents."""
        self.boxes.append(box)
        for parent in parents:
            start = parent.x + _BOX_WIDTH / 2
            end = box.x - _BOX_WIDTH / 2
            self.links.append(_Link(x=start, y=parent.y, x2=end, y2=box.y, taken=parent.taken and box.taken))
        return box


def _centred(position: int, count: int) -> float:
    return position - (count - 1) / 2


def _graph(narrator: Narrator, name_column: int) -> _Graph:
    """The pipelines' names stand in `name_column`, after the steps of the longest."""
    graph = _Graph()
    table = graph.add(_Box(x=0, y=0, text=narrator.text("the_table"), taken=True))

    pipelines = narrator.results.pipelines
    spaces = []
    for position, (name, pipeline) in enumerate(pipelines.items()):
        y = _centred(position, len(pipelines))
        taken = name == narrator.chosen.pipeline
        steps = [narrator.term("step", kind) for kind, _ in groupby(step.kind for step in pipeline.steps)]
        if not steps and name_column > 1:
            steps = [narrator.text("no_steps")]
        previous = table
        for x, step in enumerate(steps, 1):
            previous = graph.add(_Box(x=x, y=y, text=step, taken=taken), previous)
        spaces.append(graph.add(_Box(x=name_column, y=y, text=narrator.pipeline(name), taken=taken), previous))

    algorithms = []
    for position, method in enumerate(narrator.methods):
        y = _centred(position, len(narrator.methods))
        box = _Box(x=name_column + 1.3, y=y, text=narrator.method(method), taken=method == narrator.chosen.method)
        algorithms.append(graph.add(box, *spaces))

    graph.add(_Box(x=name_column + 2.5, y=0, text=narrator.text("the_verdict"), taken=True), *algorithms)
    return graph


def figure(narrator: Narrator) -> Figure:
    pipelines = narrator.results.pipelines
    name_column = max(len(pipeline.steps) for pipeline in pipelines.values()) + 1
    rows = max(len(pipelines), len(narrator.methods))
    column_width = min(_WIDEST_COLUMN, charts.WIDTH / (name_column + 3))
    box_width = _BOX_WIDTH * column_width

    graph = _graph(narrator, name_column)
    boxes = charts.by_columns([box._replace(text=charts.short(box.text, box_width - 4)) for box in graph.boxes])
    links = charts.by_columns(sorted(graph.links, key=lambda link: link.taken))  # the way taken is drawn on top
    x = charts.bare("x", -0.45, name_column + 2.95)
    y = charts.bare("y", rows / 2, -rows / 2)
    stroke = charts.coloured("taken", [True, False], [colours.INK, _NOT_TAKEN])
    frame = {"type": "rect", "width": box_width, "height": 26, "cornerRadius": 4, "fill": "#f6f8fa"}
    layers = [
        charts.layer({"type": "rule"}, links, x2={"field": "x2"}, y2={"field": "y2"}, stroke=stroke, x=x, y=y),
        charts.layer(frame, boxes, stroke=stroke, x=x, y=y),
        charts.layer({"type": "text", "fontSize": 10.5}, boxes, text={"field": "text"}, x=x, y=y),
    ]
    return Figure(
        key="study",
        title=narrator.text("graph_title"),
        note=narrator.text("graph_note", count=len(narrator.candidates)),
        panels=[charts.drawing(layers, column_width * (name_column + 3.4), _ROW_HEIGHT * rows, least=700)],
    )
