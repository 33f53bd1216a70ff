"""A cluster has one colour everywhere. The first seven are Okabe and Ito's, for colour-blind readers."""

from functools import cache

_CLUSTERS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e0d030"),
    *("#332288", "#882255", "#999933", "#44aa99", "#663300", "#aa4499", "#117733", "#eeaabb", "#222222"),
)
CLUSTER_COUNT = len(_CLUSTERS)
INK = "#1c2530"
MUTED = "#5d6875"
FILL = "#8494a7"
LAND = "#e9ecef"
NOISE = "#a9afb6"
SERIES = ("#26323f", "#a8552a", "#7b5ea7", "#5f8a3c", "#b0416b", "#8a97a5", "#2a7f86", "#a08a1e")
"""For algorithms. They are darker and duller than the clusters' colours."""
SEQUENTIAL = ("#12406b", "#2f6ea5", "#62a0cc", "#a3c8e4", "#d3e5f3")
DIVERGING = ("#3b6491", "#f7f7f5", "#b5502f")


def of_cluster(label: int) -> str:
    return _CLUSTERS[(label - 1) % CLUSTER_COUNT] if label else NOISE


def of_series(position: int) -> str:
    return SERIES[position % len(SERIES)]


@cache
def ink_on(colour: str) -> str:
    """Black or white, whichever can be read on this colour."""
    red, green, blue = bytes.fromhex(colour[1:])
    brightness = 0.299 * red + 0.587 * green + 0.114 * blue
    return INK if brightness > 135 else "#ffffff"
