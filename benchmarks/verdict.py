"""How often the verdict is right. Prints the tables of docs/verdict.md; all but one row need KSWEEP_TEST_DATA."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapes
import yaml
from sklearn.metrics import adjusted_rand_score

import ksweep
from ksweep.spec.draft import draft_spec
from ksweep_steps.table.spec import Reading

SEED = 1
"""The rule was developed on other seeds."""
NO_EVIDENCE = {"resamples": 0, "null_draws": 0}
WEIGHTS = list(itertools.product([0.5, 0.75, 1, 1.5, 2], [0, 0.25, 0.5, 0.75, 1]))
"""For balance and for consensus, among which cross-validation picks."""


@dataclass(frozen=True)
class Trial:
    result: ksweep.Result
    recovered: pd.Series
    """Each candidate's adjusted Rand index with the known classes."""

    @classmethod
    def of(cls, result: ksweep.Result, classes: pd.DataFrame) -> Trial:
        """Where a table has two sets of classes, the better counts."""
        recovered = result.labels.apply(lambda labels: classes.apply(adjusted_rand_score, args=(labels,)).max())
        return cls(result, recovered)

    def figures(self) -> list[float]:
        verdict = self.result.files.results.verdict
        kmeans = self.result.scores.query("algorithm == 'kmeans'")
        usual = kmeans[kmeans.pipeline == kmeans.pipeline.iloc[0]].silhouette.idxmax()
        recovered = self.recovered
        return [recovered[verdict.best], recovered[verdict.shortlist].max(), recovered[usual], recovered.max()]

    def under(self, balance: float, consensus: float) -> float:
        """What the rule would recover with these weights. Where one of its exceptions decided, that pick stands."""
        results = self.result.files.results
        sound = self.result.scores.loc[[candidate.name for candidate in results.candidates if candidate.sound]]
        if sound.merit.idxmax() != results.verdict.best:
            return self.recovered[results.verdict.best]
        merit = sound.distinctness + balance * sound.balance + consensus * sound.consensus.fillna(0)
        return self.recovered[merit.idxmax()]


def real_tables(folder: Path) -> Iterator[tuple[str, Trial]]:
    """The study that `ksweep run FILE` drafts, less its evidence, which never changes the pick."""
    for classes in sorted(folder.glob("*.classes.csv")):
        name = classes.name.removesuffix(".classes.csv")
        spec = yaml.safe_load(draft_spec(folder / f"{name}.csv", Reading())) | {"evidence": NO_EVIDENCE}
        yield name, Trial.of(ksweep.run(spec, report=False), pd.read_csv(classes))


def by_auto(points: np.ndarray, truth: np.ndarray) -> Trial:
    data = pd.DataFrame(points).add_prefix("x")
    spec = {
        "dataset": {"id": [], "features": list(data)},
        "cluster": "auto",
        "k": "2..35" if len(set(truth)) > 10 else "2..10",
        "evidence": NO_EVIDENCE,
    }
    return Trial.of(ksweep.run(spec, data, report=False), pd.DataFrame({"truth": truth}))


def cross_validated(trials: list[Trial]) -> float:
    """Each table is judged with the weights that do best on all the others."""
    recovered = np.array([[trial.under(*weights) for weights in WEIGHTS] for trial in trials])
    best_on_others = (recovered.sum(axis=0) - recovered).argmax(axis=1)
    return recovered[np.arange(len(trials)), best_on_others].mean()


def print_row(name: str, trials: list[Trial]) -> None:
    means = np.mean([trial.figures() for trial in trials], axis=0)
    print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)


def main() -> None:
    print("| Adjusted Rand index | Recommended | Best of the shortlist | K-means by silhouette | Best on offer |")
    print("|---|---|---|---|---|")
    generated = [by_auto(points, truth) for _, points, truth in shapes.generated(4, SEED)]
    print_row(f"{len(generated)} generated sets, `cluster: auto`", generated)
    if "KSWEEP_TEST_DATA" not in os.environ:
        return
    shared = Path(os.environ["KSWEEP_TEST_DATA"])
    sets = map(pd.read_csv, sorted(shared.glob("labelled/*.csv")))
    labelled = [by_auto(data.drop(columns="label").to_numpy(), data.label.to_numpy()) for data in sets]
    print_row(f"{len(labelled)} labelled sets, `cluster: auto`", labelled)

    real = dict(real_tables(shared / "real-tables"))
    print_row(f"{len(real)} real tables, `run FILE`", list(real.values()))
    for name, trial in real.items():
        print_row(name, [trial])
    print(f"\nReal tables, with the weights cross-validated by table: {cross_validated(list(real.values())):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"]:
        main()
