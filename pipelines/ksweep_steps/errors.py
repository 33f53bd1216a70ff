"""Faults that the user can mend."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from ksweep_steps.message import Message, in_turn, say

Location = tuple[str | int, ...]
OUT_OF_MEMORY = say("error_out_of_memory")


@dataclass(frozen=True)
class Problem:
    """One fault. `where` is the path of keys to the setting to change, from the model that found the fault."""

    text: Message
    where: Location = ()


def _as_problem(fault: Problem | Message | str) -> Problem:
    if isinstance(fault, Problem):
        return fault
    return Problem(fault if isinstance(fault, Message) else say("as_written", text=fault))


class StudyError(Exception):
    """Faults in a spec or its data. The command prints them without a traceback and exits 2.

    Ours are messages, and follow `report.language`. A user's own method may give plain text.
    """

    language = "en"

    def __init__(self, *faults: Problem | Message | str) -> None:
        super().__init__(*faults)
        self.problems = list(map(_as_problem, faults))

    def __str__(self) -> str:
        return "\n".join(problem.text.told(self.language) for problem in self.problems)

    @property
    def message(self) -> Message:
        """All its faults, to be quoted in another message."""
        return in_turn(*(problem.text for problem in self.problems))

    def under(self, *keys: str | int) -> StudyError:
        """The same faults, located below `keys`."""
        return StudyError(*(Problem(p.text, (*keys, *p.where)) for p in self.problems))


class TooLargeError(StudyError):
    """A limit of this run, which says nothing lasting about the candidate, so that it must not be cached."""


def distinct(problems: Iterable[Problem]) -> list[Problem]:
    return list({(str(problem.text), problem.where): problem for problem in problems}.values())


@contextmanager
def told_in(language: str) -> Iterator[None]:
    """Any fault that is raised within is told in this language."""
    try:
        yield
    except StudyError as error:
        error.language = language
        raise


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
        raise StudyError(*distinct(problems))
