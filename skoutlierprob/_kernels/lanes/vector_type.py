"""A value for compiled code that holds `WIDTH` float32 numbers in vector registers.

Both the grid search and the forest try many candidates side by side, one a lane. As plain loops
over lanes they run several times slower, since the compiler must assume that rows overlap.
Lanes support ``+ - * /``; LLVM maps them to whatever vectors the processor has.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16  # One AVX-512 register, or two of AVX2.
_CACHE_LINE = 64  # Bytes.
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def lane_table(n_rows: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeroed rows for `load` and `store`. They start on a cache line, which doubles their speed."""
    room = np.zeros(n_rows * WIDTH + _CACHE_LINE, dtype)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + n_rows * WIDTH].reshape(n_rows, WIDTH)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


LANES = _LanesType("Lanes")


def row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of a row, in an intrinsic whose first arguments are a table and a row."""
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    row_type = ir.VectorType(context.get_data_type(signature.args[0].dtype), WIDTH)
    return builder.gep(builder.bitcast(table.data, row_type.as_pointer()), [arguments[1]])


def broadcast(builder: Any, number: Any) -> Any:
    """The instructions that copy a number to each lane."""
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(number.type, WIDTH)(None), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, WIDTH)(None))


@intrinsic
def load(typing_context: Any, table: Any, row: Any) -> Any:
    """One row of a `lane_table`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(row_pointer(context, builder, signature, arguments), align=4)

    return LANES(table, types.intp), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, lanes: Any) -> Any:
    """Overwrite one row of a `lane_table`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], row_pointer(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(table, types.intp, LANES), generate


@intrinsic
def each(typing_context: Any, number: Any) -> Any:
    """The same number in each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return broadcast(builder, arguments[0])

    return LANES(types.float32), generate


@intrinsic
def if_greater(typing_context: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``then if left > right else otherwise``, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])

    return LANES(LANES, LANES, LANES, LANES), generate


@intrinsic
def any_greater(typing_context: Any, left: Any, right: Any) -> Any:
    """Whether ``left > right`` in some lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(LANES, LANES), generate


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return LANES(LANES, LANES), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # Numba wants the same signature here as in the lambda, which cannot be annotated.
        return (lambda left, right: apply(left, right)) if left == right == LANES else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
