"""Answers in words as numbers, by the key of a spec's `recode`."""

import re

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.table.spec import Recoding
from ksweep_steps.table.table import Column, Table


def recoded(table: Table, name: str, recoding: Recoding) -> Column:
    """Words match despite letter case and padding. A cell that already is one of the key's numbers stays."""
    column = table.columns[name]
    meanings = {f"{number:g}": number for number in recoding.key.values()}
    meanings |= {fold(word): np.nan for word in recoding.missing}
    meanings |= {fold(word): number for word, number in recoding.key.items()}

    spellings = pc.unique(column.text)
    positions = pc.index_in(column.text, spellings).to_numpy()
    words = [fold(spelling) for spelling in spellings.to_pylist()]
    # A column with gaps is often saved with 3.0 for 3.
    words = [word if word in meanings else re.sub(r"(?<=\d)[.,]0$", "", word) for word in words]
    unknown = np.array([word not in meanings for word in words], bool)[positions] & ~column.absent
    if unknown.any():
        row = int(unknown.argmax())
        raise StudyError(say("error_not_in_key", text=column.text[row].as_py()[:60], name=name, place=table.place(row)))
    return Column.of_numbers(np.array([meanings.get(word, np.nan) for word in words], float)[positions])
