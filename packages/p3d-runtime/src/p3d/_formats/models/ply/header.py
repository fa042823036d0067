"""The header of a PLY file, which lists its elements and their properties."""

import codecs
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import quoted
from p3d_core import checks

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4",
    "int64": "i8", "uint64": "u8", "float": "f4", "double": "f8", "float32": "f4", "float64": "f8",
}  # fmt: skip
_KEYWORDS = ("format", "element", "property")
_START = re.compile(rb"\s*ply[ \t]*(\r\n|\n|\r)", re.IGNORECASE)


class Property(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    length: np.dtype[Any] | None
    """For a list, the type of the number of items, which comes before them."""


@dataclass
class Element:
    name: str
    count: int
    line: int
    properties: list[Property] = field(default_factory=list)

    @property
    def claim(self) -> str:
        noun = {"vertex": "vertices", "face": "faces"}.get(self.name, f"of {self.name!r}")
        return f"the header claims {self.count} {noun}"


@dataclass
class Header:
    format: str = ""
    elements: list[Element] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    lines: int = 0
    end: int = 0
    """The offset of the first byte after it."""


def read_header(data: bytes) -> Header:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadModel("it is saved as UTF-16, which PLY does not allow: save it as ASCII or UTF-8")
    skipped = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    start = _START.match(data, skipped)
    if not start:
        raise BadModel(f"a PLY file starts with 'ply', but this starts with {quoted(data[:20])}", 1)
    # Binary data may begin with a line feed, which is no part of a header whose lines end in CR.
    newline = rb"\r" if start[1] == b"\r" else rb"\r?\n"
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:%b|\Z)" % newline, data)
    if not end:
        raise BadModel("the header has no end_header line: the file may be truncated")
    lines = data[skipped : end.end()].splitlines()
    header = Header(lines=len(lines), end=end.end())
    for number, line in enumerate(lines, 1):
        _add_line(header, line.decode(errors="replace").strip(), number)
    if not header.format:
        raise BadModel("the header has no format line", 2)
    return header


def _add_line(header: Header, text: str, line: int) -> None:
    match text.lower().split():
        case ["comment", "texturefile", _, *_]:
            header.images.append(text.split(maxsplit=2)[2])
        case [] | ["ply" | "end_header"] | ["comment" | "obj_info", *_]:
            pass
        case ["format", name, *_] if not header.format:
            if name not in _BYTE_ORDERS:
                raise BadModel(f"the format must be one of {', '.join(_BYTE_ORDERS)}, got {name!r}", line)
            header.format = name
        case ["element", name, count]:
            if not re.fullmatch("[0-9]{1,20}", count):
                raise BadModel(f"the count of {name!r} must be a whole number, got {count!r}", line)
            if any(element.name == name for element in header.elements):
                raise BadModel(f"the element {name!r} is declared twice", line)
            header.elements.append(Element(name, int(count), line))
        case ["property", "list", length, kind, name]:
            length_type = _dtype(header, length, line)
            if length_type.kind == "f":
                raise BadModel(f"the length of a list must have a whole-number type, got {length!r}", line)
            _add_property(header, Property(name, _dtype(header, kind, line), length_type), line)
        case ["property", kind, name]:
            _add_property(header, Property(name, _dtype(header, kind, line), None), line)
        # Old versions of Blender sign their files with no keyword.
        case [word, *_] if header.format and not header.elements and not checks.suggestion(word, _KEYWORDS):
            pass
        case _:
            raise BadModel(f"{checks.describe(text)} is not a line of a PLY header", line)


def _add_property(header: Header, new: Property, line: int) -> None:
    if not header.elements:
        raise BadModel(f"the property {new.name!r} comes before any element", line)
    properties = header.elements[-1].properties
    if any(old.name == new.name for old in properties):
        raise BadModel(f"the property {new.name!r} is declared twice", line)
    properties.append(new)


def _dtype(header: Header, name: str, line: int) -> np.dtype[Any]:
    if not header.format:
        raise BadModel("the header needs a format line before its properties", line)
    if name not in _TYPES:
        raise BadModel(f"{name!r} is not a PLY type{checks.suggestion(name, _TYPES)}", line)
    return np.dtype(_BYTE_ORDERS[header.format] + _TYPES[name])
