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


class Record:
    """Subclass it with annotated fields. `memory.reader(Subclass)` gives a kernel the one at an address."""

    size: ClassVar[int]
    offsets: ClassVar[dict[str, tuple[Field, int]]]
    _struct: ClassVar[struct.Struct]
    _zeros: ClassVar[dict[str, int]]
    _vectors: ClassVar[list[tuple[int, int]]]
    """The position and the count of each field of several numbers, the last one first."""

    def __init_subclass__(cls) -> None:
        cls.offsets, codes = {}, "@"
        for name, hint in cls.__annotations__.items():
            field = hint.__metadata__[0]
            code = field.code if field.count else "q"
            cls.offsets[name] = field, struct.calcsize(f"{codes}0{code}")
            codes += f"{field.count or 1}{code}"
        cls._struct = struct.Struct(codes + "0q")
        cls.size, cls._zeros = cls._struct.size, dict.fromkeys(cls.offsets, 0)
        counts = [field.count for field, _ in cls.offsets.values()]
        cls._vectors = [(k, count) for k, count in enumerate(counts) if count > 1][::-1]

    @classmethod
    def pack(cls, **values: Any) -> bytes:
        """The bytes of one record. Fields that are left out are zero."""
        flat: list[Any] = list((cls._zeros | values).values())
        assert len(flat) == len(cls._zeros), f"{cls.__name__} has no {list(values.keys() - cls._zeros)}"
        for k, count in cls._vectors:
            flat[k : k + 1] = flat[k] or [0] * count
        return cls._struct.pack(*flat)

    @classmethod
    @functools.cache
    def dtype(cls) -> np.dtype[Any]:
        """For numpy to fill a table of them."""
        fields, offsets = zip(*cls.offsets.values(), strict=True)
        formats = [f"{count if count > 1 else ''}{code if count else 'q'}" for code, count in fields]
        return np.dtype(
            {"names": list(cls.offsets), "formats": formats, "offsets": offsets, "itemsize": cls.size}
        )

    def __getitem__(self, index: int) -> Self:
        """In a kernel: the record that many further on."""
        raise NotImplementedError


def address(array: NDArray[Any] | None) -> int:
    """Where a contiguous array starts, or 0 for `None`."""
    return 0 if array is None else int(array.ctypes.data)


def aligned(size: int) -> NDArray[np.uint8]:
    """So many bytes, not cleared, on cache lines of their own."""
    raw = np.empty(size + 2 * _CACHE_LINE, np.uint8)
    return raw[-address(raw) % _CACHE_LINE :][:size]
