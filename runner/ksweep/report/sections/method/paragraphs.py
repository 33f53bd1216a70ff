"""The method in three paragraphs, as a paper would give it."""

from ksweep.report.narrator import Narrator
from ksweep.report.parts import matrix
from ksweep.report.steps import recipe

_MOST_NAMED_COLUMNS = 15


def on_the_data(narrator: Narrator) -> str:
    dataset = narrator.results.dataset
    if dataset.matrix:
        opening = matrix.described(narrator)
    else:
        columns = narrator.listing(dataset.features, _MOST_NAMED_COLUMNS)
        opening = narrator.text("method_data", rows=dataset.rows_used, columns=columns)
    dropped = dataset.rows - dataset.rows_used
    return narrator.sentences(
        opening,
        narrator.text("method_dropped", count=dropped) if dropped else "",
        *(recipe(narrator, pipeline) for pipeline in narrator.results.pipelines),
    )


def _method_with_settings(narrator: Narrator, method: str) -> str:
    first, *others = (candidate for candidate in narrator.results.candidates if candidate.method == method)
    # A setting that was derived from each space differs between pipelines, and is not the method's own.
    common = {
        option: value
        for option, value in first.params.items()
        if all(other.params.get(option) == value for other in others)
    }
    return narrator.with_settings(narrator.term("algorithm", first.algorithm), common)


def _span(ks: list[int]) -> str | list[int]:
    """Three or more in a row as a range, and others as they are."""
    unbroken = ks[-1] - ks[0] == len(ks) - 1
    return f"{ks[0]}–{ks[-1]}" if unbroken and len(ks) > 2 else ks


def on_the_algorithms(narrator: Narrator) -> str:
    candidates = narrator.results.candidates
    methods = [_method_with_settings(narrator, method) for method in narrator.methods]
    ks = sorted({candidate.k for candidate in candidates if candidate.was_given_k})
    distances = dict.fromkeys(candidate.distance for candidate in candidates)
    return narrator.sentences(
        narrator.text("method_algorithms", methods=methods),
        narrator.text("method_ks", ks=_span(ks)) if ks else "",
        narrator.text("method_count", count=len(candidates)) if len(candidates) > 1 else "",
        narrator.text("method_scores", distances=[narrator.term("distance", name) for name in distances]),
        narrator.text(f"method_{narrator.results.verdict.rule}_rule"),
        narrator.text("method_choose") if narrator.results.choice.choose else "",
    )


def on_the_evidence(narrator: Narrator) -> str:
    evidence = narrator.evidence
    resampled = any(candidate.stability for candidate in narrator.results.candidates)
    return narrator.sentences(
        narrator.text("method_stability", resamples=evidence.resamples) if resampled else "",
        narrator.text("method_null", draws=evidence.null_draws) if evidence.structure else "",
        narrator.text("method_software", version=narrator.files.run.versions["ksweep"], seed=narrator.results.seed),
    )
