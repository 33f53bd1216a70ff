"""The paper's account of what each pipeline does to the variables."""

from collections import defaultdict
from collections.abc import Iterator

from ksweep.report.blocks import Block, Formula, Heading, Text
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import ComponentFacts, CompositeFacts, EigenFacts, ScaleFacts
from ksweep_steps.transform.pca import DEFAULT_SHARE

_MOST_SELECTED = 20


def steps_of(author: Author, *kinds: str) -> list[StepRecord]:
    """Of all the pipelines that the paper tells of."""
    return [
        step for pipeline in author.pipelines for step in author.results.pipelines[pipeline].steps if step.kind in kinds
    ]


def _scaling(author: Author, facts: ScaleFacts) -> str:
    """Nothing if no variable is changed."""
    columns = defaultdict(list)
    for column, scaler in facts.scalers.items():
        columns[scaler].append(column)
    scalers = sorted(columns, key=lambda scaler: len(columns[scaler]))  # the commonest is told last
    if len(columns) == 1 and "none" not in columns:
        return author.text("scales_all", scaler=author.term("scaler", scalers[0]))
    parts = [
        author.text("scales_some", columns=author.series(columns[scaler]), scaler=author.term("scaler", scaler))
        for scaler in scalers
        if scaler != "none"
    ]
    return author.sentences(*parts)


def _indices(author: Author, step: StepRecord, facts: CompositeFacts) -> str:
    weights = step.params["weights"]
    reversed_columns = list(dict.fromkeys(column for index in facts.indices for column in index.reversed))
    return author.sentences(
        author.text("reverses", columns=author.series(reversed_columns)) if reversed_columns else "",
        author.text(
            "builds_indices",
            scaler=author.term("scaler", step.params["normalise"]),
            weights=author.text(f"weights_{weights if isinstance(weights, str) else 'given'}"),
            indices=author.series([author.with_aside(index.name, index.columns) for index in facts.indices]),
        ),
    )


def _step(author: Author, step: StepRecord) -> str:
    name = author.term("step", step.kind)
    if isinstance(step.facts, ScaleFacts):
        return _scaling(author, step.facts)
    if isinstance(step.facts, CompositeFacts):
        return _indices(author, step, step.facts)
    if step.kind == "select":
        return author.text("selects", columns=author.series(step.columns, _MOST_SELECTED))
    if step.kind == "rows":
        return author.text(f"rows_to_{step.params['to']}")
    if step.kind == "weight":
        weights = [f"{column} × {weight:g}" for column, weight in step.params["columns"].items()]
        return author.text("weighs", weights=author.series(weights))
    if isinstance(step.facts, EigenFacts) or "components" in step.params:
        return author.text("reduces", step=name, count=len(step.columns))
    columns = step.params.get("columns")
    if columns:
        return author.text("applies_to", step=name, columns=author.series(list(columns)))
    return author.text("applies", step=name)


def preparation(author: Author) -> Iterator[Block]:
    """A paragraph on each pipeline's steps, then the formulas of their scaling."""
    if author.results.dataset.matrix and not steps_of(author, "scale", "mds"):
        return
    yield Heading(author.text("preparation"))
    for pipeline in author.pipelines:
        steps = author.sentences(*(_step(author, step) for step in author.results.pipelines[pipeline].steps))
        opening = author.text("route_opening", name=pipeline) if len(author.pipelines) > 1 else ""
        yield author.paragraph(opening, steps or author.text("unchanged"))

    if not author.results.dataset.matrix:
        yield from _scaling_formulas(author)


def _scaling_formulas(author: Author) -> Iterator[Block]:
    composites = steps_of(author, "composite")
    scalers = [step.params["normalise"] for step in composites]
    for step in steps_of(author, "scale"):
        if isinstance(step.facts, ScaleFacts):
            scalers += step.facts.scalers.values()
    explained = [scaler for scaler in dict.fromkeys(scalers) if scaler in formulas.SCALERS]
    for scaler in explained:
        notation = author.text("notation") if scaler == explained[0] else ""
        yield Text(author.sentences(notation, author.text(f"explains_{scaler}")), "symbols")
        yield Formula(formulas.SCALERS[scaler])
    if composites:
        yield Text(author.text("explains_index"), "symbols")
        yield Formula(formulas.INDEX)


def _choices(author: Author, step: StepRecord) -> list[str]:
    """How many axes were kept, and how they were turned."""
    count = step.params.get("components")
    sentences = []
    if isinstance(count, str):
        sentences.append(author.text(f"keeps_{count}"))
    elif count is None:
        share = step.params.get("variance") or DEFAULT_SHARE
        sentences.append(author.text("keeps_share", percent=100 * share))
    if "extraction" in step.params:
        sentences.append(author.text(f"extracts_{step.params['extraction']}"))
    rotation = step.params["rotation"]
    if rotation != "none" and len(step.columns) > 1:
        sentences.append(author.text(f"rotates_{rotation}", cite=author.cite(rotation.removesuffix("_kaiser"))))
    if step.params.get("whiten"):
        sentences.append(author.text("whitens"))
    return sentences


def reductions(author: Author) -> Iterator[Block]:
    """PCA and factor analysis, where they were used: the model, and the choices that were made."""
    explained_adequacy = False
    for kind, lines in (("pca", [formulas.COMPONENT, formulas.CONTRIBUTION]), ("factor", [formulas.FACTOR_MODEL])):
        steps = steps_of(author, kind)
        if not steps:
            continue
        yield Heading(author.term("step", kind) if kind == "factor" else author.text("pca_name"))
        yield Text(author.text(f"explains_{kind}", cite=author.cite(kind)), "symbols")
        yield from map(Formula, lines)
        sentences = list(dict.fromkeys(sentence for step in steps for sentence in _choices(author, step)))
        if kind == "factor" and not author.results.dataset.matrix:
            sentences.append(author.text("factor_scores"))
        tested = any(isinstance(step.facts, ComponentFacts) and step.facts.bartlett for step in steps)
        if tested and not explained_adequacy:
            sentences.append(author.text("explains_adequacy", kmo=author.cite("kmo"), bartlett=author.cite("bartlett")))
            explained_adequacy = True
        if sentences:
            yield author.paragraph(*sentences)
