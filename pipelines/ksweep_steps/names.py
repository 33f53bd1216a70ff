"""Matching the names in a spec to the names on offer."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Sequence

from ksweep_steps.errors import Location, Problem, StudyError

_MOST_LISTED = 12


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


def on_one_line(name: str) -> str:
    """A spreadsheet's heading may hold line breaks, which would tear a sentence or a list apart."""
    return " ".join(name.splitlines())


def listing(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(on_one_line, names[:_MOST_LISTED])) + more


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that gives the nearest valid spelling, or else the choices."""
    if "，" in name or "：" in name:
        return "It holds a full-width ， or ：; YAML needs a plain comma, or a plain colon and a space."
    valid = list(valid)
    folded = {fold(v): v for v in valid}
    if "," in name and all(fold(part) in folded for part in name.split(",")):
        return f"A list needs brackets: [{name}]."
    near = difflib.get_close_matches(fold(name)[:200], folded, n=1)
    if near:
        return f"Did you mean '{folded[near[0]]}'?"
    return f"The choices are: {listing(valid)}."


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


def find_columns(names: Iterable[str], columns: Sequence[str], where: Location = (), what: str = "column") -> list[int]:
    """The position of each name. Case and padding are forgiven when only one column can be meant."""
    exact = {column: i for i, column in enumerate(columns)}
    positions = []
    problems = []
    for name in names:
        meant = [exact[name]] if name in exact else [i for i, c in enumerate(columns) if fold(c) == fold(name)]
        if len(meant) == 1:
            positions.append(meant[0])
        elif meant:
            options = " or ".join(f"'{columns[i]}'" for i in meant)
            problems.append(Problem(f"'{name}' could mean {options}. Spell it exactly.", (*where, name)))
        else:
            problems.append(Problem(f"There is no {what} '{name}'. {suggest(name, columns)}", (*where, name)))
    if problems:
        raise StudyError(*problems)
    return positions
