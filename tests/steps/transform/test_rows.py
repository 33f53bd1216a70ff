import numpy as np
import pytest
from scipy.stats import gmean, zscore
from sklearn.preprocessing import normalize

from ksweep import StudyError
from studies import frame, transformed

COUNTS = np.random.default_rng(0).integers(1, 90, (12, 4)).astype(float)


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("share", normalize(COUNTS, "l1")),
        ("root_share", normalize(np.sqrt(COUNTS))),
        ("clr", np.log(COUNTS / gmean(COUNTS, axis=1, keepdims=True))),
        ("standard", zscore(COUNTS, axis=1)),
    ],
)
def test_each_row_is_set_against_itself(to, expected):
    np.testing.assert_allclose(transformed(frame(COUNTS), {"rows": to}), expected, atol=1e-12)


@pytest.mark.parametrize("to", ["share", "root_share", "standard"])
def test_an_empty_row_becomes_zeros(to):
    assert not np.asarray(transformed(frame(np.vstack([COUNTS, np.zeros(4)])), {"rows": to}))[-1].any()


@pytest.mark.parametrize(("to", "value", "said"), [("clr", 0, "zeros: b"), ("share", -1, "negative values: b")])
def test_values_that_have_no_share_or_logarithm_are_named(to, value, said):
    table = frame(COUNTS)
    table.loc[0, "b"] = value
    with pytest.raises(StudyError, match=said):
        transformed(table, {"rows": to})
