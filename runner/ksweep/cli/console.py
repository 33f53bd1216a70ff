"""What the terminal shows. Users' text is printed as it is, never as markup or control codes."""

import logging
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from ksweep.texts import tell
from ksweep_steps.names import listing

if TYPE_CHECKING:
    from ksweep.result.files import ResultFiles

_MOST_LISTED = 12


def say(text: str = "", to: Any = None) -> None:
    print("".join(c if c.isprintable() or c == "\n" else " " for c in text), file=to, flush=True)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def table(rows: Sequence[Sequence[Any]]) -> None:
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


class _Progress(logging.Handler):
    """One line that rewrites itself on a terminal; a line for each step in a log."""

    def __init__(self, stack: ExitStack) -> None:
        super().__init__()
        self.stack, self.last = stack, ""
        self.status: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) == self.last:
            return
        self.last = text
        if record.levelno > logging.INFO or not sys.stderr.isatty():
            return say(text if record.levelno > logging.INFO else f"  ... {text}", sys.stderr)
        from rich.console import Console
        from rich.text import Text

        self.status = self.status or self.stack.enter_context(Console(stderr=True).status(""))
        self.status.update(Text(text))


@contextmanager
def progress() -> Iterator[None]:
    log = logging.getLogger("ksweep")
    with ExitStack() as stack:
        log.setLevel(logging.INFO)
        log.addHandler(handler := _Progress(stack))
        stack.callback(log.removeHandler, handler)
        yield


def _figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _row(stored: "ResultFiles", name: str) -> list[str]:
    item, best = stored.old_candidate(name), stored.old_results["verdict"]["best"]
    jaccards = [value for value in (item["stability"] or {}).get("jaccard", []) if value is not None]
    sizes = ", ".join(map(str, item["sizes"][:6])) + (", ..." if item["k"] > 6 else "")
    return [
        name,
        sizes + (f" + {item['noise']} noise" if item["noise"] else ""),
        ("~" if item["sampled"] else "") + _figure(item["scores"]["silhouette"]),
        _figure(item["scores"]["r2"]),
        _figure(min(jaccards, default=None), 2),
        ("recommended" if item["sound"] else "least bad")
        if name == best
        else "chosen" * (name == stored.old_results["chosen"]),
    ]


def summary(stored: "ResultFiles") -> None:
    results, dataset = stored.old_results, stored.old_results["dataset"]
    say(f"\n{stored.old_run['title']}")
    counts = f"{dataset['rows_used']:,} of {dataset['rows']:,} rows, {len(dataset['features'])} features"
    say(f"{counts}, {len(results['candidates'])} candidates")
    about = stored.old_details["dataset"]
    for decision in about["decisions"]:
        say(f"  {tell(**decision)}")
    for group in about["left_out"][:_MOST_LISTED]:
        some = ", ".join(group["ids"][:5]) + ", ..." * (group["count"] > 5)
        say(f"  Left out {group['count']:,} row(s), as each {tell(**group['reason'])}: {some}")
    say()
    leading = dict.fromkeys([results["verdict"]["best"], results["chosen"], *results["evidence"]["finalists"]])
    header = ["finalist", "sizes", "silhouette", "R2", "stability", ""]
    table([header, *(_row(stored, name) for name in list(leading)[:_MOST_LISTED])])
    say()
    for reason in results["verdict"]["reasons"]:
        say(f"- {reason}")
    if results["chosen"] != results["verdict"]["best"]:
        say(f"\nWithin `choose`: {results['chosen']}")
        for reason in results["choice"]["reasons"]:
            say(f"- {reason}")
    if results["findings"]:
        say("\nFindings")
    for finding in results["findings"]:
        say(f"- {finding['message']}")
    if (names := stored.options.names) and len(names.labels) != (k := stored.old_candidate()["k"]):
        say(f"\nThe {len(names.labels)} labels of `report.names` do not fit the chosen {k} clusters; set `choose.k`.")
    if skipped := results["skipped"]:
        say(f"\nSkipped {len(skipped)} candidate(s). {skipped[0]['name']}: {skipped[0]['reason']}")
    if outcomes := results["expect"]:
        say(f"\nReproduced {sum(item['met'] for item in outcomes)} of {len(outcomes)} published figures.")
    for item in (item for item in outcomes if not item["met"]):
        found = "nothing to match" if item["reproduced"] is None else f"{item['reproduced']:.7g}"
        say(f"- Missed {item['figure']} of {item['subject']}: published {item['published']}, found {found}")
    say()


def steps(stored: "ResultFiles") -> None:
    counts = stored.old_run["steps"]
    say(
        f"Computed {counts['computed']} steps and reused {counts['cached']}, in {stored.old_run['timings']['total']:.2f} s."
    )


def changes(before: "ResultFiles", after: "ResultFiles") -> None:
    from ksweep.result.compare import movement

    say(f"Recomputed: {listing(after.old_run['computed']) or 'nothing'}.")
    old, new = (stored.old_results["verdict"]["best"] for stored in (before, after))
    say(f"The recommendation is still {new}." if old == new else f"The recommendation was {old}; it is now {new}.")
    moves = movement(before, after)
    say(f"{moves.moved_count:,} of {moves.common:,} rows moved to another cluster.")
