"""Memory inside kernels: the fields of records, and loads and stores of vectors."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from p3d_cpu._machine import processor
from p3d_cpu.records import LANES, Record
from p3d_cpu.vector import I32, I64, VecType, call_llvm, constant, primitive

Pointer: TypeAlias = Any
"""For annotations. A field with several values, or an address, is indexed like an array."""

_BYTE = ir.IntType(8)
_SCALARS = {"i": types.int32, "q": types.int64, "f": types.float32, "d": types.float64}


class _RecordType(types.Type):  # type: ignore[misc]
    """A pointer to a record. With a `pitch`, it stands for 16 records that lie so many bytes apart."""

    def __init__(self, record: type[Record], pitch: int = 0) -> None:
        self.record, self.pitch = record, pitch
        super().__init__(f"{record.__module__}.{record.__name__}_{pitch}")


register_model(_RecordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BYTE.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _RecordType

    def generic_resolve(self, kind: _RecordType, name: str) -> Any:
        field, _ = kind.record.offsets[name]
        scalar = _SCALARS[field.code]
        if field.record:
            return _RecordType(field.record, kind.pitch)
        if kind.pitch:
            return VecType(scalar) if field.count == 1 else types.UniTuple(VecType(scalar), field.count)
        return scalar if field.count == 1 else types.CPointer(scalar)


def _field_place(target: Any, builder: Any, kind: _RecordType, value: Any, name: str) -> Any:
    field, offset = kind.record.offsets[name]
    element = _BYTE if field.record else target.get_value_type(_SCALARS[field.code])
    stored = element if field.count else element.as_pointer()
    return builder.bitcast(builder.gep(value, [I64(offset)], inbounds=True), stored.as_pointer())


def _get_field(target: Any, builder: Any, kind: _RecordType, value: Any, name: str) -> Any:
    place, (field, offset) = _field_place(target, builder, kind, value, name), kind.record.offsets[name]
    if field.record or not kind.pitch:
        return place if field.count > 1 or (field.record and field.count) else builder.load(place)
    # Fields are transposed in aligned groups of four, so LLVM shares the work between neighbours.
    column = offset // 4 % 4
    starts = [I64(k * kind.pitch + offset - 4 * column) for k in range(LANES)]
    group = _columns(builder, value, starts, types.float32)[column : column + field.count]
    found = [builder.bitcast(each, VecType(_SCALARS[field.code]).llvm) for each in group]
    return found[0] if field.count == 1 else cgutils.pack_array(builder, found)


def _set_field(target: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    kind, given = call.args
    value = target.cast(builder, values[1], given, _SCALARS[kind.record.offsets[name][0].code])
    builder.store(value, _field_place(target, builder, kind, values[0], name))


def _step(target: Any, builder: Any, call: Any, values: Any) -> Any:
    index = target.cast(builder, values[1], call.args[1], types.int64)
    return builder.gep(values[0], [builder.mul(index, I64(call.args[0].record.size))])


lower_getattr_generic(_RecordType)(_get_field)
lower_setattr_generic(_RecordType)(_set_field)
type_callable(operator.getitem)(
    lambda context: lambda kind, index: kind if isinstance(kind, _RecordType) else None
)
lower_builtin(operator.getitem, _RecordType, types.Integer)(_step)


def reader(record: type[Record], per_lane: bool = False) -> Callable[[int], Any]:
    """A kernel function from an address to the record there; or to 16, whose fields then read as vectors."""
    kind = _RecordType(record, record.size * per_lane)
    return primitive(lambda address: (kind, [types.int64], lambda b, at: b.inttoptr(at, _BYTE.as_pointer())))


@primitive
def address_of(pointer: Any) -> Any:
    """The address of a record or pointer. It is 0 for one that was packed from `None`."""
    return types.int64, [pointer], lambda b, pointer: b.ptrtoint(pointer, I64)


def _cast(element: Any, target: Any) -> Callable[..., Any]:
    kind = types.CPointer(element)
    return primitive(lambda pointer: (kind, [pointer], lambda b, at: b.bitcast(at, target.as_pointer())))


# These reinterpret a pointer or a record as an array of int32 or float32.
as_ints, as_floats = _cast(types.int32, I32), _cast(types.float32, ir.FloatType())


@primitive
def offset(pointer: Any, at: Any) -> Any:
    """A pointer that many elements further on."""
    return pointer, [pointer, types.int64], lambda b, pointer, at: b.gep(pointer, [at])


def _place(builder: Any, pointer: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [at]), kind.as_pointer())


def _loader(lanes: int) -> Callable[..., Any]:
    def define(pointer: Any, at: Any) -> Any:
        kind = VecType(pointer.dtype, lanes)
        return (
            kind,
            [pointer, types.int64],
            lambda b, start, at: b.load(_place(b, start, at, kind.llvm), align=4),
        )

    return primitive(define)


load, load8, load4 = _loader(LANES), _loader(8), _loader(4)


@primitive
def store(pointer: Any, at: Any, value: Any) -> Any:
    """Write a vector, or a scalar 16 times."""

    def emit(b: Any, pointer: Any, at: Any, value: Any) -> None:
        b.store(value, _place(b, pointer, at, value.type), align=4)

    return types.none, [pointer, types.int64, VecType(pointer.dtype, getattr(value, "lanes", LANES))], emit


@primitive
def store_rows(pointer: Any, vectors: Any) -> Any:
    """Write a tuple of vectors, one after another."""

    def emit(b: Any, pointer: Any, packed: Any) -> None:
        for k, value in enumerate(cgutils.unpack_tuple(b, packed)):
            b.store(value, _place(b, pointer, I64(k * value.type.count), value.type), align=4)

    return types.none, [pointer, vectors], emit


@primitive
def store_where(pointer: Any, at: Any, mask: Any, value: Any) -> Any:
    """Change only the lanes of the mask. The others are read and written back."""

    def emit(b: Any, pointer: Any, at: Any, mask: Any, value: Any) -> None:
        place = source = _place(b, pointer, at, value.type)
        if "+avx512f" not in processor()[2]:
            # Seeing one address twice, LLVM would use AVX2's masked store, which is very slow on AMD.
            source = b.asm(ir.FunctionType(place.type, [place.type]), "", "=r,0", [place], False)
        b.store(b.select(mask, value, b.load(source, align=4)), place, align=4)

    return types.none, [pointer, types.int64, mask, VecType(pointer.dtype, mask.lanes)], emit


def _collect(builder: Any, pointer: Any, indices: Any, element: Any) -> Any:
    """A vector of single loads. Where there is a gather instruction, it is often slower than this."""
    result = ir.VectorType(element, len(indices))(ir.Undefined)
    for k, index in enumerate(indices):
        result = builder.insert_element(
            result, builder.load(_place(builder, pointer, index, element), align=4), I32(k)
        )
    return result


def _indices(builder: Any, vector: Any) -> list[Any]:
    """The lanes as scalars, by way of memory, which leaves the shuffle unit to the inserts."""
    slot = cgutils.alloca_once(builder, vector.type)
    builder.store(vector, slot)
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True)
    lanes = builder.bitcast(slot, I32.as_pointer())
    return [builder.zext(builder.load(builder.gep(lanes, [I32(k)])), I64) for k in range(vector.type.count)]


@primitive
def gather(pointer: Any, index: Any) -> Any:
    """`pointer[index]` in each lane, for int32 or float32. No index may be negative."""
    kind = index.of(pointer.dtype)
    return (
        kind,
        [pointer, index],
        lambda b, start, index: _collect(b, start, _indices(b, index), kind.llvm.element),
    )


def _pairs(b: Any, pointer: Any, indices: list[Any], element: Any) -> list[Any]:
    """The two values that start at each index, as two vectors. No shuffle has to leave its four lanes."""
    lanes = len(indices)
    halves = [ir.VectorType(ir.DoubleType(), lanes // 2)(ir.Undefined)] * 2
    for k, at in enumerate(indices):
        pair = b.load(_place(b, pointer, at, ir.DoubleType()), align=4)
        halves[k >> 1 & 1] = b.insert_element(halves[k >> 1 & 1], pair, I32(k // 4 * 2 + k % 2))
    x, y = (b.bitcast(half, VecType(element, lanes).llvm) for half in halves)
    order = [k // 4 * 4 + k % 2 * 2 + (k >> 1 & 1) * lanes for k in range(lanes)]
    return [b.shuffle_vector(x, y, constant([at + k for at in order])) for k in (0, 1)]


@primitive
def gather_square(pointer: Any, indices: Any, pitch: Any) -> Any:
    """The 2×2 values of an image that start at each of the eight indices in an array, in reading order."""

    def emit(b: Any, start: Any, indices: Any, pitch: Any) -> Any:
        places = [b.zext(b.load(b.gep(indices, [I32(k)])), I64) for k in range(8)]
        return [
            each for row in (start, b.gep(start, [pitch])) for each in _pairs(b, row, places, pointer.dtype)
        ]

    return types.UniTuple(VecType(pointer.dtype, 8), 4), [pointer, indices, types.int64], emit


def _columns(b: Any, pointer: Any, indices: list[Any], element: Any, count: int = 4) -> list[Any]:
    """The values, up to four, that start at each of 16 indices, as so many vectors."""

    def joined(x: Any, y: Any) -> Any:
        return b.shuffle_vector(x, y, constant(range(2 * x.type.count)))

    def mixed(x: Any, y: Any, picks: list[int]) -> Any:
        """In each quarter, these of x's four (0 to 3) and y's (4 to 7)."""
        order = [quarter + pick % 4 + LANES * (pick // 4) for quarter in range(0, LANES, 4) for pick in picks]
        return b.shuffle_vector(x, y, constant(order))

    if count == 2:
        return _pairs(b, pointer, indices, element)
    runs = [b.load(_place(b, pointer, at, VecType(element, count).llvm), align=4) for at in indices]
    if count < 4:
        runs = [b.shuffle_vector(run, run.type(ir.Undefined), constant(range(4))) for run in runs]
    p, q, r, s = (joined(joined(*runs[k:8:4]), joined(*runs[k + 8 :: 4])) for k in range(4))
    low, high = [(mixed(p, q, picks), mixed(r, s, picks)) for picks in ([0, 4, 1, 5], [2, 6, 3, 7])]
    return [mixed(x, y, picks) for x, y in (low, high) for picks in ([0, 1, 4, 5], [2, 3, 6, 7])][:count]


@primitive
def gather_fours(pointer: Any, index: Any, pitch: Any) -> Any:
    """The 4×4 values of an image that start at `index`, in reading order."""
    kind = index.of(pointer.dtype)

    def emit(b: Any, pointer: Any, index: Any, pitch: Any) -> Any:
        indices = _indices(b, index)
        rows = [b.gep(pointer, [b.mul(pitch, I64(row))]) for row in range(4)]
        return [column for row in rows for column in _columns(b, row, indices, kind.element)]

    return types.UniTuple(kind, 16), [pointer, index, types.int64], emit


def _gatherer(count: int) -> Callable[..., Any]:
    def define(pointer: Any, index: Any) -> Any:
        kind = index.of(pointer.dtype)
        return (
            types.UniTuple(kind, count),
            [pointer, index],
            lambda b, start, index: _columns(b, start, _indices(b, index), kind.element, count),
        )

    return primitive(define)


# The two, three or four values that start at `index` in each lane.
gather_pairs, gather_triples, gather_quads = _gatherer(2), _gatherer(3), _gatherer(4)


@primitive
def load_column(pointer: Any) -> Any:
    """The first value of each of 16 vectors that lie one after another."""
    kind = VecType(pointer.dtype)
    return (
        kind,
        [pointer],
        lambda b, start: _collect(b, start, [I64(LANES * k) for k in range(LANES)], kind.llvm.element),
    )


@primitive
def prefetch(pointer: Any) -> Any:
    """Start to fetch a line into the second-level cache. Any address will do."""

    def emit(b: Any, pointer: Any) -> None:
        place = b.bitcast(pointer, _BYTE.as_pointer())
        call_llvm(b, "llvm.prefetch.p0", ir.VoidType(), place, I32(0), I32(2), I32(1))

    return types.none, [pointer], emit


@primitive
def take_ticket(counter: Any) -> Any:
    """An atomic fetch-and-add: returns `counter[0]`, and raises it by one."""
    return types.int32, [counter], lambda b, counter: b.atomic_rmw("add", counter, I32(1), "monotonic")


@primitive
def call(kernel_address: Any, *arguments: Any) -> Any:
    """Run another kernel, given its `address`. Each is compiled alone, which keeps compiling short."""

    def emit(b: Any, at: Any, *values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.intp_t] * len(values))
        b.call(b.inttoptr(at, kind.as_pointer()), values)

    return types.none, [types.intp] * (1 + len(arguments)), emit
