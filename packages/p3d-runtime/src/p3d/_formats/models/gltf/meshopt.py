"""EXT_meshopt_compression and KHR_meshopt_compression: buffer views that are compressed."""

from p3d._formats.decoders import decoder
from p3d._formats.models.imported_mesh import BadModel

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
# The strides that each mode and filter allow.
_STRIDES = {
    ("ATTRIBUTES", "NONE"): range(4, 257, 4),
    ("ATTRIBUTES", "EXPONENTIAL"): range(4, 257, 4),
    ("ATTRIBUTES", "OCTAHEDRAL"): (4, 8),
    ("ATTRIBUTES", "COLOR"): (4, 8),
    ("ATTRIBUTES", "QUATERNION"): (8,),
    ("TRIANGLES", "NONE"): (2, 4),
    ("INDICES", "NONE"): (2, 4),
}


def unpack_meshopt(
    path: str, data: memoryview, count: int, stride: int, mode: str, filter: str
) -> memoryview:
    """`path` names the view in errors."""
    library = decoder("meshopt", "its meshopt compression", BadModel)
    if stride not in _STRIDES.get((mode, filter), ()) or (mode == "TRIANGLES" and count % 3):
        raise BadModel(f"{path} has a mode, filter, count and byteStride that do not go together")
    try:
        return memoryview(library.decode_gltf_buffer(bytes(data), count, stride, mode, filter).tobytes())
    except (ValueError, RuntimeError) as error:
        raise BadModel(f"{path} is damaged ({error})") from None
