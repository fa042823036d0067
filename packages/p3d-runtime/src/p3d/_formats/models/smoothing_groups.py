"""Normals from the smoothing groups that a file gives in their place."""

from dataclasses import replace

import numpy as np

from p3d._formats.models.imported_mesh import Indexed, Submesh
from p3d_core._geometry.arrays import Array, pair_keys, unit_rows
from p3d_core._geometry.crease_normals import facing_and_angles, weld


def with_group_normals(submeshes: list[Submesh]) -> list[Submesh]:
    """Faces of one group share a normal where they meet, whatever their materials. Those of group 0 are flat."""
    grouped = {
        k: each.smoothing
        for k, each in enumerate(submeshes)
        if each.normals is None and each.smoothing is not None and each.smoothing.any()
    }
    if not grouped:
        return submeshes
    meshes = [submeshes[k].positions for k in grouped]
    starts = np.cumsum([0, *(len(mesh.values) for mesh in meshes)]).tolist()
    positions = np.concatenate([mesh.values for mesh in meshes])
    faces = np.concatenate([mesh.corners + start for mesh, start in zip(meshes, starts, strict=False)])
    groups = np.concatenate(list(grouped.values()))
    polygons = np.concatenate([submeshes[k].polygons for k in grouped])
    groups = np.where(groups > 0, groups, groups.max() + 1 + polygons)
    fans = np.unique(pair_keys(weld(positions)[faces], groups[:, None]), return_inverse=True)[1].reshape(
        -1, 3
    )
    facing, angles = facing_and_angles(positions, faces)
    angles = angles.T

    def summed(rows: slice, labels: Array) -> Array:
        weighted = ((angles[rows] * axis[rows, None]).ravel() for axis in facing)
        return np.column_stack([np.bincount(labels.ravel(), each) for each in weighted])

    joint, result, start = summed(slice(None), fans), list(submeshes), 0
    for k, mesh in zip(grouped, meshes, strict=True):
        rows = slice(start, start := start + len(mesh.corners))
        normals, corners = joint, fans
        if len(grouped) > 1:
            used, corners = np.unique(fans[rows], return_inverse=True)
            normals, own = joint[used], summed(rows, corners)
            # A lining lies back to back with its front, and the two would cancel.
            cancelled = np.einsum("ni,ni->n", normals, own) < 0.25 * np.einsum("ni,ni->n", own, own)
            normals[cancelled] = own[cancelled]
        result[k] = replace(result[k], normals=Indexed(unit_rows(normals), corners.reshape(-1, 3)))
    return result
