"""Meshes and textures in the form that the kernels read.

The kernels check no bounds, so everything that they index is checked here, even though the core makes no bad
frame: a frame may also come from a file or be made by hand.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from p3d.backend import MAP_SLOTS, MESH_ATTRIBUTES, Batch, Mesh, Residency, Sampler
from p3d_cpu.records import POINTER, Field, FloatsAt, Int, IntsAt, Record, address, record_type

LARGEST_FLOAT = 1e30
# Texels are indexed by int32, and float32 must find one to a 256th of its width.
_MOST_TEXELS, _MOST_TEXELS_ON_A_SIDE = 1 << 30, 1 << 20
_NO_TRANSFORM = (1, 0, 0, 0, 1, 0)
_LEVELS = np.arange(256) / 255
_DECODED = np.rint(
    65535 * np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
).astype("<u2")


class Level(Record):
    """One mipmap level. Each cell has a border of one texel, so that filtering needs no wrapping."""

    start: Int
    width: Int
    height: Int
    cell_size: Int
    pitch: Int
    """The width with the border."""
    scale: Annotated[Any, Field("f", 2)]
    """The width and the height in 256ths of a texel."""


class Texture(Record):
    """A mipmapped grid of cells. `texels` is 0 in a slot that has no texture."""

    texels: IntsAt
    levels: Annotated[Level, POINTER]
    level_count: Int
    columns: Int
    rows: Int
    repeat: Int
    smooth: Int
    has_alpha: Int
    linear: Int
    """Whether a texel is four uint16 of linear light, decoded from sRGB. If not, it is four bytes."""


class Map(Record):
    """One of a material's own textures, and where it is read."""

    texture: Texture
    uv_set: Int
    uv_matrix: Annotated[Any, Field("f", 6)]


# Kernels read these by the core's names, as in `draw.maps.color` and `draw.mesh.normals`. The colour is a `Texture`.
# Any other slot is the address of a `Map`, or 0; slots that read the same texture alike have the same address.
_MAPS = record_type("Maps", {"color": Texture, **dict.fromkeys(MAP_SLOTS[1:], Annotated[Map, POINTER])})
Maps: TypeAlias = Annotated[Any, Field("q", 1, _MAPS)]
_VERTICES = record_type("Mesh", {"faces": IntsAt, **dict.fromkeys(["positions", *MESH_ATTRIBUTES], FloatsAt)})
MeshArrays: TypeAlias = Annotated[Any, Field("q", 1, _VERTICES)]


class Upload(NamedTuple):
    fields: dict[str, Any]
    """Values for the fields of a record."""
    arrays: tuple[Any, ...]
    """The arrays that those fields point into, which must stay alive."""


def checked(name: str, array: Any, dtype: type[np.generic], *shape: int) -> NDArray[Any]:
    """The array, contiguous. −1 in `shape` stands for any number."""
    result = np.ascontiguousarray(array, dtype)
    if result.ndim != len(shape) or any(n not in (-1, m) for n, m in zip(shape, result.shape, strict=True)):
        raise ValueError(f"the frame's {name} must have shape {shape}, got {result.shape}")
    return result


def checked_indices(name: str, array: Any, count: int, *shape: int) -> NDArray[Any]:
    result = checked(name, array, np.uint32, *shape)
    if result.size and result.max() >= count:
        raise ValueError(f"the frame's {name} has the index {result.max()}, out of {count}")
    return result


def in_range(value: float) -> float:
    """Small enough for float32."""
    return min(max(value, -LARGEST_FLOAT), LARGEST_FLOAT)


def mesh_arrays(mesh: Mesh) -> tuple[bytes, dict[str, NDArray[Any]]]:
    """A `MeshArrays` field, and the arrays that it points to, by name."""
    positions = checked("positions", mesh.positions, np.float32, -1, 3)
    arrays = {"positions": positions, "faces": checked_indices("faces", mesh.faces, len(positions), -1, 3)}
    for name, array in mesh.attributes.items():
        arrays[name] = checked(name, array, np.float32, len(positions), MESH_ATTRIBUTES[name])
    return _VERTICES.pack(**{name: address(array) for name, array in arrays.items()}), arrays


def resource_keys(batch: Batch) -> tuple[Hashable, ...]:
    """The keys in a `Residency` of a batch's mesh, of what a pose shares with others, and of its textures."""
    mesh = batch.mesh
    keys = (mesh.key, ("topology", mesh.deformation.rest.key)) if mesh.deformation else (mesh.key,)
    if maps := batch.maps:
        return *keys, *[(sampler.key, sampler.repeat) for sampler in maps.values()]
    return keys


