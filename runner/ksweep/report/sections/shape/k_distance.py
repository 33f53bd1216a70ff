"""The k-distance plot, from which DBSCAN's eps is read."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord


def blocks(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    distances = candidate.k_distances
    if distances is None:
        return
    eps = candidate.params["eps"]
    last = max(len(distances) - 1, 1)
    data = {"x": [i / last for i in range(len(distances))], "y": distances}
    x = charts.amount("x", narrator.text("reach_x"), {"format": "%"})
    y = charts.amount("y", narrator.text("reach_y"), zero=True)
    layers = [charts.layer({"type": "line", "color": colours.INK}, data, x=x, y=y), charts.guide("y", eps)]
    note = narrator.text(
        "reach_note", eps=number(eps).text, least=candidate.params["min_samples"], share=candidate.noise_share
    )
    yield Figure(key="k-distance", title=narrator.text("reach_title"), note=note, panels=[charts.panel(layers, 200)])
