"""Meshes and textures in the form that the kernels read.

The kernels check no bounds, so everything that they index is checked here, even though the core makes no bad
frame: a frame may also come from a file or be made by hand.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Mesh, Sampler
from p3d_cpu.records import Int, Record, address

_LARGEST_FLOAT = 1e30
# Texels are indexed by int32, and float32 must find one to a 256th of its width.
_MOST_TEXELS, _MOST_TEXELS_ON_A_SIDE = 1 << 30, 1 << 20


class Level(Record):
    """One mipmap level. Each cell has a border of one texel, so that filtering needs no wrapping."""

    start: Int
    width: Int
    height: Int
    cell_size: Int


class Upload(NamedTuple):
    fields: dict[str, int]
    """Its share of the record for a batch."""
    arrays: tuple[Any, ...]
    """What the addresses among them point into."""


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
    return min(max(value, -_LARGEST_FLOAT), _LARGEST_FLOAT)


def mesh_arrays(mesh: Mesh) -> dict[str, NDArray[Any]]:
    """Those that it has, by the names of its fields."""
    positions = checked("positions", mesh.positions, np.float32, -1, 3)
    faces = checked_indices("faces", mesh.faces, len(positions), -1, 3)
    arrays: dict[str, NDArray[Any]] = {"positions": positions, "faces": faces}
    for name, width in (("normals", 3), ("uvs", 2), ("colors", 4)):
        if getattr(mesh, name) is not None:
            arrays[name] = checked(name, getattr(mesh, name), np.float32, len(positions), width)
    return arrays


def upload_texture(sampler: Sampler) -> tuple[Upload, int]:
    """All levels in one array. Each cell gets a border: the far edge if it repeats, else its own."""
    checked("pixels", sampler.bitmap.pixels, np.uint8, -1, -1, 4)
    levels = [np.ascontiguousarray(level).view(np.int32)[..., 0] for level in sampler.levels()]
    rows, columns = levels[0].shape[:2]
    table = np.array(
        [(0, w, h, (w + 2) * (h + 2)) for _, _, h, w in (level.shape for level in levels)], np.int32
    )
    ends = np.cumsum(table[:, 3].astype(np.int64) * rows * columns)
    if ends[-1] > _MOST_TEXELS or max(levels[0].shape) > _MOST_TEXELS_ON_A_SIDE:
        height, width = sampler.bitmap.pixels.shape[:2]
        raise ValueError(f"the frame's texture of {width}×{height} is too large")
    table[1:, 0] = ends[:-1]
    texels = np.empty(ends[-1], np.int32)
    before, after = (-2, 1) if sampler.repeat and rows * columns == 1 else (1, -2)
    for level, start, end in zip(levels, table[:, 0], ends, strict=True):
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
    }
    return Upload(fields, (texels, table)), texels.nbytes
