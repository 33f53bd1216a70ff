"""The answers worth a look, from coarse to fine, with what each adds to the one before."""

from dataclasses import dataclass

from ksweep.report.brief.trust import is_worthless
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord, SplitRecord
from ksweep_steps.verdict.rule import Flaw

_NESTED = 0.85
"""Below this, a finer answer regroups the rows rather than splitting the clusters of the coarser one."""


@dataclass(frozen=True, kw_only=True)
class Option:
    candidate: CandidateRecord
    role: str
    """Such as "Recommended" or "Finer"."""
    adds: str
    """Empty for the coarsest."""


def _adds(narrator: Narrator, split: SplitRecord) -> str:
    coarser = narrator.candidates[split.coarser]
    size = coarser.sizes[split.cluster - 1]
    strays = size - sum(split.sizes)
    parts = [*split.sizes, strays] if strays else split.sizes
    divides = len(split.into) > 1
    division = narrator.text(
        "split_by" if split.columns else "split",
        k=coarser.k,
        size=size,
        parts=" + ".join(f"{part:,}" for part in parts),
        columns=split.columns,
    )
    gain = split.r2_gain
    return narrator.sentences(
        division if divides else "",
        narrator.text("split_regroups") if split.nested < _NESTED or not divides else "",
        "" if gain is None else narrator.text("split_gain" if gain > 0 else "split_loss", points=abs(100 * gain)),
    )


def _role(narrator: Narrator, candidate: CandidateRecord) -> str:
    best = narrator.results.candidate(narrator.results.verdict.best)
    if candidate is narrator.chosen and narrator.is_asked_for:
        return "role_asked"
    if candidate is best:
        is_untrusted = {Flaw.UNSTABLE, Flaw.COLLAPSED} & set(best.flaws)
        if not best.sound or is_untrusted or (best is narrator.chosen and is_worthless(narrator)):
            return "role_least_bad"
        return "role_free" if narrator.is_asked_for else "role_best"
    if candidate.k == narrator.chosen.k:
        return "role_other"
    return "role_coarser" if candidate.k < narrator.chosen.k else "role_finer"


def options(narrator: Narrator) -> list[Option]:
    """The user's own choice comes first, if it is not among them."""
    verdict = narrator.results.verdict
    listed = [narrator.results.candidate(name) for name in verdict.shortlist]
    listed.sort(key=lambda candidate: candidate.k)
    if narrator.chosen not in listed:
        listed.insert(0, narrator.chosen)
    adds = {split.finer: _adds(narrator, split) for split in verdict.splits}
    return [
        Option(candidate=candidate, role=narrator.text(_role(narrator, candidate)), adds=adds.get(candidate.name, ""))
        for candidate in listed
    ]
