"""results.json: every figure of a study that is not per row. Its keys are described in docs/outputs.md."""

import math
from dataclasses import replace
from typing import Any

from ksweep.result.plain import plain
from ksweep.result.schema import FORMAT
from ksweep.study import expect
from ksweep.study.conclude import Conclusion
from ksweep.study.plan import Plan
from ksweep.texts import tell
from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.findings import registry as findings
from ksweep_steps.message import Message, say
from ksweep_steps.scores import truth
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.verdict import rule as verdict


def _english(message: Message) -> str:
    return tell(message.code, message.args)


def _pipeline(pipeline: Pipeline) -> dict[str, Any]:
    weighed, steps = findings.weighed_space(pipeline), []
    for step, stage in zip(pipeline.steps, pipeline.stages[1:], strict=True):
        facts = stage.facts
        if cause := getattr(facts, "undefined_message", None):
            facts = replace(facts, undefined=_english(cause))
        steps.append({"kind": step.kind, "params": step.params(), "columns": stage.space.columns, **plain(facts)})
    return {
        "steps": steps,
        "columns": pipeline.stages[-1].space.columns,
        "variance_shares": dict(zip(weighed.columns, findings.variance_shares(weighed), strict=True)),
    }


def _candidate(candidate: Candidate, dataset: Dataset) -> dict[str, Any]:
    clustering, scores, match = candidate.clustering, candidate.scores, candidate.truth
    values = scores.values | clustering.scores | {name: getattr(match, name) for name in truth.NAMES if match}
    undefined = {
        name: value if isinstance(value, Message) else say("undefined_overflow")
        for name, value in values.items()
        if isinstance(value, Message) or not math.isfinite(value)
    }
    facts = dict(clustering.facts)
    if "medoid_rows" in facts:
        facts["medoids"] = dataset.ids_of(dataset.used[facts.pop("medoid_rows")])
    settled = {key: facts.pop(key) for key in list(facts) if key in type(candidate.algorithm).model_fields}
    stability = candidate.stability
    return {
        "name": candidate.name,
        "pipeline": candidate.pipeline,
        "method": candidate.method,
        "algorithm": candidate.algorithm.kind,
        "params": candidate.algorithm.params() | settled,
        "distance": scores.distance,
        "k": clustering.k,
        "sizes": clustering.sizes,
        "noise": clustering.noise,
        "noise_share": clustering.noise / len(clustering.labels),
        "sound": verdict.sound(candidate),
        "scores": {name: None if name in undefined else value for name, value in values.items()},
        "undefined": {name: _english(reason) for name, reason in undefined.items()},
        "undefined_messages": undefined,
        "sampled": scores.interval is not None,
        "silhouette_interval": scores.interval,
        "cluster_silhouettes": scores.cluster_silhouettes,
        "borders": scores.borders,
        "facts": facts,
        "truth": match and {"classes": match.classes, "table": match.table[1:], "noise": match.table[0]},
        "stability": stability
        and {
            "jaccard": stability.jaccard,
            "dissolved": stability.dissolved,
            "resamples": stability.resamples,
            "rows": len(stability.rows),
        },
    }


def _contest(contest: verdict.Contest, *more: Message) -> dict[str, Any]:
    messages = [*contest.reasons, *more]
    return {
        "reasons": [_english(message) for message in messages],
        "messages": messages,
        "ranking": [entrant.name for entrant in contest.entrants],
    }


def build(plan: Plan, found: Conclusion) -> dict[str, Any]:
    dataset, finalists, best = found.dataset, found.finalists, found.best.entrants[0]
    structure, why = verdict.has_structure(found.tests, best)
    results = plain(
        {
            "format": FORMAT,
            "seed": plan.spec.seed,
            "dataset": {"rows": dataset.rows, "rows_used": len(dataset.used), "features": dataset.features.columns},
            "verdict": {"best": best.name, "structure": structure, **_contest(found.best, why)},
            "chosen": found.chosen.entrants[0].name,
            "choice": {"choose": plan.spec.choose.model_dump(exclude_none=True), **_contest(found.chosen)},
            "findings": [{**vars(item), "message": tell(item.code, item.args)} for item in found.findings],
            "pipelines": {pipeline.name: _pipeline(pipeline) for pipeline in found.pipelines},
            "candidates": [_candidate(candidate, dataset) for candidate in found.candidates],
            "skipped": [
                {
                    "name": item.name,
                    "pipeline": item.pipeline.name,
                    "k": item.k or None,
                    "reason": _english(why),
                    "message": why,
                }
                for item, why in found.skipped.items()
            ],
            "trees": [{"pipeline": p, "method": method, **tree.facts} for (p, method), tree in found.trees.items()],
            "evidence": {
                **plan.spec.evidence.model_dump(),
                "finalists": [item.name for item in finalists],
                "cross_space": {
                    item.name: {
                        space: {name: scores.get(name) for name in ("silhouette", "separation")}
                        for space, scores in item.elsewhere.items()
                    }
                    for item in finalists
                },
                "agreement": [[verdict.agreement(a, b) if a is not b else 1.0 for b in finalists] for a in finalists],
                "structure": found.tests,
                "choice_of_k": found.choices,
            },
        }
    )
    return results | {"expect": plain(list(expect.outcomes(plan, results)))}
