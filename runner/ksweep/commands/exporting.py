"""A result's export, and the rows of the table that go into its workbook."""

import logging
from pathlib import Path

lazy import pandas as pd

from ksweep.result import rows as row_files
from ksweep.result import writer
from ksweep.result.files import ResultFiles
from ksweep.study.source import Source
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.table.recipe import Recipe
lazy from ksweep.report.render.export import export_files
lazy from ksweep_steps.table.preparing.prepare import rows_of

log = logging.getLogger("ksweep")


def _ids_of(rows: pd.DataFrame, files: ResultFiles) -> pd.Series:
    """As labels.csv has them."""
    table = files.table_details
    names = [column.name for column in table.ledger.columns if column.role == "id"]
    names.sort(key=lambda name: f" {table.id_name} ".find(f" {name} "))  # the order in which the spec gave them
    return row_files.joined_ids(rows, names)


def _own_reading(files: ResultFiles) -> Recipe | None:
    """The study's recipe, if its spec alone would now read the table in another way."""
    saved = files.json("model.json").get("recipe") if files.read("model.json") else None
    recipe = Recipe.load(saved) if saved else None
    return recipe if recipe and recipe.origin.ignores_cell_formats else None


def _joined(files: ResultFiles, source: Source) -> pd.DataFrame:
    """The table, read again, with its rows in the order of labels.csv."""
    rows = rows_of(source.table(files.dataset_spec, _own_reading(files)), files.dataset_spec, whole=True)
    stored = files.labels.index
    if not files.table_details.has_ids:
        if len(rows) == len(stored):
            return rows.reset_index(drop=True)
    else:
        ids = _ids_of(rows, files).to_numpy()
        # A row that failed a filter has no id in the result.
        if len(ids) == len(stored) and ((ids == stored) | (stored == "")).all():
            return rows.reset_index(drop=True)
        places = row_files.keys(ids).get_indexer(row_files.keys(stored))
        if (places >= 0).all():
            return rows.iloc[places].reset_index(drop=True)
    raise StudyError(say("error_other_rows", name=source.name))


def _as_used(rows: pd.DataFrame, files: ResultFiles) -> pd.DataFrame:
    """Only the columns that the study used, and their values only in the rows that it clustered."""
    columns = files.table_details.ledger.columns
    used = {
        column.name
        for column in columns
        if column.role not in ("left out", "source") or column.reason.code == "role_labels"
    }
    by_row = files.labels if len(files.labels.columns) else files.coordinates
    clustered = by_row.iloc[:, 0].notna().to_numpy()
    return rows.loc[clustered, [name for name in rows if name in used]].reindex(rows.index)


def _workbook_rows(files: ResultFiles, source: Source | None, whole_table: bool) -> pd.DataFrame | None:
    """None leaves the workbook with the values that the result holds, which for a large table are a sample."""
    if not files.dataset_spec.keeps_its_rows:
        return None
    try:
        if source is None:
            raise StudyError(say("error_data_not_found"))
        rows = _joined(files, source)
    except StudyError as error:
        if whole_table:
            raise
        log.warning("%s Until then, the workbook has only the values that the result holds.", error)
        return None
    return rows if whole_table else _as_used(rows, files)


def export(files: ResultFiles, source: Source | None, folder: Path, whole_table: bool) -> list[Path]:
    """Write the export to a folder, and give its files. `source` is the study's table, if it is at hand."""
    # Ask for these first, so that a changed file is refused before any work.
    files.file("labels.csv")
    files.file("members.csv")
    contents = export_files(files, _workbook_rows(files, source, whole_table))
    in_own_folder = files.path is not None and folder.resolve().is_relative_to(files.path.resolve())
    writer.write_export(folder, contents, files.run.spec_tag or files.run.title, check_study=not in_own_folder)
    return [folder / name for name in contents]
