"""A finished run, as its files. Opening one parses JSON and CSV only, so a stranger's folder can run no code."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ksweep.result import folder
from ksweep.result.plain import Record, restore
from ksweep.result.schema import FORMAT
from ksweep.result.schema.details import Details
from ksweep.result.schema.results import Results
from ksweep.result.schema.run import RunRecord
from ksweep.spec.report_options import ReportOptions
from ksweep_steps.errors import StudyError


class ResultFiles:
    def __init__(self, read: Callable[[str], bytes | None], path: Path | None = None) -> None:
        self.read, self.path = read, path

    @classmethod
    def open(cls, path: Path) -> "ResultFiles":
        stored = cls(folder.read(path).get, path)
        stored.old_results  # noqa: B018  # fail now, and clearly, if this is no result
        return stored

    def file(self, name: str) -> bytes:
        if (content := self.read(name)) is None:
            raise StudyError(f"{self.path} has no {name}. Is it a folder that `ksweep run` wrote?")
        return content

    def json(self, name: str) -> dict[str, Any]:
        try:
            found = json.loads(self.file(name))
            version = int(found["format"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise StudyError(f"{name} in {self.path} is damaged, or was not written by ksweep.") from None
        if version > FORMAT:
            raise StudyError(f"{self.path} was written by a newer ksweep (format {version}). Upgrade to open it.")
        return found

    def altered(self) -> list[str]:
        """The files that are no longer as the run wrote them."""
        hashes = folder.record(self.path).get("files") if self.path else {}
        if hashes is None:
            return ["run.json"]
        return [name for name, digest in hashes.items() if folder.sha256(self.read(name) or b"") != digest]

    @cached_property
    def old_results(self) -> dict[str, Any]:
        return self.json("results.json")

    @cached_property
    def old_details(self) -> dict[str, Any]:
        return self.json("details.json")

    @cached_property
    def old_run(self) -> dict[str, Any]:
        return self.json("run.json")

    def _record(self, kind: type[Record], name: str) -> Record:
        try:
            return restore(kind, self.json(name))
        except ValidationError:
            if self.path is None:  # a fresh result cannot have been edited, so the fault is ours
                raise
            raise StudyError(f"{name} in {self.path} is damaged, or was not written by ksweep.") from None

    @cached_property
    def results(self) -> Results:
        return self._record(Results, "results.json")

    @cached_property
    def details(self) -> Details:
        return self._record(Details, "details.json")

    @cached_property
    def run(self) -> RunRecord:
        return self._record(RunRecord, "run.json")

    @cached_property
    def options(self) -> ReportOptions:
        return ReportOptions.model_validate(self.run.report)

    @cached_property
    def labels(self) -> Any:
        """A DataFrame with every input row and a column for each candidate."""
        from ksweep.result import rows as sheets

        return sheets.read(self.file("labels.csv"))

    def old_candidate(self, name: str | None = None) -> dict[str, Any]:
        """By default the chosen one."""
        return next(
            item for item in self.old_results["candidates"] if item["name"] == (name or self.old_results["chosen"])
        )
