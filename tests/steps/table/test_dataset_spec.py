import subprocess
import sys

import pytest
from pydantic import ValidationError

from ksweep_steps.table.spec import DatasetSpec


def test_text_from_yaml_is_converted_and_round_trips():
    spec = DatasetSpec(
        header_row="3", delimiter="tab", id="NO", na="-999", aggregate={"by": 2019, "columns": {"n": "1"}}
    )
    assert (spec.header_row, spec.delimiter, spec.id, spec.aggregate.by) == (3, "\t", ["NO"], ["2019"])
    assert DatasetSpec.model_validate(spec.model_dump(mode="json")) == spec


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"path": "a.csv", "builtin": "iris"}, "Keep one"),
        ({"url": "https://example.org/a.csv"}, "needs `sha256`"),
        ({"url": "file:///a.csv", "sha256": "0" * 64}, "must start with http"),
        ({"sha256": "abc"}, "64 hexadecimal"),
        ({"encoding": "zip"}, "not an encoding"),
        ({"delimiter": ";;"}, "one character"),
    ],
)
def test_faults(keys, told):
    with pytest.raises(ValidationError, match=told):
        DatasetSpec(**keys)


def test_the_spec_loads_no_scientific_library():
    code = "import sys, ksweep_steps.table.spec; print({'pandas', 'pyarrow', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
