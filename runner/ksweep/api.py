"""The Python interface, on which the command line is built. `run`, `load` and `Result` are its documented part."""

import datetime as dt
import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from sklearn.pipeline import Pipeline

from ksweep.commands import exporting, runs, saving
from ksweep.commands.installation import cache, examples, method, methods, warm_up
from ksweep.commands.overviews import compare, movement, renew_index, write_index
from ksweep.commands.preview import init, input_files, inspect, plan, reading, validate, write_spec
from ksweep.commands.runs import remembered_draft
from ksweep.commands.saving import drafted_spec_in
from ksweep.engine.workers import Workers
from ksweep.predict.model import Model
from ksweep.report.blocks import Heading, Points, Table, Text, cell
from ksweep.report.terminal import TerminalNarrator
from ksweep.result import rows as row_files
from ksweep.result import writer
from ksweep.result.files import ResultFiles
from ksweep.spec.load import Study, from_file, from_mapping
from ksweep.spec.reference import markdown as reference_page
from ksweep.spec.reference import schema
from ksweep.study import source as sources
from ksweep_steps.errors import StudyError, told_in
from ksweep_steps.message import say
lazy from ksweep.commands import tracking
lazy from ksweep.predict import new_rows
lazy from ksweep.predict.pipeline import fitted_pipeline
lazy from ksweep.report.render.page import summary_html
lazy from ksweep.result.names import cluster_names
lazy from ksweep_steps.names import distinct_names

__all__ = [
    "Heading",
    "Points",
    "Result",
    "Table",
    "TerminalNarrator",
    "Text",
    "cache",
    "cell",
    "compare",
    "drafted_spec_in",
    "examples",
    "export",
    "init",
    "input_files",
    "inspect",
    "load",
    "method",
    "methods",
    "movement",
    "plan",
    "predict",
    "reading",
    "reference_page",
    "renew_index",
    "run",
    "schema",
    "track",
    "validate",
    "warm_up",
    "write_index",
    "write_spec",
]

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Verdict:
    best: str | None
    structure: bool | None
    reasons: list[str]


@dataclass(frozen=True)
class Finding:
    code: str
    pipeline: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Prediction:
    csv: bytes
    """UTF-8, with no byte order mark."""
    rows: int
    assigned: int
    far_outside: int


class Result:
    """A finished study. Tables are about the chosen candidate unless they say otherwise."""

    def __init__(
        self,
        files: ResultFiles,
        *,
        study: Study | None = None,
        source: sources.Source | None = None,
        model: Model | None = None,
    ) -> None:
        """A result opened from a folder has only its files."""
        self.files = files
        self._study = study
        self._source = source
        self._unsaved_model = model

    def _in_its_language(self) -> AbstractContextManager[None]:
        return told_in(self.files.options.language)

    @cached_property
    def results(self) -> dict[str, Any]:
        """All of results.json."""
        return self.files.json("results.json")

    @property
    def chosen(self) -> str | None:
        """None for a study with `cluster: []`."""
        return self.files.results.chosen

    @property
    def verdict(self) -> Verdict:
        verdict = self.files.results.verdict
        return Verdict(verdict.best, verdict.structure, verdict.reasons)

    @property
    def findings(self) -> list[Finding]:
        return [Finding(item.code, item.pipeline, item.message) for item in self.files.results.findings]

    @property
    def reproduced(self) -> bool:
        """Whether every figure under `expect` was met."""
        return all(outcome.met for outcome in self.files.results.expect)

    @property
    def names(self) -> list[str]:
        """Of clusters 1, 2, ..."""
        return cluster_names(self.files)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each candidate. An undefined score is NaN."""
        candidates = self.files.results.candidates
        about = pd.DataFrame(
            [(item.name, item.pipeline, item.algorithm, item.k, item.noise) for item in candidates],
            columns=["name", "pipeline", "algorithm", "k", "noise"],
        )
        scores = pd.DataFrame([item.scores for item in candidates], dtype=float)
        return about.join(scores).set_index("name")

    @property
    def labels(self) -> pd.DataFrame:
        """Every input row, with a column for each candidate. Noise is 0; a row left out is NA.

        The index is that of the DataFrame that was given, or else the ids.
        """
        return self._indexed(self.files.labels)

    @property
    def coordinates(self) -> pd.DataFrame:
        """Every input row in each pipeline's space, as in the column `pca/PC1`. The index is that of `labels`."""
        return self._indexed(self.files.coordinates)

    def _indexed(self, rows: pd.DataFrame) -> pd.DataFrame:
        frame = self._source.frame if self._source else None
        spec = self.files.dataset_spec
        reshaped = spec.aggregate or spec.pivot or not spec.keeps_its_rows
        if frame is None or len(frame) != len(rows) or reshaped:
            return rows
        return rows.set_axis(frame.index)

    @cached_property
    def profile(self) -> pd.DataFrame:
        """A row for each cluster: its name, its size and its means in original units."""
        chosen = self.files.results.candidate()
        numeric = self.files.details.candidates[chosen.name].numeric
        means = pd.DataFrame({name: column.mean for name, column in numeric.items()}, dtype=float)
        frame = pd.concat([pd.DataFrame({"name": self.names, "size": chosen.sizes}), means], axis=1)
        frame.columns = distinct_names(list(frame.columns))  # the table may have its own `size`
        return frame.set_axis(pd.RangeIndex(1, chosen.k + 1, name="cluster"))

    @cached_property
    def _model(self) -> Model:
        return self._unsaved_model or Model.from_json(self.files.json("model.json"))

    @property
    def pipeline(self) -> Pipeline:
        """The chosen steps and algorithm, fitted. It takes a DataFrame of the features."""
        with self._in_its_language():
            return fitted_pipeline(self._model, self.files.results)

    def predict(
        self,
        data: pd.DataFrame | FilePath,
        sheet: str | None = None,
        *,
        as_of: dt.date | str | None = None,
        any_span: bool = False,
        **settings: Any,
    ) -> pd.DataFrame:
        """The new rows with `cluster`, `cluster_name`, `far_outside` and `note`. A discriminant analysis gives
        `predicted` and the posteriors.

        `as_of` replaces the date that the spec counts days up to. `any_span` takes sums over a shorter or longer time
        than the study's. `settings` are keys of `dataset` that say how to read this file, such as `decimal`.
        Notices are logged as warnings, and kept in the result's `attrs["notices"]`.
        """
        with self._in_its_language(), np.errstate(all="ignore"):
            rows, _ = new_rows.assign(self.files, self._model, data, reading(sheet=sheet, **settings), as_of, any_span)
        for notice in rows.attrs["notices"]:
            logging.getLogger("ksweep").warning("%s", notice)
        return rows

    def save(self, folder: FilePath | None = None, *, under: FilePath = "outputs") -> Path:
        """Write the result's files to `folder`, or else to `under`/<spec name>."""
        if not self._study or not self._source:
            raise StudyError(say("error_cannot_save_opened", path=self.files.path))
        with self._in_its_language():
            if folder is None:
                return saving.save_under(self.files, self._study, self._source, Path(under))
            saving.save(self.files, self._study, self._source, Path(folder))
        return Path(folder)

    def export(
        self, folder: FilePath, data: pd.DataFrame | FilePath | None = None, *, whole_table: bool = False
    ) -> list[Path]:
        """Write the figures, the workbook and the Word file. `data` is the study's table, if it has moved.

        The workbook has the columns that the study used; with `whole_table`, it has all.
        """
        with self._in_its_language():
            source = self._source if self._source and data is None else sources.find_again(self.files, data)
            return exporting.export(self.files, source, Path(folder), whole_table)

    def __repr__(self) -> str:
        if self.chosen is None:
            return f"<ksweep.Result: {', '.join(self.files.results.pipelines)}, with no clusters>"
        return f"<ksweep.Result: {self.chosen} of {len(self.files.results.candidates)} candidates>"

    def _repr_html_(self) -> str:
        return summary_html(self.files)


