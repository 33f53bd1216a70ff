"""The sections of a report, in order."""

from ksweep.report.blocks import Section
from ksweep.report.context import Context
from ksweep.report.sections import answer, choice, clusters, data, evidence, geography, method, reductions, shape

_PARTS = {
    "answer": [answer],
    "clusters": [clusters],
    "map": [geography],
    "shape": [shape],
    "comparison": [choice, evidence],
    "data": [data],
    "reductions": [reductions],
    "method": [method],
}
SWITCHED = ("clusters", "map", "shape")
"""These stand together, under the page's switch. No other section may hold a `Varying` block."""


def sections(c: Context) -> list[Section]:
    found = {key: [block for part in parts for block in part.blocks(c)] for key, parts in _PARTS.items()}
    return [Section(key, c.t(f"section_{key}"), blocks) for key, blocks in found.items() if blocks]
