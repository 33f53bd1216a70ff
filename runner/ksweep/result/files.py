"""A finished run, as its files. Opening one parses JSON and CSV only, so a stranger's folder can run no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ksweep.result import folder
from ksweep.result.plain import Record, restore
from ksweep.result.schema import FORMAT
from ksweep.result.schema.details import Details, TableDetails
from ksweep.result.schema.results import Results
from ksweep.result.schema.run import RunRecord
from ksweep.result.writer import sha256
from ksweep.spec.report_options import ReportOptions
from ksweep_steps.errors import StudyError


class ResultFiles:
    """The bytes of a result's files, and the records that they hold. `path` is None for a result fresh from a run."""

    def __init__(self, contents: Mapping[str, bytes], path: Path | None = None) -> None:
        self.contents = contents
        self.path = path

    @classmethod
    def open(cls, path: Path) -> "ResultFiles":
        files = cls(folder.read(path), path)
        files.results  # noqa: B018  # fail now, and clearly, if this is no result
        return files

    def read(self, name: str) -> bytes | None:
        """A file that a result need not have."""
        return self.contents.get(name)

    def file(self, name: str) -> bytes:
        """A file that every result has."""
        if name not in self.contents:
            raise StudyError(f"{self.path} has no {name}. Is it a folder that `ksweep run` wrote?")
        return self.contents[name]

    def json(self, name: str) -> dict[str, Any]:
        """A JSON file as plain values, if this release can read its format."""
        try:
            values = json.loads(self.file(name))
            version = int(values["format"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise StudyError(f"{name} in {self.path} is damaged, or was not written by ksweep.") from None
        if version > FORMAT:
            raise StudyError(f"{self.path} was written by a newer ksweep (format {version}). Upgrade to open it.")
        return values

    def altered(self) -> list[str]:
        """The files that are no longer as the run wrote them."""
        if self.path is None:
            return []
        if folder.record(self.path) is None:
            return [folder.RUN]
        hashes = folder.listed(self.path)
        return [name for name, digest in hashes.items() if sha256(self.read(name) or b"") != digest]

    def _record(self, kind: type[Record], name: str, key: str | None = None) -> Record:
        """A file, or one key of it, as a record."""
        values = self.json(name)
        try:
            return restore(kind, values.get(key) if key else values)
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
    def table_details(self) -> TableDetails:
        """`details.dataset`, without the time that it takes to check all the rest."""
        return self._record(TableDetails, "details.json", "dataset")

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


@contextmanager
def intact(*results: ResultFiles) -> Iterator[None]:
    """A folder may have been edited or cut short; a fresh result cannot, so its faults are ours and stay visible."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, StopIteration) as error:
        damaged = [str(files.path / name) for files in results if files.path for name in files.altered()]
        if damaged:
            raise StudyError(f"Changed since the run, and no longer readable: {', '.join(damaged)}.") from error
        raise
