from pathlib import Path

import pytest
import yaml

from ksweep_steps.table.preparing.prepare import prepare
from ksweep_steps.table.reading.read import read_table
from ksweep_steps.table.spec import DatasetSpec, Reading


@pytest.fixture
def save(tmp_path):
    def save(content, name="表 1.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, **reading: read_table(save(content), Reading(**reading))


@pytest.fixture
def prepared(save):
    def prepared(content, also=(), **keys):
        spec = DatasetSpec(**keys)
        return prepare(read_table(save(content), spec), spec, also)

    return prepared


@pytest.fixture
def case():
    """The path of a file in tests/data/cases."""
    return lambda name: Path(__file__).parents[2] / "data" / "cases" / name


@pytest.fixture
def study(case):
    """The dataset of a case's spec, or of its table under the given keys."""

    def study(name, **keys):
        path = case(name)
        if path.suffix == ".yaml":
            keys = yaml.safe_load(path.read_text(encoding="utf-8"))["dataset"] | keys
            path = path.parent / keys["path"]
        spec = DatasetSpec(**keys)
        return prepare(read_table(path, spec), spec)

    return study
