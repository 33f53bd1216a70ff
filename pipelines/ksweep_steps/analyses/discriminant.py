"""Discriminant analysis: what tells known classes apart, and the class of each row whose class is blank."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.analyses import fisher, manova
from ksweep_steps.analyses.base import AnalysisMethod, WithRows
from ksweep_steps.analyses.classifier import Classifier, normalised
from ksweep_steps.analyses.scatter_matrices import ClassScatter, dependent_columns
from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ChiSquare, listed
from ksweep_steps.message import say
from ksweep_steps.names import find_columns, listing, natural_order
from ksweep_steps.options import Names
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.table.dataset import Dataset

_MOST_CLASSES = 50
_MOST_COLUMNS = 500
_MOST_NAMED_ROWS = 100
_MOST_PAIRED = 8


@dataclass(frozen=True, kw_only=True)
class Verdict:
    row: str
    known: str | None
    predicted: str
    posterior: float


@dataclass(frozen=True, kw_only=True)
class RuleRecord:
    priors: list[float]
    right: float
    leave_one_out: float
    confusion: list[list[int]]
    """Known classes by predicted ones."""
    confusion_left_out: list[list[int]]
    wrong: list[Verdict]
    """The first rows that it puts in another class than their own."""
    unknown: list[Verdict]
    """The first rows whose class is blank."""


@dataclass(frozen=True, kw_only=True)
class DiscriminantRecord:
    """Of clusters, it has no test: they were made to differ."""

    column: str | None
    """That of the classes. None for clusters."""
    classes: list[str]
    sizes: list[int]
    unknown: int
    variables: list[str]
    means: list[list[float]]
    """Classes by variables."""
    steps: list[manova.Selection]
    wilks: float
    manova_tests: list[manova.FTest]
    column_tests: list[manova.FTest]
    pair_tests: list[manova.FTest]
    box_m: float | None
    """None where a class's covariance has no inverse."""
    box_test: ChiSquare | None
    functions: list[fisher.Function]
    rule: str
    pooled: bool
    rules: dict[str, RuleRecord]
    """The one that was asked for, and then the others that can be fitted."""
    leave_one_out: float
    linear_scores: list[list[float]]
    """For each class, the coefficients and then the constant of its score under the linear rule."""