def readable_maps(batch: Batch) -> dict[str, Sampler]:
    """Those whose coordinates the mesh has."""
    uvs, uvs2 = batch.mesh.uvs, batch.mesh.uvs2
    return {
        slot: each
        for slot, each in batch.maps.items()
        if (uvs2 if placement(slot, each)[0] else uvs) is not None
    }


def placement(slot: str, sampler: Sampler) -> tuple[bool, tuple[float, ...]]:
    """A `Map`'s `uv_set` and `uv_matrix`."""
    if slot == "color":
        return False, _NO_TRANSFORM
    return sampler.uv_set == 1, tuple(map(in_range, sampler.uv_matrix or _NO_TRANSFORM))


def pack_map(slot: str, sampler: Sampler, upload: Upload) -> bytes:
    uv_set, uv_matrix = placement(slot, sampler)
    return Map.pack(
        texture=Texture.pack(**upload.fields, smooth=sampler.smooth), uv_set=uv_set, uv_matrix=uv_matrix
    )


def upload_maps(
    batch: Batch, held: Residency, upload: Callable[[Sampler], tuple[Upload, int]]
) -> tuple[bytes, list[Upload]]:
    """A `Maps` field, and a texture for each of `readable_maps`. `upload` makes those that `held` lacks."""
    color, textures = b"", []
    addresses: dict[str, int] = {}
    records: dict[bytes, NDArray[np.uint8]] = {}
    for slot, sampler in readable_maps(batch).items():
        made = held.get((sampler.key, sampler.repeat), partial(upload, sampler))
        if slot == "color":
            color = Texture.pack(**made.fields, smooth=sampler.smooth)
        else:
            record = pack_map(slot, sampler, made)
            kept = records.setdefault(record, np.frombuffer(record, np.uint8))
            addresses[slot], made = address(kept), Upload(made.fields, (*made.arrays, kept))
        textures.append(made)
    # The rest of a field that is too short is packed as zeros.
    return _MAPS.pack(color=color, **addresses) if addresses else color, textures


def upload_texture(sampler: Sampler) -> tuple[Upload, int]:
    """All mipmap levels in one array. Each cell's border copies the opposite edge if it repeats, else its own."""
    checked("pixels", sampler.bitmap.pixels, np.uint8, -1, -1, 4)
    linear = sampler.encoding == "srgb"
    levels = [_texels(np.ascontiguousarray(level), linear) for level in sampler.levels()]
    rows, columns = levels[0].shape[:2]
    sizes = [level.shape[2:] for level in levels]
    ends = np.cumsum([(w + 2) * (h + 2) * rows * columns for h, w in sizes], dtype=np.int64)
    if ends[-1] > _MOST_TEXELS or max(levels[0].shape) > _MOST_TEXELS_ON_A_SIDE:
        height, width = sampler.bitmap.pixels.shape[:2]
        raise ValueError(f"the frame's texture of {width}×{height} is too large")
    table = np.array(
        [(0, w, h, (w + 2) * (h + 2), w + 2, (256 * w, 256 * h)) for h, w in sizes], Level.dtype()
    )
    table["start"][1:] = ends[:-1]
    texels = np.empty(ends[-1], levels[0].dtype)
    before, after = (-2, 1) if sampler.repeat and rows * columns == 1 else (1, -2)
    for level, start, end in zip(levels, table["start"], ends, strict=True):
        cells = texels[start:end].reshape(rows, columns, level.shape[2] + 2, -1)
        cells[..., 1:-1, 1:-1] = level
        cells[..., 0, :], cells[..., -1, :] = cells[..., before, :], cells[..., after, :]
        cells[..., 0], cells[..., -1] = cells[..., before], cells[..., after]
    fields = {
        "texels": address(texels),
        "levels": address(table),
        "level_count": len(levels),
        "columns": columns,
        "rows": rows,
        "repeat": sampler.repeat,
        "has_alpha": sampler.bitmap.opacity != "opaque",
        "linear": linear,
    }
    return Upload(fields, (texels, table)), texels.nbytes


def _texels(pixels: NDArray[np.uint8], linear: bool) -> NDArray[Any]:
    """One whole number for each pixel."""
    if not linear:
        return pixels.view(np.int32)[..., 0]
    light: NDArray[np.uint16] = _DECODED[pixels]
    light[..., 3] = pixels[..., 3] * np.uint16(257)
    return light.view(np.int64)[..., 0]
