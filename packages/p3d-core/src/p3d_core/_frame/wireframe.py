"""The edges of polygons as thin ribbons that face the camera, so that every backend draws the same lines."""

from dataclasses import replace

import numpy as np

from p3d_core._frame.batch import Batch, Blend
from p3d_core._geometry.affine import multiply_rows
from p3d_core._geometry.arrays import Array, pair_keys, unit_rows
from p3d_core._geometry.camera import ClippedCamera, camera_axes, half_height
from p3d_core._geometry.mesh import face_normals, make_mesh
from p3d_core._scene.rendering import Rendering, Shading

_RIBBON = np.array([(0, 2, 3), (0, 3, 1)])


def wireframe(batch: Batch, camera: ClippedCamera, rendering: Rendering, thickness: float) -> Batch | None:
    """The edges of an expanded batch, lit like their faces. `thickness` is a share of the view's height."""
    mesh, axes = batch.mesh, np.array(camera_axes(camera))
    points = mesh.positions + (batch.transform[:, 3] - camera.eye)
    normals = unit_rows(face_normals(points, mesh.faces))
    visible = axes[2] if camera.ortho else points[mesh.faces[:, 0]]
    back = (normals * visible).sum(axis=1) >= 0
    shown = ~back if rendering.backface_culling and not batch.material.two_sided else np.ones_like(back)

    face, corner = np.nonzero(mesh.outline & shown[:, None])
    ends = np.stack([mesh.faces[face, corner], mesh.faces[face, (corner + 1) % 3]], axis=1)
    seen = multiply_rows(points, axes.T)
    ahead = seen[ends, 2].max(axis=1) > camera.near
    face, ends = face[ahead], ends[ahead]
    _, once = np.unique(pair_keys(ends.min(axis=1), ends.max(axis=1)), return_index=True)
    face, ends = face[once], ends[once]
    if not len(ends):
        return None

    ribbons = _ribbons(seen[ends], camera, thickness * half_height(camera))
    smooth = mesh.normals if rendering.shading is Shading.SMOOTH else None
    lit_by = normals[face, None].repeat(2, axis=1) if smooth is None else smooth[ends]
    lit_by = np.where(back[face, None, None], -lit_by, lit_by)
    assert mesh.colors is not None
    tint = (1, 1, 1, 1) if batch.texture is None else (*batch.texture.bitmap.mean[:3], 1)
    colors = mesh.colors[ends] * np.array(tint, np.float32)
    lines = make_mesh(
        multiply_rows(ribbons.reshape(-1, 3), axes),
        (4 * np.arange(len(ends))[:, None, None] + _RIBBON).reshape(-1, 3),
        normals=lit_by.repeat(2, axis=1).reshape(-1, 3),
        colors=colors.repeat(2, axis=1).reshape(-1, 4),
        polygons=np.arange(len(ends)).repeat(2),
    )
    blend: Blend = "add" if batch.blend == "add" else "blend" if lines._translucent else "opaque"
    transform = np.column_stack([np.eye(3), camera.eye])
    return replace(
        batch, mesh=lines, texture=None, material_maps=(), transform=transform, blend=blend, billboard=False
    )


def _ribbons(ends: Array, camera: ClippedCamera, half_width: float) -> Array:
    """(E, 2, 3) ends along the camera's right, up and forward, to (E, 4, 3) corners: right, left at each."""
    depth, other = ends[..., 2], ends[:, ::-1]
    with np.errstate(all="ignore"):
        cut = np.where(depth < camera.near, (camera.near - depth) / (other[..., 2] - depth), 0)
    ends = ends + cut[..., None] * (other - ends)
    distance = np.ones_like(ends[..., 2:]) if camera.ortho else ends[..., 2:]
    flat = ends[..., :2] / distance
    x, y = (half_width * unit_rows(flat[:, 1] - flat[:, 0])).T
    along, left = np.stack([x, y, 0 * x], axis=1)[:, None], np.stack([-y, x, 0 * x], axis=1)[:, None]
    # The ends stick out by half the width, which closes the corners.
    ends = ends + distance * along * [[-1], [1]]
    return np.stack([ends - distance * left, ends + distance * left], axis=2).reshape(-1, 4, 3)