@dataclass(frozen=True, eq=False)
class _Classes:
    names: list[str]
    of_rows: Ints
    """-1 where it is blank."""

    @classmethod
    def among(cls, codes: Ints, names: list[str], kept: list[int]) -> _Classes:
        """Rows of any other class become blank."""
        renumbered = np.full(len(names) + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        return cls([names[code] for code in kept], renumbered[codes])


def _judged(
    classifier: Classifier, distances: Floats, classes: _Classes, scatter: ClassScatter, dataset: Dataset
) -> RuleRecord:
    is_known = classes.of_rows >= 0
    known = classes.of_rows[is_known]
    count = len(classes.names)
    log_odds = classifier.log_odds(distances)
    predicted = log_odds.argmax(axis=1)
    left_out = classifier.log_odds(classifier.leaving_one_out(distances[is_known], known, scatter)).argmax(axis=1)

    def named(is_named: np.ndarray) -> list[Verdict]:
        rows = np.flatnonzero(is_named)[:_MOST_NAMED_ROWS]
        posteriors = normalised(log_odds[rows]).max(axis=1)
        return [
            Verdict(
                row=name,
                known=classes.names[classes.of_rows[row]] if is_known[row] else None,
                predicted=classes.names[predicted[row]],
                posterior=float(posterior),
            )
            for row, name, posterior in zip(rows, dataset.ids_of(dataset.used[rows]), posteriors, strict=True)
        ]

    return RuleRecord(
        priors=listed(classifier.priors),
        right=float((predicted[is_known] == known).mean()),
        leave_one_out=float((left_out == known).mean()),
        confusion=listed(cross_table(known, predicted[is_known], count)),
        confusion_left_out=listed(cross_table(known, left_out, count)),
        wrong=named(is_known & (predicted != classes.of_rows)),
        unknown=named(~is_known),
    )


def _singular_classes(scatter: ClassScatter, classes: list[str], columns: list[str]) -> list[str]:
    """Those whose own covariance has no inverse, or would have none with a row left out."""
    scale = np.diag(scatter.within)
    return [
        name
        for name, size, own in zip(classes, scatter.sizes, scatter.scatters, strict=True)
        if size < len(columns) + 2 or dependent_columns(own, columns, scale)
    ]


def _linear_scores(classifier: Classifier) -> list[list[float]]:
    coefficients = np.linalg.solve(classifier.covariances[0], classifier.means.T).T
    constants = np.log(classifier.priors) - (coefficients * classifier.means).sum(axis=1) / 2
    return listed(np.column_stack([coefficients, constants]))


def _without_tests(record: DiscriminantRecord) -> DiscriminantRecord:
    functions = [replace(function, test=None) for function in record.functions]
    return replace(record, manova_tests=[], column_tests=[], pair_tests=[], box_test=None, functions=functions)


class Discriminant(AnalysisMethod[DiscriminantRecord]):
    """Discriminant analysis with MANOVA: how known classes differ, and where rows of unknown class belong."""

    kind = "discriminant"
    shorthand = "classes"
    classes: str = Field(
        description="The column of the classes, which may have blanks; or `clusters`, for those found."
    )
    columns: Names | None = Field(None, description="The features to use. Default: all that are numbers.")
    rule: Literal["linear", "quadratic", "distance"] = Field(
        "linear",
        description="Bayes' rule with one covariance for all classes, or with each class's own; or the nearest mean "
        "by Mahalanobis distance. The report sets the others beside it.",
    )
    pooled: bool = Field(True, description="With false, the distance rule measures by each class's own covariance.")
    priors: Literal["proportional", "equal"] | dict[str, Annotated[float, Field(gt=0)]] = Field(
        "proportional", description="By the classes' sizes, equal, or a weight for each class."
    )
    stepwise: bool = Field(False, description="Keep only the columns that lower Wilks' lambda enough.")

    @property
    def is_of_clusters(self) -> bool:
        return self.classes == "clusters"

    def columns_needed(self) -> list[str]:
        return [] if self.is_of_clusters else [self.classes]

    def _features(self, dataset: Dataset) -> Space:
        space = self.columns_of(dataset.features, self.columns, ("columns",))
        if not 0 < len(space.columns) <= _MOST_COLUMNS:
            raise StudyError(
                say("error_analysis_columns", kind=self.kind, count=len(space.columns), most=_MOST_COLUMNS)
            )
        return space

    def _classes(self, dataset: Dataset) -> _Classes:
        if self.is_of_clusters:
            codes = np.asarray(dataset.features.classes)
            sizes = np.bincount(codes[codes >= 0])
            names = [str(label + 1) for label in range(len(sizes))]
            return _Classes.among(codes, names, np.flatnonzero(sizes > 1).tolist())
        [position] = find_columns([self.classes], dataset.extras.columns, ("classes",))
        column = dataset.extras.columns[position]
        if column in dataset.features.columns:
            raise StudyError(say("error_classes_are_feature", column=column)).under("classes")
        cells = dataset.extras.values[:, position]
        is_known = ~np.isnan(cells)
        values, sizes = np.unique(cells[is_known], return_counts=True)
        levels = dataset.extras.levels.get(column)
        names = [levels[int(value)] if levels else f"{value:.15g}" for value in values]
        codes = np.where(is_known, np.searchsorted(values, cells), -1)
        if len(names) <= _MOST_CLASSES and (sizes == 1).any():
            lone = listing(names[code] for code in np.flatnonzero(sizes == 1))
            raise StudyError(say("error_class_of_one", names=lone)).under("classes")
        present = sorted(range(len(names)), key=lambda code: natural_order(names[code]))
        return _Classes.among(codes, names, present)

    def _priors(self, scatter: ClassScatter, names: list[str]) -> Floats:
        if not isinstance(self.priors, dict):
            weights = np.ones(len(names)) if self.priors == "equal" else scatter.sizes
        else:
            weights = np.zeros(len(names))
            weights[find_columns(self.priors, names, ("priors",), say("error_what_class"))] = list(self.priors.values())
        if not weights.all():
            raise StudyError(say("error_priors_missing", names=listing(names))).under("priors")
        return weights / weights.sum()

    def check(self, dataset: Dataset) -> None:
        self._features(dataset)

    def _selected(self, scatter: ClassScatter, names: list[str]) -> tuple[list[int], list[manova.Selection]]:
        """Raises StudyError unless the pooled covariance of the columns that are kept has an inverse."""
        if self.stepwise:
            kept, steps = manova.stepwise(scatter, names)
            if not kept:
                raise StudyError(say("error_none_enters", least=manova.F_TO_ENTER)).under("stepwise")
            return kept, steps
        if scatter.df <= len(names):
            needed = len(names) + len(scatter.sizes) + 1
            raise StudyError(say("error_discriminant_wide", columns=len(names), needed=needed, rows=scatter.rows))
        dependent = dependent_columns(scatter.within, names, np.diag(scatter.within + scatter.between))
        if dependent:
            raise StudyError(say("error_discriminant_singular", columns=listing(dependent)))
        return list(range(len(names))), []

    def _classifiers(self, scatter: ClassScatter, classes: list[str], columns: list[str]) -> dict[str, Classifier]:
        """By rule. The quadratic one is there only if each class has a covariance of its own."""
        priors = self._priors(scatter, classes)
        linear = Classifier(
            columns=columns, classes=classes, priors=priors, means=scatter.means, covariances=scatter.pooled[None]
        )
        quadratic = replace(linear, covariances=scatter.scatters / (scatter.sizes - 1)[:, None, None])
        equal = np.full(len(classes), 1 / len(classes))
        distance = replace(linear if self.pooled else quadratic, priors=equal, by_distance_alone=True)
        singular = _singular_classes(scatter, classes, columns)
        if not singular:
            return {"linear": linear, "distance": distance, "quadratic": quadratic}
        if self.rule == "quadratic" or not self.pooled:
            fault = say("error_quadratic_singular", names=listing(singular), needed=len(columns) + 2)
            raise StudyError(fault).under("rule")
        return {"linear": linear, "distance": distance}

    def analyse(self, dataset: Dataset, seed: int) -> WithRows[DiscriminantRecord]:
        features = self._features(dataset)
        classes = self._classes(dataset)
        count = len(classes.names)
        if not 2 <= count <= _MOST_CLASSES:
            raise StudyError(say("error_class_count", count=count, most=_MOST_CLASSES)).under("classes")
        scatter = ClassScatter.of(features.values, classes.of_rows, count)
        kept, steps = self._selected(scatter, list(features.columns))
        scatter = scatter.among(kept)
        features = features.take(kept)
        names = list(features.columns)
        classifiers = self._classifiers(scatter, classes.names, names)
        distances = {rule: classifiers[rule].distances(features.values) for rule in classifiers if rule != "distance"}
        distances["distance"] = distances["linear" if self.pooled else "quadratic"]
        rules = {
            rule: _judged(classifiers[rule], distances[rule], classes, scatter, dataset)
            for rule in dict.fromkeys([self.rule, *classifiers])
        }
        functions = fisher.functions(scatter)
        box_m, box_test = manova.box_m(scatter) if "quadratic" in classifiers else (None, None)
        record = DiscriminantRecord(
            column=None if self.is_of_clusters else self.classes,
            classes=classes.names,
            sizes=listed(scatter.sizes),
            unknown=len(features) - scatter.rows,
            variables=names,
            means=listed(scatter.means),
            steps=steps,
            wilks=functions[0].wilks,
            manova_tests=manova.of_all_columns(scatter, np.array([own.eigenvalue for own in functions])),
            column_tests=manova.of_each_column(scatter, names),
            pair_tests=manova.of_each_pair(scatter, classes.names) if count <= _MOST_PAIRED else [],
            box_m=box_m,
            box_test=box_test,
            functions=functions,
            rule=self.rule,
            pooled=self.pooled,
            rules=rules,
            leave_one_out=rules[self.rule].leave_one_out,
            linear_scores=_linear_scores(classifiers["linear"]),
        )
        chosen = classifiers[self.rule]
        posteriors = normalised(chosen.log_odds(distances[self.rule]))
        return WithRows(
            record=_without_tests(record) if self.is_of_clusters else record,
            scores={f"LD{i}": features.values @ own.coefficients + own.constant for i, own in enumerate(functions, 1)},
            verdicts={
                "class": np.array([*classes.names, None], object)[classes.of_rows],
                **chosen.verdicts(posteriors),
            },
            classifier=None if self.is_of_clusters else chosen,
        )
