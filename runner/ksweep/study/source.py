"""Where a study's table comes from, and the hash that stands for it in every key."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

lazy import pandas as pd

from ksweep.engine.cache import MISS, Cache
from ksweep.engine.graph import digest
from ksweep.result.files import ResultFiles
from ksweep.spec.load import ParsedTable, Study
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import DatasetSpec
lazy from ksweep_steps.shapes.base import Question, Shape
lazy from ksweep_steps.shapes.matrix import table_unless_matrix
lazy from ksweep_steps.table.formats.fetch import fetch
lazy from ksweep_steps.table.preparing.matrix import matrix_dataset
lazy from ksweep_steps.table.preparing.prepare import prepare
lazy from ksweep_steps.table.preparing.transpose import transposed
lazy from ksweep_steps.table.reading import read
lazy from ksweep_steps.table.reading.read import read_cells


@dataclass(frozen=True, eq=False)
class Source:
    """A table in a file, in a DataFrame or at a URL. With none of these, `name` is that of a built-in table."""

    name: str
    sha256: str
    file: Path | None = None
    frame: Any = None
    url: str | None = None
    parsed: ParsedTable = field(default_factory=ParsedTable)

    @property
    def key(self) -> str:
        """The file's ending decides how its bytes are read."""
        return self.sha256 + Path(self.name).suffix.lower()

    def table(self, spec: DatasetSpec, recipe: Recipe | None = None) -> Any:
        """With the `recipe` of a finished study, the table is read as it was then."""
        if self.frame is not None:
            return read.table_from_frame(self.frame, spec, recipe)
        if not self.url and not self.file:
            return read.builtin_table(self.name)
        table = self.parsed.take(self.sha256, spec)
        return self._read_file(lambda file: read.read_table(file, spec, recipe)) if table is None else table

    def cells(self, spec: DatasetSpec) -> Any:
        """The cells, with no table picked out of them."""
        if self.frame is not None:
            return read_cells(self.frame, spec)
        return self._read_file(lambda file: read_cells(file, spec))

    def _read_file(self, read: Callable[[Path], Any]) -> Any:
        if self.url:
            return read(fetch(self.url, self.sha256, Cache().downloads))
        assert self.file
        content = read(self.file)
        if of_file(self.file).sha256 != self.sha256:
            raise StudyError(say("error_changed_while_read", file=self.file))
        return content


def of_file(file: Path) -> Source:
    """Hashes the file, and does not parse it."""
    try:
        if file.exists() and not file.is_file():
            raise StudyError(Problem(say("error_not_a_file", path=file), ("dataset", "path")))
        with file.open("rb") as stream:
            return Source(file.name, hashlib.file_digest(stream, "sha256").hexdigest(), file)
    except (OSError, ValueError) as error:
        hint = say("error_relative_to_spec") if isinstance(error, FileNotFoundError) else ""
        text = say("error_cannot_read_data", file=file, cause=getattr(error, "strerror", str(error)), hint=hint)
        raise StudyError(Problem(text, ("dataset", "path"))) from None


def _of_frame(frame: Any) -> Source:
    if not isinstance(frame, pd.DataFrame):
        raise StudyError(say("error_data_type", type=type(frame).__name__))
    layout = (list(frame.columns), frame.index.names, [str(dtype) for dtype in frame.dtypes])
    hasher = hashlib.sha256(repr(layout).encode())
    index = frame.index.to_flat_index().to_series()
    for column in [index, *(column for _, column in frame.items())]:
        cells = column.map(repr) if column.dtype == object else column  # pandas would hash 1 and "1" alike
        hasher.update(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes())
    return Source("DataFrame", hasher.hexdigest(), frame=frame)


def _given(data: Any) -> Source:
    return of_file(Path(data)) if isinstance(data, str | os.PathLike) else _of_frame(data)


def _builtin(name: str) -> Source:
    return Source(name, hashlib.sha256(name.encode()).hexdigest())


def find(study: Study, data: Any = None) -> Source:
    """`data`, a path or a DataFrame, takes the place of the table that the spec names."""
    spec = study.spec.dataset
    if data is not None:
        return _given(data)
    if study.draft and study.file:  # a spec cannot spell every name that a file may have
        return replace(of_file(study.file), parsed=study.draft.parsed)
    if spec.path:
        return of_file(study.path(spec.path))
    if spec.url:
        address = spec.url.partition("?")[0]
        return Source(address.rpartition("/")[2], str(spec.sha256), url=spec.url)
    if spec.builtin:
        return _builtin(spec.builtin)
    raise StudyError(Problem(say("error_no_table"), ("dataset",)))


def _table_of_rows(source: Source, spec: DatasetSpec) -> Any:
    """Raises StudyError if it is a matrix and the spec does not say so."""
    if spec.matrix == "none":
        return source.table(spec)
    table = table_unless_matrix(lambda: source.table(spec), lambda: source.cells(spec), spec)
    if isinstance(table, Shape):
        cure = say("error_say_matrix", fault=table.seen, key=table.keys["matrix"])
    elif isinstance(table, Question):
        cure = say("error_say_which_matrix", fault=table.asked)
    else:
        return table
    raise StudyError(say("error_or_matrix_none", cure=cure))


def load(source: Source, spec: DatasetSpec, also: list[str], correlate: bool = False) -> Dataset:
    """The table, read and prepared. `also` names further columns that an algorithm needs.

    With `correlate`, a transposed table is kept only as the correlations between its columns.
    """
    try:
        if spec.is_matrix:
            return matrix_dataset(source.cells(spec), spec, also)
        table = _table_of_rows(source, spec)
    except StudyError as error:
        problems = [
            Problem(say("error_at", place=source.name, text=problem.text), problem.where) for problem in error.problems
        ]
        raise StudyError(*problems) from None
    dataset = prepare(table, spec, also)
    return transposed(dataset, spec.missing, correlate=correlate) if spec.transpose else dataset


def _place_key(sha256: str) -> str:
    return digest("the place of a table", sha256)


def remember(source: Source) -> None:
    """Note in the user's cache where a table is, when the result folder may not say."""
    if source.file:
        Cache().save(_place_key(source.sha256), source.file.absolute())


def find_again(files: ResultFiles, data: Any = None) -> Source | None:
    """The table of a finished run, if it is at hand unchanged. A stored folder never causes a download."""
    wanted = files.run.data
    if data is not None:
        given = _given(data)
        if given.sha256 != wanted.sha256:
            raise StudyError(say("error_other_table", name=given.name))
        return given
    builtin = _builtin(files.dataset_spec.builtin or "")
    if builtin.sha256 == wanted.sha256:
        return builtin
    places = [file for file in Cache().downloads.rglob("*") if file.suffix == Path(wanted.name).suffix]
    remembered = Cache().load(_place_key(wanted.sha256))
    if remembered is not MISS:
        places.insert(0, remembered)
    if files.path and files.run.data_file:
        places.insert(0, files.path / files.run.data_file)
    for file in places:
        with suppress(StudyError):
            source = of_file(file)
            if source.sha256 == wanted.sha256:
                return source
    return None
