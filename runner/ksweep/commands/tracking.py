"""Following a finished study through later files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ksweep.commands.overviews import write_overview
from ksweep.predict.model import Model
from ksweep.predict.new_rows import assign
from ksweep.report.narrator import Narrator
from ksweep.report.render.tracking_page import render_tracking, verdict
from ksweep.result import rows as row_files
from ksweep.result import tracking
from ksweep.result.files import ResultFiles
from ksweep_steps.errors import Problem, StudyError, told_in
from ksweep_steps.message import say
from ksweep_steps.names import distinct_names, fold
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading


@dataclass(frozen=True)
class TrackingPage:
    verdict: str
    file: Path


def _unit_ids(rows: pd.DataFrame, recipe: Recipe) -> pd.Index:
    """A panel's period is left off, so that a unit is known again in the next file."""
    period = fold(recipe.spec.period or "")
    wanted = [name for name in map(fold, recipe.id) if name != period]
    present = {fold(name): name for name in rows}
    if not wanted or not set(wanted) <= set(present):
        return pd.Index([""] * len(rows))
    return pd.Index(row_files.joined_ids(rows, [present[name] for name in wanted]))


def track(folder: Path, paths: Sequence[Path], out: Path | None, reading: Reading, any_span: bool) -> TrackingPage:
    """Assign each file with the study's model, and write one page. `paths` are in the order of time."""
    files = ResultFiles.open(folder)
    with told_in(files.options.language), np.errstate(all="ignore"):
        if not files.results.candidates:
            raise StudyError(say("error_nothing_to_track"))
        model = Model.from_json(files.json("model.json"))
        recipe = Recipe.load(model.recipe)
        narrator = Narrator(files)
        own_name, *names = distinct_names([narrator.text("track_study"), *(path.stem for path in paths)])
        waves = [tracking.first_wave(files, own_name)]
        for path, name in zip(paths, names, strict=True):
            try:
                rows, dataset = assign(files, model, path, reading, None, any_span)
                if not rows["cluster"].count():
                    raise StudyError(say("error_none_assigned", count=len(rows)))
            except StudyError as error:
                texts = (say("error_at", place=path.name, text=problem.text) for problem in error.problems)
                raise StudyError(*map(Problem, texts)) from None
            by_id = rows.set_axis(_unit_ids(rows, recipe))
            waves.append(tracking.later_wave(files, waves[0], name, by_id, dataset.features))
        file = out or folder / "track.html"
        write_overview(file, render_tracking(narrator, waves))
    return TrackingPage(verdict(narrator, waves[-1]), file)
