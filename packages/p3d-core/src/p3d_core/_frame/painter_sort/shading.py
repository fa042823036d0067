"""Lambert and Blinn-Phong lighting, and fog, at one point of each face."""

import numpy as np

from p3d_core._frame.frame import FrameView
from p3d_core._frame.painter_sort.faces import Faces
from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._scene.rendering import Shading


def light_on(view: FrameView, faces: Faces, which: Array, points: Array) -> tuple[Array, Array]:
    """(N, 3) each: what a face's colour is multiplied by, and the highlight that is then added."""

    def column(values: list[float]) -> Array:
        return np.array(values, float)[faces.batch[which], None]

    ambient, diffuse, specular, glow = (
        column([getattr(batch.material, name) for batch in faces.batches])
        for name in ("ambient", "diffuse", "specular", "glow")
    )
    exponent = column([batch.exponent for batch in faces.batches])
    normals, turn = faces.planes[which, :3], view.view_matrix[:3, :3]
    to_eye = np.array((0, 0, 1)) if view.camera.ortho else unit_rows(-points)
    scattered, highlights = np.zeros_like(points), np.zeros_like(points)
    for light in view.lights:
        towards, strength = turn @ light.direction, np.array(light.color)
        if light.kind != "sun":
            beam, away = towards, turn @ (light.position - view.camera.eye) - points
            towards = unit_rows(away)
            in_beam = _dot(towards, -beam) >= light.least_cosine
            strength = strength * in_beam / np.maximum(_dot(away, away), 1e-100)
        facing = _dot(normals, towards)
        scattered += strength * np.maximum(facing, 0)
        highlights += (
            strength * (facing > 0) * _dot(normals, unit_rows(towards + to_eye)).clip(0, 1) ** exponent
        )
    unlit = (glow > 0) | (view.rendering.shading is Shading.NO_LIGHTING)
    return np.where(unlit, 1, ambient * view.ambient + diffuse * scattered), np.where(
        unlit, 0, specular * highlights
    )


def fog_on(view: FrameView, faces: Faces, which: Array, points: Array) -> tuple[Array, Array]:
    """The share (N, 1) of a colour that is left, and the colour (N, 3) that is then added."""
    if view.fog is None:
        return np.ones((len(points), 1)), np.zeros_like(points)
    lost = ((np.sqrt(_dot(points, points)) - view.fog.start) / (view.fog.end - view.fog.start)).clip(0, 1)
    covers = np.array([batch.blend != "add" for batch in faces.batches])[faces.batch[which], None]
    return 1 - lost, lost * covers * view.fog.color / 255


def _dot(a: Array, b: Array) -> Array:
    result: Array = np.einsum("...i,...i->...", a, b)[..., None]
    return result
