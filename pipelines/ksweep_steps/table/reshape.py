"""Applying a spec's `derive`, `filter` and `aggregate` to a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import find_columns, fold, listing
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import LeftOut
from ksweep_steps.table.evaluator import Evaluator
from ksweep_steps.table.expression import Expression
from ksweep_steps.table.spec import Aggregate, DatasetSpec
from ksweep_steps.table.table import Column, Table


class Reshaped:
    """A table after the spec's expressions. Faults are gathered in `problems`, so that all are told at once.

    New rows may lack columns that only served to describe the old ones. With `new`, whatever needs such a column is
    passed over, and `lacking` says which it was.
    """

    def __init__(self, table: Table, spec: DatasetSpec, dates: dict[str, str], new: bool = False) -> None:
        self.table = replace(table, columns=dict(table.columns), decisions=list(table.decisions))
        self.dates, self.new = dict(dates), new
        self.problems: list[Problem] = []
        self.lacking: dict[str, list[str]] = {}
        self.left_out: list[LeftOut] = []
        self.kept = np.ones(len(table), bool)
        self.keys: list[str] = []
        if new:
            self.table.columns.update({name: self._blank() for name in table.empty if name not in table.columns})
        for name, source in spec.derive.items():
            self._add(name, source, ("derive", name))
        later = [(i, text) for i, text in enumerate(spec.filter) if not self._filter(i, text, spec.aggregate)]
        if spec.aggregate:
            self._aggregate(spec.aggregate)
        for i, text in later:
            self._filter(i, text, None)

    def find(self, names: list[str], where: Location) -> list[str]:
        """The columns that these names mean, leaving out those at fault."""
        columns, found = list(self.table.columns), []
        for name in names:
            if name in self.table.columns:
                found.append(name)
            elif fold(name) in map(fold, self.table.empty) and not self.has(name):
                self.problems.append(Problem(f"Column '{name}' has no values.", (*where, name)))
            else:
                with self._at((*where, name)):
                    found.append(columns[find_columns([name], columns)[0]])
        return list(dict.fromkeys(found))

    def has(self, name: str) -> bool:
        return _holds(self.table, name)

    @contextmanager
    def _at(self, where: Location) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            self.problems += [Problem(problem.text, where) for problem in error.problems]

    def _blank(self) -> Column:
        return Column.of_numbers(np.full(len(self.table), np.nan))

    def _absent(self, expression: Expression, *tables: Table) -> list[str]:
        absent = [name for name in expression.names if not any(_holds(table, name) for table in tables)]
        if absent and not self.new:
            find_columns(absent, [name for table in tables for name in table.columns])
        return [root for name in absent for root in self.lacking.get(fold(name), [name])]

    def _add(self, name: str, text: str, where: Location, source: tuple[Table, Ints] | None = None) -> None:
        # A column at fault is still there by name, so that its uses are not faults too.
        column = self._blank()
        with self._at(where):
            expression = Expression(text)
            if absent := self._absent(expression, self.table, *(source[:1] if source else ())):
                self.lacking[fold(name)] = absent
                self.table.columns.pop(name, None)
                return
            column, infinite = Evaluator(expression, self.table, self.dates, source).column()
            self.table.decisions.append(say("prep_derived", column=name, expression=text))
            if infinite:
                self.table.decisions.append(say("prep_infinite", column=name, count=infinite))
        self.table.columns[name] = column

    def _filter(self, index: int, text: str, aggregate: Aggregate | None) -> bool:
        """Applies a condition, unless it has to wait for a column that `aggregate` makes."""
        with self._at(("filter", index)):
            expression = Expression(text)
            coming = set(map(fold, aggregate.columns)) if aggregate else set()
            if any(fold(name) in coming and not self.has(name) for name in expression.names):
                return False
            if absent := self._absent(expression, self.table):
                self.table.decisions.append(say("prep_filter_skipped", condition=text, columns=absent))
                return True
            values = Evaluator(expression, self.table, self.dates).column()[0].values
            if values is None or not np.isin(values[~np.isnan(values)], (0, 1)).all():
                raise StudyError(f"'{text}' is not a condition. Compare it with something, as in `age >= 18`.")
            for code, fails in (("row_filtered", values == 0), ("row_undecided", np.isnan(values))):
                if len(rows := np.flatnonzero(fails & self.kept)):
                    self.left_out.append(LeftOut(say(code, condition=text), rows))
            self.kept &= values == 1
        return True

    def _aggregate(self, aggregate: Aggregate) -> None:
        keys = self.find(aggregate.by, ("aggregate", "by"))
        for name in keys:
            self.kept &= self.table.columns[name].text.to_numpy(zero_copy_only=False) != ""
        rows = np.flatnonzero(self.kept)
        if not keys or not len(rows):
            empty = Problem(f"No row passes `filter` and has a value for {listing(keys)}.", ("aggregate", "by"))
            raise StudyError(*(self.problems or [empty]))
        whole = self.table
        source = replace(whole, columns={n: c.take(rows) for n, c in whole.columns.items()}, lines=whole.lines[rows])
        labels = pd.DataFrame({name: source.columns[name].text.to_pandas() for name in keys})
        groups = labels.groupby(keys, sort=False).ngroup().to_numpy()
        firsts = np.unique(groups, return_index=True)[1]
        note = say("prep_aggregated", rows=len(rows), groups=len(firsts), columns=keys, dropped=len(whole) - len(rows))
        columns = {name: source.columns[name].take(firsts) for name in keys}
        self.table = Table(columns, source.lines[firsts], whole.unit, [*whole.decisions, note])
        self.keys, self.kept, self.left_out = keys, np.ones(len(firsts), bool), []
        for name, text in aggregate.columns.items():
            self._add(name, text, ("aggregate", "columns", name), (source, groups))


def _holds(table: Table, name: str) -> bool:
    return name in table.columns or fold(name) in map(fold, table.columns)
