"""The Python interface, on which the command line is built."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ksweep import runs
from ksweep.engine.workers import Workers
from ksweep.predict.model import Model
from ksweep.result.files import ResultFiles
from ksweep.spec import load as study
from ksweep.study import source
from ksweep_steps.errors import StudyError

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.pipeline import Pipeline

FilePath = str | os.PathLike[str]
log = logging.getLogger("ksweep")


@dataclass(frozen=True)
class Verdict:
    best: str
    structure: bool | None
    reasons: list[str]


@dataclass(frozen=True)
class Finding:
    code: str
    pipeline: str | None
    message: str


@contextmanager
def intact(*runs: ResultFiles) -> Iterator[None]:
    """A folder may have been edited or cut short; a fresh result cannot, so its faults are ours and stay visible."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, StopIteration) as error:
        if damaged := [f"{stored.path / name}" for stored in runs if stored.path for name in stored.altered()]:
            raise StudyError(f"Changed since the run, and no longer readable: {', '.join(damaged)}.") from error
        raise


class Result:
    """A finished study. Tables are about the chosen candidate unless they say otherwise."""

    def __init__(self, stored: ResultFiles, run: runs.Run | None = None) -> None:
        self.stored, self._run = stored, run

    @property
    def results(self) -> dict[str, Any]:
        """All of results.json."""
        return self.stored.old_results

    @property
    def chosen(self) -> str:
        return self.results["chosen"]

    @property
    def verdict(self) -> Verdict:
        return Verdict(*(self.results["verdict"][key] for key in ("best", "structure", "reasons")))

    @property
    def findings(self) -> list[Finding]:
        return [Finding(item["code"], item["pipeline"], item["message"]) for item in self.results["findings"]]

    @property
    def reproduced(self) -> bool:
        """Whether every figure under `expect` was met."""
        return all(outcome["met"] for outcome in self.results["expect"])

    @property
    def names(self) -> list[str]:
        """Of clusters 1, 2, ..."""
        from ksweep.result.names import cluster_names

        return cluster_names(self.stored)

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """A row for each candidate. An undefined score is NaN."""
        import pandas as pd

        found = self.results["candidates"]
        about = pd.DataFrame(found, columns=["name", "pipeline", "algorithm", "k", "noise"])
        return about.join(pd.DataFrame([item["scores"] for item in found], dtype=float)).set_index("name")

    @property
    def labels(self) -> "pd.DataFrame":
        """Every input row, with a column for each candidate. Noise is 0; a row left out is NA.

        The index is that of the DataFrame that was given, or else the ids.
        """
        labels, plan = self.stored.labels, self._run and self._run.plan
        if (
            not plan
            or plan.source.frame is None
            or plan.spec.dataset.aggregate
            or len(plan.source.frame) != len(labels)
        ):
            return labels
        return labels.set_axis(plan.source.frame.index)

    @cached_property
    def profile(self) -> "pd.DataFrame":
        """A row for each cluster: its name, its size and its means in original units."""
        import pandas as pd

        sizes, numeric = (
            self.stored.old_candidate()["sizes"],
            self.stored.old_details["candidates"][self.chosen]["numeric"],
        )
        means = pd.DataFrame({name: column["mean"] for name, column in numeric.items()}, dtype=float)
        frame = pd.concat([pd.DataFrame({"name": self.names, "size": sizes}), means], axis=1)
        return frame.set_axis(pd.RangeIndex(1, len(sizes) + 1, name="cluster"))

    @cached_property
    def _model(self) -> Model:
        return (self._run and self._run.model) or Model.from_json(self.stored.json("model.json"))

    @property
    def pipeline(self) -> "Pipeline":
        """The chosen steps and algorithm, fitted. It takes a DataFrame of the features."""
        from ksweep.predict.estimators import fitted_pipeline

        return fitted_pipeline(self._model, self.results["seed"], self.stored.old_candidate()["k"])

    def predict(self, data: "pd.DataFrame | FilePath", sheet: str | None = None) -> "pd.DataFrame":
        """The new rows with `cluster`, `cluster_name`, `far_outside` and `note`."""
        from ksweep.predict.new_rows import predict

        with intact(self.stored), np.errstate(all="ignore"):
            return predict(self._model, self.names, data, sheet)

    def save(self, folder: FilePath | None = None, *, under: FilePath = "outputs") -> Path:
        """Write the result's files to `folder`, or else to `under`/<spec name>."""
        if not self._run:
            raise StudyError(f"This result was opened from {self.stored.path}; copy that folder instead.")
        path = Path(folder) if folder is not None else self._run.folder_under(Path(under))
        self._run.save(path)
        return path

    def export(self, folder: FilePath, data: "pd.DataFrame | FilePath | None" = None) -> list[Path]:
        """Write the figures, the workbook and the Word file. `data` is the study's table, if it has moved."""
        from ksweep.report.render.export import export

        with intact(self.stored):
            return export(self.stored, Path(folder), self._original_rows(data))

    def _original_rows(self, data: Any) -> "pd.DataFrame | None":
        """A result holds no column that the study left out, so the workbook reads the table again."""
        from ksweep_steps.table.prepare import rows_of
        from ksweep_steps.table.spec import DatasetSpec

        spec = DatasetSpec.model_validate(self.stored.old_run["dataset"])
        found = self._run.plan.source if self._run and data is None else source.find_again(self.stored, spec, data)
        if not found:
            log.warning("The study's data file was not found unchanged. Pass it with --data for all of its columns.")
        return found and rows_of(found.table(spec), spec)

    def __repr__(self) -> str:
        return f"<ksweep.Result: {self.chosen} of {len(self.results['candidates'])} candidates>"

    def _repr_html_(self) -> str:
        from ksweep.report.render.summary import summary_html

        return summary_html(self.stored)


def run(
    spec: "FilePath | Mapping[str, Any] | pd.DataFrame | None" = None,
    data: "pd.DataFrame | FilePath | None" = None,
    *,
    out: FilePath | None = None,
    report: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Run a study: a spec file, a dict of the same shape, a data file for which a spec is drafted, or a DataFrame.

    `data` takes the place of the spec's table. Files are written only if `out` is given, or by `Result.save`.
    A fault in the spec or the data raises `StudyError`.
    """
    if not isinstance(spec, str | os.PathLike | Mapping):
        spec, data = {}, data if spec is None else spec
    loaded = study.from_mapping(spec) if isinstance(spec, Mapping) else study.from_file(Path(spec), sheet)
    with Workers(jobs, scheduler) as workers:
        done = runs.perform(loaded, data, workers, report)
    result = Result(done.stored(), done)
    if out is not None:
        result.save(out)
    return result


def load(folder: FilePath) -> Result:
    """Open a result folder. Nothing in it is run as code."""
    return Result(ResultFiles.open(Path(folder)))
