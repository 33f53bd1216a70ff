"""A vector type for numba, so that a kernel can hold a block of rows in registers.

A `Lanes` value is four machine registers wide, and LLVM splits it to suit the processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numba.extending import models, overload, register_model

from ksweep_steps.space import Floats

_FORCED = getattr(config, "CPU_FEATURES", None)
BYTES = 256 if "+avx512f" in (codegen.get_host_cpu_features() if _FORCED is None else _FORCED) else 128
intrinsic: Any = extending.intrinsic  # its stubs keep the typing context, which callers do not pass
_I32 = ir.IntType(32)


def aligned(shape: tuple[int, ...], dtype: Any, value: int = 0) -> Any:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    raw = np.full(size + 16, value, dtype) if value else np.zeros(size + 16, dtype)
    start = -raw.__array_interface__["data"][0] % 64 // raw.itemsize
    return raw[start : start + size].reshape(shape)


def blocked(values: Floats, dtype: Any) -> Floats:
    """Rows regrouped as (block, column, lane). Copies of the last row fill the last block."""
    n, d = values.shape
    width = BYTES // np.dtype(dtype).itemsize
    whole = n // width
    blocks = aligned((math.ceil(n / width), d, width), dtype)
    blocks[:whole] = values[: whole * width].reshape(whole, width, d).transpose(0, 2, 1)
    blocks[whole:] = values[np.minimum(np.arange(whole * width, (whole + 1) * width), n - 1)].T
    return blocks


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = BYTES * 8 // dtype.bitwidth
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _llvm(builder: Any, name: str, *args: Any) -> Any:
    vector = args[0].type
    suffix = f"v{vector.count}f{64 if isinstance(vector.element, ir.DoubleType) else 32}"
    signature = ir.FunctionType(vector, [vector] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), args)


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(picks)), list(picks)))


def _pick(builder: Any, a: Any, b: Any, if_less: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), if_less, otherwise)


def _min(builder: Any, a: Any, b: Any) -> Any:
    return _pick(builder, a, b, a, b)


def _max(builder: Any, a: Any, b: Any) -> Any:
    return _pick(builder, b, a, a, b)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """The lanes from flat position `at` of a C-contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, array, args[0], args[1], vector), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], args[2].type), align=1)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def fill(typing: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, in the element type of the array `like`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(ir.Constant(vector, ir.Undefined), args[1], _I32(0))
        return _shuffle(builder, first, first, [0] * vector.count)

    return Lanes(like.dtype)(like, like.dtype), emit


def _emit(build: Callable[..., Any]) -> Any:
    return lambda context, builder, signature, args: build(builder, *args)


def _unary(name: str) -> Any:
    return intrinsic(lambda typing, a: (a(a), _emit(lambda builder, x: _llvm(builder, name, x))))


def _binary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: (a(a, a), _emit(build)))


def _across(build: Callable[..., Any]) -> Any:
    """Fold the lanes to one number, half against half."""

    def fold(builder: Any, x: Any) -> Any:
        while half := x.type.count // 2:
            x = build(builder, _shuffle(builder, x, x, range(half)), _shuffle(builder, x, x, range(half, 2 * half)))
        return builder.extract_element(x, _I32(0))

    return intrinsic(lambda typing, a: (a.dtype(a), _emit(fold)))


def _define(symbol: Any, on_floats: str, on_integers: str) -> None:
    @overload(symbol)
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the very signature of the lambda below
        if isinstance(a, Lanes):
            name = on_floats if isinstance(a.dtype, types.Float) else on_integers
            apply = _binary(lambda builder, x, y: getattr(builder, name)(x, y))
            return lambda a, b: apply(a, b)


_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", "sdiv")
root = _unary("sqrt")
magnitude = _unary("fabs")
lesser = _binary(_min)
greater = _binary(_max)
least = _across(_min)
greatest = _across(_max)
total = _across(lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def mul_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return a(a, a, a), _emit(lambda builder, *args: _llvm(builder, "fmuladd", *args))


@intrinsic
def where_less(typing: Any, a: Any, b: Any, if_less: Any, otherwise: Any) -> Any:
    return a(a, a, a, a), _emit(_pick)


@intrinsic
def where_equal(typing: Any, a: Any, b: Any, if_equal: Any, otherwise: Any) -> Any:
    return a(a, a, a, a), _emit(lambda builder, x, y, p, q: builder.select(builder.fcmp_ordered("==", x, y), p, q))


def _mask(comparison: str) -> Any:
    """A bit for each lane in which the comparison holds."""

    def build(builder: Any, x: Any, y: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(comparison, x, y), ir.IntType(x.type.count))
        return builder.zext(mask, ir.IntType(64))

    return intrinsic(lambda typing, a, b: (types.int64(a, a), _emit(build)))


differing = _mask("!=")
below = _mask("<")
at_most = _mask("<=")


@intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    return mask(mask), _emit(lambda builder, x: builder.cttz(x, ir.IntType(1)(1)))


@intrinsic
def bits(typing: Any, a: Any) -> Any:
    """The bit patterns of float64 lanes, as integers."""
    return Lanes(types.int64)(a), _emit(lambda builder, x: builder.bitcast(x, ir.VectorType(ir.IntType(64), a.count)))


@intrinsic
def add4(typing: Any, target: Any, to: Any, source: Any, start: Any, factor: Any) -> Any:
    """Add `factor` times four float64 numbers to four others. Both positions are flat, as for `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        four = ir.VectorType(ir.DoubleType(), 4)
        sums = _address(context, builder, target, args[0], args[1], four)
        terms = builder.load(_address(context, builder, source, args[2], args[3], four), align=1)
        first = builder.insert_element(ir.Constant(four, ir.Undefined), args[4], _I32(0))
        factors = _shuffle(builder, first, first, [0] * 4)
        builder.store(_llvm(builder, "fmuladd", terms, factors, builder.load(sums, align=1)), sums, align=1)

    return types.void(target, types.intp, source, types.intp, types.float64), emit


@intrinsic
def transpose8(typing: Any, source: Any, start: Any, target: Any, to: Any) -> Any:
    """Transpose one 8 x 8 square between two float64 tiles whose rows are one `Lanes` long."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def row(array: Any, at: Any, i: int) -> Any:
            at = builder.add(at, at.type(i * BYTES // 8))
            return _address(context, builder, source, array, at, ir.VectorType(ir.DoubleType(), 8))

        rows = [builder.load(row(args[0], args[1], i), align=1) for i in range(8)]
        for step in (1, 2, 4):
            for i in (i for i in range(8) if not i & step):
                a = rows[i]
                b = rows[i + step]
                rows[i] = _shuffle(builder, a, b, [j + 8 - step if j & step else j for j in range(8)])
                rows[i + step] = _shuffle(builder, a, b, [j + 8 if j & step else j + step for j in range(8)])
        for i in range(8):
            builder.store(rows[i], row(args[2], args[3], i), align=1)

    return types.void(source, types.intp, source, types.intp), emit
