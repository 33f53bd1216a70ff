from numba.core.dispatcher import Dispatcher

from ksweep_steps.discovery import declared_in


def is_kernel(value):
    return isinstance(value, Dispatcher) and not value.targetoptions.get("no_cpython_wrapper")


def test_no_compiled_function_calls_a_kernel():
    """Results would depend on the order in which a process loads them; see `compiling.kernel`."""
    compiled = [value.py_func for value in declared_in("ksweep_steps.kernels") if isinstance(value, Dispatcher)]
    calls = [(function, name) for function in compiled for name in function.__code__.co_names]
    assert len(compiled) > 10
    assert [(function.__name__, name) for function, name in calls if is_kernel(function.__globals__.get(name))] == []
