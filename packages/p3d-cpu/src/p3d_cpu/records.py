"""Records that Python packs, and that kernels read by the names of their fields.

Kernels get addresses, not arrays, since one frame reads from any number of meshes and textures. Whoever packs
an address must keep its array alive until the kernel returns.
"""

import functools
import struct
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

LANES = 16
_CACHE_LINE = 64


class Field(NamedTuple):
    """How a field is stored: a `struct` code, and how many values. A count of 0 means a pointer."""

    code: str
    count: int = 1  # type: ignore[assignment]
    record: Any = None
    """The `Record` subclass that the field embeds or points to, if any."""


POINTER = Field("q", 0)
"""`Annotated[Light, POINTER]` is the address of an array of `Light` records."""

Int: TypeAlias = Annotated[int, Field("i")]
Long: TypeAlias = Annotated[int, Field("q")]
Float: TypeAlias = Annotated[float, Field("f")]
Double: TypeAlias = Annotated[float, Field("d")]
Float3: TypeAlias = Annotated[Any, Field("f", 3)]
Float4: TypeAlias = Annotated[Any, Field("f", 4)]
Row: TypeAlias = Annotated[Any, Field("f", LANES)]
Row3: TypeAlias = Annotated[Any, Field("f", 3 * LANES)]
IntsAt: TypeAlias = Annotated[Any, Field("i", 0)]
LongsAt: TypeAlias = Annotated[Any, Field("q", 0)]
FloatsAt: TypeAlias = Annotated[Any, Field("f", 0)]
DoublesAt: TypeAlias = Annotated[Any, Field("d", 0)]


class Record:
    """Subclass it with annotated fields. A field of a `Record` type is embedded, and packed from its bytes."""

    size: ClassVar[int]
    offsets: ClassVar[dict[str, tuple[Field, int]]]
    packer: ClassVar[struct.Struct]
    """Packs all the values in the order of the fields, which is faster than `pack`."""
    _zeros: ClassVar[dict[str, int | bytes]]
    _vectors: ClassVar[list[tuple[int, int]]]
    """The position and the count of each field of several numbers, the last one first."""

    def __init_subclass__(cls) -> None:
        cls.offsets, cls._zeros, codes = {}, {}, "@"
        for name, hint in cls.__annotations__.items():
            field = Field("q", 1, hint) if isinstance(hint, type) else hint.__metadata__[0]
            field = field._replace(record=hint.__origin__) if field is POINTER else field
            code, embedded = field.code if field.count else "q", field.record and field.count
            cls.offsets[name] = field, struct.calcsize(f"{codes}0{code}")
            codes += f"0q{field.record.size}s" if embedded else f"{field.count or 1}{code}"
            cls._zeros[name] = b"" if embedded else 0
        cls.packer = struct.Struct(codes + "0q")
        cls.size = cls.packer.size
        counts = [field.count for field, _ in cls.offsets.values()]
        cls._vectors = [(k, count) for k, count in enumerate(counts) if count > 1][::-1]

    @classmethod
    def pack(cls, **values: Any) -> bytes:
        """The bytes of one record. Fields that are left out are zero."""
        flat: list[Any] = list((cls._zeros | values).values())
        assert len(flat) == len(cls._zeros), f"{cls.__name__} has no {list(values.keys() - cls._zeros)}"
        for k, count in cls._vectors:
            flat[k : k + 1] = flat[k] or [0] * count
        return cls.packer.pack(*flat)

    @classmethod
    @functools.cache
    def dtype(cls) -> np.dtype[Any]:
        """For numpy to fill a table of them."""
        fields, offsets = zip(*cls.offsets.values(), strict=True)
        formats = [f"{count if count > 1 else ''}{code if count else 'q'}" for code, count, _ in fields]
        return np.dtype(
            {"names": list(cls.offsets), "formats": formats, "offsets": offsets, "itemsize": cls.size}
        )

    def __getitem__(self, index: int) -> Self:
        """In a kernel: the record that many further on."""
        raise NotImplementedError


def record_type(name: str, fields: dict[str, Any]) -> Any:
    """A `Record` subclass whose fields are computed."""
    return type(name, (Record,), {"__annotations__": fields})


def address(array: NDArray[Any] | None) -> int:
    """Where a contiguous array starts, or 0 for `None`."""
    return 0 if array is None else int(array.ctypes.data)


def aligned(size: int) -> NDArray[np.uint8]:
    """So many bytes, not cleared, on cache lines of their own."""
    raw = np.empty(size + 2 * _CACHE_LINE, np.uint8)
    return raw[-address(raw) % _CACHE_LINE :][:size]
