"""The spec that `init` drafts for a file."""

from pathlib import Path

from ksweep.spec.bundled import CONFIGS
from ksweep.spec.drafted_comparison import comparison_lines
from ksweep.spec.drafted_dataset import draft_dataset
from ksweep.spec.writing import scalar
from ksweep_steps.table.read import read_table
from ksweep_steps.table.spec import Reading


def draft_spec(path: Path, reading: Reading, data_path: str | None = None, *, must_be_sure: bool = False) -> str:
    """A commented spec for the file. `data_path` is the path to write in it.

    With `must_be_sure`, for a spec that runs unread, a question about the table's shape is raised.
    """
    written_path = path.as_posix() if data_path is None else data_path
    dataset = draft_dataset(read_table(path, reading), reading, written_path, must_be_sure=must_be_sure)
    lines = [
        f"# yaml-language-server: $schema={(CONFIGS / 'schema.json').as_uri()}",
        f"title: {scalar(path.stem.encode(errors='replace').decode())}",
        *dataset.lines,
        *comparison_lines(dataset),
        "# report: {language: zh}  # 中文报告",
    ]
    return "\n".join(lines) + "\n"
