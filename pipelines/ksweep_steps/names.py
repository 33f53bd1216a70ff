"""Matching the names in a spec to the names on offer."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from ksweep_steps.errors import Location, Problem, StudyError

_MOST_LISTED = 12


def fold(name: str) -> str:
    """A name without its letter case, padding or character width."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listing(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that gives the nearest valid spelling, or else the choices."""
    if "，" in name or "：" in name:
        return "It holds a full-width ， or ：; YAML needs a plain comma, or a plain colon and a space."
    valid = list(valid)
    folded = {fold(v): v for v in valid}
    if "," in name and all(fold(part) in folded for part in name.split(",")):
        return f"A list needs brackets: [{name}]."
    if near := difflib.get_close_matches(fold(name)[:200], folded, n=1):
        return f"Did you mean '{folded[near[0]]}'?"
    return f"The choices are: {listing(valid)}."


def find_columns(names: Iterable[str], columns: Sequence[str], where: Location = (), what: str = "column") -> list[int]:
    """The position of each name. Case and padding are forgiven when only one column can be meant."""
    exact = {column: i for i, column in enumerate(columns)}
    found, problems = [], []
    for name in names:
        matches = [exact[name]] if name in exact else [i for i, c in enumerate(columns) if fold(c) == fold(name)]
        if len(matches) == 1:
            found.append(matches[0])
        elif matches:
            options = " or ".join(f"'{columns[i]}'" for i in matches)
            problems.append(Problem(f"'{name}' could mean {options}. Spell it exactly.", (*where, name)))
        else:
            problems.append(Problem(f"There is no {what} '{name}'. {suggest(name, columns)}", (*where, name)))
    if problems:
        raise StudyError(*problems)
    return found
