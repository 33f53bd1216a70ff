"""Colours for every candidate's clusters, such that a cluster keeps its colour when the reader switches candidate.

The chosen clusters have the colours of their numbers, and lend them to their partners in every other candidate. These
are the pairs by which rows are said to stay or move. A cluster with no partner there takes the colour of its partner
at the neighbouring k, if that is free.
"""

from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from ksweep.report import colours
from ksweep.result.schema.details import CandidateDetails
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores.agreement import cross_table, paired

_Numbers = dict[int, int]
"""The number of each label's colour."""


def _dealt(k: int, from_chosen: _Numbers, from_neighbour: _Numbers, chosen_k: int) -> _Numbers:
    """A colour of the chosen clusters goes to its partner alone."""
    numbers = {0: 0} | from_chosen
    for label, colour in from_neighbour.items():
        if label not in numbers and colour > chosen_k:
            numbers[label] = colour
    for label in range(1, k + 1):
        if label not in numbers:
            numbers[label] = next(colour for colour in count(chosen_k + 1) if colour not in numbers.values())
    return numbers


def palettes(
    candidates: Sequence[CandidateRecord], chosen: CandidateRecord, details: Mapping[str, CandidateDetails]
) -> dict[str, list[str]]:
    """By candidate, and then by label, so that 0 is noise."""
    labels = {candidate.name: np.array(details[candidate.name].labels) for candidate in candidates}

    def partners(lender: CandidateRecord, candidate: CandidateRecord) -> dict[int, int]:
        """The lender's label for each of the candidate's."""
        pairs = paired(cross_table(labels[lender.name], labels[candidate.name]))
        return {own: theirs for theirs, own in pairs.items()}

    numbers: dict[str, _Numbers] = {}
    next_smaller: dict[tuple[str, str], CandidateRecord] = {}
    for candidate in sorted(candidates, key=lambda own: own.k):
        series = (candidate.pipeline, candidate.method)
        neighbour = next_smaller.get(series, candidate)
        lent = numbers.get(neighbour.name, {})
        from_neighbour = {own: lent[theirs] for own, theirs in partners(neighbour, candidate).items() if lent}
        numbers[candidate.name] = _dealt(candidate.k, partners(chosen, candidate), from_neighbour, chosen.k)
        next_smaller[series] = candidate
    return {name: [colours.of_cluster(own[label]) for label in sorted(own)] for name, own in numbers.items()}
