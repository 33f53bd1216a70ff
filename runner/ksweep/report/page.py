"""report.html."""

from html import escape

from ksweep.stored import Stored


def render(stored: Stored) -> str:
    reasons = "".join(f"<li>{escape(reason)}</li>" for reason in stored.results["verdict"]["reasons"])
    return f'<!doctype html><meta charset="utf-8"><h1>{escape(stored.results["verdict"]["best"])}</h1><ul>{reasons}</ul>'
