"""Applying a spec's `numeric`, `recode`, `split`, `derive`, `filter`, `aggregate` and `pivot` to a table."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import expand, find_columns, fold, listing, matches
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import LeftOut
from ksweep_steps.table.dates import Calendar
from ksweep_steps.table.expression import Expression
from ksweep_steps.table.groups import first_rows, groups_of
from ksweep_steps.table.ledger import ColumnRole, Entry
from ksweep_steps.table.preparing.evaluator import Evaluator, GroupedRows
from ksweep_steps.table.preparing.pivot import pivoted
from ksweep_steps.table.preparing.recode import recoded
from ksweep_steps.table.preparing.split import choices_in, split
from ksweep_steps.table.reading.cells import not_a_number
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Aggregate, DatasetSpec, Pivot, Recoding
from ksweep_steps.table.table import Column, Table


class Reshaped:
    """A table after the spec's expressions. Faults are gathered in `problems`, so that all are told at once.

    For new rows, `study` is the recipe of their study. New rows may lack columns that only served to describe the old
    ones, so a column that cannot be made is passed over, and `lacking` says what it needed. With `summed_up`, they are
    already what `aggregate` or `pivot` would make.
    """

    def __init__(
        self,
        table: Table,
        spec: DatasetSpec,
        calendar: Calendar | None = None,
        *,
        study: Recipe | None = None,
        summed_up: bool = False,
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
        self.patterns = dict(study.patterns if study else {})
        """The columns that each pattern or range in `recode` and in the expressions stood for. New rows keep the
        study's, since a range must not follow the order of another file's columns."""
        self.choices = dict(study.choices if study else {})
        self.options: dict[str, list[str]] = {}
        """The columns that `split` made of each."""
        self.summed: GroupedRows | None = None
        """The rows behind the sums and counts of `aggregate`, if it has any."""
        self.made_from: dict[str, list[str]] = {}
        """For each column that the spec made, those that it was made from, folded."""
        self.gone: list[ColumnRole] = []
        """The columns that `aggregate` or `pivot` did not pass on."""
        header = study.header if study else list(table.columns)
        self._derived = set(spec.derive)
        self._features = study.features if study else []
        self._new = study is not None
        self._original = set(map(fold, header))
        if self._new:
            self.table.columns.update({name: self._blank() for name in table.empty if name not in table.columns})
        self._apply(spec, header, summed_up)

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

        for name in self._present(spec.numeric, ("numeric",)):
            self._take_as_numbers(name)
        for position, recoding in enumerate(spec.recode):
            self._recode(recoding, ("recode", position))
        for name in self._present(spec.split, ("split",)):
            self._split(name)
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
                self._add_unlisted(spec)
        self._compute(late_columns, on_pivoted)

    def find(self, names: list[str], where: Location) -> list[str]:
        """The columns that these names mean, leaving out those at fault. One that was split means its options."""
        columns = list(self.table.columns)
        meant = []
        for name in expand(names, columns):
            if name in self.table.columns:
                meant.append(name)
            elif fold(name) in map(fold, self.table.empty) and not self.has(name):
                self.problems.append(Problem(say("error_empty_column", name=name), (*where, name)))
            else:
                with self._at((*where, name)):
                    meant.append(columns[find_columns([name], columns)[0]])
        return list(dict.fromkeys(part for name in meant for part in self.options.get(name, [name])))

    def with_sources(self, columns: list[ColumnRole], features: Iterable[str]) -> list[ColumnRole]:
        """The columns, in which one that the features were made from, at any remove, is a source and not left out."""
        sources: set[str] = set()
        waiting = list(map(fold, features))
        while waiting:
            new = set(self.made_from.get(waiting.pop(), [])) - sources
            sources |= new
            waiting += new

        def is_source(column: ColumnRole) -> bool:
            return column.role == "left out" and column.reason.code != "role_labels" and fold(column.name) in sources

        return [replace(own, role="source", reason=say("role_source")) if is_source(own) else own for own in columns]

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

    def _note(self, *, rows: Iterable[Entry] = (), cells: Iterable[Entry] = ()) -> None:
        ledger = self.table.ledger.plus(rows=filter(_counts, rows), cells=filter(_counts, cells))
        self.table = replace(self.table, ledger=ledger)

    def _present(self, names: list[str], where: Location) -> list[str]:
        """The columns that these names and patterns mean. New rows need not have them all."""
        wanted = [name for item in names for name in self._matching(item, self.table) or [item]]
        return self.find([name for name in wanted if self.has(name) or not self._new], where)

    def _take_as_numbers(self, name: str) -> None:
        column = self.table.columns[name]
        if column.codes is not None:
            self.table.columns[name] = Column.of_numbers(column.codes)
            self.table.decisions.append(say("prep_numeric", column=name))
        elif column.values is None and not column.absent.all():
            text = say("error_use_recode", fault=not_a_number(self.table, name))
            self.problems.append(Problem(text, ("numeric", name)))

    def _recode(self, recoding: Recoding, where: Location) -> None:
        names = self._present(recoding.columns, (*where, "columns"))
        before = {name: self.table.columns[name].absent for name in names}
        for name in names:
            with self._at((*where, "key")):
                self.table.columns[name] = recoded(self.table, name, recoding)
        if names:
            key = [f"{word} = {number:g}" for word, number in recoding.key.items()]
            self.table.decisions.append(say("prep_recoded", count=len(names), key=key))
        emptied = {name: int((self.table.columns[name].absent & ~before[name]).sum()) for name in names}
        count = sum(emptied.values())
        reason = say("prep_no_answers", cells=count, answers=recoding.missing)
        concerned = [name for name in names if emptied[name]]
        self._note(cells=[Entry(fate="emptied", count=count, reason=reason, key="recode", names=concerned)])

    def _split(self, name: str) -> None:
        columns = self.table.columns
        with self._at(("split", name)):
            # New rows may spell the name in another case. Their options must be called as the study's were.
            known = next((own for own in self.choices if fold(own) == fold(name)), name)
            if known not in self.choices:
                self.choices[known] = choices_in(name, columns[name])
            options, unknown = split(known, columns[name], self.choices[known])
            # Its own cells are text from here on, though 1,10 may have been read as a number.
            items = list((columns | {name: Column(columns[name].text, columns[name].absent)}).items())
            place = list(columns).index(name) + 1
            self.table = replace(self.table, columns=dict([*items[:place], *options.items(), *items[place:]]))
            self.options[name] = list(options)
            self.made_from |= {fold(option): [fold(name)] for option in options}
            self.table.decisions.append(say("prep_split", column=name, count=len(options)))
            if unknown:
                self.table.decisions.append(say("prep_unknown_options", column=name, options=listing(unknown)))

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
            evaluator = Evaluator(expression, self.table, self.calendar, source)
            column, infinite = evaluator.column()
            self.made_from.setdefault(fold(name), []).extend(map(fold, expression.names))
            self._note(cells=_gaps_met(evaluator, name, key=str(where[0])))
            if source and expression.calls("sum", "count", "distinct"):
                self.summed = source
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
                raise StudyError(say("error_filter_lacks", text=text, names=listing(absent)))
            column, _ = Evaluator(expression, self.table, self.calendar).column()
            values = column.values
            if values is None or not np.isin(values[~np.isnan(values)], (0, 1)).all():
                raise StudyError(say("error_not_a_condition", text=text))
            for code, fails in (("row_filtered", values == 0), ("row_undecided", np.isnan(values))):
                rows = np.flatnonzero(fails & self.kept)
                if len(rows):
                    self.left_out.append(LeftOut(say(code, condition=text), rows, "filter"))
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
        """The rows that pass the filter and have all these cells. The ledger gets the others."""
        self._note(rows=[group.entry(None) for group in self.left_out])
        for name in keys:
            keyless = self.kept & self.table.columns[name].blank
            self._note(rows=[Entry(fate="left out", count=int(keyless.sum()), reason=say("row_no_key", column=name))])
            self.kept &= ~keyless
        rows = np.flatnonzero(self.kept)
        if not keys or not len(rows):
            empty = Problem(say("error_no_keyed_row", names=listing(keys)), where)
            raise StudyError(*(self.problems or [empty]))
        return rows

    def _start_afresh(self, before: Table, keys: list[str], reason: Message) -> None:
        """From here on, the rows are those of the keys. The columns that are gone left for this reason."""
        passed_on = {*keys, *self.carried}
        self.gone += [
            own.in_role(name, "left out", reason) for name, own in before.columns.items() if name not in passed_on
        ]
        self.options = {name: own for name, own in self.options.items() if name in passed_on}
        self.keys = keys
        self.kept = np.ones(len(self.table), bool)
        self.left_out = []

    def _pivot(self, pivot: Pivot, key_names: list[str]) -> None:
        keys = self.find(key_names, ("id",))
        names = self.find(pivot.names, ("pivot", "names"))
        values = self.find([pivot.values], ("pivot", "values"))
        if len({*keys, *names, *values}) < len(keys) + len(names) + len(values) or len(values) > 1:
            text = say("error_pivot_columns")
            self.problems.append(Problem(text, ("pivot",)))
        if self.problems:
            raise StudyError(*self.problems)
        rows = self._keyed_rows([*keys, *names], ("pivot",))
        long = self.table
        self.table, made = pivoted(long.take(rows), keys, names, values[0])
        for heading in made:
            self.made_from.setdefault(fold(heading), []).extend(map(fold, [*names, *values]))
        self.carried = list(self.table.columns)[len(keys) : -len(made)]
        self._start_afresh(long, keys, say("role_varies", keys=keys))

    def _add_unlisted(self, spec: DatasetSpec) -> None:
        """Where a gap is 0, new rows in long form need not list every indicator of the study."""
        wanted = self._features if spec.missing == "zero" else []
        own = [name for name in wanted if name not in spec.derive and fold(name) not in self._original]
        self.table.columns.update({name: self._blank() for name in own if not self.has(name)})

    def _aggregate(self, aggregate: Aggregate) -> None:
        keys = self.find(aggregate.by, ("aggregate", "by"))
        rows = self._keyed_rows(keys, ("aggregate", "by"))
        whole = self.table
        source = whole.take(rows)
        groups = groups_of(source, keys)
        firsts = first_rows(groups)
        reason = say("prep_aggregated", rows=len(rows), groups=len(firsts), columns=keys)
        self.table = Table(
            columns={name: source.columns[name].take(firsts) for name in keys},
            lines=source.lines[firsts],
            unit=whole.unit,
            decisions=whole.decisions,
            origin=whole.origin,
            ledger=whole.ledger.plus(rows=[Entry(fate="summed", count=len(rows), reason=reason, key="aggregate")]),
        )
        self._start_afresh(whole, keys, say("role_not_summed"))
        for name, text in aggregate.columns.items():
            self._add(name, text, ("aggregate", "columns", name), GroupedRows(source, groups))


def _counts(entry: Entry) -> bool:
    return entry.count > 0


def _gaps_met(evaluator: Evaluator, name: str, key: str) -> list[Entry]:
    """The gaps that an expression filled or made, and those that its sum passed over."""
    filled = say("prep_filled_in", cells=evaluator.filled, column=name)
    emptied = say("prep_emptied", cells=evaluator.emptied, column=name)
    not_summed = say("prep_not_summed", count=evaluator.not_summed, column=name)
    return [
        Entry(fate="filled", count=evaluator.filled, reason=filled, key=key, names=[name]),
        Entry(fate="emptied", count=evaluator.emptied, reason=emptied, key=key, names=[name]),
        Entry(fate="not summed", count=evaluator.not_summed, reason=not_summed, key=key, names=[name]),
    ]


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
