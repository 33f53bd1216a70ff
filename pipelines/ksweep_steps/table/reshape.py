"""Applying a spec's `derive`, `filter` and `aggregate` to a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import find_columns, fold, listing
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import LeftOut
from ksweep_steps.table.dates import Calendar
from ksweep_steps.table.evaluator import Evaluator
from ksweep_steps.table.expression import Expression
from ksweep_steps.table.spec import Aggregate, DatasetSpec
from ksweep_steps.table.table import Column, Table, mask


class Reshaped:
    """A table after the spec's expressions. Faults are gathered in `problems`, so that all are told at once.

    For new rows, `study_header` names the columns of the study's own table. New rows may lack columns that only served
    to describe the old ones, so a column that cannot be made is passed over, and `lacking` says what it needed. With
    `summed_up`, they are already what `aggregate` would make.
    """

    def __init__(
        self,
        table: Table,
        spec: DatasetSpec,
        calendar: Calendar | None = None,
        *,
        study_header: Sequence[str] | None = None,
        summed_up: bool = False,
    ) -> None:
        self.table = replace(table, columns=dict(table.columns), decisions=list(table.decisions))
        self.calendar = calendar or Calendar()
        self.problems: list[Problem] = []
        self.lacking: dict[str, list[str]] = {}
        self.left_out: list[LeftOut] = []
        self.kept = np.ones(len(table), bool)
        self.keys: list[str] = []
        self._new = study_header is not None
        self._original = set(map(fold, table.columns if study_header is None else study_header))
        if self._new:
            self.table.columns.update({name: self._blank() for name in table.empty if name not in table.columns})

        conditions = dict(enumerate(spec.filter))
        on_groups = {index: text for index, text in conditions.items() if self._waits_for_groups(text, spec)}
        on_rows = {index: text for index, text in conditions.items() if index not in on_groups}
        if summed_up and spec.aggregate:
            self._take_as_summed_up(spec.aggregate, on_rows)
        else:
            for name, source in spec.derive.items():
                self._add(name, source, ("derive", name))
            for index, text in on_rows.items():
                self._filter(index, text)
            if spec.aggregate:
                self._aggregate(spec.aggregate)
        for index, text in on_groups.items():
            self._filter(index, text)

    def find(self, names: list[str], where: Location) -> list[str]:
        """The columns that these names mean, leaving out those at fault."""
        columns = list(self.table.columns)
        meant = []
        for name in names:
            if name in self.table.columns:
                meant.append(name)
            elif fold(name) in map(fold, self.table.empty) and not self.has(name):
                self.problems.append(Problem(f"Column '{name}' has no values.", (*where, name)))
            else:
                with self._at((*where, name)):
                    meant.append(columns[find_columns([name], columns)[0]])
        return list(dict.fromkeys(meant))

    def has(self, name: str) -> bool:
        return holds(self.table, name)

    @contextmanager
    def _at(self, where: Location) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            self.problems += [Problem(problem.text, where) for problem in error.problems]

    def _blank(self) -> Column:
        return Column.of_numbers(np.full(len(self.table), np.nan))

    def _absent(self, expression: Expression, tables: list[Table]) -> list[str]:
        """The columns that new rows lack for this expression. In a study's own table, to lack one is a fault."""
        absent = [name for name in expression.names if not any(holds(table, name) for table in tables)]
        if absent and not self._new:
            find_columns(absent, [name for table in tables for name in table.columns])
        return [root for name in absent for root in self.lacking.get(fold(name), [name])]

    def _add(self, name: str, text: str, where: Location, source: tuple[Table, Ints] | None = None) -> None:
        # A column at fault is still there by name, so that its uses are not faults too.
        column = self._blank()
        with self._at(where):
            expression = Expression(text)
            absent = self._absent(expression, [self.table, source[0]] if source else [self.table])
            if absent:
                self._pass_over(name, absent)
                return
            column, infinite = Evaluator(expression, self.table, self.calendar, source).column()
            self.table.decisions.append(say("prep_derived", column=name, expression=text))
            if infinite:
                self.table.decisions.append(say("prep_infinite", column=name, count=infinite))
        self.table.columns[name] = column

    def _pass_over(self, name: str, absent: list[str]) -> None:
        """New rows may bring a derived column ready made, unless it replaced a column of the same name."""
        if self.has(name) and fold(name) not in self._original:
            self.table.decisions.append(say("prep_given", column=name))
            return
        self.lacking[fold(name)] = absent
        for namesake in [column for column in self.table.columns if fold(column) == fold(name)]:
            del self.table.columns[namesake]

    def _waits_for_groups(self, condition: str, spec: DatasetSpec) -> bool:
        """Whether a condition names a column that only `aggregate` makes."""
        if spec.aggregate is None:
            return False
        made_later = set(map(fold, spec.aggregate.columns)) - self._original - set(map(fold, spec.derive))
        try:
            return any(fold(name) in made_later for name in Expression(condition).names)
        except StudyError:
            return False  # `_filter` reports it

    def _filter(self, index: int, text: str) -> None:
        with self._at(("filter", index)):
            expression = Expression(text)
            absent = self._absent(expression, [self.table])
            if absent:
                raise StudyError(
                    f"The study keeps only the rows with {text}, and the new rows lack {listing(absent)}. "
                    "Add that column, or correct its name."
                )
            column, _ = Evaluator(expression, self.table, self.calendar).column()
            values = column.values
            if values is None or not np.isin(values[~np.isnan(values)], (0, 1)).all():
                raise StudyError(f"'{text}' is not a condition. Compare it with something, as in `age >= 18`.")
            for code, fails in (("row_filtered", values == 0), ("row_undecided", np.isnan(values))):
                rows = np.flatnonzero(fails & self.kept)
                if len(rows):
                    self.left_out.append(LeftOut(say(code, condition=text), rows))
            self.kept &= values == 1

    def _take_as_summed_up(self, aggregate: Aggregate, on_rows: dict[int, str]) -> None:
        """Of the conditions on single rows, only those on the key can still be applied."""
        self.table.decisions.append(say("prep_summed_up", columns=aggregate.by))
        keys = set(map(fold, aggregate.by))
        for index, text in on_rows.items():
            if keys.issuperset(map(fold, Expression(text).names)):
                self._filter(index, text)
            else:
                self.table.decisions.append(say("prep_filter_before_sums", condition=text))

    def _aggregate(self, aggregate: Aggregate) -> None:
        keys = self.find(aggregate.by, ("aggregate", "by"))
        for name in keys:
            self.kept &= mask(pc.not_equal(self.table.columns[name].text, ""))
        rows = np.flatnonzero(self.kept)
        if not keys or not len(rows):
            empty = Problem(f"No row passes `filter` and has a value for {listing(keys)}.", ("aggregate", "by"))
            raise StudyError(*(self.problems or [empty]))
        whole = self.table
        source = whole.take(rows)
        labels = pd.DataFrame({name: source.columns[name].text.to_pandas() for name in keys})
        groups = labels.groupby(keys, sort=False).ngroup().to_numpy()
        firsts = np.unique(groups, return_index=True)[1]
        note = say("prep_aggregated", rows=len(rows), groups=len(firsts), columns=keys, dropped=len(whole) - len(rows))
        self.table = Table(
            columns={name: source.columns[name].take(firsts) for name in keys},
            lines=source.lines[firsts],
            unit=whole.unit,
            decisions=[*whole.decisions, note],
            origin=whole.origin,
        )
        self.keys = keys
        self.kept = np.ones(len(firsts), bool)
        self.left_out = []
        for name, text in aggregate.columns.items():
            self._add(name, text, ("aggregate", "columns", name), (source, groups))


def holds(table: Table, name: str) -> bool:
    """Whether the table has a column of this name, in any letter case."""
    return name in table.columns or fold(name) in map(fold, table.columns)
