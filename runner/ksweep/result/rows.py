"""CSV in the UTF-8 that Excel opens, with the user's text kept as text."""

import io
from typing import Any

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
