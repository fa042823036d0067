"""KHR_draco_mesh_compression: accessors whose values lie in a compressed primitive."""

import io

import numpy as np

from p3d._formats.decoders import decoder
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._geometry.arrays import Array

_TRIANGLES, _STRIP = 4, 5
_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x80


def unpack_draco(document: Document) -> None:
    """Fill `document.draco`. A primitive that has a plain copy too is left alone, and needs no library."""
    arrays = document.draco
    for mesh in document.all("meshes"):
        for primitive in mesh.children("primitives"):
            packed, given = (
                primitive.child("extensions", "KHR_draco_mesh_compression"),
                primitive.child("attributes"),
            )
            numbers = packed.child("attributes")
            wanted = {
                document.one("accessors", given.whole(name)): numbers.whole(name)
                for name in numbers.fields
                if name in given
            }
            if all("bufferView" in accessor for accessor in wanted):
                continue
            # Draco gives separate triangles, even for what was a strip.
            if primitive.whole("mode", _TRIANGLES) == _STRIP:
                primitive.fields["mode"] = _TRIANGLES
            indices = (
                document.one("accessors", primitive.whole("indices")) if "indices" in primitive else None
            )
            if any(accessor.path not in arrays for accessor in (*wanted, indices) if accessor):
                arrays |= _decoded(document, packed, wanted, indices)


def _decoded(
    document: Document, packed: JsonObject, wanted: dict[JsonObject, int], indices: JsonObject | None
) -> dict[str, Array]:
    library = decoder("DracoPy", "its Draco compression", BadModel)
    data, damaged = bytes(document.view(packed.whole("bufferView"))), f"{packed.path} is damaged"
    try:
        faces, points = _claimed(io.BytesIO(data))
    except (IndexError, ValueError, OverflowError):
        raise BadModel(f"{damaged}: it is no Draco stream of version 2.2 or later") from None
    document.unpacking(12 * faces + 16 * points * len(wanted))
    try:
        mesh = library.decode(data)
        found = {each.path: mesh.get_attribute_by_unique_id(number) for each, number in wanted.items()}
    except Exception as error:
        # The library's errors share no base class.
        raise BadModel(f"{damaged} ({error})") from None
    if any(attribute is None or attribute["data"] is None for attribute in found.values()):
        raise BadModel(f"{damaged}: it lacks an attribute that it lists")
    arrays = {path: np.asarray(attribute["data"]) for path, attribute in found.items()}
    if not faces:
        return arrays
    corners = np.asarray(mesh.faces, np.uint32).ravel()
    if indices is None:
        return {path: values[corners] for path, values in arrays.items()}
    return arrays | {indices.path: corners[:, None]}


def _claimed(stream: io.BytesIO) -> tuple[int, int]:
    """The faces and points in a stream's header. The library allocates for them before it reads on."""
    signature = stream.read(5)
    major, minor, kind, method, _, flags = stream.read(6)
    if signature != b"DRACO" or (major, minor) < (2, 2):
        raise ValueError
    if flags & _HAS_METADATA:
        for _ in range(_varint(stream)):
            _varint(stream)
            _skip_metadata(stream)
        _skip_metadata(stream)
    if kind == _POINT_CLOUD:
        return 0, int.from_bytes(stream.read(4), "little")
    if method == _SEQUENTIAL:
        return _varint(stream), _varint(stream)
    stream.read(1)
    points = _varint(stream)
    return _varint(stream), points


def _skip_metadata(stream: io.BytesIO) -> None:
    """Named values, and then named groups of the same."""
    waiting = 0
    while True:
        for _ in range(_varint(stream)):
            stream.read(stream.read(1)[0])
            stream.read(_varint(stream))
        if not (waiting := waiting + _varint(stream)):
            return
        waiting -= 1
        stream.read(stream.read(1)[0])


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = stream.read(1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError
