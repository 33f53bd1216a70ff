"""The paper's account of the clustering methods: only those that were used, each with its formula."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Formula, Heading, Text
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.verdict.rule import RULE

_BY_UPDATE = ("centroid", "median", "ward.D", "ward.D2")
"""These linkages are given by an update formula, so the text says which distances it starts from."""


def _distances(author: Author) -> Iterator[Block]:
    distances = list(dict.fromkeys(candidate.distance for candidate in author.tried))
    for distance in distances:
        name = author.distance(distance)
        methods = dict.fromkeys(candidate.method for candidate in author.tried if candidate.distance == distance)
        users = [author.method(method) for method in methods]
        used_by = author.text("used_by", methods=author.series(users)) if len(distances) > 1 else ""
        if distance == "given":
            yield Text(author.text(f"measures_{author.results.dataset.matrix}"), "symbols")
            continue
        if distance not in formulas.DISTANCES:
            yield author.paragraph(author.text("measures_plain", distance=name, used_by=used_by))
            continue
        code = "measures_r" if "correlation" in distance else "measures"
        yield Text(author.text(code, distance=name, used_by=used_by), "symbols")
        yield Formula(formulas.DISTANCES[distance])


def _starts_squared(candidate: CandidateRecord) -> bool:
    params = candidate.params
    by_centres = params["linkage"] in ("centroid", "median") and params.get("squared") is not False
    return params["linkage"] == "ward.D2" or (by_centres and candidate.distance != "sqeuclidean")


def _trees(author: Author, trees: list[CandidateRecord]) -> Iterator[Block]:
    yield Text(author.text("explains_hierarchical", cite=author.cite("hierarchical")), "symbols")
    for candidate in trees:
        linkage = candidate.params["linkage"]
        family = linkage.partition(".")[0]
        cite = author.cite("ward") + author.cite("ward_variants") if family == "ward" else ""
        start = ""
        if linkage in _BY_UPDATE:
            start = author.text("starts_squared" if _starts_squared(candidate) else "starts_plain")
        name = author.method(candidate.method)
        yield Text(author.text(f"explains_{family}", name=name, cite=cite, start=start), "symbols")
        yield Formula(formulas.LINKAGES[linkage])


def _kmeans_start(author: Author, candidate: CandidateRecord) -> str:
    params = candidate.params
    if params.get("start"):
        return author.text("kmeans_from_tree", linkage=author.linkage(params["start"]))
    if params.get("start_from"):
        return author.text("kmeans_from_rows", rows=author.series(params["start_from"]))
    if candidate.searched_rows:
        return author.text("kmeans_on_sample", starts=params["starts"], sample=candidate.searched_rows)
    return author.text("kmeans_best_of", starts=params["starts"]) if params.get("starts") else ""


def _hartigan(author: Author, kmeans: list[CandidateRecord]) -> str:
    """From a stated start the fit is Lloyd's alone, so that it gives what other programs give."""
    is_searched = any(not own.params.get("start") and not own.params.get("start_from") for own in kmeans)
    return author.text("kmeans_moves", cite=author.cite("hartigan")) if is_searched else ""


def _algorithms(author: Author, methods: list[CandidateRecord]) -> Iterator[Block]:
    trees = [candidate for candidate in methods if candidate.algorithm == "hierarchical"]
    if trees:
        yield from _trees(author, trees)
    kmeans = [candidate for candidate in methods if candidate.algorithm == "kmeans"]
    if kmeans:
        yield Text(author.text("explains_kmeans", cite=author.cite("kmeans")), "symbols")
        yield Formula(formulas.WITHIN)
        starts = dict.fromkeys(_kmeans_start(author, candidate) for candidate in kmeans)
        yield author.paragraph(author.text("kmeans_iterates"), _hartigan(author, kmeans), *starts)
    others = dict.fromkeys(candidate.algorithm for candidate in methods if candidate not in trees + kmeans)
    for kind in others:
        known = author.has_text(f"paper_explains_{kind}")
        yield Text(author.text(f"explains_{kind}") if known else author.text("explains_other", name=kind))


def _evaluation(author: Author) -> Iterator[Block]:
    chosen = author.chosen
    blocks: list[Block] = []
    if chosen.scores.get("r2") is not None:
        blocks += [Text(author.text("explains_r2"), "symbols"), Formula(formulas.R2)]
    if chosen.scores.get("silhouette") is not None:
        text = author.text("explains_silhouette", cite=author.cite("silhouette"))
        blocks += [Text(text, "symbols"), Formula(formulas.SILHOUETTE)]
    sentences = []
    if author.standings:
        sentences.append(author.text("explains_merit", margin=RULE.toss_up, cite=author.cite("adjusted_rand")))
    if chosen.stability:
        resamples = chosen.stability.resamples
        sentences.append(author.text("explains_stability", resamples=resamples, cite=author.cite("stability")))
    if chosen.pipeline in author.evidence.structure and chosen.algorithm != "given":
        sentences.append(author.text("explains_null", draws=author.evidence.null_draws))
    tests = {test.test for test in chosen.tests} if author.wants("tests") else set()
    if "kruskal_wallis" in tests:
        sentences.append(author.text("explains_number_tests", cite=author.cite("kruskal_wallis")))
    if "chi2" in tests:
        sentences.append(author.text("explains_chi2"))
    if sentences:
        blocks.append(author.paragraph(*sentences))
    if blocks:
        yield Heading(author.text("evaluation"))
        yield from blocks


def blocks(author: Author) -> Iterator[Block]:
    methods = list({candidate.method: candidate for candidate in author.tried}.values())
    yield Heading(author.text("cluster_analysis"))
    yield from _distances(author)
    yield from _algorithms(author, methods)
    yield from _evaluation(author)
