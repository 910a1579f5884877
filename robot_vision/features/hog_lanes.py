"""Short float32 vectors for numba kernels.

LLVM cannot vectorise a histogram's scattered additions by itself. These are its own portable vector types, which it
lowers to NEON, SSE or AVX. Positions count elements of a C-contiguous array and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # numba's own annotations do not describe calls from a kernel
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.vector = ir.VectorType(_FLOAT, count)
        super().__init__(f"float32x{count}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _holds_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _pointer(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _spread(builder: Any, value: Any, vector: Any) -> Any:
    """A number in every lane; a vector stays as it is."""
    if value.type == vector:
        return value
    first = builder.insert_element(ir.Constant(vector, None), value, _INDEX(0))
    return _shuffle(builder, first, first, [0] * vector.count)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, count: Any) -> Any:
    """array[at : at + count], for a constant count."""
    if not (_holds_floats(array) and isinstance(count, types.IntegerLiteral)):
        return None
    lanes = _Lanes(count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args, lanes.vector), align=4)

    return lanes(array, types.intp, count), emit


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """array[at : at + len(lanes)] = lanes."""
    if not _holds_floats(array):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args, lanes.vector), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic(prefer_literal=True)
def zeros(_: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    lanes = _Lanes(count.literal_value)
    return lanes(count), lambda *_: ir.Constant(lanes.vector, None)


@intrinsic
def add_product(_: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """total + lanes * factor, where the factor is a vector or a number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.fmul(args[1], _spread(builder, args[2], total.vector), flags=["fast"])
        return builder.fadd(args[0], product, flags=["fast"])

    return total(total, lanes, factor if isinstance(factor, _Lanes) else types.float32), emit


@intrinsic
def at_most(_: Any, lanes: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        limits = _spread(builder, args[1], lanes.vector)
        return builder.select(builder.fcmp_ordered("<", args[0], limits, flags=["fast"]), args[0], limits)

    return lanes(lanes, types.float32), emit


@intrinsic
def each_four_times(_: Any, lanes: Any) -> Any:
    """(a, b) -> (a, a, a, a, b, b, b, b)."""
    order = [lane // 4 for lane in range(4 * lanes.vector.count)]
    return _Lanes(len(order))(lanes), lambda _, builder, __, args: _shuffle(builder, args[0], args[0], order)


@intrinsic
def store_dealt(_: Any, array: Any, at: Any, step: Any, vectors: Any) -> Any:
    """Deal the lanes of 1, 2 or 4 vectors into four runs, like cards: array[at + k * step :] = lanes[k::4]."""
    if not _holds_floats(array):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        parts = [builder.extract_value(args[3], index) for index in range(len(vectors))]
        while len(parts) > 1:
            order = list(range(2 * parts[0].type.count))
            parts = [_shuffle(builder, parts[index], parts[index + 1], order) for index in range(0, len(parts), 2)]
        position = args[1]
        for first in range(4):
            run = _shuffle(builder, parts[0], parts[0], list(range(first, parts[0].type.count, 4)))
            builder.store(run, _pointer(context, builder, signature, (args[0], position), run.type), align=4)
            position = builder.add(position, args[2])

    return types.void(array, types.intp, types.intp, vectors), emit


@intrinsic
def lane_sum(_: Any, lanes: Any) -> Any:
    """The sum of a vector whose length is a power of two."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while (half := value.type.count // 2) > 0:
            low, high = (_shuffle(builder, value, value, list(range(at, at + half))) for at in (0, half))
            value = builder.fadd(low, high)
        return builder.extract_element(value, _INDEX(0))

    return types.float32(lanes), emit
