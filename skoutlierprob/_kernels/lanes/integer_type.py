"""Lanes of whole numbers, of the type of the table that they are loaded from.

With int16, all lanes fit in one AVX2 register, so counting takes half as long as with floats.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .vector_type import LANES, WIDTH, broadcast, row_pointer


class _IntegerLanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"IntegerLanes({dtype})")


@register_model(_IntegerLanesType)
class _IntegerLanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        vector = ir.VectorType(ir.IntType(lanes_type.dtype.bitwidth), WIDTH)
        super().__init__(manager, lanes_type, vector)


@intrinsic
def load_integers(typing_context: Any, table: Any, row: Any) -> Any:
    """One row of a `lane_table` of integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(row_pointer(context, builder, signature, arguments), align=2)

    return _IntegerLanesType(table.dtype)(table, types.intp), generate


@intrinsic
def fill_row(typing_context: Any, table: Any, row: Any, number: Any) -> Any:
    """Write one number to each lane of a row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = row_pointer(context, builder, signature, arguments)
        builder.store(broadcast(builder, arguments[2]), address, align=2)
        return context.get_dummy_value()

    return types.void(table, types.intp, table.dtype), generate


@intrinsic
def zeros_like(typing_context: Any, lanes: Any) -> Any:
    """0 in each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0].type(None)

    return lanes(lanes), generate


@intrinsic
def add_if_greater(typing_context: Any, left: Any, right: Any, total: Any, amount: Any) -> Any:
    """``total + amount if left > right else total``, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, total, amount = arguments
        is_greater = builder.icmp_signed(">", left, right)
        added = builder.select(is_greater, amount, total.type(None))
        return builder.add(total, added)

    return total(left, right, total, amount), generate


@intrinsic
def as_floats(typing_context: Any, lanes: Any) -> Any:
    """The same numbers as ordinary lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(LANES))

    return LANES(lanes), generate
