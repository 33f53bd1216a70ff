"""labels.csv and members.csv: every row, in UTF-8 that Excel opens, with the user's text kept as text."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from ksweep_steps.evaluate.profiles import ranks
from ksweep_steps.table.dataset import Dataset

if TYPE_CHECKING:
    from ksweep.conclude import Conclusion

BOM = b"\xef\xbb\xbf"
_FORMULA = r"'*\s*[=+\-@\t\r]"
_NUMBER = r"^[+-]?[0-9]*\.?[0-9]+$"


def _guarded(texts: Any) -> Any:
    """An apostrophe before any text that a spreadsheet would take for a formula."""
    import pyarrow.compute as pc

    risky = pc.and_not(pc.match_substring_regex(texts, f"^{_FORMULA}"), pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts) if pc.any(risky).as_py() else texts


def write(columns: list[tuple[str, Any]]) -> bytes:
    import pyarrow as pa
    from pyarrow import csv

    arrays = [values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True) for _, values in columns]
    arrays = [_guarded(a) if pa.types.is_string(a.type) or pa.types.is_large_string(a.type) else a for a in arrays]
    sink = io.BytesIO()
    sink.write(BOM)
    csv.write_csv(pa.table(arrays, _guarded(pa.array([name for name, _ in columns])).to_pylist()), sink)
    return sink.getvalue()


def read(content: bytes) -> Any:
    """A DataFrame of what `write` wrote, indexed by the ids as text."""
    import pandas as pd

    frame = pd.read_csv(
        io.BytesIO(content), converters={0: str}, keep_default_na=False, na_values=[""], dtype_backend="numpy_nullable"
    )
    frame = frame.set_index(frame.columns[0])
    frame.index, frame.columns = (
        names.astype(str).str.replace(f"^'({_FORMULA})", r"\1", regex=True) for names in (frame.index, frame.columns)
    )
    return frame


def _by_row(dataset: Dataset, columns: list[tuple[str, Any]]) -> bytes:
    """The used rows' values in their places among all rows."""
    import pyarrow as pa

    places = np.full(dataset.rows, -1)
    places[dataset.used] = np.arange(len(dataset.used))
    index = pa.array(places, mask=places < 0)
    ids = pa.array(dataset.ids or np.arange(1, dataset.rows + 1))
    return write([(dataset.id_name, ids), *((name, pa.array(x, from_pandas=True).take(index)) for name, x in columns)])


def labels(found: "Conclusion") -> bytes:
    return _by_row(found.dataset, [(item.name, item.clustering.labels) for item in found.candidates])


def members(found: "Conclusion") -> bytes:
    """What is known of each row under the chosen candidate."""
    chosen = found.chosen.entrants[0]
    clustering = chosen.clustering
    columns: list[tuple[str, Any]] = [("cluster", clustering.labels)]
    if chosen.scores.row_silhouettes is not None:
        columns.append(("silhouette", chosen.scores.row_silhouettes))
    if chosen.stability:
        columns.append(("stability", chosen.stability.of_rows(len(clustering.labels))))
    if clustering.memberships is not None:
        columns += [(f"membership {j + 1}", np.ascontiguousarray(x)) for j, x in enumerate(clustering.memberships.T)]
    for pipeline in found.pipelines:
        if (overall := pipeline.overall()) is not None:
            columns += [(f"{pipeline.name} score", overall), (f"{pipeline.name} rank", ranks(overall))]
    return _by_row(found.dataset, columns)
