"""What must hold for every method on offer, including the next one."""

import importlib.util

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import ksweep
from ksweep.spec.entries import parse
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.fitting import Stage, fit_step
from ksweep_steps.method import on_offer
from ksweep_steps.space import Space
from ksweep_steps.transform.base import Step
from studies import NO_EVIDENCE, OPTIONS_NEEDED, RAW, blobs, run

STEPS = {
    kind: step for kind, step in on_offer(Step).items() if not step.extra or importlib.util.find_spec(step.backend)
}
ALGORITHMS = on_offer(Algorithm)
DATA = (blobs(90, apart=14) + 20).assign(kind=list("xyz") * 30)


def spec(kind):
    entry = {kind: OPTIONS_NEEDED.get(kind)}
    dataset = {"features": list(DATA)} if kind == "onehot" else {}
    return (
        {"dataset": dataset, "pipelines": {"p": [entry]}} if kind in STEPS else {"pipelines": RAW, "cluster": [entry]}
    )


@pytest.mark.parametrize("kind", [*STEPS, *ALGORITHMS])
def test_a_method_finds_plain_clusters_repeatably_and_assigns_its_own_rows(kind, tmp_path, monkeypatch):
    evidence = NO_EVIDENCE | {"resamples": 3}
    result = ksweep.run(spec(kind) | {"k": 3, "evidence": evidence}, DATA, out=tmp_path / "out")
    labels = result.labels[result.chosen]
    assert adjusted_rand_score(DATA.kind, labels) > 0.85
    assert kind == "given" or result.files.results.candidate().stability.resamples == 3

    monkeypatch.setenv("KSWEEP_CACHE", str(tmp_path / "another"))
    wider = run(DATA, **spec(kind), k="2..5", choose={"k": 3}, evidence=evidence)
    assert wider.files.results.candidate() == result.files.results.candidate()

    saved = ksweep.load(tmp_path / "out")
    if kind in STEPS and not STEPS[kind].predicts:
        with pytest.raises(ksweep.StudyError, match=f"{kind} step, which places only the rows"):
            saved.predict(DATA)
    else:
        assert saved.predict(DATA[DATA.columns[::-1]]).cluster.tolist() == labels.tolist()
        assert saved.predict(DATA.iloc[[4]]).cluster.tolist() == [labels.iloc[4]]


@pytest.mark.parametrize("kind", STEPS)
def test_rows_keep_their_weights_and_classes_through_a_step(kind):
    values = DATA[["a", "b", "c"]].to_numpy()
    space = Space(("a", "b", "c"), values, weights=np.arange(1.0, 91), classes=np.arange(90) % 3)
    if kind == "onehot":
        space = space.derived(np.column_stack([values, space.classes]), "abcd", {"d": ("x", "y", "z")})
    [step] = parse(Step, {kind: OPTIONS_NEEDED.get(kind)}).variants
    result = fit_step(Stage(space), step, seed=0).space.rows([7, 2]).take([0])
    assert (result.weights.tolist(), result.classes.tolist()) == ([8, 3], [1, 2])


@pytest.mark.parametrize("kind", [kind for kind, algorithm in ALGORITHMS.items() if algorithm.fitted])
def test_identical_rows_are_never_split(kind):
    data = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (150, 2)), columns=["a", "b"])
    result = run(data, dataset={"features": ["a", "b"]}, cluster=[kind], k="2..10")
    assert result.labels.groupby([data.a.to_numpy(), data.b.to_numpy()]).nunique().max(axis=None) == 1
    if ALGORITHMS[kind].takes_k:
        assert "only 9 distinct" in result.results["skipped"][-1]["reason"]


@pytest.mark.parametrize("method", [*on_offer(Step).values(), *ALGORITHMS.values(), *on_offer(AnalysisMethod).values()])
def test_a_method_documents_itself(method):
    assert method.__doc__
    assert all(field.description for field in method.model_fields.values())
