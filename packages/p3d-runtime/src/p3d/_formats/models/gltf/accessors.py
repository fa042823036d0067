"""The arrays of a glTF file."""

from typing import Any

import numpy as np

from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import not_finite
from p3d_core._geometry.arrays import Array

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def indices(document: Document, index: int) -> Array:
    accessor = document.one("accessors", index)
    values = _values(document, accessor, (1,))
    if values.dtype.kind != "u":
        raise BadModel(f"{accessor.path} holds indices, so it must be of unsigned whole numbers")
    return values[:, 0].astype(np.intp)


def floats(document: Document, index: int, *widths: int, finite: bool = True) -> Array:
    """float32 (count, width)."""
    if (key := (index, widths, finite)) not in document.arrays:
        document.arrays[key] = _floats(document, document.one("accessors", index), widths, finite)
    return document.arrays[key]


def _floats(document: Document, accessor: JsonObject, widths: tuple[int, ...], finite: bool) -> Array:
    stored = _values(document, accessor, widths)
    values = stored.astype(np.float32)
    if stored.dtype.kind != "f" and accessor.flag("normalized"):
        values = np.maximum(values / np.iinfo(stored.dtype).max, -1)
    if finite and (bad := not_finite(values)):
        raise BadModel(f"element {bad[0]} of {accessor.path} has {bad[1]}")
    return values


def _values(document: Document, accessor: JsonObject, widths: tuple[int, ...]) -> Array:
    count, width, dtype = accessor.whole("count"), _WIDTHS.get(accessor.text("type"), 0), _dtype(accessor)
    if width not in widths:
        raise BadModel(f"{accessor.path} must have {' or '.join(map(str, widths))} numbers to an element")
    if (unpacked := document.draco.get(accessor.path)) is not None:
        if unpacked.shape[1:] != (width,):
            raise BadModel(f"{accessor.path} and its Draco data differ in the numbers to an element")
        # Some exporters leave the count and the type of indices as they were before compression.
        return unpacked if width == 1 else unpacked.astype(dtype, copy=False)
    if "bufferView" in accessor:
        values = _stored(document, accessor, dtype, count, width)
    document.reserve(count * width, f"{accessor.path} claims {count} elements")
    if "bufferView" not in accessor:
        values = np.zeros((count, width), dtype)
    if "sparse" in accessor:
        sparse = accessor.child("sparse")
        where, changed = sparse.child("indices"), sparse.whole("count")
        rows = _stored(document, where, _dtype(where), changed, 1)[:, 0]
        if rows.dtype.kind != "u" or (rows >= count).any():
            raise BadModel(f"{where.path} has an index out of range")
        values = values.copy()
        values[rows] = _stored(document, sparse.child("values"), dtype, changed, width)
    return values


def _dtype(item: JsonObject) -> np.dtype[Any]:
    if item.whole("componentType") not in _TYPES:
        raise BadModel(f"{item.path} has the unknown componentType {item.whole('componentType')}")
    return np.dtype(_TYPES[item.whole("componentType")])


def _stored(document: Document, item: JsonObject, dtype: np.dtype[Any], count: int, width: int) -> Array:
    view = document.view(item.whole("bufferView"))
    start = item.whole("byteOffset", 0)
    size = width * dtype.itemsize
    stride = document.one("bufferViews", item.whole("bufferView")).whole("byteStride", 0) or size
    if not size <= stride <= 252:
        raise BadModel(f"{item.path} has elements of {size} bytes, which can't lie {stride} apart")
    if not count:
        return np.empty((0, width), dtype)
    if start + (count - 1) * stride + size > len(view):
        raise BadModel(f"{item.path} claims {count} elements, more than its {len(view):,} bytes hold")
    return np.ndarray((count, width), dtype, view, start, (stride, dtype.itemsize))
