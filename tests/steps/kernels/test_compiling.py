"""What we rely on inside numba. `test_kernels.py` tests the vector type, through the kernels that use it."""

import logging

import numba
import numpy as np
import pytest

from ksweep_steps.kernels import compiling, lanes  # noqa: F401  # importing them registers hooks with numba


def without_a_module():
    """As in code made by exec, or by SymPy's lambdify."""
    namespace = {}
    exec("def add(a, b): return a + b - 1", namespace)
    assert namespace["add"].__module__ is None
    return namespace["add"]


def test_a_users_own_numba_code_still_compiles_and_gets_no_notice(caplog):
    with caplog.at_level(logging.INFO, "ksweep"):
        add = numba.njit(without_a_module())
        assert add(2, 3) == 4
        assert add(np.ones(2), np.ones(2)).tolist() == [1, 1]
    assert not caplog.messages


def test_compiling_a_kernel_is_announced(caplog):
    add = compiling.kernel(without_a_module())  # it has no file, so no cache can spare the compilation
    with caplog.at_level(logging.INFO, "ksweep"):
        assert add(2, 3) == 4
    assert caplog.messages == ["compile the fast kernels (only on first use)"]


def test_kernels_run_without_reference_counts():
    allocate = compiling.part(lambda n: np.zeros(n).sum())
    with pytest.raises(numba.core.errors.NumbaError, match="NRT"):
        compiling.kernel(lambda n: allocate(n))(3)
