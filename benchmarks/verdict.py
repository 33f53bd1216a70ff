"""How often the verdict is right. Prints the tables of docs/verdict.md; most rows need KSWEEP_TEST_DATA."""

import itertools
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapes
import yaml
from sklearn.metrics import adjusted_rand_score

from ksweep.engine.cache import Cache
from ksweep.engine.engine import Engine
from ksweep.engine.workers import Workers
from ksweep.spec.draft import draft_spec
from ksweep.spec.load import from_mapping
from ksweep.study import source
from ksweep.study.clustering.fit import fit
from ksweep.study.clustering.judge import Judge
from ksweep.study.compute import fit_pipelines
from ksweep.study.plan import Plan
from ksweep_steps.method import one_thread
from ksweep_steps.table.spec import Reading
from ksweep_steps.verdict.contest import contest
from ksweep_steps.verdict.race import Depth, Race
from ksweep_steps.verdict.rule import RULE
from ksweep_steps.verdict.thresholds import DOUBTFUL

SEED = 1
"""The rule was developed on other seeds."""
RULES = [
    replace(RULE, balance=balance, separation=separation, stability=stability)
    for balance, separation, stability in itertools.product([0.25, 0.5, 1], [0, 0.1, 0.2, 0.4], [0, 0.5, 1])
]
"""Among which cross-validation picks."""
SUBSAMPLES = 2
KEPT = 0.9


class Study:
    """Fitted candidates, to which any rule can be applied."""

    def __init__(self, spec: dict, data: pd.DataFrame | None = None) -> None:
        study = from_mapping(spec)
        plan = Plan(study, source.find(study, data))
        engine = Engine(Cache(), Workers())
        [clustering] = plan.analyses
        fitted = fit_pipelines(plan, engine)
        self.fits = fit(plan.candidates, clustering.skips, engine, fitted)
        self.candidates = {candidate.name: candidate for candidate in self.fits.candidates}
        self.judge = Judge(clustering.graph, engine, self.fits)
        self.winner = self.judge.race.settle(self.candidates, Depth.WINNER).winner

    def stability(self) -> float:
        return self.judge.least_stabilities([self.winner.name], Depth.WINNER)[self.winner.name]

    def winner_under(self, rule) -> str:
        assessments = [
            replace(assessment, rule=rule, stability=None) for assessment in self.judge.race.assessments.values()
        ]
        return Race(assessments, self.judge.least_stabilities).settle(self.candidates, Depth.FINALIST).winner.name

    def recovered(self, classes: pd.DataFrame) -> dict[str, float]:
        """Each candidate's adjusted Rand index. Where a table has two sets of classes, the better counts."""
        known = classes.iloc[self.fits.dataset.used]
        return {
            name: known.apply(adjusted_rand_score, args=(candidate.clustering.labels,)).max()
            for name, candidate in self.candidates.items()
        }


@dataclass(frozen=True, kw_only=True)
class Trial:
    recommended: float
    shortlisted: float
    habit: float
    """K-means on the first pipeline, with the k of the best silhouette."""
    best: float
    by_rule: list[float]


def trial(study: Study, classes: pd.DataFrame, rules=()) -> Trial:
    recovered = study.recovered(classes)
    listed = contest(study.fits.candidates, study.judge.race).shortlist(study.judge.race)
    first_pipeline = study.fits.candidates[0].pipeline
    kmeans = [own for own in study.fits.candidates if own.pipeline == first_pipeline and own.algorithm.kind == "kmeans"]
    habit = max(kmeans, key=lambda candidate: candidate.scores.get("silhouette") or -1)
    return Trial(
        recommended=recovered[study.winner.name],
        shortlisted=max(recovered[candidate.name] for candidate in listed),
        habit=recovered[habit.name],
        best=max(recovered.values()),
        by_rule=[recovered[study.winner_under(rule)] for rule in rules],
    )


def drafted(table: Path) -> Study:
    """What `ksweep run FILE` runs."""
    return Study(yaml.safe_load(draft_spec(table, Reading())))


