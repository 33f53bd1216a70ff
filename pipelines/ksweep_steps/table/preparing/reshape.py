"""Applying a spec's `recode`, `derive`, `filter`, `aggregate` and `pivot` to a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import expand, find_columns, fold, listing, matches
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import LeftOut
from ksweep_steps.table.dates import Calendar
from ksweep_steps.table.expression import Expression
from ksweep_steps.table.groups import first_rows, groups_of
from ksweep_steps.table.preparing.evaluator import Evaluator, GroupedRows
from ksweep_steps.table.preparing.pivot import pivoted
from ksweep_steps.table.preparing.recode import recoded
from ksweep_steps.table.spec import Aggregate, DatasetSpec, Pivot, Recoding
from ksweep_steps.table.table import Column, Table


class Reshaped:
    """A table after the spec's expressions. Faults are gathered in `problems`, so that all are told at once.

    For new rows, `study_header` names the columns of the study's own table. New rows may lack columns that only served
    to describe the old ones, so a column that cannot be made is passed over, and `lacking` says what it needed. With
    `summed_up`, they are already what `aggregate` or `pivot` would make. `patterns` are those of the study, since a
    range must not follow the order of the new file's columns.
    """

    def __init__(
        self,
        table: Table,
        spec: DatasetSpec,
        calendar: Calendar | None = None,
        *,
        study_header: Sequence[str] | None = None,
        summed_up: bool = False,
        patterns: dict[str, list[str]] | None = None,
    ) -> None:
        self.table = replace(table, columns=dict(table.columns), decisions=list(table.decisions))
        self.calendar = calendar or Calendar()
        self.problems: list[Problem] = []
        self.lacking: dict[str, list[str]] = {}
        self.left_out: list[LeftOut] = []
        self.kept = np.ones(len(table), bool)
        self.keys: list[str] = []
        self.carried: list[str] = []
        """The columns that `pivot` kept beside those that it made."""
        self.patterns = dict(patterns or {})
        """The columns that each pattern or range in `recode` and in the expressions stood for."""
        self._derived = set(spec.derive)
        self._new = study_header is not None
        self._original = set(map(fold, table.columns if study_header is None else study_header))
        if self._new:
            self.table.columns.update({name: self._blank() for name in table.empty if name not in table.columns})
        self._apply(spec, list(study_header or table.columns), summed_up)

    def _apply(self, spec: DatasetSpec, header: list[str], summed_up: bool) -> None:
        """Each expression is computed as early as the columns that it names allow."""
        early_names = self._known_before_pivot(spec, header)
        late_columns = {name: text for name, text in spec.derive.items() if _waits_for_pivot(text, early_names)}
        early_columns = {name: text for name, text in spec.derive.items() if name not in late_columns}
        # The conditions, by their position in `filter`.
        on_rows = {}
        on_groups = {}
        on_pivoted = {}
        for index, text in enumerate(spec.filter):
            if _waits_for_pivot(text, early_names):
                on_pivoted[index] = text
            elif self._waits_for_groups(text, spec):
                on_groups[index] = text
            else:
                on_rows[index] = text

        for position, recoding in enumerate(spec.recode):
            self._recode(recoding, ("recode", position))
        if summed_up and spec.pivot:
            self._take_as_summed_up(spec.pivot_keys, dict(sorted((on_rows | on_groups).items())))
        elif summed_up and spec.aggregate:
            self._take_as_summed_up(spec.aggregate.by, on_rows)
            self._compute({}, on_groups)
        else:
            self._compute(early_columns, on_rows)
            if spec.aggregate:
                self._aggregate(spec.aggregate)
            self._compute({}, on_groups)
            if spec.pivot:
                self._pivot(spec.pivot, spec.pivot_keys)
        self._compute(late_columns, on_pivoted)

    def find(self, names: list[str], where: Location) -> list[str]:
        """The columns that these names mean, leaving out those at fault."""
        columns = list(self.table.columns)
        meant = []
        for name in expand(names, columns):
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
        """Files any fault of the block under this place in the spec, and goes on after the block."""
        try:
            yield
        except StudyError as error:
            self.problems += [Problem(problem.text, where) for problem in error.problems]

    def _blank(self) -> Column:
        return Column.of_numbers(np.full(len(self.table), np.nan))

    def _compute(self, columns: dict[str, str], conditions: dict[int, str]) -> None:
        for name, text in columns.items():
            self._add(name, text, ("derive", name))
        for index, text in conditions.items():
            self._filter(index, text)

    def _matching(self, pattern: str, table: Table) -> list[str]:
        """After `Q_mean: mean(Q*)`, Q* still means the items: it takes in derived columns only if it fits no others."""
        if not self._new and pattern not in self.patterns:
            matched = matches(pattern, list(table.columns))
            if matched:
                given = [name for name in matched if name not in self._derived or fold(name) in self._original]
                self.patterns[pattern] = given or matched
        return self.patterns.get(pattern, [])

    def _expression(self, text: str, table: Table) -> Expression:
        expression = Expression(text)
        expression.expand(lambda pattern: self._matching(pattern, table))
        return expression

    def _recode(self, recoding: Recoding, where: Location) -> None:
        wanted = [name for item in recoding.columns for name in self._matching(item, self.table) or [item]]
        if self._new:
            wanted = [name for name in wanted if self.has(name)]
        names = self.find(wanted, (*where, "columns"))
        for name in names:
            with self._at((*where, "key")):
                self.table.columns[name] = recoded(self.table, name, recoding)
        if names:
            key = [f"{word} = {number:g}" for word, number in recoding.key.items()]
            self.table.decisions.append(say("prep_recoded", count=len(names), key=key))

    def _known_before_pivot(self, spec: DatasetSpec, header: list[str]) -> list[str] | None:
        """The columns of the long table, with those made from them alone. None if there is no `pivot`."""
        if spec.pivot is None:
            return None
        known = list(header)
        for name, text in spec.derive.items():
            if not _waits_for_pivot(text, known):
                known.append(name)
        return [*known, *(spec.aggregate.columns if spec.aggregate else [])]

    def _absent(self, expression: Expression, tables: list[Table]) -> list[str]:
        """The columns that new rows lack for this expression. In a study's own table, to lack one is a fault."""
        absent = [name for name in expression.names if not any(holds(table, name) for table in tables)]
        if absent and not self._new:
            find_columns(absent, [name for table in tables for name in table.columns])
        return [root for name in absent for root in self.lacking.get(fold(name), [name])]

    def _add(self, name: str, text: str, where: Location, source: GroupedRows | None = None) -> None:
        # A column at fault is still there by name, so that its uses are not faults too.
        column = self._blank()
        with self._at(where):
            expression = self._expression(text, source.table if source else self.table)
            absent = self._absent(expression, [self.table, source.table] if source else [self.table])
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
            expression = self._expression(text, self.table)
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

    def _take_as_summed_up(self, key_names: list[str], on_rows: dict[int, str]) -> None:
        """Of the conditions on single rows, only those on the key can still be applied."""
        self.table.decisions.append(say("prep_summed_up", columns=key_names))
        keys = set(map(fold, key_names))
        for index, text in on_rows.items():
            if keys.issuperset(map(fold, Expression(text).names)):
                self._filter(index, text)
            else:
                self.table.decisions.append(say("prep_filter_before_sums", condition=text))

    def _keyed_rows(self, keys: list[str], where: Location) -> Ints:
        """The rows that pass the filter and have all these cells."""
        for name in keys:
            self.kept &= ~self.table.columns[name].blank
        rows = np.flatnonzero(self.kept)
        if not keys or not len(rows):
            empty = Problem(f"No row passes `filter` and has a value for {listing(keys)}.", where)
            raise StudyError(*(self.problems or [empty]))
        return rows

    def _start_afresh(self, keys: list[str]) -> None:
        """From here on, the rows are those of the keys."""
        self.keys = keys
        self.kept = np.ones(len(self.table), bool)
        self.left_out = []

    def _pivot(self, pivot: Pivot, key_names: list[str]) -> None:
        keys = self.find(key_names, ("id",))
        names = self.find(pivot.names, ("pivot", "names"))
        values = self.find([pivot.values], ("pivot", "values"))
        if len({*keys, *names, *values}) < len(keys) + len(names) + len(values) or len(values) > 1:
            text = "`id`, `period`, `pivot.names` and the one column of `pivot.values` must be different columns."
            self.problems.append(Problem(text, ("pivot",)))
        if self.problems:
            raise StudyError(*self.problems)
        rows = self._keyed_rows([*keys, *names], ("pivot",))
        dropped = len(self.table) - len(rows)
        self.table, made = pivoted(self.table.take(rows), keys, names, values[0])
        if dropped:
            self.table.decisions.append(say("prep_not_pivoted", count=dropped))
        self.carried = list(self.table.columns)[len(keys) : -len(made)]
        self._start_afresh(keys)

    def _aggregate(self, aggregate: Aggregate) -> None:
        keys = self.find(aggregate.by, ("aggregate", "by"))
        rows = self._keyed_rows(keys, ("aggregate", "by"))
        whole = self.table
        source = whole.take(rows)
        groups = groups_of(source, keys)
        firsts = first_rows(groups)
        note = say("prep_aggregated", rows=len(rows), groups=len(firsts), columns=keys, dropped=len(whole) - len(rows))
        self.table = Table(
            columns={name: source.columns[name].take(firsts) for name in keys},
            lines=source.lines[firsts],
            unit=whole.unit,
            decisions=[*whole.decisions, note],
            origin=whole.origin,
        )
        self._start_afresh(keys)
        for name, text in aggregate.columns.items():
            self._add(name, text, ("aggregate", "columns", name), GroupedRows(source, groups))


def _waits_for_pivot(text: str, known_before: list[str] | None) -> bool:
    """Whether an expression names a column that the long table does not have."""
    if known_before is None:
        return False
    try:
        names = Expression(text).names
    except StudyError:
        return False  # it is reported when it is computed
    known = set(map(fold, known_before))
    return not all(fold(name) in known or matches(name, known_before) for name in names)


def holds(table: Table, name: str) -> bool:
    """Whether the table has a column of this name, in any letter case."""
    return name in table.columns or fold(name) in map(fold, table.columns)
