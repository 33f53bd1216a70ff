"""A finished run, as its files. Opening one parses JSON and CSV only, so a stranger's folder can run no code.

Each file is checked against its hash in run.json before it is used.
"""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from ksweep.result import folder, rows
from ksweep.result.migrations import migrate, migrated_members
from ksweep.result.plain import restore
from ksweep.result.schema import FORMAT
from ksweep.result.schema.details import Details, TableDetails
from ksweep.result.schema.results import Results
from ksweep.result.schema.run import RunRecord
from ksweep.result.writer import sha256
from ksweep.spec.report_options import ReportOptions
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.table.spec import DatasetSpec


class ResultFiles:
    """The bytes of a result's files, and the records that they hold. `path` is None for a result fresh from a run."""

    def __init__(self, contents: Mapping[str, bytes], path: Path | None = None) -> None:
        self.contents = contents
        self.path = path

    @classmethod
    def open(cls, path: Path) -> ResultFiles:
        files = cls(folder.read(path), path)
        files.results  # noqa: B018  # fail now, and clearly, if this is no result
        return files

    def with_files(self, contents: Mapping[str, bytes]) -> ResultFiles:
        """The same result with a report, or with a later run.json. What has been parsed is not parsed again."""
        files = ResultFiles({**self.contents, **contents}, self.path)
        if self._is_parsed("results"):
            files.results = self.results
        if self._is_parsed("details"):
            files.details = self.details
        return files

    def _is_parsed(self, record: str) -> bool:
        """Whether the cached property of this name has been read."""
        return record in vars(self)

    def _damaged(self, name: str) -> StudyError:
        return StudyError(say("error_damaged_result", name=name, path=self.path))

    def _present(self, name: str) -> bytes:
        if name not in self.contents:
            raise StudyError(say("error_not_a_result", path=self.path, name=name))
        return self.contents[name]

    def _as_written(self, name: str) -> bytes | None:
        """A file's bytes, or None if they are not those that the run wrote."""
        content = self._present(name)
        if self.path is None or name == folder.RUN:
            return content
        if self.run.files is None:
            raise self._damaged(folder.RUN)
        expected = self.run.files.get(name)
        if expected is None or sha256(content) == expected:
            return content
        content = content.replace(b"\r\n", b"\n")  # Git on Windows changes the ends of lines
        return content if sha256(content) == expected else None

    def file(self, name: str) -> bytes:
        """A file that every result has, as the run wrote it."""
        content = self._as_written(name)
        if content is None:
            raise StudyError(say("error_changed_result", name=name, path=self.path))
        return content

    def read(self, name: str) -> bytes | None:
        """A file that a result need not have."""
        return self.file(name) if name in self.contents else None

    def json(self, name: str) -> dict[str, Any]:
        """A JSON file as plain values, if this release can read its format."""
        # run.json may hold a file's name that is not Unicode, which the faster parser refuses.
        parse = json.loads if name == folder.RUN else from_json
        try:
            values = parse(self.file(name))
            version = int(values["format"])
            migrate(name, values)
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            raise self._damaged(name) from None
        if version > FORMAT:
            raise StudyError(say("error_newer_format", path=self.path, version=version))
        return values

    def altered(self) -> list[str]:
        """The files that are gone, or no longer as the run wrote them."""
        return [name for name in self.run.files or {} if name not in self.contents or self._as_written(name) is None]

    def _record[Record](self, kind: type[Record], name: str, key: str | None = None) -> Record:
        """A file, or one key of it, as a record."""
        values = self.json(name)
        try:
            return restore(kind, values.get(key) if key else values)
        except ValidationError:
            if self.path is None:  # a fresh result cannot have been edited, so the fault is ours
                raise
            raise self._damaged(name) from None

    @cached_property
    def results(self) -> Results:
        return self._record(Results, "results.json")

    @cached_property
    def details(self) -> Details:
        return self._record(Details, "details.json")

    @cached_property
    def table_details(self) -> TableDetails:
        """`details.dataset`, without the time that it takes to check all the rest."""
        if self._is_parsed("details"):
            return self.details.dataset
        return self._record(TableDetails, "details.json", "dataset")

    @cached_property
    def run(self) -> RunRecord:
        return self._record(RunRecord, folder.RUN)

    @cached_property
    def options(self) -> ReportOptions:
        try:
            return ReportOptions.model_validate(self.run.report)
        except ValidationError:
            raise self._damaged(folder.RUN) from None

    @cached_property
    def dataset_spec(self) -> DatasetSpec:
        try:
            return DatasetSpec.model_validate(self.run.dataset)
        except ValidationError:
            raise self._damaged(folder.RUN) from None

    @cached_property
    def labels(self) -> Any:
        """A DataFrame with every input row and a column for each candidate."""
        return rows.read(self.file("labels.csv"))

    @cached_property
    def members(self) -> Any:
        """A DataFrame with every input row and what is known of it."""
        return migrated_members(rows.read(self.file("members.csv")), self.run)

    @cached_property
    def coordinates(self) -> Any:
        """A DataFrame with every input row and a column for each axis of each pipeline."""
        if folder.COORDINATES not in self.contents:
            raise StudyError(say("error_no_coordinates", path=self.path, coordinates=folder.COORDINATES))
        return rows.read(self.file(folder.COORDINATES))
