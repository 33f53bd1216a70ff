from pathlib import Path

import pytest

from ksweep import StudyError
from ksweep.result import writer


@pytest.fixture
def export(tmp_path):
    """Exports files of the test's choosing, and gives all that the folder then holds."""

    def perform(files):
        writer.write_export(tmp_path, files)
        return {file.relative_to(tmp_path).as_posix(): file.read_bytes() for file in tmp_path.rglob("[!.]*.*")}

    return perform


def test_only_our_own_unedited_files_are_replaced_or_removed(export, tmp_path):
    export({"report.docx": b"1", "figures/old.svg": b"1", "figures/kept.svg": b"1"})
    for name in ("report.docx", "figures/kept.svg", "figures/mine.svg"):
        (tmp_path / name).write_bytes(b"mine")
    kept = dict.fromkeys(("report.edited-1.docx", "figures/kept.svg", "figures/mine.svg"), b"mine")
    assert export({"report.docx": b"2"}) == kept | {"report.docx": b"2"}
    with pytest.raises(StudyError, match="not written by ksweep"):
        export({"report.docx": b"3", "figures/mine.svg": b"3"})
    assert (tmp_path / "report.docx").read_bytes() == b"2"


def test_a_file_held_open_is_named(export, monkeypatch):
    export({"tables.xlsx": b"1"})
    real = Path.open

    def refuse(path, mode="r", *args, **options):
        if mode == "r+b":
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, mode, *args, **options)

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(StudyError, match=r"tables\.xlsx cannot be written. If it is open in Excel"):
        export({"tables.xlsx": b"2"})


def test_a_page_replaces_only_a_page_of_ours_and_a_new_file_nothing(tmp_path):
    page = tmp_path / "page.html"
    for text in ("first", "second"):
        writer.write_page(page, f'<meta name="generator" content="ksweep">{text}')
    with pytest.raises(StudyError, match="exists already"):
        writer.write_new(page, b"third")
    assert page.read_bytes().endswith(b"second") and list(tmp_path.iterdir()) == [page]