def run(
    spec: FilePath | Mapping[str, Any] | pd.DataFrame | None = None,
    data: pd.DataFrame | FilePath | None = None,
    *,
    out: FilePath | None = None,
    report: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    sheet: str | None = None,
    answers: Sequence[int] = (),
) -> Result:
    """Run a study: a spec file, a dict of the same shape, a data file for which a spec is drafted, or a DataFrame.

    `data` takes the place of the spec's table. Files are written only if `out` is given, or by `Result.save`.
    `answers` are those to the questions that a draft asks. A fault in the spec or the data raises `StudyError`.
    """
    if isinstance(spec, str | os.PathLike):
        study = from_file(Path(spec), sheet, answers, remembered_draft)
    elif sheet:
        raise StudyError(say("error_sheet_with_spec"))
    elif answers:
        raise StudyError(say("error_answers_with_spec"))
    elif isinstance(spec, Mapping):
        study = from_mapping(spec)
    else:
        study = from_mapping({})
        data = data if spec is None else spec
    with Workers(jobs, scheduler) as workers, study.locating():
        source = sources.find(study, data)
        files, model = runs.perform(study, source, workers, report)
    result = Result(files, study=study, source=source, model=model)
    if out is not None:
        result.save(out)
    return result


def load(folder: FilePath) -> Result:
    """Open a result folder. Nothing in it is run as code."""
    return Result(ResultFiles.open(Path(folder)))


def predict(
    folder: Path, file: Path, *, out: Path | None = None, as_of: str | None = None, **settings: Any
) -> Prediction:
    """Assign the rows of a file to the clusters of the result in `folder`, as CSV. `out` is a new file for it."""
    result = load(folder)
    with told_in(result.files.options.language):
        if out and out.suffix.lower() in (".xlsx", ".xls", ".ods", ".sav", ".parquet"):
            raise StudyError(say("error_predict_writes_csv", out=out.with_suffix(".csv")))
        rows = result.predict(file, as_of=as_of, **settings)
        assigned = int(rows["cluster" if result.chosen else "predicted"].count())
        if not assigned:
            raise StudyError(say("error_none_assigned", count=len(rows)))
        content = row_files.write(list(rows.items()))
        if out:
            writer.write_new(out, content)
    return Prediction(
        csv=content.removeprefix(row_files.BOM),
        rows=len(rows),
        assigned=assigned,
        far_outside=int(rows["far_outside"].sum()),
    )


def track(
    folder: Path, files: Sequence[Path], *, out: Path | None = None, any_span: bool = False, **settings: Any
) -> tracking.TrackingPage:
    """Write the page that follows the result in `folder` through later files. `settings` say how to read them."""
    return tracking.track(folder, files, out, reading(**settings), any_span)


def export(folder: Path, out: Path, *, data: Path | None = None, whole_table: bool = False) -> list[Path]:
    """Export the result in `folder` to `out`. Gives the files written."""
    return load(folder).export(out, data, whole_table=whole_table)
