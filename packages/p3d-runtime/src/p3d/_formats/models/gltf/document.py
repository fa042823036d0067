"""A glTF file's JSON, and the bytes that it points to."""

import base64
import binascii
import json
import struct
from urllib.parse import unquote_to_bytes

from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.meshopt import MESHOPT, unpack_meshopt
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.sidecar_files import Missing, SidecarFiles
from p3d._formats.models.unpacking import check_unpacked
from p3d_core._geometry.arrays import Array

# A file may require these. `approximations` has the materials that are shown only roughly.
_SUPPORTED = {
    *MESHOPT,
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "KHR_node_visibility",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_materials_variants",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_clearcoat",
    "KHR_materials_sheen",
    "KHR_materials_volume",
    "KHR_materials_iridescence",
    "KHR_materials_anisotropy",
    "KHR_materials_dispersion",
    "KHR_materials_diffuse_transmission",
}
# Accessors may share data, or be zeros that take no bytes, so a small file can ask for a huge mesh. Any file
# may expand to `_FREE_NUMBERS`, plus `_NUMBERS_FOR_A_BYTE` for each of its bytes.
_FREE_NUMBERS, _NUMBERS_FOR_A_BYTE = 1 << 23, 32


class Document:
    def __init__(self, data: bytes, sidecars: SidecarFiles) -> None:
        self._chunk: memoryview | None
        text, self._chunk = _chunks(data) if data.startswith(b"glTF") else (data, None)
        try:
            self.root = JsonObject("", json.loads(text.rstrip(b"\0") if self._chunk is not None else text))
        except json.JSONDecodeError as error:
            raise BadModel(f"it is invalid JSON, or truncated ({error.msg})", error.lineno) from None
        except (ValueError, RecursionError):
            raise BadModel("it is not a glTF file: it is neither GLB nor valid JSON in UTF-8") from None
        version = str(self.root.child("asset").fields.get("version"))
        if version.partition(".")[0] != "2":
            raise BadModel(
                "it is not a glTF file: it has no asset.version" if version == "None" else _old(version[:20])
            )
        if (least := str(self.root.child("asset").fields.get("minVersion") or "2.0")) > "2.0":
            raise BadModel(f"it needs glTF {least[:20]} or later, and p3d reads 2.0: export it as that")
        for name in map(str, self.root.entries("extensionsRequired")):
            if name not in _SUPPORTED:
                raise BadModel(
                    f"it needs the extension {name[:80]}, which p3d does not read: export it without"
                )
        self.sidecars = sidecars
        entries = [*self.root.entries("images"), *self.root.entries("buffers")]
        uris = [str(each["uri"]) for each in entries if isinstance(each, dict) and "uri" in each]
        sidecars.protect(uri for uri in uris if uri[:5].lower() != "data:")
        self.arrays: dict[tuple[object, ...], Array] = {}
        """The accessors that have been read."""
        self.draco: dict[str, Array] = {}
        """(count, width) for each accessor that Draco holds, by its path."""
        self._size, self._reserved, self._unpacked = len(data), 0, 0
        self._meshopt: dict[int, memoryview] = {}
        self._lists: dict[str, list[JsonObject]] = {}
        self._buffers: dict[int, memoryview] = {}

    def reserve(self, numbers: int, claim: str = "it uses its data too many times over") -> None:
        """Count numbers that are about to be allocated, and refuse a file that expands far beyond its size."""
        self._reserved += numbers
        size = self._size + sum(map(len, self._buffers.values()))
        if self._reserved > _FREE_NUMBERS + _NUMBERS_FOR_A_BYTE * size + 2 * self._unpacked:
            raise BadModel(f"{claim}, which is far more than its bytes hold")

    def unpacking(self, size: int) -> None:
        """Count bytes that are about to be decompressed."""
        self._unpacked += size
        check_unpacked(self.sidecars.model, self._unpacked)

    def all(self, kind: str) -> list[JsonObject]:
        if kind not in self._lists:
            self._lists[kind] = self.root.children(kind)
        return self._lists[kind]

    def one(self, kind: str, index: int) -> JsonObject:
        if index >= len(self.all(kind)):
            raise BadModel(
                f"it refers to {kind}[{index}], an index out of range: there are {len(self.all(kind))}"
            )
        return self.all(kind)[index]

    def view(self, index: int) -> memoryview:
        view = self.one("bufferViews", index)
        extensions = view.child("extensions")
        packed = next((extensions.child(name) for name in MESHOPT if name in extensions), None)
        # A file may keep a plain copy too, which needs no library.
        if packed is None or "uri" in self.one("buffers", view.whole("buffer")):
            return self._range(view)
        if index not in self._meshopt:
            count, stride = packed.whole("count"), packed.whole("byteStride")
            self.unpacking(count * stride)
            self._meshopt[index] = unpack_meshopt(
                packed.path,
                self._range(packed),
                count,
                stride,
                packed.text("mode"),
                packed.text("filter", "NONE"),
            )
        return self._meshopt[index]

    def _range(self, view: JsonObject) -> memoryview:
        buffer = self._buffer(view.whole("buffer"))
        start = view.whole("byteOffset", 0)
        size = view.whole("byteLength")
        if start + size > len(buffer):
            raise BadModel(
                f"{view.path} ends at byte {start + size:,}, but its buffer is truncated at {len(buffer):,}"
            )
        return buffer[start : start + size]

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = self.one("buffers", index)
            if "uri" not in buffer and self._chunk is not None:
                return self._chunk
            uri = buffer.text("uri")
            try:
                self._buffers[index] = memoryview(
                    data_uri(buffer) or self.sidecars.read(self.sidecars.find(uri))
                )
            except Missing as error:
                raise BadModel(f'it needs its buffer "{uri[:200]}", but {error}') from None
        return self._buffers[index]


def data_uri(item: JsonObject) -> bytes | None:
    """What its `uri` holds, if that is a data URI."""
    kind, _, contents = item.text("uri").partition(",")
    if not kind.lower().startswith("data:"):
        return None
    try:
        data = unquote_to_bytes(contents.encode(errors="replace"))
        return (
            base64.b64decode(b"".join(data.split()).rstrip(b"=") + b"==")
            if kind.endswith(";base64")
            else data
        )
    except binascii.Error:
        raise BadModel(f"{item.path}.uri is damaged base64") from None


def _old(version: str) -> str:
    return f"it is glTF version {version}, and p3d reads 2.0: convert it, or export it again"


def _chunks(data: bytes) -> tuple[bytes, memoryview]:
    if len(data) < 20:
        raise BadModel("it is truncated within its header")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise BadModel(_old(f"{version}.0"))
    at, chunks = 12, dict[bytes, memoryview]()
    while at + 8 <= min(length, len(data)):
        size, kind = struct.unpack_from("<I4s", data, at)
        chunks.setdefault(kind, memoryview(data)[at + 8 : at + 8 + size])
        at += 8 + size
    if max(at, length) > len(data):
        raise BadModel(f"it is truncated: it claims {max(at, length):,} bytes, but has {len(data):,}")
    if b"JSON" not in chunks:
        raise BadModel("it has no JSON chunk")
    return bytes(chunks[b"JSON"]), chunks.get(b"BIN\0", memoryview(b""))
