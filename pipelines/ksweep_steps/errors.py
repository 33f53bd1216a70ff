"""Faults that the user can mend."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

Location = tuple[str | int, ...]

OUT_OF_MEMORY = "The machine ran out of memory. Try fewer rows, columns or candidates, or kmeans alone."


@dataclass(frozen=True)
class Problem:
    """One fault. `where` is the path of keys to the setting to change, from the model that found the fault."""

    text: str
    where: Location = ()


class StudyError(Exception):
    """Faults in a spec or its data. The command prints them without a traceback and exits 2."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems]

    def __str__(self) -> str:
        return "\n".join(problem.text for problem in self.problems)

    def under(self, *keys: str | int) -> StudyError:
        """The same faults, located below `keys`."""
        return StudyError(*(Problem(p.text, (*keys, *p.where)) for p in self.problems))


class TooLargeError(StudyError):
    """A limit of this run, which says nothing lasting about the candidate, so that it must not be cached."""


@contextmanager
def collecting() -> Iterator[Callable[..., AbstractContextManager[None]]]:
    """Try several checks, each under `with attempt(*keys)`, and raise all their faults together at the end."""
    problems: list[Problem] = []

    @contextmanager
    def attempt(*keys: str | int) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            problems.extend(error.under(*keys).problems)

    yield attempt
    if problems:
        raise StudyError(*dict.fromkeys(problems))