def of_points(points: np.ndarray, truth: np.ndarray, cluster="auto") -> Study:
    data = pd.DataFrame(points).add_prefix("x")
    k = "2..35" if len(set(truth)) > 10 else "2..10"
    return Study({"dataset": {"id": [], "features": list(data)}, "cluster": cluster, "k": k}, data)


def by_auto(points: np.ndarray, truth: np.ndarray) -> Trial:
    return trial(of_points(points, truth), pd.DataFrame({"truth": truth}))


def on_fewer_rows(table: Path, seed: int) -> Study:
    header, *lines = table.read_text().splitlines()
    kept = np.sort(np.random.default_rng([SEED, seed]).permutation(len(lines))[: round(KEPT * len(lines))])
    with tempfile.TemporaryDirectory() as folder:
        smaller = Path(folder, table.name)
        smaller.write_text("\n".join([header, *(lines[line] for line in kept)]))
        return drafted(smaller)


def cross_validated(trials: list[Trial]) -> np.ndarray:
    """Each table's figure under the weights that do best on all the others."""
    recovered = np.array([own.by_rule for own in trials])
    best_on_others = (recovered.sum(axis=0) - recovered).argmax(axis=1)
    return recovered[np.arange(len(trials)), best_on_others]


def print_row(name: str, trials: list[Trial]) -> None:
    means = np.mean([[own.recommended, own.shortlisted, own.habit, own.best] for own in trials], axis=0)
    print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)


def print_rare_groups(draws: int = 30) -> None:
    offered = []
    for points, truth in shapes.with_a_rare_group(draws, SEED):
        study = of_points(points, truth, "kmeans")
        recovered = study.recovered(pd.DataFrame({"truth": truth}))
        if recovered["standardised/kmeans/k=4"] == max(recovered.values()):
            offered.append(study.winner.k == 4)
    print(f"\nA group of 1%: k-means has it in {len(offered)} of {draws} draws; recommended in {sum(offered)}.")


def print_real_tables(shared: Path) -> None:
    trials: dict[Path, Trial] = {}
    stabilities = []
    changes = []
    for folder in ("real-tables", "everyday-tables", "segments"):
        for table in sorted(path for path in (shared / folder).glob("*.csv") if ".classes" not in path.name):
            study = drafted(table)
            stabilities.append(study.stability())
            changes += [on_fewer_rows(table, seed).winner.k != study.winner.k for seed in range(SUBSAMPLES)]
            classes = table.with_suffix(".classes.csv")
            if classes.exists():
                trials[table] = trial(study, pd.read_csv(classes), RULES)
                print_row(f"{table.stem}, {study.winner.name}", [trials[table]])

    validated = dict(zip(trials, cross_validated(list(trials.values())), strict=True))
    for name in ("real-tables", "everyday-tables", "tables"):
        tables = [table for table in trials if table.parent.name.endswith(name)]
        figure = np.mean([validated[table] for table in tables])
        print_row(f"{len(tables)} {name}, `run FILE` (cross-validated: {figure:.3f})", [trials[own] for own in tables])
    unstable = sum(stability < DOUBTFUL for stability in stabilities)
    print(f"\nRecommendations with a cluster below {DOUBTFUL} in stability: {unstable} of {len(stabilities)}.")
    print(f"On {KEPT:.0%} of the rows, k changes in {sum(changes)} of {len(changes)} runs.")


def main() -> None:
    print("| Adjusted Rand index | Recommended | Best of the shortlist | K-means by silhouette | Best on offer |")
    print("|---|---|---|---|---|")
    generated = [by_auto(points, truth) for _, points, truth in shapes.generated(4, SEED)]
    print_row(f"{len(generated)} generated sets, `cluster: auto`", generated)
    if "KSWEEP_TEST_DATA" in os.environ:
        shared = Path(os.environ["KSWEEP_TEST_DATA"])
        sets = map(pd.read_csv, sorted(shared.glob("labelled/*.csv")))
        labelled = [by_auto(data.drop(columns="label").to_numpy(), data.label.to_numpy()) for data in sets]
        print_row(f"{len(labelled)} labelled sets, `cluster: auto`", labelled)
        print_real_tables(shared)
    print_rare_groups()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["KSWEEP_CACHE"], one_thread():
        main()
