"""Meshes, instances and textures in the types that the page hands to WebGL."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Instances, Mesh, Sampler

Fields = dict[str, Any]

# Instances that lie farther apart than this need more digits than float32 has.
_WIDEST_UNSPREAD = 2048


def indices(numbers: NDArray[Any], count: int) -> NDArray[Any]:
    """In 16 bits if all of `count` fit below 65,535, which WebGL takes for the end of a strip."""
    return numbers.astype(np.uint16 if count <= 0xFFFF else np.uint32, copy=False)


def _shares(values: NDArray[np.float32] | None, dtype: type[np.integer[Any]]) -> NDArray[Any] | None:
    """Numbers up to 1 in size, as shares of the type's largest."""
    if values is None:
        return None
    limits = np.iinfo(dtype)
    return np.rint(values * limits.max).clip(limits.min, limits.max).astype(dtype)


def mesh_fields(mesh: Mesh) -> Fields:
    return {
        "positions": mesh.positions,
        "faces": indices(mesh.faces, len(mesh.positions)),
        "normals": _shares(mesh.normals, np.int16),
        "uvs": mesh.uvs,
        "colors": _shares(mesh.colors, np.uint16),
    }


def instances_fields(instances: Instances) -> Fields:
    """Those that mirror come last, since they face the other way. Places are measured from `origin`.

    If they lie too far apart for that, `rest` has what float32 loses of each place.
    """
    matrices, colors = instances.matrices, instances.colors
    a, b, c, _, d, e, f, _, g, h, i, _ = matrices.reshape(-1, 12).T
    mirrors = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
    if mirrors.any():
        order = np.argsort(mirrors, kind="stable")
        matrices, colors = matrices[order], colors[order]
    rows, places = matrices.astype(np.float32), matrices[..., 3]
    origin, rest, shifts = np.zeros(3), None, places - places[0]
    if np.abs(shifts).max() <= _WIDEST_UNSPREAD:
        origin, rows[..., 3] = places[0], shifts
    else:
        rest = (places - rows[..., 3]).astype(np.float32)
    return {
        "rows": rows,
        "rest": rest,
        "origin": origin.tolist(),
        "tints": _shares(colors, np.uint16),
        "mirrored": int(mirrors.sum()),
    }


def texture_fields(sampler: Sampler) -> Fields:
    """Each level is one image, with its cells in place, and `width` and `height` are those of a cell."""
    levels = [
        {"width": level.shape[3], "height": level.shape[2], "texels": level.swapaxes(1, 2)}
        for level in sampler.levels()
    ]
    return {"levels": levels, "tiles": sampler.tiles}


def size_of(fields: object) -> int:
    """The bytes of all arrays in it."""
    if isinstance(fields, np.ndarray):
        return fields.nbytes
    if isinstance(fields, dict):
        return sum(map(size_of, fields.values()))
    return sum(map(size_of, fields)) if isinstance(fields, list) else 0
