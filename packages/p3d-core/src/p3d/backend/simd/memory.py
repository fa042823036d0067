"""Memory for kernels: records that Python packs and kernels read by name, and vector loads and stores.

Kernels get addresses, not arrays, since one frame reads from any number of meshes and textures. Whoever packs
an address must keep its array alive until the kernel returns.
"""

import operator
import struct
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeAlias, get_type_hints

import numpy as np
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
from numpy.typing import NDArray

from p3d.backend.simd.vector import I32, I64, LANES, VecType, call_llvm, constant, primitive

_BYTE = ir.IntType(8)
_CACHE_LINE = 64
_SCALARS = {"i": types.int32, "q": types.int64, "f": types.float32, "d": types.float64}


class Field(NamedTuple):
    """How a field is stored: a code of `struct`, and how many. A count of 0 is the address of some."""

    code: str
    count: int = 1  # type: ignore[assignment]


Int: TypeAlias = Annotated[int, Field("i")]
Long: TypeAlias = Annotated[int, Field("q")]
Float: TypeAlias = Annotated[float, Field("f")]
Double: TypeAlias = Annotated[float, Field("d")]
IntsAt: TypeAlias = Annotated[Any, Field("i", 0)]
LongsAt: TypeAlias = Annotated[Any, Field("q", 0)]
FloatsAt: TypeAlias = Annotated[Any, Field("f", 0)]
DoublesAt: TypeAlias = Annotated[Any, Field("d", 0)]
Pointer: TypeAlias = Any
"""For annotations. In a kernel, a field with several values or an address is indexed like an array."""


class Record:
    """Subclass it with annotated fields. `reader(Subclass)` gives a kernel the one at an address."""

    size: ClassVar[int]
    offsets: ClassVar[dict[str, tuple[Field, int]]]
    _struct: ClassVar[struct.Struct]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls.offsets, codes = {}, "@"
        for name in cls.__annotations__:
            field = hints[name].__metadata__[0]
            code = field.code if field.count else "q"
            cls.offsets[name] = field, struct.calcsize(f"{codes}0{code}")
            codes += f"{field.count or 1}{code}"
        cls._struct = struct.Struct(codes + "0q")
        cls.size = cls._struct.size

    @classmethod
    def pack(cls, **values: Any) -> bytes:
        """The bytes of one record. Fields that are left out are zero."""
        flat: list[Any] = []
        for name, (field, _) in cls.offsets.items():
            if field.count > 1:
                flat += values.pop(name, None) or [0] * field.count
            else:
                flat.append(values.pop(name, 0))
        assert not values, f"{cls.__name__} has no {list(values)}"
        return cls._struct.pack(*flat)

    def __getitem__(self, index: int) -> Self:
        """In a kernel: the record that many further on."""
        raise NotImplementedError


class _RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}")


