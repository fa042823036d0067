"""The JSON and the binary chunk of a GLB file, as they are put together."""

import json
import struct
from typing import Any, TypeAlias

import numpy as np

from p3d_core._errors import LimitExceeded
from p3d_core._geometry.arrays import Array, content_key, extent

Json: TypeAlias = dict[str, Any]

VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_MOST_BYTES = 2**32 - 1


class GlbFile:
    def __init__(self) -> None:
        self.root: Json = {"asset": {"version": "2.0", "generator": "p3d"}}
        self._pieces: list[bytes | memoryview] = []
        self._size = 0
        self._numbers: dict[tuple[object, ...], int] = {}

    def add(self, kind: str, item: Json) -> int:
        """Its index in one of the root's lists."""
        items = self.root.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def shared(self, kind: str, item: Json) -> int:
        """As `add`, but equal items are stored once."""
        if (key := (kind, repr(item))) not in self._numbers:
            self._numbers[key] = self.add(kind, item)
        return self._numbers[key]

    def extend(self, owner: Json, name: str, fields: Json, *, required: bool = False) -> None:
        """Give an object an extension, and declare that."""
        owner.setdefault("extensions", {})[name] = fields
        for listing in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            if name not in self.root.setdefault(listing, []):
                self.root[listing].append(name)

    def view(self, data: bytes | memoryview, **fields: int) -> int:
        number = self.add(
            "bufferViews", {"buffer": 0, "byteOffset": self._size, "byteLength": len(data), **fields}
        )
        self._pieces += [data, padding := bytes(-len(data) % 4)]
        self._size += len(data) + len(padding)
        return number

    def accessor(self, values: Array, target: int | None = None, *, bounded: bool = False) -> int:
        """Of (count, width) values, stored once. Whole numbers on vertices stand for 0 to 1."""
        values = np.ascontiguousarray(values, np.float32 if values.dtype.kind == "f" else values.dtype)
        if (key := (content_key(values), values.shape, values.dtype, target, bounded)) not in self._numbers:
            data = values.reshape(-1).view(np.uint8).data
            item: Json = {
                "bufferView": self.view(data, **({"target": target} if target else {})),
                "componentType": _COMPONENTS[values.dtype.name],
                "count": len(values),
                "type": _TYPES[values.shape[1]],
            }
            if target == VERTICES and values.dtype.kind == "u":
                item["normalized"] = True
            if bounded:
                item["min"], item["max"] = extent(values).tolist()
            self._numbers[key] = self.add("accessors", item)
        return self._numbers[key]

    def pieces(self) -> list[bytes | memoryview]:
        """The file's contents, in order."""
        buffers = {"buffers": [{"byteLength": self._size}]} if self._size else {}
        text = json.dumps(self.root | buffers, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        length = 20 + len(text) + (8 + self._size if self._size else 0)
        if length > _MOST_BYTES:
            raise LimitExceeded(f"save: the scene takes {length:,} bytes; the limit of a GLB file is 4 GiB")
        header = struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON")
        return [
            header,
            text,
            *([struct.pack("<I4s", self._size, b"BIN\0"), *self._pieces] if self._size else []),
        ]


def with_hints(item: Json, **hints: object) -> Json:
    """Adds what glTF has no word for, where it is set. p3d reads it back, and other programs ignore it."""
    given = {name: value for name, value in hints.items() if value}
    return item | {"extras": {"p3d": given}} if given else item
