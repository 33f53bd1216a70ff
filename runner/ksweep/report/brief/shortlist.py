"""The answers worth a look, from coarse to fine, with what each adds to the one before."""

from dataclasses import dataclass

from ksweep.report.brief.trust import is_worthless
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord, SplitRecord
from ksweep_steps.verdict.rule import Flaw


@dataclass(frozen=True, kw_only=True)
class Option:
    candidate: CandidateRecord
    role: str
    """Such as "Recommended" or "Finer"."""
    adds: str
    """Empty for the coarsest."""


def _gain(narrator: Narrator, coarser: CandidateRecord, finer: CandidateRecord) -> str:
    """Only within one pipeline, since R² cannot be compared between two."""
    before = coarser.scores.get("r2")
    after = finer.scores.get("r2")
    if coarser.pipeline != finer.pipeline or before is None or after is None:
        return ""
    return narrator.text("split_gain" if after > before else "split_loss", points=abs(100 * (after - before)))


def _adds(narrator: Narrator, split: SplitRecord) -> str:
    """A cluster is said to split into parts only if those are whole clusters of the finer answer."""
    coarser = narrator.candidates[split.coarser]
    finer = narrator.candidates[split.finer]
    size = coarser.sizes[split.cluster - 1]
    parts = [finer.sizes[label - 1] for label in split.into]
    if len(parts) < 2:
        code = "split_regroups"
    else:
        code = "split" if parts == split.sizes and sum(parts) == size else "split_roughly"
    if split.columns and len(parts) > 1:
        code = f"{code}_by"
    sums = " + ".join(f"{part:,}" for part in parts)
    division = narrator.text(code, k=coarser.k, size=size, parts=sums, columns=split.columns)
    return narrator.sentences(division, _gain(narrator, coarser, finer))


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