register_model(_RecordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BYTE.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _RecordType

    def generic_resolve(self, kind: _RecordType, name: str) -> Any:
        field, _ = kind.record.offsets[name]
        return _SCALARS[field.code] if field.count == 1 else types.CPointer(_SCALARS[field.code])


def _field_place(target: Any, builder: Any, kind: _RecordType, value: Any, name: str) -> Any:
    field, offset = kind.record.offsets[name]
    element = target.get_value_type(_SCALARS[field.code])
    stored = element if field.count else element.as_pointer()
    return builder.bitcast(builder.gep(value, [I64(offset)], inbounds=True), stored.as_pointer())


def _get_field(target: Any, builder: Any, kind: _RecordType, value: Any, name: str) -> Any:
    place = _field_place(target, builder, kind, value, name)
    return place if kind.record.offsets[name][0].count > 1 else builder.load(place)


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


def reader(record: type[Record]) -> Callable[[int], Any]:
    """A kernel function from an address to the record that lies there."""
    kind = _RecordType(record)
    return primitive(lambda address: (kind, [types.int64], lambda b, at: b.inttoptr(at, _BYTE.as_pointer())))


def address(array: NDArray[Any] | None) -> int:
    """Where a contiguous array starts, or 0 for `None`."""
    return 0 if array is None else int(array.ctypes.data)


def aligned(size: int) -> NDArray[np.uint8]:
    """So many bytes, not cleared, on cache lines of their own."""
    raw = np.empty(size + 2 * _CACHE_LINE, np.uint8)
    return raw[-address(raw) % _CACHE_LINE :][:size]


@primitive
def address_of(pointer: Any) -> Any:
    """The address of a record or pointer. It is 0 for one that was packed from `None`."""
    return types.int64, [pointer], lambda b, pointer: b.ptrtoint(pointer, I64)


@primitive
def as_ints(pointer: Any) -> Any:
    """The same place, read as int32."""
    return types.CPointer(types.int32), [pointer], lambda b, pointer: b.bitcast(pointer, I32.as_pointer())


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


load, load4 = _loader(LANES), _loader(4)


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
        place = _place(b, pointer, at, value.type)
        b.store(b.select(mask, value, b.load(place, align=4)), place, align=4)

    return types.none, [pointer, types.int64, mask, VecType(pointer.dtype, mask.lanes)], emit


@primitive
def load_block(pointer: Any, at: Any, pitch: Any) -> Any:
    """4×4 values from an image whose rows are `pitch` apart."""

    def emit(b: Any, pointer: Any, at: Any, pitch: Any) -> Any:
        row = VecType(kind.element, 4).llvm
        rows = [b.load(_place(b, pointer, b.add(at, b.mul(pitch, I64(y))), row), align=4) for y in range(4)]
        halves = [b.shuffle_vector(*rows[k : k + 2], constant(range(8))) for k in (0, 2)]
        return b.shuffle_vector(*halves, constant(range(LANES)))

    kind = VecType(pointer.dtype)
    return kind, [pointer, types.int64, types.int64], emit


@primitive
def store_block(pointer: Any, at: Any, pitch: Any, value: Any) -> Any:
    """The reverse of `load_block`."""

    def emit(b: Any, pointer: Any, at: Any, pitch: Any, value: Any) -> None:
        for y in range(4):
            row = b.shuffle_vector(value, value, constant(range(4 * y, 4 * y + 4)))
            b.store(row, _place(b, pointer, b.add(at, b.mul(pitch, I64(y))), row.type), align=4)

    return types.none, [pointer, types.int64, types.int64, VecType(pointer.dtype)], emit


def _gather(builder: Any, pointer: Any, index: Any, kind: Any, suffix: str) -> Any:
    places = _Indexed(builder.block, pointer, index)
    builder._insert(places)
    every = ir.VectorType(ir.IntType(1), kind.count)([1] * kind.count)
    name = f"llvm.masked.gather.{suffix}.v{kind.count}p0"
    return call_llvm(builder, name, kind, places, I32(4), every, kind(ir.Undefined))


class _Indexed(ir.Instruction):  # type: ignore[misc]
    """The addresses of 4-byte elements at a vector of indices, which llvmlite's `gep` can't express."""

    def __init__(self, block: Any, pointer: Any, index: Any) -> None:
        super().__init__(
            block, ir.VectorType(_BYTE.as_pointer(), index.type.count), "getelementptr", [pointer, index]
        )

    def descr(self, text: list[str]) -> None:
        text.append(
            "getelementptr i32, "
            + ", ".join(f"{each.type} {each.get_reference()}" for each in self.operands)
            + "\n"
        )


@primitive
def gather(pointer: Any, index: Any) -> Any:
    """`pointer[index]` in each lane, for int32 or float32."""
    kind = index.of(pointer.dtype)
    return (
        kind,
        [pointer, index],
        lambda b, pointer, index: _gather(b, pointer, index, kind.llvm, kind.suffix),
    )


@primitive
def gather_pair(pointer: Any, index: Any) -> Any:
    """`pointer[index]` and `pointer[index + 1]`, for the price of one."""
    kind = index.of(pointer.dtype)

    def emit(b: Any, pointer: Any, index: Any) -> Any:
        pairs = _gather(b, pointer, index, ir.VectorType(I64, kind.lanes), f"v{kind.lanes}i64")
        both = b.bitcast(pairs, VecType(kind.element, 2 * kind.lanes).llvm)
        return [b.shuffle_vector(both, both, constant(range(k, 2 * kind.lanes, 2))) for k in (0, 1)]

    return types.UniTuple(kind, 2), [pointer, index], emit


@primitive
def prefetch(pointer: Any) -> Any:
    """Start to fetch a cache line. Any address will do."""

    def emit(b: Any, pointer: Any) -> None:
        place = b.bitcast(pointer, _BYTE.as_pointer())
        call_llvm(b, "llvm.prefetch.p0", ir.VoidType(), place, I32(0), I32(3), I32(1))

    return types.none, [pointer], emit


@primitive
def take_ticket(counter: Any) -> Any:
    """`counter[0]`, which is raised by one, atomically."""
    return types.int32, [counter], lambda b, counter: b.atomic_rmw("add", counter, I32(1), "monotonic")


@primitive
def call(kernel_address: Any, *arguments: Any) -> Any:
    """Run another kernel, given its `address`. Each is compiled alone, which keeps compiling short."""

    def emit(b: Any, at: Any, *values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.intp_t] * len(values))
        b.call(b.inttoptr(at, kind.as_pointer()), values)

    return types.none, [types.intp] * (1 + len(arguments)), emit
