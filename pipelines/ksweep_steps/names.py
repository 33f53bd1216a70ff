"""Matching the names in a spec to the names on offer."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Sequence

from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.message import Message, say

_MOST_LISTED = 12
_COLUMN = say("error_what_column")


def fold(name: str) -> str:
    """A name without its letter case, padding or character width."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words_of(name: str) -> str:
    """CustomerID, customer_id and Customer Id are all `customer id`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", parted.casefold()))


def distinct_names(written: list[str]) -> list[str]:
    """A second `Other` becomes `Other (2)`, and a column with no name is called after its position."""
    taken = set(written)
    last_number: dict[str, int] = {}
    names = []
    for position, as_written in enumerate(written, 1):
        stem = as_written or f"col{position}"
        name = stem
        number = last_number.get(stem, 1)
        if stem in last_number or not as_written:
            while name in taken:
                number += 1
                name = f"{stem} ({number})"
        last_number[stem] = number
        taken.add(name)
        names.append(name)
    return names


def natural_order(name: str) -> list[str | int]:
    """A sort key by which Q2 comes before Q10."""
    parts = re.split(r"(\d{1,18})", fold(name))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def listing(names: Iterable[str]) -> Message:
    """The first names, and how many more there are."""
    names = list(names)
    if len(names) <= _MOST_LISTED:
        return say("as_written", text=names)
    return say("error_and_more", names=names[:_MOST_LISTED], count=len(names) - _MOST_LISTED)


def either(choices: Iterable[str]) -> Message:
    *others, last = choices
    return say("error_either", others=others, last=last) if others else say("as_written", text=last)


def suggest(name: str, valid: Iterable[str]) -> Message:
    """A sentence that gives the nearest valid spelling, or else the choices."""
    if "，" in name or "：" in name:
        return say("error_full_width_name")
    valid = list(valid)
    folded = {fold(v): v for v in valid}
    if "," in name and all(fold(part) in folded for part in name.split(",")):
        return say("error_list_needs_brackets", name=name)
    near = difflib.get_close_matches(fold(name)[:200], folded, n=1)
    if near:
        return say("error_did_you_mean", folded=folded[near[0]])
    return say("error_choices", names=listing(valid))


def matches(pattern: str, columns: Sequence[str]) -> list[str]:
    """The columns that `Q*` or `A1..A5` stands for. Empty if a column has that very name, or if it is no pattern."""
    if "*" not in pattern and ".." not in pattern:
        return []
    folded = [fold(column) for column in columns]
    if fold(pattern) in folded:
        return []
    # A name may itself hold two dots, as those from R do.
    for dots in re.finditer(r"(?=\.\.)", pattern):
        ends = [pattern[: dots.start()].strip(), pattern[dots.start() + 2 :].strip()]
        if all(fold(end) in folded for end in ends):
            first, last = sorted(columns.index(end) if end in columns else folded.index(fold(end)) for end in ends)
            return list(columns[first : last + 1])
    only_stars = re.sub(r"[?[]", r"[\g<0>]", fold(pattern))
    return [column for column, plain in zip(columns, folded, strict=True) if fnmatch.fnmatchcase(plain, only_stars)]


def expand(names: Iterable[str], columns: Sequence[str]) -> list[str]:
    """The names, with each pattern replaced by the columns that it adds. One that matches none stays."""
    names = list(names)
    named = set(names)
    expanded = []
    for name in names:
        matched = matches(name, columns)
        expanded += [column for column in matched if column not in named] if matched else [name]
        named.update(matched)
    return expanded


def find_columns(
    names: Iterable[str], columns: Sequence[str], where: Location = (), what: Message = _COLUMN
) -> list[int]:
    """The position of each name. Case and padding are forgiven when only one column can be meant."""
    exact = {column: i for i, column in enumerate(columns)}
    positions = []
    problems = []
    for name in names:
        meant = [exact[name]] if name in exact else [i for i, c in enumerate(columns) if fold(c) == fold(name)]
        if len(meant) == 1:
            positions.append(meant[0])
        elif meant:
            options = either(f"'{columns[i]}'" for i in meant)
            problems.append(Problem(say("error_ambiguous_name", name=name, options=options), (*where, name)))
        else:
            problems.append(
                Problem(say("error_no_such", what=what, name=name, hint=suggest(name, columns)), (*where, name))
            )
    if problems:
        raise StudyError(*problems)
    return positions
