"""What holds for every recogniser."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ksweep_steps.shapes.base import Shape
from ksweep_steps.shapes.registry import RECOGNISERS, recognise
from ksweep_steps.table.reading.read import builtin_table, read_table, table_from_frame
from ksweep_steps.table.spec import DatasetSpec, Reading
from ksweep_steps.texts import tell

ROOT = Path(__file__).parents[3]
CASES = ROOT / "tests/data/cases"
EXAMPLES = {
    "samples_in_columns": "samples-in-columns/t.csv",
    "long_form": "long-format/t.csv",
    "orders": "orders/t.csv",
    "panel": "panel-loses-names/t.csv",
    "summary_rows": "subtotal-rows/t.csv",
    "rating_scales": "likert-words/t.csv",
    "ticked_options": "tick-all-that-apply/t.csv",
    "questionnaire": "ratings-and-age/t.csv",
    "codes_among_numbers": "codes-and-blanks/codes.csv",
    "blanks_among_counts": "codes-and-blanks/blanks.csv",
    "composition": "blank-means-zero/t.csv",
    "counts": "counts-by-size/t.csv",
    "total_columns": "total-column/t.csv",
}
every_recogniser = pytest.mark.parametrize("recogniser", RECOGNISERS, ids=lambda recogniser: recogniser.name)


@every_recogniser
def test_it_knows_its_example_and_says_so_in_both_languages(recogniser):
    answer = recogniser.function(read_table(CASES / EXAMPLES[recogniser.name], Reading()))
    if isinstance(answer, Shape):
        messages = [answer.seen, *answer.notes.values(), *(guess.reason for guess in answer.roles.values())]
        choices = [answer.keys]
    else:
        messages = [answer.asked]
        choices = answer.choices
    for keys in choices:
        DatasetSpec(**keys)
    for message in messages:
        assert tell(message.code, message.args, "en") != tell(message.code, message.args, "zh")


@every_recogniser
def test_it_is_silent_on_ordinary_and_tiny_tables(recogniser):
    tables = [
        builtin_table("iris"),
        builtin_table("wine"),
        read_table(ROOT / "configs/data/usarrests.csv", Reading()),
        read_table(ROOT / "configs/data/customers.csv", Reading()),
        read_table(ROOT / "configs/data/poverty-zh.csv", Reading()),
        table_from_frame(pd.DataFrame({"x": [1.5]}), Reading()),
        table_from_frame(pd.DataFrame({"name": ["a", "b"], "x": [np.nan, 2]}), Reading()),
    ]
    assert [recogniser.function(table) for table in tables] == [None] * len(tables)


def test_real_tables_of_one_row_for_each_thing_are_not_reshaped(shared):
    files = [file for file in (shared / "real-tables").glob("*.csv") if "classes" not in file.name]
    assert files
    for file in files:
        recognition = recognise(read_table(file, Reading()))
        assert (recognition.keys, recognition.question) == ({}, None), file.name
