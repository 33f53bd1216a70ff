"""How the units of a panel pass from cluster to cluster."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Panel

_MOST_STAYS = 8


@dataclass(frozen=True, kw_only=True)
class Mover:
    """A unit that was in more than one cluster."""

    unit: str
    moves: int
    last: int
    clusters: list[int]
    """Its first few, in turn."""
    since: list[int]
    """The period in which it came into each, as a position."""


@dataclass(frozen=True, kw_only=True)
class Transitions:
    """Label 0 is noise."""

    sizes: list[list[int]]
    """Periods by labels."""
    table: list[list[int]]
    """A unit's label in one period by its label in the next that it has a row for."""
    moved: int
    """How many units were in more than one cluster."""
    movers: list[Mover]
    """Those that did not end where they began come first."""


def transitions(panel: Panel, labels: Ints, k: int, most_movers: int) -> Transitions:
    order = np.lexsort((panel.period_of, panel.unit_of))
    units = panel.unit_of[order]
    periods = panel.period_of[order]
    labels = labels[order]

    sizes = np.zeros((len(panel.periods), k + 1), np.int64)
    np.add.at(sizes, (periods, labels), 1)
    follows = np.flatnonzero(units[1:] == units[:-1]) + 1
    table = np.zeros((k + 1, k + 1), np.int64)
    np.add.at(table, (labels[follows - 1], labels[follows]), 1)

    arrives = np.ones(len(labels), bool)
    arrives[follows] = labels[follows] != labels[follows - 1]
    arrivals = np.flatnonzero(arrives)
    stays = np.bincount(units[arrivals])
    ends = stays.cumsum()
    starts = ends - stays
    moving = np.flatnonzero(stays > 1)
    returned = labels[arrivals[starts[moving]]] == labels[arrivals[ends[moving] - 1]]
    movers = []
    for unit in moving[np.argsort(returned, kind="stable")][:most_movers]:
        own = arrivals[starts[unit] : ends[unit]]
        mover = Mover(
            unit=panel.units[unit],
            moves=len(own) - 1,
            last=int(labels[own[-1]]),
            clusters=labels[own[:_MOST_STAYS]].tolist(),
            since=periods[own[:_MOST_STAYS]].tolist(),
        )
        movers.append(mover)
    return Transitions(sizes=sizes.tolist(), table=table.tolist(), moved=len(moving), movers=movers)
