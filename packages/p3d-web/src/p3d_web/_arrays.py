"""Meshes, instances and textures in the types that the page hands to WebGL."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Deformer, Instances, Marks, Mesh, Sampler
from p3d_gpu.instances import pack_instances
from p3d_gpu.marks import mark_texels

Fields = dict[str, Any]

# Attributes that cross as normalised integers. The others stay float32.
_QUANTIZED: dict[str, type[np.integer[Any]]] = {"normals": np.int16, "colors": np.uint16}


def indices(numbers: NDArray[Any], count: int) -> NDArray[Any]:
    """In 16 bits if all of `count` fit below 65,535, which WebGL takes for the end of a strip."""
    return numbers.astype(np.uint16 if count <= 0xFFFF else np.uint32, copy=False)


def _quantized(values: NDArray[np.float32], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """Numbers from -1 to 1, scaled to the type's range."""
    limits = np.iinfo(dtype)
    return np.rint(values * limits.max).clip(limits.min, limits.max).astype(dtype)


def mesh_fields(mesh: Mesh) -> Fields:
    fields: Fields = {"positions": mesh.positions, "faces": indices(mesh.faces, len(mesh.positions))}
    for name, array in mesh.attributes.items():
        fields[name] = _quantized(array, _QUANTIZED[name]) if name in _QUANTIZED else array
    return fields


def marks_fields(marks: Marks) -> Fields:
    texels = mark_texels(marks)
    return {"size": texels.shape[1::-1], "count": len(marks.positions), "texels": texels}


def deformer_fields(deformer: Deformer) -> Fields:
    """What moves the vertices of a pose, for js/poses.js."""
    normals = {"base": deformer.normals, "targets": deformer.normal_targets}
    return {
        "joints": indices(deformer.joints, int(deformer.joints.max())),
        "shares": deformer.shares,
        "influences": deformer.joints.shape[1],
        "positions": {"base": deformer.positions, "targets": deformer.position_targets},
        "normals": None if deformer.normals is None else normals,
    }


def pose_fields(mesh: Mesh) -> Fields:
    assert mesh.deformation is not None
    low, high = mesh.bounds / 2
    box = {"centre": (low + high).tolist(), "half": (high - low).tolist()}
    return {"matrices": mesh.deformation.matrices, "weights": mesh.deformation.weights, "box": box}


def instances_fields(instances: Instances) -> Fields:
    rows, mirrored, origin, rest = pack_instances(instances)
    tints = _quantized(rows[:, 3], np.uint16)
    return {
        "rows": rows[:, :3],
        "tints": tints,
        "mirrored": mirrored,
        "origin": origin.tolist(),
        "rest": rest,
    }


def texture_fields(sampler: Sampler) -> Fields:
    """Each level is one image, with its cells in place, and `width` and `height` are those of a cell."""
    levels = [
        {"width": level.shape[3], "height": level.shape[2], "texels": level.swapaxes(1, 2)}
        for level in sampler.levels()
    ]
    return {"levels": levels, "tiles": sampler.tiles, "srgb": sampler.encoding == "srgb"}


def radiance_fields(texels: NDArray[np.uint32]) -> Fields:
    """An RGB9_E5 image as the steps from texel to texel, one byte of them after another, which compress far better."""
    steps = np.diff(texels.ravel(), prepend=np.uint32(0)).astype("<u4", copy=False)
    return {"size": texels.shape[::-1], "steps": steps.view(np.uint8).reshape(-1, 4).T}


def size_of(fields: object) -> int:
    """The bytes of all arrays in it."""
    if isinstance(fields, np.ndarray):
        return fields.nbytes
    if isinstance(fields, dict):
        return sum(map(size_of, fields.values()))
    return sum(map(size_of, fields)) if isinstance(fields, list) else 0
