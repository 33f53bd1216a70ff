"""Colours for every candidate's clusters, such that a cluster keeps its colour when the reader switches candidate.

The chosen clusters have the colours of their numbers. Every other candidate borrows from the nearest ones that already
have colours: its neighbour in k, and those of its own k in the chosen series and in the one coloured last. A series
is a pipeline with an algorithm.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ksweep.report import colours
from ksweep.result.schema.details import CandidateDetails
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Ints

_NEIGHBOUR_WEIGHT = 3
"""The neighbour in k counts more, since readers change k most."""


class _Lender(NamedTuple):
    labels: Ints
    colours: list[int]
    """By label."""
    weight: int


def _dealt(k: int, shared_rows: Counter[tuple[int, int]], lenders_colours: set[int]) -> list[int]:
    """Each label's colour, as a number. `shared_rows` counts the rows of each label that have had each colour."""
    taken: dict[int, int] = {0: 0}
    for (label, colour), _ in shared_rows.most_common():
        if label not in taken and colour not in taken.values():
            taken[label] = colour
    for label in range(1, k + 1):
        if label not in taken:
            fresh = (colour for colour in range(1, colours.CLUSTER_COUNT + 1) if colour not in lenders_colours)
            taken[label] = next(colour for colour in chain(fresh, count(1)) if colour not in taken.values())
    return [taken[label] for label in range(k + 1)]


def _borrowed(k: int, labels: Ints, lenders: list[_Lender]) -> list[int]:
    shared_rows: Counter[tuple[int, int]] = Counter()
    for lender in lenders:
        for label, counts in enumerate(cross_table(labels, lender.labels).tolist()):
            for colour, rows in zip(lender.colours, counts, strict=False):
                if rows:
                    shared_rows[label, colour] += lender.weight * rows
    return _dealt(k, shared_rows, {colour for lender in lenders for colour in lender.colours})


def palettes(
    candidates: Sequence[CandidateRecord], chosen: CandidateRecord, details: Mapping[str, CandidateDetails]
) -> dict[str, list[str]]:
    """By candidate, and then by label, so that 0 is noise."""

    def series(candidate: CandidateRecord) -> tuple[str, str]:
        return candidate.pipeline, candidate.method

    labels = {candidate.name: np.array(details[candidate.name].labels) for candidate in candidates}
    numbers = {chosen.name: list(range(chosen.k + 1))}
    chosen_series = [chosen]
    coloured = {series(chosen): chosen_series}
    last_of_k: dict[int, list[CandidateRecord]] = defaultdict(list)
    nearest_first = sorted(candidates, key=lambda one: (series(one) != series(chosen), abs(one.k - chosen.k)))
    for candidate in nearest_first:
        if candidate is chosen:
            continue
        own_series = coloured.setdefault(series(candidate), [])
        lenders = []
        for earlier, weight in ((own_series, _NEIGHBOUR_WEIGHT), (chosen_series, 1), (last_of_k[candidate.k], 1)):
            if earlier:
                nearest = min(earlier, key=lambda one: abs(one.k - candidate.k)).name
                lenders.append(_Lender(labels[nearest], numbers[nearest], weight))
        numbers[candidate.name] = _borrowed(candidate.k, labels[candidate.name], lenders)
        own_series.append(candidate)
        last_of_k[candidate.k] = [candidate]
    return {name: [colours.of_cluster(number) for number in by_label] for name, by_label in numbers.items()}
