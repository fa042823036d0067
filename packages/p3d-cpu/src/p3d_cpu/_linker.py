"""A linker for one kernel, so that a shipped program needs no LLVM, and its maker no C toolchain.

A kernel is an ELF object with code and constants, which calls at most a few functions of the C library, such
as `memset`. The relocations are those of the x86-64 psABI and of "ELF for the Arm 64-bit Architecture".
"""

import struct
from collections.abc import Callable
from typing import NamedTuple

_MAGIC = b"\x7fELF\x02\x01"
_X86_64, _AARCH64 = 62, 183
_SYMTAB, _RELA = 2, 4
_WRITE, _ALLOC = 1, 2
_GLOBAL_FUNCTION = 0x12

_ABSOLUTE = {(_X86_64, 1), (_AARCH64, 257)}
# Each of four MOVZ or MOVK instructions holds 16 bits of an address, from this bit on.
_MOVE_WIDE = {264: 0, 266: 16, 268: 32, 269: 48}
_PAGE = 275
# An ADD, load or store holds an address's place in its page, in units of 2 to this power.
_LOW_12 = {277: 0, 278: 0, 284: 1, 285: 2, 286: 3, 299: 4}
_BRANCHES = (282, 283)
# A branch reaches only 128 MB, so it goes to `ldr x16, .+8; br x16`, which the address follows.
_VENEER = struct.pack("<II", 0x58000050, 0xD61F0200)
_VENEER_SIZE = 16


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class _Symbol(NamedTuple):
    name: str
    info: int
    section: int
    """0 if it is defined elsewhere."""
    value: int


class ObjectFile:
    """`size` is the number of bytes that it takes in memory. What it can't link is a `ValueError`."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(_MAGIC):
            raise ValueError("it is not a 64-bit ELF object")
        self._data = data
        self._machine, table, count, names = struct.unpack_from("<18xH20xQ12xHH", data)
        self._sections = [
            _Section(*struct.unpack_from("<IIQQQQIIQQ", data, table + 64 * k)) for k in range(count)
        ]
        symbols = next(section for section in self._sections if section.kind == _SYMTAB)
        self._symbols = [
            _Symbol(self._string(symbols.link, name), *fields)
            for name, *fields in struct.iter_unpack("<IBxHQ8x", self._bytes(symbols))
        ]
        self._offsets: dict[int, int] = {}
        self.size = 0
        for index, section in enumerate(self._sections):
            # Kernels raise nothing, so nothing unwinds through them.
            if section.flags & _ALLOC and self._string(names, section.name) != ".eh_frame":
                if section.flags & _WRITE and section.size:
                    raise ValueError("it has variables")
                self._offsets[index] = self._reserve(section.size, section.alignment)
        self._veneers = {
            symbol: self._reserve(_VENEER_SIZE, _VENEER_SIZE)
            for symbol in self._symbols
            if self._machine == _AARCH64 and symbol.name and not symbol.section
        }

    @property
    def entry(self) -> int:
        """Where the one function that it exports starts in the linked image."""
        (symbol,) = (symbol for symbol in self._symbols if symbol.info == _GLOBAL_FUNCTION and symbol.section)
        return self._offsets[symbol.section] + symbol.value

    def linked(self, base: int, outside: Callable[[str], int]) -> bytes:
        """The image to run at `base`, the start of a page. `outside` gives the address of a C function."""
        image = bytearray(self.size)
        for index, start in self._offsets.items():
            image[start : start + self._sections[index].size] = self._bytes(self._sections[index])
        for symbol, start in self._veneers.items():
            struct.pack_into("<8sQ", image, start, _VENEER, outside(symbol.name))
        for section in self._sections:
            if section.kind != _RELA or section.info not in self._offsets:
                continue
            for offset, kind, number, addend in struct.iter_unpack("<QIIq", self._bytes(section)):
                symbol, at = self._symbols[number], self._offsets[section.info] + offset
                if symbol.section:
                    target = base + self._offsets[symbol.section] + symbol.value
                elif self._machine == _AARCH64 and kind in _BRANCHES:
                    target = base + self._veneers[symbol]
                else:
                    target = outside(symbol.name)
                if (self._machine, kind) in _ABSOLUTE:
                    struct.pack_into("<Q", image, at, target + addend)
                else:
                    (instruction,) = struct.unpack_from("<I", image, at)
                    struct.pack_into(
                        "<I", image, at, instruction | _operand(kind, target + addend, base + at)
                    )
        return bytes(image)

    def _reserve(self, size: int, alignment: int) -> int:
        start = self.size + -self.size % max(alignment, 1)
        self.size = start + size
        return start

    def _bytes(self, section: _Section) -> bytes:
        return self._data[section.offset : section.offset + section.size]

    def _string(self, table: int, offset: int) -> str:
        start = self._sections[table].offset + offset
        return self._data[start : self._data.index(0, start)].decode()


def _operand(kind: int, target: int, place: int) -> int:
    """The bits that make the ARM instruction at `place` refer to `target`."""
    if kind in _MOVE_WIDE:
        return (target >> _MOVE_WIDE[kind] & 0xFFFF) << 5
    if kind in _LOW_12:
        return (target & 0xFFF) >> _LOW_12[kind] << 10
    if kind in _BRANCHES:
        return target - place >> 2 & 0x3FFFFFF
    pages = (target >> 12) - (place >> 12)
    if kind == _PAGE and -(1 << 20) <= pages < 1 << 20:
        return (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5
    raise ValueError(f"it has a relocation of type {kind}")
